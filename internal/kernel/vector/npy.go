package vector

import (
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"allpairs/internal/sys/npy"
)

// readNpy reads a NumPy array that is one row or one column.
func readNpy(r io.Reader, limit memoryLimit) ([]float64, error) {
	h, err := npy.ReadHeader(r)
	switch {
	case err != nil:
		return nil, err
	case h.Count == 0:
		return nil, errors.New("its array is empty")
	case h.Count > 1 && h.Count != slices.Max(h.Shape):
		shape := strings.ReplaceAll(strings.Trim(fmt.Sprint(h.Shape), "[]"), " ", ", ")
		return nil, fmt.Errorf("its array has shape (%s), not one row or column; save one vector per file", shape)
	case h.Count > limit.numbers():
		return nil, limit.tooManyNumbers()
	}
	data := make([]byte, int(h.Count)*h.Type.Size+1) // one more than there should be
	switch n, err := io.ReadFull(r, data); {
	case err == nil:
		return nil, errors.New("more data follows its array; save one vector per file")
	case err != io.EOF && err != io.ErrUnexpectedEOF:
		return nil, err
	case n < len(data)-1:
		return nil, fmt.Errorf("it is truncated, with %d of its %d numbers; copy it again", n/h.Type.Size, h.Count)
	}
	x := make([]float64, h.Count)
	h.Type.Decode(x, data)
	for i, v := range x {
		if math.IsNaN(v) || math.IsInf(v, 0) {
			return nil, fmt.Errorf("element %d (from 0) is %v; %s", i, v, fillIn)
		}
	}
	return x, nil
}
