package matrix

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
)

type tsvEncoder struct{ layout Layout }

func (e tsvEncoder) head(b []byte) []byte {
	for _, label := range e.layout.Columns() {
		b = append(append(b, '\t'), tableLabel(label)...)
	}
	return append(b, '\n')
}

func (e tsvEncoder) row(b []byte, i int, values []float64) []byte {
	b = append(b, tableLabel(e.layout.Rows[i])...)
	return append(appendValues(b, values, '\t', e.layout.KeepTiny), '\n')
}

func (tsvEncoder) tail(b []byte) []byte { return b }

// phylipName is the width of a name in strict PHYLIP. Padding to it makes the
// file strict as well, if the names are short enough.
const phylipName = 10

type phylipEncoder struct {
	names    []string
	keepTiny bool
}

func (e phylipEncoder) head(b []byte) []byte { return fmt.Appendf(b, "%d\n", len(e.names)) }

func (e phylipEncoder) row(b []byte, i int, values []float64) []byte {
	b = fmt.Appendf(b, "%-*s", phylipName, e.names[i])
	return append(appendValues(b, values, ' ', e.keepTiny), '\n')
}

func (phylipEncoder) tail(b []byte) []byte { return b }

// npyEncoder writes a symmetric matrix in SciPy's condensed form. That has no
// diagonal, so one that is not all zero follows as a second array in the same
// file, where a second numpy.load finds it.
type npyEncoder struct {
	layout   Layout
	diagonal []float64
}

const (
	npyMagic      = "\x93NUMPY"
	npyHeaderSize = 128
)

func (e *npyEncoder) head(b []byte) []byte {
	if e.layout.Symmetric {
		return appendNPYHeader(b, fmt.Sprintf("%d,", e.layout.pairs()))
	}
	return appendNPYHeader(b, fmt.Sprintf("%d, %d", len(e.layout.Rows), len(e.layout.Columns())))
}

func (e *npyEncoder) row(b []byte, i int, values []float64) []byte {
	if e.layout.Symmetric {
		e.diagonal, values = append(e.diagonal, values[i]), values[i+1:]
	}
	return appendBinary(b, values)
}

func (e *npyEncoder) tail(b []byte) []byte {
	if !slices.ContainsFunc(e.diagonal, func(v float64) bool { return v != 0 }) {
		return b
	}
	return appendBinary(appendNPYHeader(b, fmt.Sprintf("%d,", len(e.diagonal))), e.diagonal)
}

func appendNPYHeader(b []byte, shape string) []byte {
	const length = npyHeaderSize - len(npyMagic) - 4
	b = append(append(b, npyMagic...), 1, 0, byte(length), 0)
	return fmt.Appendf(b, "%-*s\n", length-1, "{'descr': '<f8', 'fortran_order': False, 'shape': ("+shape+"), }")
}

func appendBinary(b []byte, values []float64) []byte {
	b = slices.Grow(b, 8*len(values))
	for _, v := range values {
		b = binary.LittleEndian.AppendUint64(b, math.Float64bits(v))
	}
	return b
}

// labelList is the text that goes with an npy file: the rows, then any columns of their own.
func labelList(l Layout) (b []byte) {
	for _, label := range slices.Concat(l.Rows, l.Cols) {
		b = append(append(b, lineLabel(label)...), '\n')
	}
	return b
}

type pairsEncoder struct {
	layout     Layout
	only       *Closest
	rows, cols []string // as cells
	picked     []int
}

func newPairsEncoder(l Layout, only *Closest) *pairsEncoder {
	e := &pairsEncoder{layout: l, only: only}
	for _, label := range l.Rows {
		e.rows = append(e.rows, tableLabel(label)+"\t")
	}
	for _, label := range l.Columns() {
		e.cols = append(e.cols, tableLabel(label))
	}
	return e
}

func (*pairsEncoder) head(b []byte) []byte { return b }

func (e *pairsEncoder) row(b []byte, i int, values []float64) []byte {
	for _, j := range e.columns(i, values) {
		b = append(append(b, e.rows[i]...), e.cols[j]...)
		b = append(appendValues(b, values[j:j+1], '\t', e.layout.KeepTiny), '\n')
	}
	return b
}

// columns returns those to list for a row.
func (e *pairsEncoder) columns(i int, values []float64) []int {
	first, self := 0, i
	if e.layout.Cols != nil {
		self = -1
	}
	if e.layout.Symmetric && (e.only == nil || e.only.Count == 0) {
		first = i
	}
	if e.picked = e.picked[:0]; e.only != nil {
		e.picked = e.only.pick(e.picked, values, first, self)
		return e.picked
	}
	for j := first; j < len(values); j++ {
		if j != self {
			e.picked = append(e.picked, j)
		}
	}
	return e.picked
}

func (*pairsEncoder) tail(b []byte) []byte { return b }
