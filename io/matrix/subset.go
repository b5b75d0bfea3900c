package matrix

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// Keep narrows the matrix to some labels, in the order given. A side of a
// rectangle on which none of them lies stays whole. Call it before Next.
func (r *Reader) Keep(labels []string) error {
	rows, cols, err := r.Layout.find(labels)
	if err != nil {
		return err
	}
	kept := &keptRows{source: r.rows, rows: rows, cols: cols}
	if r.Layout.Rows = pickFrom(r.Layout.Rows, rows); r.Layout.Cols != nil {
		r.Layout.Cols = pickFrom(r.Layout.Cols, cols)
	}
	if r.rows = kept; slices.IsSorted(rows) {
		return nil
	}
	return r.reorder(kept)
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
		rows = count(len(l.Rows))
	case cols == nil:
		cols = count(len(l.Cols))
	}
	return rows, cols, nil
}

func count(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func pickFrom(labels []string, at []int) (picked []string) {
	for _, i := range at {
		picked = append(picked, labels[i])
	}
	return picked
}

type keptRows struct {
	source     rowSource
	rows, cols []int
	values     []float64
}

func (k *keptRows) row(i int, skipLower bool) ([]float64, error) {
	row, err := k.source.row(k.rows[i], skipLower)
	if err != nil {
		return nil, err
	}
	k.values = k.values[:0]
	for _, j := range k.cols {
		k.values = append(k.values, row[j])
	}
	return k.values, nil
}

// reorder takes the rows in the order in which they are stored, and puts each in its place in a spool.
func (r *Reader) reorder(kept *keptRows) error {
	s, err := r.newSpool()
	if err != nil {
		return err
	}
	order := count(len(kept.rows))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(kept.rows[a], kept.rows[b]) })
	for _, i := range order {
		if err := context.Cause(r.ctx); err != nil {
			return err
		}
		row, err := kept.row(i, false)
		if err != nil {
			return err
		}
		s.buf = appendBinary(s.buf[:0], row)
		if _, err := s.WriteAt(s.buf, int64(i)*int64(len(s.buf))); err != nil {
			return spoolError(err)
		}
	}
	r.rows = spooledGrid(s, full, len(kept.rows), len(kept.cols))
	return nil
}
