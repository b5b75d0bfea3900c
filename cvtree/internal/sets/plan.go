package sets

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/sets/popcount"
	"allpairs/internal/sys/isa"
	"allpairs/placement"
)

// A Request is some pairs among some sets, which have the same Shape.
type Request struct {
	Sets     []*Set
	Tiles    []placement.Tile
	Segments []int // to sum over, ascending
	ISA      isa.Set
	Memory   int64 // for each call of Do that runs at one time

	// Result is called once for each pair, from any call of Do.
	Result func(tile, row, col int, sum Sum)
}

// A Sum is two counts in one number, so that sums over different segments add up.
type Sum int64

const differs Sum = 1 << 32

// Shared is how many keys both sets have.
func (s Sum) Shared() int64 { return int64(s % differs) }

// Differing is how many of those have different centres.
func (s Sum) Differing() int64 { return int64(s / differs) }

const (
	lanes       = popcount.Lanes
	mostSets    = 2048    // in a subblock
	partMembers = 1 << 22 // that make it worth starting another part
)

// memoryFor is what a call of Do needs to take so many sets at once: for the
// batch, for each set's window and bits, and for each pair's sum and total.
func memoryFor(sets int) int64 {
	n := int64(min(sets, mostSets))
	return 8<<20 + n*(24<<10) + n*n/2*16
}

// A Plan is a request cut into parts, which can run in any order or at once.
type Plan struct {
	Request
	subblocks []*subblock
	Parts     int
}

// A subblock is the pairs between two chunks of the sets, or within one. Its parts share out the segments.
type subblock struct {
	tiles            []subtile
	sets             []*Set
	position         map[int]int // in sets, by position in the request
	members          int64
	firstPart, parts int

	mu     sync.Mutex
	totals []int64 // laid out as a worker's sums
	done   int
}

// A subtile is part of one of the request's tiles.
type subtile struct {
	placement.Tile
	index int
}

// NewPlan cuts up a request.
func NewPlan(r Request) *Plan {
	p, n, most := &Plan{Request: r}, len(r.Sets), mostSets
	for most > 2*lanes && memoryFor(most) > r.Memory {
		most -= 2 * lanes
	}
	edge := n
	if n > most {
		edge = most / 2
	}
	byChunks := map[[2]int]*subblock{}
	for index, t := range r.Tiles {
		for row := t.Rows.Lo / edge; row*edge < t.Rows.Hi; row++ {
			for col := t.Cols.Lo / edge; col*edge < t.Cols.Hi; col++ {
				part := placement.Tile{Rows: chunk(t.Rows, row, edge), Cols: chunk(t.Cols, col, edge), Triangle: t.Triangle && row == col}
				if t.Triangle && col < row || part.Pairs() == 0 {
					continue
				}
				key := [2]int{min(row, col), max(row, col)}
				if byChunks[key] == nil {
					byChunks[key] = new(subblock)
					p.subblocks = append(p.subblocks, byChunks[key])
				}
				byChunks[key].tiles = append(byChunks[key].tiles, subtile{part, index})
			}
		}
	}
	for _, sub := range p.subblocks {
		p.listSets(sub)
		// Each part has a sum for every pair to clear and to add.
		members, n := sub.members*int64(len(r.Segments))/format.Segments, int64(len(sub.sets))
		sub.firstPart, sub.parts = p.Parts, int(min(members/max(partMembers, 4*n*n)+1, int64(max(1, len(r.Segments)))))
		p.Parts += sub.parts
	}
	return p
}

func chunk(s placement.Span, chunk, edge int) placement.Span {
	return placement.Span{Lo: max(s.Lo, chunk*edge), Hi: min(s.Hi, (chunk+1)*edge)}
}

// listSets gives a subblock the sets that its tiles name, in their order.
func (p *Plan) listSets(sub *subblock) {
	sub.position = map[int]int{}
	for _, t := range sub.tiles {
		for _, span := range [...]placement.Span{t.Rows, t.Cols} {
			for i := span.Lo; i < span.Hi; i++ {
				sub.position[i] = 0
			}
		}
	}
	for _, i := range slices.Sorted(maps.Keys(sub.position)) {
		sub.position[i] = len(sub.sets)
		sub.sets, sub.members = append(sub.sets, p.Sets[i]), sub.members+p.Sets[i].Members
	}
}

// eachStrip calls do for each row of each tile, with the positions in sets of the row and of its first column.
func (sub *subblock) eachStrip(do func(tile, row int, cols placement.Span, a, b int)) {
	for _, t := range sub.tiles {
		for row, cols := t.Rows.Lo, t.Cols; row < t.Rows.Hi; row++ {
			if t.Triangle {
				cols.Lo = row + 1
			}
			do(t.index, row, cols, sub.position[row], sub.position[cols.Lo])
		}
	}
}

// Do does one part.
func (p *Plan) Do(ctx context.Context, part int) error {
	sub := p.subblocks[sort.Search(len(p.subblocks), func(i int) bool { return p.subblocks[i].firstPart > part })-1]
	w := workers.Get().(*worker)
	defer w.release()
	w.start(p.ISA, sub)
	part -= sub.firstPart
	for ranges := range batches(p.Segments[part*len(p.Segments)/sub.parts:(part+1)*len(p.Segments)/sub.parts], sub) {
		if err := cmp.Or(ctx.Err(), w.add(ranges)); err != nil {
			return err
		}
	}
	w.countBits()
	if totals := sub.addUp(w.sums); totals != nil {
		sub.eachStrip(func(tile, row int, cols placement.Span, a, b int) {
			for col := cols.Lo; col < cols.Hi; col, b = col+1, b+1 {
				p.Result(tile, row, col, Sum(totals[w.rows[max(a, b)]+min(a, b)]))
			}
		})
	}
	return nil
}

// addUp takes the sums of one part. It returns the totals if that was the last.
func (sub *subblock) addUp(sums []int64) []int64 {
	sub.mu.Lock()
	defer sub.mu.Unlock()
	for i, total := range sub.totals {
		sums[i] += total
	}
	if sub.done++; sub.done == sub.parts {
		sub.totals = nil
		return sums
	}
	sub.totals = append(sub.totals[:0], sums...)
	return nil
}

// A keyRange is the keys from lo up to hi.
type keyRange struct{ lo, hi uint64 }

// batches cuts or joins some segments, so that a subblock's members in each batch fit in cache.
func batches(segments []int, sub *subblock) iter.Seq[[]keyRange] {
	const batchMembers = 1 << 16
	keyBits := int(sub.sets[0].KeyBits)
	depth := min(bits.Len64(uint64(sub.members/batchMembers/3*2)), keyBits) // the leading bits that a batch's keys share
	segmentWidth, width := uint64(1)<<(keyBits-segmentBits), uint64(1)<<(keyBits-max(depth, segmentBits))
	return func(yield func([]keyRange) bool) {
		var ranges []keyRange
		for some := range slices.Chunk(segments, 1<<max(0, segmentBits-depth)) {
			for offset := uint64(0); offset < segmentWidth; offset += width {
				ranges = ranges[:0]
				for _, segment := range some {
					lo := uint64(segment)*segmentWidth + offset
					if last := len(ranges) - 1; last >= 0 && ranges[last].hi == lo {
						ranges[last].hi += width
					} else {
						ranges = append(ranges, keyRange{lo, lo + width})
					}
				}
				if !yield(ranges) {
					return
				}
			}
		}
	}
}
