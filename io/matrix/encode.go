package matrix

import (
	"fmt"
	"slices"

	"allpairs/internal/sys/npy"
)

// An encoder makes the bytes of one format.
type encoder struct {
	head []byte
	row  func(b []byte, i int, values []float64) []byte // appends row i
	tail func(b []byte) []byte                          // nil if nothing follows the rows
}

func tsvEncoder(l Layout) encoder {
	var head []byte
	for _, label := range l.Columns() {
		head = append(append(head, '\t'), tableLabel(label)...)
	}
	return encoder{head: append(head, '\n'), row: func(b []byte, i int, values []float64) []byte {
		b = append(b, tableLabel(l.Rows[i])...)
		return append(appendValues(b, values, '\t', l.KeepTiny), '\n')
	}}
}

// phylipName is the width of a name in strict PHYLIP. Padding to it makes the
// file strict as well, if the names are short enough.
const phylipName = 10

func phylipEncoder(l Layout) encoder {
	names := phylipNames(l.Rows)
	return encoder{head: fmt.Appendf(nil, "%d\n", len(names)), row: func(b []byte, i int, values []float64) []byte {
		b = fmt.Appendf(b, "%-*s", phylipName, names[i])
		return append(appendValues(b, values, ' ', l.KeepTiny), '\n')
	}}
}

// npyEncoder writes a symmetric matrix in SciPy's condensed form. That has no
// diagonal, so one that is not all zero follows as a second array in the same
// file, where a second numpy.load finds it.
func npyEncoder(l Layout) encoder {
	shape := fmt.Sprintf("%d, %d", len(l.Rows), len(l.Columns()))
	if l.Symmetric {
		shape = fmt.Sprintf("%d,", l.pairs())
	}
	var diagonal []float64
	return encoder{
		head: npy.AppendHeader(nil, shape),
		row: func(b []byte, i int, values []float64) []byte {
			if l.Symmetric {
				diagonal, values = append(diagonal, values[i]), values[i+1:]
			}
			return npy.AppendValues(b, values)
		},
		tail: func(b []byte) []byte {
			if !slices.ContainsFunc(diagonal, func(v float64) bool { return v != 0 }) {
				return b
			}
			return npy.AppendValues(npy.AppendHeader(b, fmt.Sprintf("%d,", len(diagonal))), diagonal)
		},
	}
}

// labelList is the text that goes with an npy file: the rows, then any columns of their own.
func labelList(l Layout) (b []byte) {
	for _, label := range slices.Concat(l.Rows, l.Cols) {
		b = append(append(b, lineLabel(label)...), '\n')
	}
	return b
}

func pairsEncoder(l Layout, only *Closest) encoder {
	var colCells []string
	for _, label := range l.Columns() {
		colCells = append(colCells, tableLabel(label))
	}
	var columns []int
	return encoder{row: func(b []byte, i int, values []float64) []byte {
		rowCell := tableLabel(l.Rows[i]) + "\t"
		columns = listedColumns(columns[:0], l, only, i, values)
		for _, j := range columns {
			b = append(append(b, rowCell...), colCells[j]...)
			b = append(appendValues(b, values[j:j+1], '\t', l.KeepTiny), '\n')
		}
		return b
	}}
}

// AppendPair appends the line that the Pairs format has for one cell.
func (l Layout) AppendPair(b []byte, row, col int, value float64) []byte {
	b = append(append(append(b, tableLabel(l.Rows[row])...), '\t'), tableLabel(l.Columns()[col])...)
	return append(appendValues(b, []float64{value}, '\t', l.KeepTiny), '\n')
}

// listedColumns appends the columns whose pairs with row i belong in the list.
func listedColumns(columns []int, l Layout, only *Closest, i int, values []float64) []int {
	first, self := 0, i
	if l.Cols != nil {
		self = -1
	}
	if l.Symmetric && (only == nil || only.Count == 0) {
		first = i
	}
	if only != nil {
		return only.pick(columns, values, first, self)
	}
	for j := first; j < len(values); j++ {
		if j != self {
			columns = append(columns, j)
		}
	}
	return columns
}
