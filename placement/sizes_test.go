package placement_test

import (
	"slices"
	"testing"

	"allpairs/placement"
)

// Run with -v for the figures that docs/placement.md sums up: the worst node's
// excess over an even share of the cost by sum, the cost by product, and the bytes.
func TestLogNormalSizes(t *testing.T) {
	t.Parallel()
	const files = 10000
	for _, nodes := range []int{8, 64, 256} {
		part := float64(mostFiles(t, files, nodes)) / files
		for _, sigma := range []float64{1, 2} {
			for cost, name := range []string{placement.Sum: "sum", placement.Product: "product"} {
				r := triangle(files, nodes)
				r.Sizes, r.Cost = logNormal(files, sigma, 1), placement.Cost(cost)
				f, all := checked(t, r, files, nil), 0.0
				for _, size := range r.Sizes {
					all += float64(size)
				}
				busiest, fullest := overMean(f.cost), slices.Max(f.bytes)/(part*all)
				t.Logf("%d nodes, sigma %v, %s: cost %+.1f%%, bytes %+.1f%%", nodes, sigma, name, 100*busiest-100, 100*fullest-100)
				if busiest > 1.05 || fullest > 1.05 && (sigma == 1 || nodes <= 64) {
					t.Errorf("%d nodes, sigma %v, %s: too uneven", nodes, sigma, name)
				}
			}
		}
	}
}

// Sorted sizes are the worst case, and a common one: related genomes have
// neighbouring names.
func TestMildSizesKeepPairsAndCostsEven(t *testing.T) {
	for _, c := range [][3]int{{64, 2, 1}, {64, 8, 1}, {124, 1, 8}, {1024, 8, 1}, {1024, 4, 4}, {40000, 16, 1}} {
		for _, cost := range []placement.Cost{placement.Sum, placement.Product} {
			r := placement.Request{Work: placement.Triangle(c[0]), Hosts: hosts(c[1], c[2]), Sizes: logNormal(c[0], 0.2, 2), Cost: cost}
			slices.Sort(r.Sizes)
			if busiest := overMean(balanced(t, r, c[0], nil).cost); busiest > 1.02 {
				t.Errorf("%v, cost model %d: the busiest rank has %.3f of the mean", c, cost, busiest)
			}
		}
	}
}

func TestOneHugeFileIsSharedOut(t *testing.T) {
	r := triangle(50, 8)
	r.Sizes = slices.Repeat([]int64{1000}, 50)
	r.Sizes[17] = 100_000
	if f := checked(t, r, 50, nil); overMean(f.cost) > 1.1 {
		t.Errorf("costs are %v", f.cost)
	}
}

func TestConstantCostKeepsTheCap(t *testing.T) {
	r := triangle(500, 8)
	r.Sizes, r.Cost = logNormal(500, 1.5, 3), placement.Constant
	if f := balanced(t, r, 500, nil); overMean(f.bytes) > 1.02 {
		t.Errorf("bytes are %v", f.bytes)
	}
}

func TestEmptyAndEnormousFiles(t *testing.T) {
	for _, sizes := range [][]int64{{0, 0, 0, 0}, {0, 0, 0, 1}, {1 << 60, 1 << 60, 1, 0}} {
		r := triangle(4, 3)
		r.Sizes, r.Cost = sizes, placement.Product
		checked(t, r, 4, nil)
	}
}
