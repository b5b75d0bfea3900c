package genes

import (
	"cmp"
	"slices"
	"sort"
)

// core returns the part of a gene that no other gene's core may overlap.
func (g gene) core() (low, high int32) {
	most := (g.high - g.low) / 3
	start, stop := min(startOverlap, most), min(stopOverlap, most)
	if g.reverse {
		return g.low + stop, g.high - start
	}
	return g.low + start, g.high - stop
}

// candidates holds the possible genes of one region.
type candidates struct {
	genes []gene
	limit int
	order []uint64 // the end of a gene's core, above its index
	best  []int64  // the greatest total score among the first so many in order
}

func (c *candidates) reset(bases int) {
	c.genes, c.limit = c.genes[:0], 1024+bases/64
}

func (c *candidates) add(g gene) {
	// Only repeats that read as genes in many frames come to the limit, which bounds memory.
	if len(c.genes) == c.limit {
		slices.SortStableFunc(c.genes, func(a, b gene) int { return cmp.Compare(b.score, a.score) })
		c.genes = c.genes[:c.limit/2]
	}
	c.genes = append(roomFor(c.genes), g)
}

// choose appends, in order, the candidates with the greatest total score whose cores do
// not overlap. This is weighted interval scheduling, by dynamic programming.
func (c *candidates) choose(chosen []gene) []gene {
	c.order = slices.Grow(c.order[:0], len(c.genes))
	for i, g := range c.genes {
		_, high := g.core()
		c.order = append(c.order, uint64(high)<<32|uint64(i))
	}
	slices.Sort(c.order)
	// The ith gene in order, and how many end before it begins.
	at := func(i int) (gene, int) {
		g := c.genes[uint32(c.order[i])]
		low, _ := g.core()
		from := max(0, i-32)
		if int32(c.order[from]>>32) > low {
			from = 0
		}
		return g, from + sort.Search(i-from, func(j int) bool { return int32(c.order[from+j]>>32) > low })
	}
	c.best = append(slices.Grow(c.best[:0], len(c.order)+1), 0)
	for i := range c.order {
		g, before := at(i)
		c.best = append(c.best, max(c.best[i], c.best[before]+int64(g.score)))
	}
	first := len(chosen)
	for n := len(c.order); n > 0; {
		if c.best[n] == c.best[n-1] {
			n--
			continue
		}
		g, before := at(n - 1)
		chosen, n = append(roomFor(chosen), g), before
	}
	slices.Reverse(chosen[first:])
	return chosen
}
