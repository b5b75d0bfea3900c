package resultdir

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

// An Export is the part of a matrix that is to be written.
type Export struct {
	Layout matrix.Layout

	output  matrix.Output
	row     func(i int) ([]float64, error) // asked for each row in turn
	closest pair                           // of the rows so far, until one is within the limit
}

type pair struct {
	found    bool
	row, col int
	value    float64
}

// Export prepares to write every row.
func (m *Matrix) Export(o matrix.Output) *Export {
	if !o.NeedsLower() {
		m.SkipLower()
	}
	return &Export{Layout: m.Layout, output: o, row: func(i int) ([]float64, error) { return m.nextToExport(i, o) }}
}

func (m *Matrix) nextToExport(i int, o matrix.Output) ([]float64, error) {
	row, err := m.Next()
	if err != nil {
		return nil, err
	}
	if m.NoDiagonal && m.values() != "" && m.values() != Distances {
		row[i] = math.NaN()
	}
	if o.Only != nil && !o.Only.Similar {
		return row, exit.Refuse(m.checkSelf(i, row))
	}
	if m.NoDiagonal && o.Format != matrix.Pairs { // a diagonal of zeros would pass ANI off as distances
		return row, exit.Refuse(m.CheckNotANI())
	}
	return row, nil
}

// ExportPairsOf prepares to list the pairs of one label with all the others. They
// are its row or, if it is only a column of a rectangle, that column.
func (m *Matrix) ExportPairsOf(label string, o matrix.Output) (*Export, error) {
	at := slices.Index(m.Layout.Rows, label)
	if at < 0 {
		return m.exportColumn(slices.Index(m.Layout.Cols, label), o)
	}
	// Left of the diagonal, a symmetric matrix's row is the column above it, which is cheaper to read.
	m.SkipLower()
	var values []float64
	for i := range at + 1 {
		row, err := m.nextToExport(i, o)
		switch {
		case err != nil:
			return nil, err
		case i == at:
			values = append(values, row[len(values):]...)
		case m.Layout.Symmetric:
			values = append(values, row[at])
		}
	}
	others := m.Layout.Cols
	if others == nil {
		others, values = slices.Delete(slices.Clone(m.Layout.Rows), at, at+1), slices.Delete(values, at, at+1)
	}
	l := matrix.Layout{Rows: []string{label}, Cols: others, KeepTiny: m.Layout.KeepTiny}
	return &Export{Layout: l, output: o, row: func(int) ([]float64, error) { return values, nil }}, nil
}

// exportColumn keeps each row's label first in its pair, as in every other list.
func (m *Matrix) exportColumn(col int, o matrix.Output) (*Export, error) {
	var column []pair
	for i := range m.Layout.Rows {
		row, err := m.nextToExport(i, o)
		if err != nil {
			return nil, err
		}
		column = append(column, pair{row: i, value: row[col]})
	}
	if o.Only != nil && o.Only.Count > 0 {
		slices.SortStableFunc(column, func(a, b pair) int { return compareCloseness(o.Only, a.value, b.value) })
		column = column[:min(len(column), o.Only.Count)]
	}
	l := matrix.Layout{Cols: m.Layout.Cols[col : col+1], KeepTiny: m.Layout.KeepTiny}
	for _, p := range column {
		l.Rows = append(l.Rows, m.Layout.Rows[p.row])
	}
	return &Export{Layout: l, output: o, row: func(i int) ([]float64, error) { return []float64{column[i].value}, nil }}, nil
}

// compareCloseness puts the closer value first, and no value last.
func compareCloseness(c *matrix.Closest, a, b float64) int {
	// cmp.Compare has NaN below every number.
	if c.Similar {
		return cmp.Compare(b, a)
	}
	return cmp.Compare(-b, -a)
}

// Write gives the rows to a sink that was made for the output, and commits it.
func (e *Export) Write(ctx context.Context, sink matrix.Sink) error {
	defer sink.Discard()
	for i := range e.Layout.Rows {
		if err := context.Cause(ctx); err != nil {
			return exit.With(exit.Stopped, fmt.Errorf("%w; the output was not written", err))
		}
		row, err := e.row(i)
		if err != nil {
			return err
		}
		if e.output.Only != nil && !e.listsAPair() {
			e.findClosest(i, row)
		}
		if err := sink.WriteRows(row); err != nil {
			return err
		}
	}
	return sink.Commit()
}

func (e *Export) listsAPair() bool {
	return e.closest.found && compareCloseness(e.output.Only, e.closest.value, e.output.Only.Limit) <= 0
}

func (e *Export) findClosest(i int, row []float64) {
	for j, v := range row {
		if e.Layout.Cols == nil && j == i || e.Layout.Symmetric && j < i || math.IsNaN(v) {
			continue
		}
		if !e.closest.found || compareCloseness(e.output.Only, v, e.closest.value) < 0 {
			e.closest = pair{true, i, j, v}
		}
	}
}

// WhyEmpty explains a list that Write left empty. For any other output it returns "".
func (e *Export) WhyEmpty() string {
	switch l, p := e.Layout, e.closest; {
	case e.output.Format == matrix.Pairs && l.Cols == nil && len(l.Rows) == 1:
		return fmt.Sprintf("the list is empty, because %q is the only label", l.Rows[0])
	case e.output.Only == nil || e.listsAPair():
		return ""
	case !p.found:
		return "the list is empty, because none of these pairs has a value"
	default:
		return fmt.Sprintf("the list is empty, because even the closest pair, %q and %q, has %.10g", l.Rows[p.row], l.Columns()[p.col], p.value)
	}
}
