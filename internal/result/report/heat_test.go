package report

import (
	"math"
	"math/rand/v2"
	"testing"

	"allpairs/io/matrix"
)

// TestCellsAreMeansOfTheirBlocks holds the streaming pass to a plain sum over each block.
func TestCellsAreMeansOfTheirBlocks(t *testing.T) {
	value := func(i, j int) float64 {
		if (i+j)%11 == 0 || min(i, j) < 40 {
			return math.NaN()
		}
		return float64((i+3)*(j+3)%1009) + 1
	}
	for _, l := range []matrix.Layout{
		{Rows: numbered("s", 90), Symmetric: true},
		{Rows: numbered("s", 1025), Symmetric: true},
		{Rows: numbered("s", 1001)},
		{Rows: numbered("q", 70), Cols: numbered("r", 9001)},
	} {
		order, colOrder := inputOrder(len(l.Rows)), inputOrder(len(l.Cols))
		if l.Cols == nil {
			order = rand.New(rand.NewPCG(1, 1)).Perm(len(l.Rows))
			colOrder = order
		}
		h := newHeatMap(l, order, "distance")
		row := make([]float64, len(colOrder))
		for i := range l.Rows {
			for j := range row {
				row[j] = value(i, j)
			}
			h.addRow(i, row)
		}
		h.divide()

		type block struct{ sum, count float64 }
		blocks := make([]block, h.rows.bins*h.cols.bins)
		for r, i := range order {
			least := math.Inf(1)
			for c, j := range colOrder {
				self, v := l.Cols == nil && i == j, value(i, j)
				if b := &blocks[r/h.rows.size*h.cols.bins+c/h.cols.size]; !math.IsNaN(v) && (!self || h.rows.files(r/h.rows.size) == 1) {
					b.sum, b.count = b.sum+v, b.count+1
				}
				if !self && v < least {
					least = v
				}
			}
			if h.value(i) != least || h.nearest[i] >= 0 && value(i, h.nearest[i]-h.firstCol) != least {
				t.Fatalf("%d rows: the nearest to %d is %d at %v; want %v", len(l.Rows), i, h.nearest[i], h.value(i), least)
			}
		}
		for at, b := range blocks {
			got, want := h.cells[h.cell(at/h.cols.bins, at%h.cols.bins)], b.sum/b.count
			if math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-9 {
				t.Fatalf("%d rows: cell %d is %v; want %v", len(l.Rows), at, got, want)
			}
		}
	}
}
