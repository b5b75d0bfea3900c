package vector

import (
	"context"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"allpairs/internal/kernel/vector/internal/panel"
)

// A worker compares parts on one thread. It passes over their vectors once, a
// run of panel.Depth numbers at a time, so its memory does not grow with their length.
type worker struct {
	*Kernel
	left  panel.Left
	right []panel.Right
	sums  []panel.Sums // for each panel of rows, each panel of columns
	heads []header     // of the columns
	buf   []byte       // for items on scratch
}

// workerBytes is about what a worker holds for a square part.
func workerBytes(edge int) int64 {
	return int64(unsafe.Sizeof(worker{})) + 8*int64(edge)*int64(panel.Depth+edge+16)
}

func panels(vectors, width int) int { return (vectors + width - 1) / width }

// compare calls set for each row and column, or in a triangle for row < column.
func (w *worker) compare(ctx context.Context, rows, cols []source, triangle bool, set func(row, col int, value float64)) error {
	n := length(rows[0])
	for _, item := range slices.Concat(rows, cols) {
		if length(item) != n {
			return fmt.Errorf("cannot compare vectors of %d and %d numbers", n, length(item))
		}
	}
	across := panels(len(cols), panel.Cols)
	w.right = resize(w.right, across)
	w.sums = resize(w.sums, across*panels(len(rows), panel.Rows))
	clear(w.sums)
	for from := 0; from < n; from += panel.Depth {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := w.addRun(rows, cols, triangle, from, min(panel.Depth, n-from)); err != nil {
			return err
		}
	}
	return w.finish(rows, cols, triangle, set)
}

func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// addRun adds the terms of some consecutive numbers to every sum. Unused
// places of the last panels hold old numbers, whose sums nobody reads.
func (w *worker) addRun(rows, cols []source, triangle bool, from, depth int) error {
	for col := 0; col < len(cols); col += panel.Rows {
		if err := w.load(cols[col:], from, depth); err != nil {
			return err
		}
		w.right[col/panel.Cols].Fill(col%panel.Cols, &w.left, depth)
	}
	term := w.metric.term()
	for row := 0; row < len(rows); row += panel.Rows {
		if err := w.load(rows[row:], from, depth); err != nil {
			return err
		}
		first := 0
		if triangle {
			first = row / panel.Cols
		}
		sums := w.sums[row/panel.Rows*len(w.right):]
		for i := first; i < len(w.right); i++ {
			sums[i].Add(w.set, term, &w.left, &w.right[i], depth)
		}
	}
	return nil
}

// load copies a run of each of the first few items into the left panel.
func (w *worker) load(items []source, from, depth int) error {
	for i, item := range items[:min(len(items), panel.Rows)] {
		run, err := readNumbers(item, from, depth, &w.buf)
		if err != nil {
			return err
		}
		copy(w.left[i][:], run)
	}
	return nil
}

func (w *worker) finish(rows, cols []source, triangle bool, set func(row, col int, value float64)) (err error) {
	w.heads = resize(w.heads, len(cols))
	for col, item := range cols {
		if w.heads[col], err = readHeader(item, &w.buf); err != nil {
			return err
		}
	}
	n := length(rows[0])
	for row, item := range rows {
		head, err := readHeader(item, &w.buf)
		if err != nil {
			return err
		}
		first := 0
		if triangle {
			first = row + 1
		}
		sums := w.sums[row/panel.Rows*len(w.right):]
		for col := first; col < len(cols); col++ {
			sum := sums[col/panel.Cols][row%panel.Rows][col%panel.Cols]
			value := w.metric.value(sum, head, w.heads[col], n)
			if w.metric == Euclidean && outOfRange(sum, head, w.heads[col]) {
				if value, err = w.extremeDistance(item, cols[col], sum); err != nil {
					return err
				}
			}
			set(row, col, value)
		}
	}
	return nil
}

// extremeDistance redoes a Euclidean distance whose sum was out of range, with
// the differences scaled to the middle of the range.
func (w *worker) extremeDistance(a, b source, sum float64) (float64, error) {
	factor := 0x1p600
	if sum > 1 {
		factor = 0x1p-600
	}
	total := 0.0
	for from, n := 0, length(a); from < n; from += panel.Depth {
		depth := min(panel.Depth, n-from)
		if err := w.load([]source{a, b}, from, depth); err != nil {
			return 0, err
		}
		differences := w.left[0][:depth]
		for i := range differences {
			differences[i] = (differences[i] - w.left[1][i]) * factor
		}
		total += sumSquares(differences)
	}
	return math.Sqrt(total) / factor, nil
}
