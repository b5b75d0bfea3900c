package comm

import (
	"bytes"
	"encoding/gob"
)

// Share returns root's v on every rank. Like Collect and Pool it is
// collective, and carries what encoding/gob carries.
func Share[T any](c Comm, root int, v T) (T, error) {
	var b []byte
	var err error
	if c.Rank() == root && c.Size() > 1 {
		if b, err = encode(v); err != nil {
			return v, err
		}
	}
	if b, err = c.Bcast(root, b); err != nil || c.Rank() == root {
		return v, err
	}
	return decode[T](b)
}

// Collect returns each rank's v on root, by rank, and nil elsewhere.
func Collect[T any](c Comm, root int, v T) ([]T, error) {
	var b []byte
	var err error
	if c.Rank() != root {
		if b, err = encode(v); err != nil {
			return nil, err
		}
	}
	parts, err := c.Gather(root, b)
	if err != nil || c.Rank() != root {
		return nil, err
	}
	values := make([]T, len(parts))
	for rank, part := range parts {
		if rank == root {
			values[rank] = v
		} else if values[rank], err = decode[T](part); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// Pool returns each rank's v, by rank, on every rank.
func Pool[T any](c Comm, v T) ([]T, error) {
	values, err := Collect(c, 0, v)
	if err != nil {
		return nil, err
	}
	return Share(c, 0, values)
}

// A box lets gob carry a nil pointer.
type box[T any] struct{ Value T }

func encode[T any](v T) ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(&box[T]{v})
	return b.Bytes(), err
}

func decode[T any](b []byte) (T, error) {
	var v box[T]
	err := gob.NewDecoder(bytes.NewReader(b)).Decode(&v)
	return v.Value, err
}
