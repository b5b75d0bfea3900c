package cluster

import "math"

const (
	perUnit = 1e10 // a table has ten decimals

	// noise is the relative error that adding up distances may leave.
	noise = 1e-12
)

// isRounded says whether a table would drop some of a value's digits.
func (o Options) isRounded(v float64) bool {
	size := math.Abs(v)
	return size < 1e5 && (size >= 1e-5 || !o.KeepTiny)
}

func (o Options) round(v float64) float64 {
	if !o.isRounded(v) {
		return v
	}
	return math.RoundToEven(v*perUnit) / perUnit
}

// bound is the largest number that is within the limit. It is a little above
// the limit itself, since rounding the pairs can raise their mean by half a decimal.
func (o Options) bound() float64 {
	if o.isRounded(o.MaxDistance) {
		return max(o.MaxDistance, o.round(o.MaxDistance)) + 0.5/perUnit
	}
	return o.MaxDistance + noise*math.Abs(o.MaxDistance)
}
