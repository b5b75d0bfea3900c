// Package dot finds the dot products of many pairs of vectors at once.
//
// Most components of a composition vector are -1, for a k-mer that its core
// expects but that never occurs. They are not stored, so
//
//	a·b = shared + (expected - both) - (absent(a,b) + absent(b,a))
//
//	term         sum of     over the k-mers that       loop in package simd
//	shared       a(w) b(w)  both have                  Composition
//	both         1          both have                  Composition
//	expected     1          both expect                CountExpected
//	absent(a,b)  a(w) + 1   a has, and b only expects  Composition or AbsentMultiples, and Absent
//
// A core expects each residue seen before it combined with each seen after it,
// which takes two bit masks. So expected is a sum, over the cores, of the common
// residues before times the common residues after. It and both are integers,
// which avoids cancellation where most cores are unique.
//
// Most terms of absent are small fractions, which are added as integers: see ratios.
// Plain counts need only the first term, from Products or Minima.
//
// NewPlan cuts the pairs into subblocks that fit in memory, and the keys (see
// package format) into parts for the threads. A part reads all its vectors side
// by side, in batches that fit in cache:
//
//	keys      |<----------- part ----------->|<----------- part ----------->|
//	          |<-- segment -->|<- segment -->|              ...
//	          | batch | batch | batch |batch |
//	vector 0  | :  .  |  .:.  | :. .  |  . . |
//	vector 1  |  .:.  | :. .  |  . :  | .:   |    . is a stored k-mer
//
// In each batch, 64 vectors at a time are scattered into a panel, with a row
// for each k-mer and a SIMD lane for each vector. Then each k-mer w of each
// vector a picks a row, and adds its terms to the sums of 64 pairs at once:
//
//	vector a      panel   lane 0    1    2  ...  63
//	                     +----+----+----+-----+----+
//	a(w1) -----> row w1  | b  | 0  | b  | ... | 0  |  two bits a lane:
//	a(w2) -----> row w2  | 0  | b  | b  | ... | b  |  has w, only expects w
//	                     +----+----+----+-----+----+
//	                       v    v    v          v
//	sums of a            [    |    |    | ... |    ]  a sum for each term
//
// Only absent is asymmetric, so a pair's other terms are found once, when a
// is the later vector. The loops nest like this:
//
//	for each segment of the part                       Plan.Do
//	    for each batch of the segment                  worker.sum
//	        for each panel                             panel.fill
//	            for each vector a                      worker.accumulate
//	                for each k-mer of a, in 64 lanes   package simd
//	    add each pair's a·b to its total               worker.addToTotals
//
// A pair's terms are added in the order of their k-mers, and the segments' sums
// are added as integers. Whether there is one segment or many depends on the two
// vectors alone. So a pair's bits do not depend on the other pairs, on the
// threads, on which vector comes first, or on which machine sums a segment.
package dot

import (
	"context"
	"iter"
	"math"
	"sort"
	"sync"
	"sync/atomic"

	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/simd"
	"allpairs/placement"
)

// An Op says what to add up over the k-mers of two vectors.
type Op int

// The operations.
const (
	Composition Op = iota // products, with -1 for each k-mer that is expected but not stored
	Products
	Minima
)

// A Request is some pairs among some vectors, which have the same Shape.
type Request struct {
	Vectors []*format.Vector
	Tiles   []placement.Tile
	Op      Op
	Unit    simd.Unit
	Memory  int64 // for each call of Do that runs at one time

	// Segments are those to sum over, ascending. Pairs of small vectors have
	// none, and are summed only in the tiles for which SumsSmall is true.
	Segments  []int
	SumsSmall func(tile int) bool

	// Result is called once for each pair that is summed, from any call of Do.
	// The sum is scaled by the FixedPoint of both vectors.
	Result func(tile, row, col int, sum int64)
}

// AllSegments lists the segments of the whole key space.
func AllSegments() []int {
	all := make([]int, format.Segments)
	for i := range all {
		all[i] = i
	}
	return all
}

// IsSmall reports whether a vector is summed as one segment with another such.
func IsSmall(v *format.Vector) bool { return v.Kmers <= smallVector }

const (
	smallVector = 1 << 14 // k-mers
	mostVectors = 1024    // in a subblock
	partKmers   = 1 << 18 // that make it worth starting another part

	// What a part needs for each pair, and for each vector: a page and a batch.
	pairBytes, vectorBytes = 56, 36 << 10
)

// A Plan is a request cut into parts, which can run in any order or at once.
type Plan struct {
	Request
	subblocks []*subblock
	Parts     int
}

// A subblock is the pairs between two chunks of the vectors, or within one: either
// those of two small vectors, or all the others. Its parts share out the segments.
type subblock struct {
	low, high        placement.Span
	small            bool
	firstPart, parts int

	open func() *pairTable // from the start of the first part to the end of the last
	done atomic.Int64
}

