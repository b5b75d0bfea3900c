package genes

import "math/bits"

// Scores are logarithms of likelihood ratios, in integers so that every machine agrees.
// A score of one bit stands for odds of two to one.
const (
	fractionBits = 8
	bit          = 1 << fractionBits
)

// logRatio returns the score of the odds a to b. A zero counts as 1.
func logRatio(a, b int64) int32 { return log2(a) - log2(b) }

// log2 finds one binary digit after the point each time it squares the mantissa.
func log2(n int64) int32 {
	x := uint64(max(n, 1))
	log := int32(bits.Len64(x) - 1)
	x = x << bits.LeadingZeros64(x) >> 33
	for range fractionBits {
		x *= x
		digit := x >> 61
		log, x = log<<1|int32(digit), x>>(30+digit)
	}
	return log
}
