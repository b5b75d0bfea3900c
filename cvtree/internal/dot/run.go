package dot

import (
	"slices"

	"allpairs/cvtree/internal/layout"
	"allpairs/cvtree/internal/simd"
)

const (
	// The words that a run aims to put in a panel, which then stays in cache.
	denseWords, sparseWords = 16384, 8192

	denseRows = 16384 // the most in a dense run
	fewRows   = 8     // rows for each word, from which most are best left untouched
)

// A run is what all members have in a short range of keys. Each middle in it
// has a slot and each word a row, the same for all members.
//
// Where the vectors fill a fair share of all possible words, the run is dense:
// every key in the range has a slot, and every word a row. Otherwise only
// middles that two members have are numbered, so that cost follows the words.
type run struct {
	unit           simd.Unit
	members        []*layout.Vector
	cursors        []layout.Cursor
	letters, depth int // depth is the planes that the letters need
	dense          bool
	goal           int    // words from one member
	width, widest  uint64 // keys, for the next run

	slots, rowCount int
	rows            []uint32
	values          []float64
	middles         []uint64 // slot and masks
	ends            []extent // member i has what lies between i and i+1

	sides []simd.Sides // by code
	bases []uint32     // of one member

	// For sparse runs.
	words   []uint32 // beside rows: slot and code
	keys    []uint64 // beside middles, from the run's first
	slotOf  []uint32 // beside middles
	holders []uint16 // by slot

	slotNumbers numbering[uint64]
	rowNumbers  numbering[uint32]
}

type extent struct{ words, middles int }

func (r *run) start(unit simd.Unit, members []*layout.Vector, key uint64) error {
	shape := members[0].Shape
	r.unit, r.members, r.letters = unit, members, int(shape.Letters)
	r.depth = (r.letters + 3) / 4
	r.cursors, r.ends = sized(r.cursors, len(members)), sized(r.ends, len(members)+1)
	r.bases = sized(r.bases, simd.MaxWords+1+simd.Slack)
	r.sides = r.sides[:0]
	for code := range r.letters * r.letters {
		r.sides = append(r.sides, simd.SidesOf(code/r.letters, code%r.letters))
	}

	var total, largest int64
	for _, v := range members {
		total, largest = total+v.Words, max(largest, v.Words)
	}
	inPanel := min(len(members), lanes)
	cells := uint64(len(r.sides))
	// So many empty rows cost about as much as numbering a word, which all panels share.
	rowsPerWord := uint64(max(16, 48*inPanel/len(members)))
	r.dense = uint64(total)/uint64(len(members))*uint64(inPanel) >= shape.Keys*cells/rowsPerWord
	r.goal = min(sparseWords/inPanel, simd.MaxWords/3)
	r.widest = shape.Keys
	if r.dense {
		r.goal, r.widest = min(denseWords/inPanel, simd.MaxWords/3), denseRows/cells
		if fewRows*uint64(total) <= shape.Keys*cells {
			r.widest *= 3
		}
	}
	r.width = max(1, min(r.widest, shape.Keys*uint64(r.goal)/uint64(largest)))
	return r.seek(key)
}

func (r *run) seek(key uint64) error {
	for i, v := range r.members {
		if err := r.cursors[i].Seek(v, key); err != nil {
			return err
		}
	}
	return nil
}

func (r *run) release() {
	r.members = nil
	for i := range r.cursors {
		r.cursors[i].Release()
	}
}

// next returns the lowest key that has not been read.
func (r *run) next() uint64 {
	key := uint64(layout.End)
	for i := range r.cursors {
		key = min(key, r.cursors[i].Key)
	}
	return key
}

func (r *run) wordsOf(member int) ([]uint32, []float64) {
	lo, hi := r.ends[member].words, r.ends[member+1].words
	return r.rows[lo:hi], r.values[lo:hi]
}

func (r *run) middlesOf(member int) []uint64 {
	return r.middles[r.ends[member].middles:r.ends[member+1].middles]
}

// read takes the next run, which stops short of end.
func (r *run) read(end uint64) error {
	lo := r.next()
	for {
		hi := min(lo+r.width, end)
		most, err := r.gather(lo, hi)
		if err != nil {
			return err
		}
		if most <= simd.MaxWords {
			r.width = max(1, min((hi-lo)*uint64(r.goal)/uint64(most), 2*r.width, r.widest))
			if !r.dense {
				r.compact(hi - lo)
			}
			return nil
		}
		// The keys are more crowded here. A single middle always fits.
		r.width = max(1, (hi-lo)/4)
		if err := r.seek(lo); err != nil {
			return err
		}
	}
}

// gather reads the keys from lo up to hi, and returns the most words that a
// member has. It gives up at the first that has too many.
func (r *run) gather(lo, hi uint64) (most int, err error) {
	r.rows, r.values, r.middles, r.keys = r.rows[:0], r.values[:0], r.middles[:0], r.keys[:0]
	r.slots = int(hi - lo)
	r.rowCount = r.slots * len(r.sides)
	for i := range r.cursors {
		if ahead := i + 2; ahead < len(r.cursors) {
			r.cursors[ahead].Prefetch()
		}
		for c := &r.cursors[i]; c.Key < hi; {
			if err := r.take(c, lo, hi); err != nil {
				return 0, err
			}
			if most = max(most, len(r.rows)-r.ends[i].words); most > simd.MaxWords {
				return most, nil
			}
		}
		r.ends[i+1] = extent{len(r.rows), len(r.middles)}
	}
	return most, nil
}

// take adds what a cursor's page has below hi.
func (r *run) take(c *layout.Cursor, lo, hi uint64) error {
	middles, high := c.Middles(hi, simd.MaxWords+1)
	before, words := len(r.middles), len(r.rows)
	r.middles = slices.Grow(r.middles, len(middles))[:before+len(middles)]
	added, bases := r.middles[before:][:len(middles)], r.bases[:len(middles)]
	if r.dense {
		cells := uint32(len(r.sides))
		for i, m := range middles {
			m -= lo << simd.MaskBits // the low bits of two near keys give their difference
			added[i], bases[i] = m, uint32(m>>simd.MaskBits)*cells
		}
	} else {
		for i, m := range middles {
			added[i], bases[i] = m, uint32(before+i)<<simd.CodeBits
			r.keys = append(r.keys, layout.Key(middles, high, i)-lo)
		}
	}
	r.rows, r.values = slices.Grow(r.rows, layout.MostWords), slices.Grow(r.values, layout.MostWords)
	n, err := c.Words(r.unit, r.rows[words:], r.values[words:], bases)
	r.rows, r.values = r.rows[:words+n], r.values[:words+n]
	return err
}
