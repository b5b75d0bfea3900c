package vector

import (
	"io"
	"unsafe"
)

// An item is a header and then the prepared numbers, all float64 in the
// machine's byte order. Items do not outlive a job.
const headerFloats = 8 // a cache line, which keeps the numbers aligned

// A header is what a pair's value needs to know of a vector beside their sum.
type header struct {
	squares  float64 // the sum of the prepared vector with itself
	exponent int     // the numbers were divided by 2 to this power
	smallest float64 // the least magnitude but zero; Euclidean only
}

// A source is an item, in memory or on scratch: see spmd.Item.
type source interface {
	Size() int64
	Slice(off int64, n int, buf *[]byte) ([]byte, error)
}

func writeItem(w io.Writer, h header, x []float64) error {
	for _, floats := range [][]float64{{h.squares, float64(h.exponent), h.smallest, headerFloats - 1: 0}, x} {
		if _, err := w.Write(unsafe.Slice((*byte)(unsafe.Pointer(&floats[0])), 8*len(floats))); err != nil {
			return err
		}
	}
	return nil
}

func length(item source) int { return int(item.Size()/8) - headerFloats }

func readHeader(item source, buf *[]byte) (header, error) {
	h, err := readNumbers(item, -headerFloats, headerFloats, buf)
	if err != nil {
		return header{}, err
	}
	return header{squares: h[0], exponent: int(h[1]), smallest: h[2]}, nil
}

// readNumbers returns n numbers of an item, valid until buf is used again.
func readNumbers(item source, from, n int, buf *[]byte) ([]float64, error) {
	b, err := item.Slice(8*int64(headerFloats+from), 8*n, buf)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*float64)(unsafe.Pointer(&b[0])), n), nil
}
