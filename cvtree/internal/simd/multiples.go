package simd

import (
	"math"
	"math/bits"
)

// A ratio of observed to expected is a small fraction. Nearly all are multiples of
// 1/Denominator, and can be added as integers: exactly, and twice as many at a time.
const (
	Denominator = 55440 // the least common multiple of 1 to 12, doubled

	mostMultiple = 1 << 22 // so that a lane's k-mers cannot overflow 32 bits

	// A ratio that is no multiple is at least 1/1024 of a unit from one, unless it
	// is a patch. Rounding puts a multiple less than this far from an integer.
	tolerance = 1. / (1 << 28)
)

// packLow[set] has the indices that bring the marked ones of four float64 to the
// front of a register: as eight uint32 for VPERMD, and then as four for their rows.
var packLow = func() *[16][16]uint32 {
	t := new([16][16]uint32)
	for set := range t {
		for at, rest := 0, uint(set); rest != 0; at, rest = at+1, rest&(rest-1) {
			i := uint32(bits.TrailingZeros(rest))
			t[set][2*at], t[set][2*at+1], t[set][8+at] = 2*i, 2*i+1, i
		}
	}
	return t
}()

// FindMultiples sets multiples[i] to (values[i]+1) * factor, where that is an integer
// that is not too large. It sets the others to zero, copies their rows and values
// to otherRows and otherValues, and returns how many they are.
func (u Unit) FindMultiples(multiples, otherRows []uint32, otherValues []float64, rows []uint32, values []float64, factor float64) (others int) {
	done := 0
	if !u.portable() && len(rows) >= 4 {
		done = len(rows) &^ 3
		others = findMultiplesAVX2(&multiples[:done][0], &otherRows[:done][0], &otherValues[:done][0], &packLow[0][0], &rows[0], &values[0], done, factor)
	}
	for i := done; i < len(rows); i++ {
		x := float64((values[i] + 1) * factor)
		nearest := (x + 1<<52) - 1<<52
		if multiples[i] = uint32(nearest); !(math.Abs(x-nearest) < tolerance && nearest < mostMultiple) {
			multiples[i], otherRows[others], otherValues[others] = 0, rows[i], values[i]
			others++
		}
	}
	return others
}

// masksOf[b][i] is all ones if b has bit i.
var masksOf = func() *[256][Group]uint32 {
	t := new([256][Group]uint32)
	for b := range t {
		for i := range t[b] {
			t[b][i] = -uint32(b >> i & 1)
		}
	}
	return t
}()

// AbsentMultiples adds multiples[i] to every lane that lacks rows[i], for at most
// LaneKmers of them. It may read Slack more rows.
func (u Unit) AbsentMultiples(sums *[Lanes]uint64, p *Panel, rows, multiples []uint32) {
	switch {
	case len(rows) == 0:
	case u.portable():
		for i, row := range rows {
			for lacks, m := p.Rows[row].Lacks, uint64(multiples[i]); lacks != 0 && m != 0; lacks &= lacks - 1 {
				sums[bits.TrailingZeros64(lacks)%Lanes] += m
			}
		}
	case u.wide():
		absentMultiplesAVX512(&sums[0], &p.Rows[0].cells[0], &masksOf[0][0], &rows[0], &multiples[0], len(rows))
	default:
		absentMultiplesAVX2(&sums[0], &p.Rows[0].cells[0], &masksOf[0][0], &rows[0], &multiples[0], len(rows))
	}
}
