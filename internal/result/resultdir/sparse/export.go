package sparse

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"slices"

	"allpairs/io/matrix"
)

// An Export is a list of closest pairs, with the bytes that the job's whole matrix would give.
type Export struct {
	// Layout has the labels to write. The caller may rename them.
	Layout matrix.Layout
	Lines  int64

	list *List
	only matrix.Closest

	// The pairs are chosen for each of files, from among others. These are positions
	// in the job's rows and columns, or with byColumn in its columns and rows.
	files, others []int
	byColumn      bool
	reordered     bool // others are not in the job's order
}

// Export prepares to list some pairs of the wanted labels, or of all if there are
// none. One label stands for its pairs with all the others. It reads the whole list,
// so that a request that depends on a dropped pair fails before anything is written.
func (l *List) Export(ctx context.Context, only matrix.Closest, wanted []string) (*Export, error) {
	e := &Export{list: l, only: only}
	e.choose(wanted)
	if e.byColumn && l.Kept.Count > 0 {
		return nil, fmt.Errorf("%s is a sparse result, with the references nearest to each query, and not the queries nearest to %q; run the job again without --nearest, into another folder", l.Path, wanted[0])
	}
	return e, e.each(ctx, func(int, neighbour) error { e.Lines++; return nil })
}

// choose follows matrix.Reader.Keep: a side that has none of the labels stays whole.
func (e *Export) choose(wanted []string) {
	all := e.list.Layout
	rows, someRows := find(all.Rows, wanted)
	cols, _ := find(all.Columns(), wanted)
	square := all.Cols == nil
	if len(wanted) == 1 && someRows {
		if cols, _ = find(all.Columns(), nil); square {
			cols, square = slices.Delete(cols, rows[0], rows[0]+1), false
		}
	}
	e.Layout = matrix.Layout{Rows: pick(all.Rows, rows), Symmetric: all.Symmetric && square}
	if !square {
		e.Layout.Cols = pick(all.Columns(), cols)
	}
	if e.files, e.others = rows, cols; len(wanted) == 1 && !someRows {
		e.files, e.others, e.byColumn = cols, rows, true
	}
	e.reordered = !slices.IsSorted(e.others)
}

// find returns the positions of the wanted labels, or failing that all positions.
func find(labels, wanted []string) (found []int, some bool) {
	at := positions(labels)
	for _, label := range wanted {
		if i, ok := at[label]; ok {
			found = append(found, i)
		}
	}
	if found != nil {
		return found, true
	}
	for i := range labels {
		found = append(found, i)
	}
	return found, false
}

func pick(labels []string, at []int) []string {
	picked := make([]string, len(at))
	for i, from := range at {
		picked[i] = labels[from]
	}
	return picked
}

// Write writes the list.
func (e *Export) Write(ctx context.Context, w io.Writer) error {
	rows, cols := cellsOf(e.Layout.Rows), cellsOf(e.Layout.Columns())
	out := bufio.NewWriterSize(w, 1<<20)
	err := e.each(ctx, func(file int, n neighbour) error {
		row, col := file, n.other
		if e.byColumn {
			row, col = col, row
		}
		_, err := out.WriteString(rows[row] + "\t" + cols[col] + "\t" + n.text + "\n")
		return err
	})
	if err != nil {
		return err
	}
	return out.Flush()
}

// each visits the pairs to write, by their positions in files and others. A file's
// pairs are held only until the list has passed its row, and those of the files before it.
func (e *Export) each(ctx context.Context, visit func(file int, n neighbour) error) error {
	size := max(len(e.list.Layout.Rows), len(e.list.Layout.Cols))
	fileAt, otherAt := invert(e.files, size), invert(e.others, size)
	pending, next := make([]candidates, len(e.files)), 0
	finishBefore := func(row int) error {
		for ; next < len(e.files) && e.files[next] < row; next++ {
			chosen, err := e.finish(next, &pending[next])
			for i := 0; i < len(chosen) && err == nil; i++ {
				err = visit(next, chosen[i])
			}
			if err != nil {
				return err
			}
			pending[next] = candidates{}
		}
		return nil
	}
	offer := func(row, col int, p Pair) {
		if file := fileAt[row]; file >= 0 {
			e.add(file, &pending[file], otherAt[col], p)
		}
	}
	err := e.list.Each(ctx, func(p Pair) error {
		if e.byColumn {
			offer(p.Col, p.Row, p)
			return nil
		}
		if offer(p.Row, p.Col, p); e.list.Mirrored() {
			offer(p.Col, p.Row, p)
		}
		return finishBefore(p.Row)
	})
	if err != nil {
		return err
	}
	return finishBefore(size)
}

// invert returns where each number below size is in a list, or -1.
func invert(list []int, size int) []int {
	at := slices.Repeat([]int{-1}, size)
	for i, n := range list {
		at[n] = i
	}
	return at
}
