package sizing

import (
	"math"

	"allpairs/internal/rank/budget"
)

// isSparse reports whether the job keeps only its closest pairs, and so has no matrix and no tree.
func (j *Job) isSparse() bool {
	return j.options.Nearest > 0 || j.options.MaxDistance != nil || j.options.MinSimilarity != nil
}

// nearestMemory is what each rank of a sparse job takes from its prepared files, to remember neighbours.
func (j *Job) nearestMemory() int64 {
	if !j.isSparse() {
		return 0
	}
	ample := budget.Budget{Items: math.MaxInt64}
	return ample.Items - ample.WithNearest(j.queries, min(j.options.Nearest, len(j.files))).Items
}

// keptPairs is how many pairs --nearest keeps at most. With only a limit on the values it is zero, for unknown.
func (j *Job) keptPairs() float64 {
	columns := len(j.files) - j.queries
	if columns == 0 {
		columns = len(j.files) - 1
	}
	return float64(j.queries) * float64(min(j.options.Nearest, columns))
}
