// Package divide shares a set of pairs among nodes, so that each has its part
// of the work and needs few files.
//
// The result is the same on every platform. The arithmetic is on integers, or
// is rounded after each step: a product that is added to something is wrapped
// in float64(), which forbids a fused multiply-add, and math.Exp is not used.
// Searches are bounded by counting steps, never by a clock.
package divide

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"allpairs/placement/internal/region"
)

// A Job is some pairs, and the nodes to do them.
type Job struct {
	Files  int           // the tiles name each of the positions 0 up to Files
	Tiles  []region.Tile // in order of their first rows
	Scale  region.Scale
	Speeds []int // of each node

	// Enough is a number of files per node that cannot be beaten, or 0.
	Enough int

	// FewTiles rules out layouts that save files by making many more tiles.
	FewTiles bool

	// Effort is about how many steps to spend on saving the last few files.
	Effort int
}

// Shares gives each node pairs in proportion to its speed. When the scale
// counts pairs, no node exceeds its part rounded up.
func (j Job) Shares() []region.Share {
	if len(j.Speeds) == 1 || len(j.Tiles) == 0 {
		shares := make([]region.Share, len(j.Speeds))
		if len(j.Tiles) > 0 {
			shares[0] = region.Share{Spans: []region.Span{{Hi: j.Files}}, Tiles: j.Tiles}
		}
		return shares
	}
	// Designs go on the first nodes, so those must be the fastest.
	order := make([]int, len(j.Speeds))
	for node := range order {
		order[node] = node
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(j.Speeds[b], j.Speeds[a]) })
	j.Speeds = slices.SortedFunc(slices.Values(j.Speeds), func(a, b int) int { return cmp.Compare(b, a) })

	shares := make([]region.Share, len(order))
	for i, tiles := range newProblem(j).solve() {
		shares[order[i]] = region.NewShare(tiles)
	}
	return shares
}

// Quotas divides a total in proportion to some speeds, rounding up.
func Quotas(total int64, speeds []int) []int64 {
	var all int64
	for _, speed := range speeds {
		all += int64(speed)
	}
	quotas := make([]int64, len(speeds))
	for node, speed := range speeds {
		quotas[node] = part(total, int64(speed), all)
	}
	return quotas
}

// part is total*some/all rounded up, for some <= all.
func part(total, some, all int64) int64 {
	hi, lo := bits.Mul64(uint64(total), uint64(some))
	quotient, remainder := bits.Div64(hi, lo, uint64(all))
	return int64(quotient + min(remainder, 1))
}

// A problem is a job whose nodes are in order, fastest first.
type problem struct {
	Job
	weight int64   // of all the pairs
	quotas []int64 // of each node

	// room is how many files each node should hold for each one on the first.
	// Pairs go with the square of the files, so it is the root of the speed.
	room []float64
}

func newProblem(j Job) *problem {
	p := &problem{Job: j, weight: j.Scale.Total(j.Tiles)}
	p.quotas = Quotas(p.weight, j.Speeds)
	for _, speed := range j.Speeds {
		p.room = append(p.room, math.Sqrt(float64(speed)/float64(j.Speeds[0])))
	}
	return p
}

func (p *problem) whole() bool {
	return len(p.Tiles) == 1 && p.Tiles[0].IsTriangle()
}

// level is what a node's load of files would be on the fastest node. The aim
// is a low top level.
func (p *problem) level(node int, load int64) int64 {
	return int64(math.Ceil(float64(load) / p.room[node]))
}

// A division is the tiles of each node.
type division [][]region.Tile

// solve cuts the pairs like a cake, which is the best way for a rectangle, and
// then looks for a design that does better, as one will for a triangle.
func (p *problem) solve() division {
	cut := p.bisection()
	bar := p.score(cut)
	if bar <= float64(p.Enough) {
		return cut
	}
	if !p.whole() {
		bar *= 0.97 // a design makes more tiles of such work, so must win clearly
	}
	if b := p.search(int64(math.Ceil(bar))); b != nil {
		if designed := b.division(); p.score(designed) < bar {
			return designed
		}
	}
	return cut
}

// score is a division's top level. Pairs of unequal cost cannot be shared
// exactly, so it is raised steeply when a node is above its quota.
func (p *problem) score(d division) float64 {
	top, busiest := int64(0), 1.0
	for node, tiles := range d {
		top = max(top, p.level(node, p.Scale.Size(region.Cover(tiles, region.Rows, region.Cols)...)))
		busiest = max(busiest, float64(p.Scale.Total(tiles))/float64(p.quotas[node]))
	}
	return float64(top) * busiest * busiest * busiest * busiest
}

// exp is near enough to e^x for weighing choices.
func exp(x float64) float64 {
	y := 1 + float64(min(max(x, -200), 200)/256)
	for range 8 {
		y *= y
	}
	return y
}
