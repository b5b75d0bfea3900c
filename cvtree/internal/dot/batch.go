package dot

import (
	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/simd"
	"allpairs/internal/sys/hugepage"
)

const (
	// The k-mers that a batch aims to put in a panel, which then stays in cache. A
	// vector's share is then seldom over the 255 that simd.Unit.Composition takes at once.
	denseKmers, sparseKmers = 224 * lanes, 128 * lanes

	denseRows = 16384 // the most in a dense batch
	fewRows   = 8     // past this many rows for each k-mer, only those in use are initialised
)

// A batch is what all vectors have in a short range of keys. Each core in it
// has an ID and each k-mer a row, the same for all vectors.
//
// Where the vectors fill a fair share of all possible k-mers, the batch is dense:
// every key in the range has an ID, and every k-mer a row. Otherwise only
// cores that two vectors have are numbered, so that cost follows the k-mers.
type batch struct {
	unit                simd.Unit
	vectors             []*format.Vector
	cursors             []format.Cursor
	alphabet, usedBytes int // its size, and the bytes of a mask that it needs
	dense               bool
	goal                int    // k-mers from one vector
	width, widest       uint64 // keys, for the next batch

	idCount, rowCount int
	rows              []uint32
	values            []float64
	cores             []uint64 // core ID and masks
	ends              []extent // vector i has what lies between i and i+1

	flanks    []simd.Flanks // by code
	firstRows []uint32      // of the cores of one vector

	// For sparse batches.
	kmers   []uint32 // beside rows: core ID and code
	keys    []uint64 // beside cores, from the batch's first
	ids     []uint32 // beside cores
	holders []uint16 // by core ID

	coreNumbers numbering[uint64]
	rowNumbers  numbering[uint32]
}

type extent struct{ kmers, cores int }

func (b *batch) start(unit simd.Unit, vectors []*format.Vector) {
	shape := vectors[0].Shape
	b.unit, b.vectors, b.alphabet = unit, vectors, int(shape.Alphabet)
	b.usedBytes = (b.alphabet + 3) / 4
	b.cursors, b.ends = sized(b.cursors, len(vectors)), sized(b.ends, len(vectors)+1)
	b.firstRows = sized(b.firstRows, simd.LaneKmers+1+simd.Slack)
	b.flanks = b.flanks[:0]
	for code := range b.alphabet * b.alphabet {
		b.flanks = append(b.flanks, simd.FlanksOf(code/b.alphabet, code%b.alphabet))
	}

	var total, largest int64
	for _, v := range vectors {
		total, largest = total+v.Kmers, max(largest, v.Kmers)
	}
	inPanel := min(len(vectors), lanes)
	codes := uint64(len(b.flanks))
	// So many empty rows cost about as much as numbering a k-mer, which all panels share.
	rowsPerKmer := uint64(max(16, 48*inPanel/len(vectors)))
	b.dense = uint64(total)/uint64(len(vectors))*uint64(inPanel) >= shape.Keys*codes/rowsPerKmer
	b.goal = min(sparseKmers/inPanel, simd.LaneKmers/3)
	b.widest = shape.Keys
	if b.dense {
		b.goal, b.widest = min(denseKmers/inPanel, simd.LaneKmers/3), denseRows/codes
		if fewRows*uint64(total) <= shape.Keys*codes {
			b.widest *= 3
		}
	}
	b.width = max(1, min(b.widest, shape.Keys*uint64(b.goal)/uint64(largest)))

	// Growing step by step would touch several times as much memory.
	usual := int(min(total, int64(len(vectors)*b.goal)*3/2)) + format.KmerRoom
	b.rows, b.values = hugepage.Grow(b.rows[:0], usual), hugepage.Grow(b.values[:0], usual)
}

func (b *batch) seek(key uint64) error {
	for i, v := range b.vectors {
		if err := b.cursors[i].Seek(v, key); err != nil {
			return err
		}
	}
	return nil
}

func (b *batch) release() {
	b.vectors = nil
	for i := range b.cursors {
		b.cursors[i].Release()
	}
}

// next returns the lowest key that has not been read.
func (b *batch) next() uint64 {
	key := uint64(format.End)
	for i := range b.cursors {
		key = min(key, b.cursors[i].Key)
	}
	return key
}

func (b *batch) kmersOf(vector int) ([]uint32, []float64) {
	lo, hi := b.ends[vector].kmers, b.ends[vector+1].kmers
	return b.rows[lo:hi], b.values[lo:hi]
}

func (b *batch) coresOf(vector int) []uint64 {
	return b.cores[b.ends[vector].cores:b.ends[vector+1].cores]
}

// read takes the next batch, which stops short of end.
func (b *batch) read(end uint64) error {
	lo := b.next()
	for {
		hi := min(lo+b.width, end)
		most, err := b.gather(lo, hi)
		if err != nil {
			return err
		}
		if most <= simd.LaneKmers {
			b.width = max(1, min((hi-lo)*uint64(b.goal)/uint64(most), 2*b.width, b.widest))
			if !b.dense {
				b.compact(hi - lo)
			}
			return nil
		}
		// The keys are more crowded here. A single core always fits.
		b.width = max(1, (hi-lo)/4)
		if err := b.seek(lo); err != nil {
			return err
		}
	}
}

// gather reads the keys from lo up to hi, and returns the most k-mers that a
// vector has. It gives up at the first that has too many.
func (b *batch) gather(lo, hi uint64) (most int, err error) {
	b.rows, b.values, b.cores, b.keys = b.rows[:0], b.values[:0], b.cores[:0], b.keys[:0]
	b.idCount = int(hi - lo)
	b.rowCount = b.idCount * len(b.flanks)
	for i := range b.cursors {
		if ahead := i + 2; ahead < len(b.cursors) {
			b.cursors[ahead].Prefetch()
		}
		for c := &b.cursors[i]; c.Key < hi; {
			if err := b.take(c, lo, hi); err != nil {
				return 0, err
			}
			if most = max(most, len(b.rows)-b.ends[i].kmers); most > simd.LaneKmers {
				return most, nil
			}
		}
		b.ends[i+1] = extent{len(b.rows), len(b.cores)}
	}
	return most, nil
}

// take adds what a cursor's page has below hi.
func (b *batch) take(c *format.Cursor, lo, hi uint64) error {
	cores, high := c.Cores(hi, simd.LaneKmers+1)
	before, kmers := len(b.cores), len(b.rows)
	b.cores = hugepage.Grow(b.cores, len(cores))[:before+len(cores)]
	added, firstRows := b.cores[before:][:len(cores)], b.firstRows[:len(cores)]
	if b.dense {
		codes := uint32(len(b.flanks))
		for i, core := range cores {
			core -= lo << simd.MaskBits // the low bits of two near keys give their difference
			added[i], firstRows[i] = core, uint32(core>>simd.MaskBits)*codes
		}
	} else {
		for i, core := range cores {
			added[i], firstRows[i] = core, uint32(before+i)<<simd.CodeBits
			b.keys = append(b.keys, format.Key(cores, high, i)-lo)
		}
	}
	b.rows, b.values = hugepage.Grow(b.rows, format.KmerRoom), hugepage.Grow(b.values, format.KmerRoom)
	n, err := c.Kmers(b.unit, b.rows[kmers:], b.values[kmers:], firstRows)
	b.rows, b.values = b.rows[:kmers+n], b.values[:kmers+n]
	return err
}
