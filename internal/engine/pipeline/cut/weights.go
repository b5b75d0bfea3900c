package cut

// Weights measure the work in a region as the bytes of both items, summed over
// its pairs. They hold the weight of the items before each position.
type Weights []int64

// NewWeights takes the sizes of the items, by position.
func NewWeights(sizes []int64) Weights {
	const leastWeight = 64 // a pair of empty items takes time too
	before := make(Weights, len(sizes)+1)
	for i, size := range sizes {
		before[i+1] = before[i] + leastWeight + size
	}
	return before
}

// Of returns the weight of r.
func (w Weights) Of(r Region) (sum float64) {
	for _, t := range r {
		rows, cols := float64(w[t.Rows.Hi]-w[t.Rows.Lo]), float64(w[t.Cols.Hi]-w[t.Cols.Lo])
		if t.Triangle {
			sum += rows * float64(t.Rows.Len()-1)
		} else {
			sum += rows*float64(t.Cols.Len()) + cols*float64(t.Rows.Len())
		}
	}
	return sum
}
