package tree

import (
	"context"
	"math"
	"slices"
)

// UPGMA returns the rooted tree of average-linkage clustering, in which every
// leaf is equally far from the root. Its arguments are those of Join.
//
// It follows a chain of nearest neighbours until two clusters are each other's,
// which takes quadratic time whatever the distances.
func UPGMA(ctx context.Context, labels []string, condensed []float64) (*Tree, error) {
	d, _, err := newTriangle(labels, condensed)
	if err != nil {
		return nil, err
	}
	c := clusters{tree: unjoined(labels), d: d}
	for i := range d.n {
		c.live, c.slots = append(c.live, i), append(c.slots, cluster{node: i, taxa: 1})
	}
	var chain []int
	for len(c.live) > 1 {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		if len(chain) == 0 {
			chain = append(chain, c.live[0])
		}
		last := len(chain) - 1
		a, before := chain[last], chain[max(last-1, 0)]
		if b := c.nearest(a, before); b == before {
			c.merge(min(a, b), max(a, b))
			chain = chain[:last-1]
		} else {
			chain = append(chain, b)
		}
	}
	return c.tree, nil
}

type clusters struct {
	tree  *Tree
	d     triangle
	live  []int // the slots in use, ascending
	slots []cluster
}

type cluster struct {
	node         int
	taxa, height float64
}

// nearest returns the closest other slot. A tie goes to favourite, so that a chain cannot loop.
func (c *clusters) nearest(a, favourite int) int {
	best, least := favourite, math.Inf(1)
	if favourite != a {
		least = *c.d.at(a, favourite)
	}
	for _, i := range c.live {
		if i != a && *c.d.at(a, i) < least {
			best, least = i, *c.d.at(a, i)
		}
	}
	return best
}

// merge puts the union of a and b in slot b, and frees slot a.
func (c *clusters) merge(a, b int) {
	x, y := c.slots[a], c.slots[b]
	union := cluster{c.tree.add(x.node, y.node), x.taxa + y.taxa, *c.d.at(a, b) / 2}
	c.tree.Nodes[x.node].Length, c.tree.Nodes[y.node].Length = union.height-x.height, union.height-y.height
	c.slots[b] = union
	at, _ := slices.BinarySearch(c.live, a)
	c.live = slices.Delete(c.live, at, at+1)
	for _, i := range c.live {
		if i != b {
			// Written so that the mean of equal distances is that very distance.
			ib := c.d.at(i, b)
			*ib += float64((*c.d.at(i, a) - *ib) * (x.taxa / union.taxa))
		}
	}
}
