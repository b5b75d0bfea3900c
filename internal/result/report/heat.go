package report

import (
	"math"

	"allpairs/io/matrix"
)

// A heat map of up to exactCells shows every value. A larger one shows the
// means of blocks, and fewer of them, to leave room for its labels and tree.
const (
	exactCells   = 1024 * 1025 / 2
	summaryCells = exactCells / 2
)

// A binning cuts the files of one axis, in the page's order, into runs of equal size.
type binning struct {
	size, bins int
	of         []int32 // each file's bin, by its place in the matrix
}

func newBinning(order []int, size int) binning {
	b := binning{size: size, bins: ceilDiv(len(order), size), of: make([]int32, len(order))}
	for position, file := range order {
		b.of[file] = int32(position / size)
	}
	return b
}

func (b binning) files(bin int) int { return min(b.size, len(b.of)-bin*b.size) }

func ceilDiv(a, b int) int { return (a + b - 1) / b }

func inputOrder(n int) []int {
	order := make([]int, n)
	for i := range order {
		order[i] = i
	}
	return order
}

// binSizes returns the smallest blocks that keep a heat map within its limit.
func binSizes(l matrix.Layout) (rowSize, colSize int) {
	rowSize, colSize = 1, 1
	for limit := exactCells; ; limit = summaryCells {
		rows, cols := ceilDiv(len(l.Rows), rowSize), ceilDiv(len(l.Columns()), colSize)
		if cellCount(rows, cols, l.Symmetric) <= limit {
			return rowSize, colSize
		}
		if rows >= cols {
			rowSize++
		}
		if cols >= rows {
			colSize++
		}
	}
}

func cellCount(rows, cols int, symmetric bool) int {
	if symmetric {
		return rows * (rows + 1) / 2
	}
	return rows * cols
}

// A heatMap gathers all that the page needs from one pass over a matrix.
type heatMap struct {
	rows, cols        binning
	square, symmetric bool
	noDiagonal        bool

	cells  []float64 // sums of values times weight, and in the end their means
	weight float64   // a power of two, so small that no sum overflows
	gaps   []gap     // by cell; nil until there is one
	row    []float64 // the sums of the row being read, by column bin

	missing, failed int64 // pairs
	neighbours
	closest [][]neighbour // with --against, the hits of each query so far
	linkage *linkage      // nil if the page has no clusters
}

// A gap counts the pairs of a cell that have no value.
type gap struct {
	pairs  uint32
	failed bool
}

func newHeatMap(l matrix.Layout, order []int, values string) *heatMap {
	rowSize, colSize := binSizes(l)
	h := &heatMap{rows: newBinning(order, rowSize), square: l.Cols == nil, symmetric: l.Symmetric, weight: 1}
	if h.cols = h.rows; !h.square {
		h.cols = newBinning(inputOrder(len(l.Cols)), colSize)
	}
	if rowSize*colSize > 1 {
		h.weight = 0x1p-32
	}
	h.cells = make([]float64, cellCount(h.rows.bins, h.cols.bins, h.symmetric))
	h.row = make([]float64, h.cols.bins)
	h.neighbours = newNeighbours(l, values)
	return h
}

// cell gives a cell's place: row by row, and if symmetric only up to the diagonal.
func (h *heatMap) cell(row, col int) int {
	if !h.symmetric {
		return row*h.cols.bins + col
	}
	row, col = max(row, col), min(row, col)
	return row*(row+1)/2 + col
}

// rowReader is a matrix.Reader, or one that converts its values.
type rowReader interface {
	Next() ([]float64, error)
	SkipLower()
}

func (h *heatMap) read(m rowReader) error {
	if h.symmetric {
		m.SkipLower()
	}
	for i := range h.rows.of {
		values, err := m.Next()
		if err != nil {
			return err
		}
		h.addRow(i, values)
	}
	h.divide()
	return nil
}

func (h *heatMap) addRow(i int, values []float64) {
	bin := int(h.rows.of[i])
	if !h.square {
		if h.addPairs(i, 0, values); h.sign != 0 {
			h.closest = append(h.closest, closestIn(values, h.sign))
		}
	} else {
		if !h.symmetric {
			h.addPairs(i, 0, values[:i])
		}
		if h.addPairs(i, i+1, values[i+1:]); h.linkage != nil {
			h.linkage.addRow(i, values[i+1:])
		}
		// A file against itself would distort the mean of a block.
		if h.rows.files(bin) == 1 {
			if h.row[bin] = values[i] * h.weight; h.noDiagonal || math.IsInf(values[i], 0) {
				h.row[bin] = math.NaN()
			}
		}
	}
	for col, sum := range h.row {
		if sum != 0 {
			h.cells[h.cell(bin, col)] += sum
		}
	}
	clear(h.row)
}

// addPairs takes the values of row i from column first on. It is the inner loop.
func (h *heatMap) addPairs(i, first int, values []float64) {
	row, bins, weight := h.row, h.cols.of[first:][:len(values)], h.weight
	bin, sum := int32(0), 0.0 // in registers, while the columns stay in one bin
	for j, v := range values {
		if bins[j] != bin {
			row[bin] += sum
			bin, sum = bins[j], 0
		}
		if v-v == 0 { // neither NaN nor infinite
			sum += v * weight
		} else {
			h.addGap(h.cell(int(h.rows.of[i]), int(bin)), matrix.IsFailed(v))
		}
	}
	row[bin] += sum
	h.neighbours.add(i, first, values)
}

func (h *heatMap) addGap(cell int, failed bool) {
	if h.gaps == nil {
		h.gaps = make([]gap, len(h.cells))
	}
	h.gaps[cell].pairs++
	if failed {
		h.gaps[cell].failed = true
		h.failed++
	} else {
		h.missing++
	}
}

// pairs is how many values a cell stands for.
func (h *heatMap) pairs(row, col int) int {
	n := h.rows.files(row)
	switch {
	case !h.square || row != col || n == 1:
		return n * h.cols.files(col)
	case h.symmetric:
		return n * (n - 1) / 2
	}
	return n * (n - 1)
}

// divide turns the sums into means. A cell with no value is NaN, and one with
// a failed pair is infinite.
func (h *heatMap) divide() {
	if h.weight == 1 && h.gaps == nil {
		return
	}
	for row := range h.rows.bins {
		for col := range h.cols.bins {
			if h.symmetric && col > row {
				break
			}
			at, g := h.cell(row, col), gap{}
			if h.gaps != nil {
				g = h.gaps[at]
			}
			if h.cells[at] /= float64(h.pairs(row, col)-int(g.pairs)) * h.weight; g.failed {
				h.cells[at] = math.Inf(1)
			}
		}
	}
}

// typical returns the median of a sample of the cells between different files, or 0.
func (h *heatMap) typical() float64 {
	const side = 48
	var sample []float64
	for row := 0; row < h.rows.bins; row += ceilDiv(h.rows.bins, side) {
		for col := 0; col < h.cols.bins; col += ceilDiv(h.cols.bins, side) {
			if v := h.cells[h.cell(row, col)]; v-v == 0 && (!h.square || row != col) {
				sample = append(sample, v)
			}
		}
	}
	if sample == nil {
		return 0
	}
	return median(sample)
}
