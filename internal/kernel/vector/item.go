package vector

import (
	"io"
	"slices"
	"strings"
	"unsafe"

	"github.com/zeebo/xxh3"
)

// An item is a header and then the prepared numbers, all float64 in the
// machine's byte order. Items do not outlive a job.
const headerFloats = 8 // a cache line, which keeps the numbers aligned

// A header is what is known of a vector beside its numbers.
type header struct {
	squares  float64 // the sum of the prepared vector with itself
	exponent int     // the numbers were divided by 2 to this power
	smallest float64 // the smallest magnitude other than zero; Euclidean only
	names    nameHashes
}

// nameHashes holds 52-bit hashes of a row's column names, or zeros if it has none.
type nameHashes struct{ sorted, ordered float64 }

func hashNames(list []string) nameHashes {
	hash := func(list []string) float64 { return float64(xxh3.HashString(strings.Join(list, "\n")) >> 12) }
	return nameHashes{hash(slices.Sorted(slices.Values(list))), hash(list)}
}

// A source is an item, in memory or on scratch: see spmd.Item.
type source interface {
	Size() int64
	Slice(off int64, n int, buf *[]byte) ([]byte, error)
}

// A vector is an item whose header has been read.
type vector struct {
	source
	header
}

func writeItem(w io.Writer, h header, x []float64) error {
	head := [headerFloats]float64{h.squares, float64(h.exponent), h.smallest, h.names.sorted, h.names.ordered}
	for _, floats := range [][]float64{head[:], x} {
		if _, err := w.Write(unsafe.Slice((*byte)(unsafe.Pointer(&floats[0])), 8*len(floats))); err != nil {
			return err
		}
	}
	return nil
}

func open(item source) (vector, error) {
	v := vector{source: item}
	h, err := v.numbers(-headerFloats, headerFloats, new([]byte))
	if err == nil {
		v.header = header{squares: h[0], exponent: int(h[1]), smallest: h[2], names: nameHashes{h[3], h[4]}}
	}
	return v, err
}

func (v *vector) length() int { return int(v.Size()/8) - headerFloats }

// numbers returns n of the numbers, valid until buf is used again.
func (v *vector) numbers(from, n int, buf *[]byte) ([]float64, error) {
	b, err := v.Slice(8*int64(headerFloats+from), 8*n, buf)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*float64)(unsafe.Pointer(&b[0])), n), nil
}
