package vector

import (
	"context"
	"math"
	"slices"
	"unsafe"

	"allpairs/internal/kernel/vector/internal/panel"
	"allpairs/internal/sys/isa"
)

// A worker compares parts on one thread. It passes over their vectors once, a
// window at a time, so its memory does not grow with their length.
type worker struct {
	metric Metric
	set    isa.Set
	window int // how many numbers to take of each vector at once; a multiple of panel.Depth

	views [][]float64 // that window of each row, and then of each column
	bufs  [][]byte    // behind the views of items on scratch
	left  panel.Left
	right []panel.Right
	sums  []panel.Sums // for each panel of rows, each panel of columns
}

// workerBytes is about the most that a worker holds for a square part.
func workerBytes(edge, window int) int64 {
	return int64(unsafe.Sizeof(worker{})) + 8*int64(edge)*int64(2*window+panel.Depth+edge+16)
}

// windowLength makes reads from scratch as long as a worker's memory allows, up to 32 KiB.
func windowLength(edge int, memory int64) int {
	window := 16 * panel.Depth
	for window > panel.Depth && workerBytes(edge, window) > memory {
		window -= panel.Depth
	}
	return window
}

func panels(vectors, width int) int { return (vectors + width - 1) / width }

// compare calls set for each row and column, or in a triangle for row < column.
func (w *worker) compare(ctx context.Context, rows, cols []vector, triangle bool, set func(row, col int, value float64)) error {
	w.right = resize(w.right, panels(len(cols), panel.Cols))
	w.sums = resize(w.sums, len(w.right)*panels(len(rows), panel.Rows))
	clear(w.sums)
	err := w.eachRun(ctx, slices.Concat(rows, cols), func(from, depth int) {
		w.addRun(w.views[:len(rows)], w.views[len(rows):], triangle, from, depth)
	})
	if err != nil {
		return err
	}
	return w.finish(ctx, rows, cols, triangle, set)
}

// eachRun reads the vectors into w.views a window at a time, and calls do for
// each run, which is up to panel.Depth consecutive numbers of every view.
func (w *worker) eachRun(ctx context.Context, vectors []vector, do func(from, depth int)) error {
	w.views, w.bufs = resize(w.views, len(vectors)), resize(w.bufs, len(vectors))
	for start, n := 0, vectors[0].length(); start < n; start += w.window {
		length := min(w.window, n-start)
		for i := range vectors {
			var err error
			if w.views[i], err = vectors[i].numbers(start, length, &w.bufs[i]); err != nil {
				return err
			}
		}
		for from := 0; from < length; from += panel.Depth {
			do(from, min(panel.Depth, length-from))
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// addRun adds the terms of some consecutive numbers to every sum. Unused
// places of the last panels hold old numbers, whose sums nobody reads.
func (w *worker) addRun(rows, cols [][]float64, triangle bool, from, depth int) {
	for col := 0; col < len(cols); col += panel.Rows {
		w.load(cols[col:], from, depth)
		w.right[col/panel.Cols].Fill(col%panel.Cols, &w.left, depth)
	}
	term := w.metric.term()
	for row := 0; row < len(rows); row += panel.Rows {
		w.load(rows[row:], from, depth)
		first := 0
		if triangle {
			first = row / panel.Cols
		}
		sums := w.sums[row/panel.Rows*len(w.right):]
		for i := first; i < len(w.right); i++ {
			sums[i].Add(w.set, term, &w.left, &w.right[i], depth)
		}
	}
}

// load copies a run of each of the first few views into the left panel.
func (w *worker) load(views [][]float64, from, depth int) {
	for i, view := range views[:min(len(views), panel.Rows)] {
		copy(w.left[i][:], view[from:][:depth])
	}
}

func (w *worker) finish(ctx context.Context, rows, cols []vector, triangle bool, set func(row, col int, value float64)) (err error) {
	n := rows[0].length()
	for row := range rows {
		first := 0
		if triangle {
			first = row + 1
		}
		sums := w.sums[row/panel.Rows*len(w.right):]
		for col := first; col < len(cols); col++ {
			a, b, sum := &rows[row].header, &cols[col].header, sums[col/panel.Cols][row%panel.Rows][col%panel.Cols]
			value := w.metric.value(sum, a, b, n)
			if w.metric == Euclidean && outOfRange(sum, a, b) {
				if value, err = w.extremeDistance(ctx, rows[row], cols[col], sum); err != nil {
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
func (w *worker) extremeDistance(ctx context.Context, a, b vector, sum float64) (float64, error) {
	factor := 0x1p600
	if sum > 1 {
		factor = 0x1p-600
	}
	total := 0.0
	err := w.eachRun(ctx, []vector{a, b}, func(from, depth int) {
		differences := w.left[0][:depth]
		for i := range differences {
			differences[i] = (w.views[0][from+i] - w.views[1][from+i]) * factor
		}
		total += sumSquares(differences)
	})
	return math.Sqrt(total) / factor, err
}
