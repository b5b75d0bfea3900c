package engine

import (
	"iter"
	"math"

	"allpairs/internal/rank/budget"
	"allpairs/io/input"
)

// MostBlockPairs is the most pairs in a block. Larger blocks are no faster.
const MostBlockPairs = 1 << 21

// Demand returns what a rank needs to run each kernel on the files at full speed,
// if the pairs are cut into so many shares. It is known before there is a plan.
func Demand(kernels []*Kernel, files iter.Seq[input.File], shares int) (d budget.Demand) {
	for _, k := range kernels {
		if k.PrepareMemory == nil || k.CompareMemory == nil {
			return budget.Demand{}
		}
		count := 0
		for f := range files {
			d.Prepare, count = max(d.Prepare, k.PrepareMemory(f)), count+1
		}
		// One of two shares names all the files. More shares each name less than this.
		held := min(count, int(math.Ceil(float64(count)*math.Sqrt(2/float64(shares)))))
		d.Compare = max(d.Compare, k.CompareMemory(held))
		d.Results = 8 * min(int64(held)*int64(held), MostBlockPairs)
	}
	return d
}
