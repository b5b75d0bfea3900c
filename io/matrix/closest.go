package matrix

import (
	"cmp"
	"slices"
)

// Closest picks some of a matrix's pairs, and never one with no value.
type Closest struct {
	// Similar says that larger values are closer.
	Similar bool

	// Limit is the farthest value to keep, which may be infinite.
	Limit float64

	// Count, unless 0, is the most pairs to keep from each row, closest first
	// and ties in column order. A symmetric pair may then be listed both ways.
	Count int
}

// pick appends the chosen columns of a row, from first on, other than self.
func (c *Closest) pick(picked []int, row []float64, first, self int) []int {
	sign := 1.0
	if c.Similar {
		sign = -1
	}
	trim := func() {
		slices.SortFunc(picked, func(a, b int) int { return cmp.Or(cmp.Compare(sign*row[a], sign*row[b]), a-b) })
		picked = picked[:min(len(picked), c.Count)]
	}
	limit, full := sign*c.Limit, false
	for j := first; j < len(row); j++ {
		if v := sign * row[j]; j != self && (v < limit || v == limit && !full) {
			// Sorting only when there are twice too many keeps a row's cost near its length.
			if picked = append(picked, j); c.Count > 0 && len(picked)/2 >= c.Count {
				trim()
				limit, full = sign*row[picked[c.Count-1]], true
			}
		}
	}
	if c.Count > 0 {
		trim()
	}
	return picked
}
