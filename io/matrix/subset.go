package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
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
	// The file can be read only in its own order, so the rows are rearranged in a spool.
	order := indices(len(rows))
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(rows[a], rows[b]) })
	spool, err := r.spoolRows(r.rows, order, full, len(cols))
	if err == nil {
		r.rows = spooledGrid(spool, full, len(rows), len(cols)).row
	}
	return err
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
