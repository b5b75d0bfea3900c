// Package dot finds the dot products of many pairs of vectors at once.
//
// A pair's terms are added in the order of their words, one segment of the keys
// at a time, and the segments' sums are added as integers. Whether there is one
// segment or many depends on the two vectors alone. So a pair's bits are the
// same in any company, on any number of threads, and either way round.
package dot

import (
	"context"
	"iter"
	"math"
	"sort"
	"sync"
	"sync/atomic"

	"allpairs/cvtree/internal/layout"
	"allpairs/cvtree/internal/simd"
	"allpairs/placement"
)

// An Op says what to add up over the words of two vectors.
type Op int

// The operations.
const (
	Composition Op = iota // products, with -1 for each word that is expected but not stored
	Products
	Minima
)

// A Request is some pairs among some vectors, which have the same Shape.
type Request struct {
	Vectors []*layout.Vector
	Tiles   []placement.Tile
	Op      Op
	Unit    simd.Unit
	Memory  int64 // for each call of Do that runs at one time

	// Result is called once for each pair, from any call of Do.
	Result func(tile, row, col int, sum float64)
}

const (
	// Two vectors with no more words than this are summed as one segment.
	smallVector = 1 << 14

	mostVectors = 1024    // in a job
	partWords   = 1 << 18 // that make it worth starting another part

	// What a part needs for each pair, and for each vector: a page and a run.
	pairBytes, vectorBytes = 40, 32 << 10
)

// A Plan is a request cut into parts, which can run in any order or at once.
type Plan struct {
	Request
	jobs  []*job
	parts int
}

// A job is the pairs between two chunks of the vectors, or within one: either
// those of two small vectors, or all the others. Its parts share out the segments.
type job struct {
	low, high        placement.Span
	small            bool
	firstPart, parts int

	open func() *grid // from the start of the first part to the end of the last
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
			p.add(&job{low: low, high: high, small: false})
			p.add(&job{low: low, high: high, small: true})
		}
	}
	return p
}

// add takes a job unless it plainly has no pairs.
func (p *Plan) add(j *job) {
	var words int64
	for _, chunk := range [...]placement.Span{j.low, j.high} {
		for i := chunk.Lo; i < chunk.Hi; i++ {
			if p.isSmall(i) == j.small {
				words += p.Vectors[i].Words
			}
		}
	}
	if words == 0 {
		return
	}
	for range p.pairs(j) {
		j.firstPart, j.parts = p.parts, 1
		if !j.small {
			j.parts = int(min(words/partWords+1, layout.Segments))
		}
		j.open = sync.OnceValue(func() *grid { return p.newGrid(j) })
		p.jobs, p.parts = append(p.jobs, j), p.parts+j.parts
		return
	}
}

func (p *Plan) isSmall(vector int) bool { return p.Vectors[vector].Words <= smallVector }

// A strip is some neighbouring pairs in one row of a tile.
type strip struct {
	tile, row int
	cols      placement.Span
}

// pairs yields a job's pairs.
func (p *Plan) pairs(j *job) iter.Seq[strip] {
	sides := [][2]placement.Span{{j.low, j.high}, {j.high, j.low}}
	if j.low == j.high {
		sides = sides[:1]
	}
	return func(yield func(strip) bool) {
		for index, t := range p.Tiles {
			for _, side := range sides {
				for row := max(t.Rows.Lo, side[0].Lo); row < min(t.Rows.Hi, side[0].Hi); row++ {
					cols := placement.Span{Lo: max(t.Cols.Lo, side[1].Lo), Hi: min(t.Cols.Hi, side[1].Hi)}
					if t.Triangle {
						cols.Lo = max(cols.Lo, row+1)
					}
					if !p.sift(j, strip{index, row, cols}, yield) {
						return
					}
				}
			}
		}
	}
}

// sift yields the stretches of s that are of the job's kind.
func (p *Plan) sift(j *job, s strip, yield func(strip) bool) bool {
	smallRow := p.isSmall(s.row)
	for lo := s.cols.Lo; lo < s.cols.Hi; lo++ {
		hi := lo
		for hi < s.cols.Hi && (smallRow && p.isSmall(hi)) == j.small {
			hi++
		}
		if hi > lo && !yield(strip{s.tile, s.row, placement.Span{Lo: lo, Hi: hi}}) {
			return false
		}
		lo = hi
	}
	return true
}

// Parts returns the number of parts.
func (p *Plan) Parts() int { return p.parts }

// Do does one part. Parts started in order need the least memory.
func (p *Plan) Do(ctx context.Context, part int) error {
	j := p.jobs[sort.Search(len(p.jobs), func(i int) bool { return p.jobs[i].firstPart > part })-1]
	g, shape := j.open(), p.Vectors[0].Shape
	w := workers.Get().(*worker)
	defer w.release()

	part -= j.firstPart
	first, last, step := part*layout.Segments/j.parts, (part+1)*layout.Segments/j.parts, 1
	if j.small {
		step = layout.Segments
	}
	if err := w.start(&p.Request, g, shape.SegmentStart(first)); err != nil {
		return err
	}
	for s := first; s < last; s += step {
		if err := w.sum(ctx, shape.SegmentStart(s+step)); err != nil {
			return err
		}
	}
	if j.done.Add(1) == int64(j.parts) {
		p.report(j, g)
		j.open = nil
	}
	return nil
}

func (p *Plan) report(j *job, g *grid) {
	for s := range p.pairs(j) {
		a := g.place[s.row]
		for col := s.cols.Lo; col < s.cols.Hi; col++ {
			p.Result(s.tile, s.row, col, g.result(int(a), int(g.place[col])))
		}
	}
}

// fixedPoint returns a power of two for each vector, such that any sum over
// some words of a pair, times the two, fits in an int64.
func fixedPoint(v *layout.Vector, op Op) float64 {
	if op == Minima {
		return 1
	}
	_, exponent := math.Frexp(math.Sqrt(v.Squares))
	return math.Ldexp(1, 31-exponent)
}
