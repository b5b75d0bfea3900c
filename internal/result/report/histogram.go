package report

import (
	"math"
	"slices"
)

// A histogram has bars of equal width, from the least value to the greatest.
type histogram struct {
	Least    number `json:"least"`
	Median   number `json:"median"`
	Greatest number `json:"greatest"`
	Counts   []int  `json:"counts"`
}

// newHistogram sorts the values, which are finite, and returns nil if there are none.
func newHistogram(values []float64) *histogram {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	n := len(values)
	least, greatest := values[0], values[n-1]
	bars := min(max(int(2*math.Sqrt(float64(n))), 10), 60)
	span := greatest/2 - least/2 // of halves, so that it cannot overflow
	if span == 0 {
		bars, span = 1, 1
	}
	h := &histogram{number(least), number(values[(n-1)/2]/2 + values[n/2]/2), number(greatest), make([]int, bars)}
	for _, v := range values {
		h.Counts[min(int((v/2-least/2)/span*float64(bars)), bars-1)]++
	}
	return h
}
