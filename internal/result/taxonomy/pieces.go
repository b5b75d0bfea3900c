package taxonomy

import (
	"slices"

	"allpairs/cvtree/tree"
)

const none = -1 // as a node or a row

// What a subtree has in place of a group.
const (
	blank = -1 // none of its leaves has a value
	mixed = -2 // they have several
)

// A shape is a tree whose branches can be followed either way.
type shape struct {
	tree       *tree.Tree
	rooted     bool
	neighbours [][]int
	rows       []int // each leaf's position among the labels, or none
}

func newShape(t *tree.Tree, labels []string) *shape {
	rowOf := make(map[string]int, len(labels))
	for row, label := range labels {
		rowOf[label] = row
	}
	s := &shape{tree: t, neighbours: make([][]int, len(t.Nodes)), rows: slices.Repeat([]int{none}, len(t.Nodes))}
	for i, node := range t.Nodes {
		if row, ok := rowOf[node.Label]; ok && len(node.Children) == 0 {
			s.rows[i] = row
		}
		s.neighbours[i] = slices.Clone(node.Children)
		for _, child := range node.Children {
			s.neighbours[child] = append(s.neighbours[child], i)
		}
	}
	root := t.Root()
	for len(t.Nodes[root].Children) == 1 {
		root = t.Nodes[root].Children[0]
	}
	s.rooted = len(t.Nodes[root].Children) == 2
	return s
}

// A subtree sums up the leaves below a node.
type subtree struct {
	group            int // or blank, or mixed
	labelled, leaves int
}

func (a subtree) plus(b subtree) subtree {
	switch {
	case a.group == blank:
		a.group = b.group
	case b.group != blank && b.group != a.group:
		a.group = mixed
	}
	return subtree{a.group, a.labelled + b.labelled, a.leaves + b.leaves}
}

// A hungTree is a shape with a root, and the groups of one column.
// The root is a node of its own, numbered after the tree's.
type hungTree struct {
	grouping
	tree     *tree.Tree
	order    []int // parents before their children
	parent   []int
	children [][]int
	below    []subtree
}

// hang keeps the root of a rooted tree. An unrooted tree gets one that splits no piece.
func (s *shape) hang(g grouping) *hungTree {
	h := s.hangFrom(g, s.tree.Root())
	if s.rooted {
		return h
	}
	if len(g.names) == 1 {
		leaf := slices.Index(g.of, 0)
		return s.hangFrom(g, leaf, h.parent[leaf])
	}
	// While all that is outside some child belongs to one group, the root is inside a piece.
	at, outside := s.tree.Root(), subtree{group: blank}
	for h.below[at].group == mixed {
		child, rest := h.childWithOneGroupOutside(at, outside)
		if child == none {
			return s.hangFrom(g, at)
		}
		at, outside = child, rest
	}
	return s.hangFrom(g, at, h.parent[at]) // the two sides of this branch are the only pieces
}

// childWithOneGroupOutside returns a child, and the rest of the tree, if that is not mixed.
func (h *hungTree) childWithOneGroupOutside(node int, outside subtree) (int, subtree) {
	children := h.children[node]
	after := slices.Repeat([]subtree{{group: blank}}, len(children)+1)
	for i, child := range slices.Backward(children) {
		after[i] = after[i+1].plus(h.below[child])
	}
	for i, child := range children {
		if rest := outside.plus(after[i+1]); rest.group != mixed {
			return child, rest
		}
		outside = outside.plus(h.below[child])
	}
	return none, outside
}

// hangFrom puts the root above one node, or on the branch between two.
func (s *shape) hangFrom(g grouping, tops ...int) *hungTree {
	root := len(s.neighbours)
	h := &hungTree{grouping: g, tree: s.tree, order: append(make([]int, 0, root+1), root),
		parent: make([]int, root+1), children: make([][]int, root+1), below: make([]subtree, root+1)}
	h.parent[root], h.order = none, append(h.order, tops...)
	h.children[root] = h.order[1:]
	for _, top := range tops {
		h.parent[top] = root
	}
	for i := 1; i < len(h.order); i++ {
		node, first := h.order[i], len(h.order)
		for _, next := range s.neighbours[node] {
			if next != h.parent[node] && !slices.Contains(tops, next) {
				h.parent[next], h.order = node, append(h.order, next)
			}
		}
		h.children[node] = h.order[first:]
	}
	for _, node := range slices.Backward(h.order) {
		sum := subtree{group: blank}
		if h.isLeaf(node) {
			if sum.group, sum.leaves = g.of[node], 1; sum.group != blank {
				sum.labelled = 1
			}
		}
		for _, child := range h.children[node] {
			sum = sum.plus(h.below[child])
		}
		h.below[node] = sum
	}
	return h
}

func (h *hungTree) isLeaf(node int) bool {
	return node < len(h.tree.Nodes) && len(h.tree.Nodes[node].Children) == 0
}

// isPiece reports whether a node is the top of a largest subtree of one group.
func (h *hungTree) isPiece(node int) bool {
	return h.below[node].group >= 0 && (h.parent[node] == none || h.below[h.parent[node]].group == mixed)
}

// leavesOf returns the labels of a subtree's leaves that are in some group, or blank.
func (h *hungTree) leavesOf(top, group int) (labels []string) {
	for nodes := []int{top}; len(nodes) > 0; nodes = append(nodes[1:], h.children[nodes[0]]...) {
		if node := nodes[0]; h.isLeaf(node) && h.of[node] == group {
			labels = append(labels, h.tree.Nodes[node].Label)
		}
	}
	return labels
}
