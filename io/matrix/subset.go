package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"allpairs/internal/sys/npy"
)

// Keep narrows the matrix to some labels, in the order given. A side of a
// rectangle that has none of them is kept whole. Call it before Next.
func (r *Reader) Keep(labels []string) error {
	rows, cols, err := r.Layout.find(labels)
	if err != nil {
		return err
	}
	if r.Layout.Rows = appendAt(nil, r.Layout.Rows, rows); r.Layout.Cols != nil {
		r.Layout.Cols = appendAt(nil, r.Layout.Cols, cols)
	}
	if r.rows = r.rows.subset(rows, cols); slices.IsSorted(rows) {
		return nil
	}
	return r.reorder(rows, len(cols))
}

// find returns the positions of some labels. One that is given twice counts once.
func (l Layout) find(labels []string) (rows, cols []int, err error) {
	rowAt, _ := positions(l.Rows, "")
	colAt, _ := positions(l.Columns(), "")
	var missing []string
	seen := map[string]bool{}
	for _, label := range labels {
		if seen[label] {
			continue
		}
		seen[label] = true
		i, isRow := rowAt[label]
		j, isCol := colAt[label]
		if isRow {
			rows = append(rows, i)
		}
		if isCol {
			cols = append(cols, j)
		}
		if !isRow && !isCol {
			missing = append(missing, fmt.Sprintf("%q", label))
		}
	}
	const shown = 5
	if len(missing) > shown {
		missing = append(missing[:shown], fmt.Sprintf("or %d more", len(missing)-shown))
	}
	switch {
	case len(missing) > 0:
		return nil, nil, fmt.Errorf("the matrix has no label %s; its labels look like %q", strings.Join(missing, ", "), l.Rows[0])
	case len(labels) == 0:
		return nil, nil, errors.New("the list of labels is empty")
	case rows == nil:
		rows = indices(len(l.Rows))
	case cols == nil:
		cols = indices(len(l.Cols))
	}
	return rows, cols, nil
}

func indices(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

// appendAt appends the elements of from that have the given indices.
func appendAt[T any](to, from []T, at []int) []T {
	for _, i := range at {
		to = append(to, from[i])
	}
	return to
}

// subset gives the rows and columns that have the given indices.
func (source rowSource) subset(rows, cols []int) rowSource {
	values := make([]float64, 0, len(cols))
	return func(i int, skipLower bool) ([]float64, error) {
		row, err := source(rows[i], skipLower)
		if err != nil {
			return nil, err
		}
		return appendAt(values, row, cols), nil
	}
}

// reorder reads a subset's rows in the order of their indices in the file, and puts each in its place in a spool.
func (r *Reader) reorder(rows []int, cols int) error {
	s, err := r.newSpool()
	if err != nil {
		return err
	}
	order := indices(len(rows))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(rows[a], rows[b]) })
	for _, i := range order {
		if err := context.Cause(r.ctx); err != nil {
			return err
		}
		row, err := r.rows(i, false)
		if err != nil {
			return err
		}
		s.buf = npy.AppendValues(s.buf[:0], row)
		if _, err := s.WriteAt(s.buf, int64(i)*int64(len(s.buf))); err != nil {
			return spoolError(err)
		}
	}
	r.rows = spooledGrid(s, full, len(rows), cols).row
	return nil
}
