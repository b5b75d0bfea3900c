package dot

import (
	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/simd"
)

// ratios holds the k-mers of some vectors as the absent term takes them: as
// multiples of 1/simd.Denominator, and the few that are none.
type ratios struct {
	multiples   []uint32 // beside the k-mers; zero for the others
	otherRows   []uint32
	otherValues []float64
	ends        []ratioEnds // vector i has what lies between i and i+1
}

type ratioEnds struct{ multiples, others int }

// unit is what a multiple of one adds to a vector's absent term.
func unit(v *format.Vector) float64 { return v.Scale / simd.Denominator }

// reset makes room for so many k-mers.
func (r *ratios) reset(kmers int) {
	r.multiples, r.otherRows, r.otherValues = sized(r.multiples, kmers), sized(r.otherRows, kmers), sized(r.otherValues, kmers)
	r.ends = append(r.ends[:0], ratioEnds{})
}

// add takes the k-mers of the next vector.
func (r *ratios) add(u simd.Unit, v *format.Vector, rows []uint32, values []float64) {
	at := r.ends[len(r.ends)-1]
	others := u.FindMultiples(r.multiples[at.multiples:], r.otherRows[at.others:], r.otherValues[at.others:], rows, values, simd.Denominator/v.Scale)
	r.ends = append(r.ends, ratioEnds{at.multiples + len(rows), at.others + others})
}

func (r *ratios) of(i int) (multiples, otherRows []uint32, otherValues []float64) {
	lo, hi := r.ends[i], r.ends[i+1]
	return r.multiples[lo.multiples:hi.multiples], r.otherRows[lo.others:hi.others], r.otherValues[lo.others:hi.others]
}
