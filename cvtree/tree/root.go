package tree

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
)

// Outgroup returns the tree rooted in the middle of the branch that separates some
// taxa from the rest. Support stays with its branches.
func (t *Tree) Outgroup(labels ...string) (*Tree, error) {
	t = t.unrooted()
	leaves := map[string]bool{}
	for _, leaf := range t.Leaves() {
		leaves[t.Nodes[leaf].Label] = true
	}
	wanted := map[string]bool{}
	for _, label := range labels {
		if wanted[label] = true; !leaves[label] {
			return nil, fmt.Errorf("the tree has no taxon %q; its labels look like %q", label, t.Nodes[0].Label)
		}
	}
	if len(wanted) == 0 || len(wanted) == len(leaves) {
		return nil, errors.New("an outgroup must be some of the taxa, but not all")
	}

	type leafCount struct{ wanted, others int }
	below := make([]leafCount, len(t.Nodes))
	for i, node := range t.Nodes {
		switch {
		case len(node.Children) > 0:
		case wanted[node.Label]:
			below[i].wanted = 1
		default:
			below[i].others = 1
		}
		for _, child := range node.Children {
			below[i] = leafCount{below[i].wanted + below[child].wanted, below[i].others + below[child].others}
		}
	}
	all := below[t.Root()]
	i := slices.IndexFunc(below, func(b leafCount) bool {
		return b == leafCount{wanted: all.wanted} || b == leafCount{others: all.others}
	})
	if i < 0 {
		return nil, errors.New("no branch of the tree separates the outgroup from the other taxa; name fewer, or just one")
	}
	return t.rootedAbove(i, t.Nodes[i].Length/2), nil
}

// Midpoint returns the tree rooted half way along the longest path between two
// leaves. Support stays with its branches.
func (t *Tree) Midpoint() *Tree {
	t = t.unrooted()
	// The path from each node down to its farthest leaf: how long, and through which child.
	depth, via := make([]float64, len(t.Nodes)), make([]int, len(t.Nodes))
	longest, top := math.Inf(-1), -1
	for i, node := range t.Nodes {
		for k, child := range node.Children {
			down := depth[child] + t.Nodes[child].Length
			if k > 0 && depth[i]+down > longest {
				longest, top = depth[i]+down, i
			}
			if k == 0 || down > depth[i] {
				depth[i], via[i] = down, child
			}
		}
	}
	if top < 0 {
		return t
	}
	at := via[top]
	for depth[at] > longest/2 && len(t.Nodes[at].Children) > 0 {
		at = via[at]
	}
	return t.rootedAbove(at, longest/2-depth[at])
}

// unrooted makes one branch of the two at a root, and drops any stem.
func (t *Tree) unrooted() *Tree {
	t = &Tree{Nodes: slices.Clone(t.Nodes)}
	root := t.Root()
	for len(t.Nodes[root].Children) == 1 {
		root = t.Nodes[root].Children[0]
	}
	if children := t.Nodes[root].Children; len(children) == 2 {
		inner, other := children[0], children[1]
		if len(t.Nodes[inner].Children) == 0 {
			inner, other = other, inner
		}
		gone := t.Nodes[inner]
		t.Nodes[other].Length += gone.Length
		t.Nodes[inner].Length = 0
		if len(t.Nodes[other].Children) > 0 { // a leaf takes no support
			t.Nodes[other].Label = cmp.Or(t.Nodes[other].Label, gone.Label)
		}
		if len(gone.Children) > 0 {
			root = t.add(slices.Concat(gone.Children, []int{other})...)
		}
	}
	return t.from(root)
}

// rootedAbove puts a root on the branch above a node, at some distance from
// the node. It reverses the path to the old root, and overwrites t.
func (t *Tree) rootedAbove(at int, distance float64) *Tree {
	parents := make([]int, len(t.Nodes))
	for i, node := range t.Nodes {
		for _, child := range node.Children {
			parents[child] = i
		}
	}
	oldRoot, root := t.Root(), t.add(at)
	branch := Node{Length: t.Nodes[at].Length - distance}
	if len(t.Nodes[at].Children) > 0 {
		branch.Label = t.Nodes[at].Label
	}
	t.Nodes[at].Length = distance
	for child, above := at, root; child != oldRoot; {
		parent := parents[child]
		node := &t.Nodes[parent]
		branch.Children = slices.DeleteFunc(slices.Clone(node.Children), func(c int) bool { return c == child })
		*node, branch = branch, *node
		hung := parent
		if parent == oldRoot && len(node.Children) == 1 { // as with two taxa
			hung = node.Children[0]
			t.Nodes[hung].Length += node.Length
		}
		t.Nodes[above].Children = append(t.Nodes[above].Children, hung)
		child, above = parent, parent
	}
	return t.from(root)
}

// from copies what hangs from a node, children first.
func (t *Tree) from(root int) *Tree {
	sorted, moved := new(Tree), make([]int, len(t.Nodes))
	t.walk(root, func(at, visited int) {
		node := t.Nodes[at]
		if visited < len(node.Children) {
			return
		}
		node.Children = slices.Clone(node.Children)
		for k, child := range node.Children {
			node.Children[k] = moved[child]
		}
		moved[at], sorted.Nodes = len(sorted.Nodes), append(sorted.Nodes, node)
	})
	return sorted
}
