// Package divide shares a set of pairs among nodes, so that each has its part
// of the work and needs few files.
//
// It tries two methods, and keeps the one whose fullest node holds less.
// Bisection cuts the matrix of pairs into near-square cells, one for each node,
// which suits rectangles. A triangle does better with classes of files, each kept
// on a set of nodes such that every two sets meet:
//
//  1. Take the classes of a design that fits the nodes (strips.go).
//  2. Round them to whole files (round.go).
//  3. Give each node its quota of the pairs, by maximum flow (balance.go).
//  4. If some nodes stay overloaded, copy classes of theirs to nodes with room
//     (picker.go), and balance again. Search for the least room that works.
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

// A Problem is some pairs, and the nodes to do them.
type Problem struct {
	Files  int           // the tiles name each of the positions 0 up to Files
	Tiles  []region.Tile // in order of their first rows
	Scale  region.Scale
	Speeds []int // of each node

	// Enough is a number of files per node that cannot be beaten, or 0.
	Enough int

	// FewTiles rules out distributions that save files by making many more tiles.
	FewTiles bool

	// Effort is about how many steps to spend on saving the last few files.
	Effort int
}

// Shares gives each node pairs in proportion to its speed. When the scale
// counts pairs, no node exceeds its part rounded up.
func (p Problem) Shares() []region.Share {
	if len(p.Speeds) == 1 || len(p.Tiles) == 0 {
		shares := make([]region.Share, len(p.Speeds))
		if len(p.Tiles) > 0 {
			shares[0] = region.Share{Spans: []region.Span{{Hi: p.Files}}, Tiles: p.Tiles}
		}
		return shares
	}
	// Designs go on the first nodes, so those must be the fastest.
	order := make([]int, len(p.Speeds))
	for node := range order {
		order[node] = node
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(p.Speeds[b], p.Speeds[a]) })
	p.Speeds = slices.SortedFunc(slices.Values(p.Speeds), func(a, b int) int { return cmp.Compare(b, a) })

	shares := make([]region.Share, len(order))
	for i, tiles := range newSolver(p).solve() {
		shares[order[i]] = region.NewShare(tiles)
	}
	return shares
}

// Quotas divides a total in proportion to some speeds, rounding up.
func Quotas(total int64, speeds []int) []int64 {
	all, quotas := int64(Sum(speeds)), make([]int64, len(speeds))
	for node, speed := range speeds {
		quotas[node] = part(total, int64(speed), all)
	}
	return quotas
}

// Sum adds up some values, in order.
func Sum[T int | int64 | float64](values []T) (total T) {
	for _, v := range values {
		total += v
	}
	return total
}

// part is total*some/all rounded up, for some <= all.
func part(total, some, all int64) int64 {
	hi, lo := bits.Mul64(uint64(total), uint64(some))
	quotient, remainder := bits.Div64(hi, lo, uint64(all))
	return int64(quotient + min(remainder, 1))
}

// A solver works on a Problem whose nodes are in order, fastest first.
type solver struct {
	Problem
	weight int64   // of all the pairs
	quotas []int64 // of each node

	// room is how many files each node should hold for each one on the first.
	// Pairs go with the square of the files, so it is the root of the speed.
	room []float64
}

func newSolver(problem Problem) *solver {
	p := &solver{Problem: problem, weight: problem.Scale.Total(problem.Tiles)}
	p.quotas = Quotas(p.weight, p.Speeds)
	for _, speed := range p.Speeds {
		p.room = append(p.room, math.Sqrt(float64(speed)/float64(p.Speeds[0])))
	}
	return p
}

func (p *solver) whole() bool {
	return len(p.Tiles) == 1 && p.Tiles[0].IsTriangle()
}

// level is what a node's load of files would be on the fastest node. The aim
// is a low top level.
func (p *solver) level(node int, load int64) int64 {
	return int64(math.Ceil(float64(load) / p.room[node]))
}

// A division is the tiles of each node.
type division [][]region.Tile

// solve bisects the pairs, which is the best way for a rectangle, and
// then looks for a design that does better, as one will for a triangle.
func (p *solver) solve() division {
	cut := p.bisection()
	toBeat := p.score(cut)
	if toBeat <= float64(p.Enough) {
		return cut
	}
	if !p.whole() {
		toBeat *= 0.97 // a design makes more tiles of such work, so must win clearly
	}
	if b := p.search(int64(math.Ceil(toBeat))); b != nil {
		if designed := b.division(); p.score(designed) < toBeat {
			return designed
		}
	}
	return cut
}

// score is a division's top level. Pairs of unequal cost cannot be shared
// exactly, so it is raised steeply when a node is above its quota.
func (p *solver) score(d division) float64 {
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