// NewPlan cuts up a request.
func NewPlan(r Request) *Plan {
	p := &Plan{Request: r}
	n := len(r.Vectors)
	most := mostVectors
	for most > 2*simd.Lanes && int64(most*most/2*pairBytes+most*vectorBytes) > r.Memory {
		most -= 2 * simd.Lanes
	}
	edge := n
	if n > most {
		edge = most / 2
	}
	for lo := 0; lo < n; lo += edge {
		for hi := lo; hi < n; hi += edge {
			low, high := placement.Span{Lo: lo, Hi: min(n, lo+edge)}, placement.Span{Lo: hi, Hi: min(n, hi+edge)}
			p.add(&subblock{low: low, high: high, small: false})
			p.add(&subblock{low: low, high: high, small: true})
		}
	}
	return p
}

// add puts a subblock in the plan, unless it has no pairs.
func (p *Plan) add(sub *subblock) {
	var kmers int64
	for _, chunk := range [...]placement.Span{sub.low, sub.high} {
		for i := chunk.Lo; i < chunk.Hi; i++ {
			if p.isSmall(i) == sub.small {
				kmers += p.Vectors[i].Kmers
			}
		}
	}
	if kmers == 0 || !sub.small && len(p.Segments) == 0 {
		return
	}
	for range p.pairs(sub) {
		sub.firstPart, sub.parts = p.Parts, 1
		if !sub.small {
			segments := int64(len(p.Segments))
			sub.parts = int(min(kmers*segments/format.Segments/partKmers+1, segments))
		}
		sub.open = sync.OnceValue(func() *pairTable { return p.newPairTable(sub) })
		p.subblocks, p.Parts = append(p.subblocks, sub), p.Parts+sub.parts
		return
	}
}

func (p *Plan) isSmall(vector int) bool { return IsSmall(p.Vectors[vector]) }

// A strip is some neighbouring pairs in one row of a tile.
type strip struct {
	tile, row int
	cols      placement.Span
}

// pairs yields a subblock's pairs.
func (p *Plan) pairs(sub *subblock) iter.Seq[strip] {
	orders := [][2]placement.Span{{sub.low, sub.high}, {sub.high, sub.low}}
	if sub.low == sub.high {
		orders = orders[:1]
	}
	return func(yield func(strip) bool) {
		for index, t := range p.Tiles {
			if sub.small && !p.SumsSmall(index) {
				continue
			}
			for _, order := range orders {
				for row := max(t.Rows.Lo, order[0].Lo); row < min(t.Rows.Hi, order[0].Hi); row++ {
					cols := placement.Span{Lo: max(t.Cols.Lo, order[1].Lo), Hi: min(t.Cols.Hi, order[1].Hi)}
					if t.Triangle {
						cols.Lo = max(cols.Lo, row+1)
					}
					if !p.yieldMatching(sub, strip{index, row, cols}, yield) {
						return
					}
				}
			}
		}
	}
}

// yieldMatching yields the stretches of s that are of the subblock's kind.
func (p *Plan) yieldMatching(sub *subblock, s strip, yield func(strip) bool) bool {
	smallRow := p.isSmall(s.row)
	for lo := s.cols.Lo; lo < s.cols.Hi; lo++ {
		hi := lo
		for hi < s.cols.Hi && (smallRow && p.isSmall(hi)) == sub.small {
			hi++
		}
		if hi > lo && !yield(strip{s.tile, s.row, placement.Span{Lo: lo, Hi: hi}}) {
			return false
		}
		lo = hi
	}
	return true
}

// Do does one part. Parts started in order need the least memory.
func (p *Plan) Do(ctx context.Context, part int) error {
	sub := p.subblocks[sort.Search(len(p.subblocks), func(i int) bool { return p.subblocks[i].firstPart > part })-1]
	t, shape := sub.open(), p.Vectors[0].Shape
	w := workers.Get().(*worker)
	defer w.release()

	w.start(&p.Request, t)
	part -= sub.firstPart
	segments, step := p.Segments[part*len(p.Segments)/sub.parts:(part+1)*len(p.Segments)/sub.parts], 1
	if sub.small {
		segments, step = []int{0}, format.Segments
	}
	for i, s := range segments {
		if i == 0 || s != segments[i-1]+1 {
			if err := w.batch.seek(shape.SegmentStart(s)); err != nil {
				return err
			}
		}
		if err := w.sum(ctx, shape.SegmentStart(s+step)); err != nil {
			return err
		}
	}
	if sub.done.Add(1) == int64(sub.parts) {
		p.report(sub, t)
		sub.open = nil
	}
	return nil
}

func (p *Plan) report(sub *subblock, t *pairTable) {
	for s := range p.pairs(sub) {
		a := t.index[s.row]
		for col := s.cols.Lo; col < s.cols.Hi; col++ {
			p.Result(s.tile, s.row, col, t.result(int(a), int(t.index[col])))
		}
	}
}

// FixedPoint returns a power of two for each vector, such that any sum over
// some k-mers of a pair, times both vectors' powers, fits in an int64.
func FixedPoint(v *format.Vector, op Op) float64 {
	if op == Minima {
		return 1
	}
	_, exponent := math.Frexp(math.Sqrt(v.Squares))
	return math.Ldexp(1, 31-exponent)
}
