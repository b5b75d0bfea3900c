package cluster

import (
	"context"
	"math"
	"slices"
)

// groups is a union-find forest, with the parent of each file.
type groups []int

func newGroups(n int) groups { return positions(n) }

// positions returns the numbers from 0 to n-1.
func positions(n int) []int {
	all := make([]int, n)
	for i := range all {
		all[i] = i
	}
	return all
}

func (g groups) root(i int) int {
	for ; g[i] != i; i = g[i] {
		g[i] = g[g[i]]
	}
	return i
}

func (g groups) join(i, j int) {
	i, j = g.root(i), g.root(j)
	g[max(i, j)] = min(i, j)
}

// roots returns the first member of each file's group.
func (g groups) roots() []int {
	for i := range g {
		g[i] = g.root(i)
	}
	return g
}

// linkSingle finds the connected components, and holds no pair.
func linkSingle(_ context.Context, n int, pairs Pairs, o Options) (groups, error) {
	g, bound := newGroups(n), o.bound()
	return g, pairs(func(i, j int, distance float64) {
		if distance <= bound {
			g.join(i, j)
		}
	})
}

// A triangle holds the distances among n files, row by row.
type triangle struct {
	n      int
	values []float64
}

func (t triangle) at(i, j int) *float64 {
	i, j = min(i, j), max(i, j)
	return &t.values[i*(2*t.n-i-3)/2+j-1]
}

// linkByChain does average or complete linkage in O(n²) time. It follows a chain
// of nearest neighbours until two clusters are nearest to each other, and merges
// them (Müllner, arXiv:1109.2378). Ties fall as in SciPy: a chain starts at the
// first cluster, the link before it wins a tie and then the earliest, and a
// merged cluster takes the later of its two places.
func linkByChain(ctx context.Context, n int, pairs Pairs, o Options) (groups, error) {
	t := triangle{n, slices.Repeat([]float64{math.Inf(1)}, n*(n-1)/2)}
	if err := pairs(func(i, j int, distance float64) { *t.at(i, j) = distance }); err != nil {
		return nil, err
	}
	g, bound := newGroups(n), o.bound()
	active, sizes := positions(n), slices.Repeat([]float64{1}, n)
	var chain []int
	for len(active) > 1 {
		if err := context.Cause(ctx); err != nil {
			return nil, err
		}
		if len(chain) == 0 {
			chain = append(chain, active[0])
		}
		last, before := chain[len(chain)-1], -1
		if len(chain) > 1 {
			before = chain[len(chain)-2]
		}
		next, distance := t.nearest(last, before, active)
		if next != before {
			chain = append(chain, next)
			continue
		}
		chain = chain[:len(chain)-2]
		a, b := min(last, next), max(last, next)
		if distance <= bound {
			g.join(a, b)
		}
		at, _ := slices.BinarySearch(active, a)
		active = slices.Delete(active, at, at+1)
		t.merge(a, b, active, sizes, o.Linkage)
	}
	return g, nil
}

// nearest returns the active cluster that is nearest to i. The preferred one, unless it is -1, wins a tie.
func (t triangle) nearest(i, preferred int, active []int) (nearest int, least float64) {
	if nearest = preferred; nearest >= 0 {
		least = *t.at(i, nearest)
	}
	for _, j := range active {
		if j != i && (nearest < 0 || *t.at(i, j) < least) {
			nearest, least = j, *t.at(i, j)
		}
	}
	return nearest, least
}

// merge gives b the distances and the size of a and b together.
func (t triangle) merge(a, b int, active []int, sizes []float64, linkage Linkage) {
	for _, k := range active {
		if k == b {
			continue
		}
		if fromA, fromB := *t.at(a, k), t.at(b, k); linkage == Complete {
			*fromB = max(fromA, *fromB)
		} else { // the conversions forbid fused multiply-add, which would break ties differently on some CPUs
			*fromB = (float64(sizes[a]*fromA) + float64(sizes[b]**fromB)) / (sizes[a] + sizes[b])
		}
	}
	sizes[b] += sizes[a]
}
