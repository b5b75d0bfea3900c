// Package tree builds trees from distances, roots them, gives them support,
// and writes and reads Newick.
//
// The same distances give the same tree. Nothing recurses, so a tree may be
// as deep as it is wide.
//
// This package is exported for allpairs's own use, and keeps working; package
// spmd is the supported API.
package tree

// A Tree lists its nodes with children before their parents, and so the root
// last. An unrooted tree has three children at the root.
type Tree struct {
	Nodes []Node
}

// A Node and the branch above it.
type Node struct {
	Label    string // a leaf's name, or the support for the branch
	Length   float64
	Children []int // positions in Nodes; none for a leaf
}

// Root returns the position of the root.
func (t *Tree) Root() int { return len(t.Nodes) - 1 }

// Leaves returns the positions of the leaves from left to right, as Newick has them.
func (t *Tree) Leaves() []int {
	var leaves []int
	t.walk(t.Root(), func(node, visited int) {
		if len(t.Nodes[node].Children) == 0 {
			leaves = append(leaves, node)
		}
	})
	return leaves
}

// walk goes depth first. It visits a node before each of its children and
// after the last, saying how many of them it has visited.
func (t *Tree) walk(from int, visit func(node, visited int)) {
	type step struct{ node, visited int }
	for stack := []step{{from, 0}}; len(stack) > 0; {
		at := stack[len(stack)-1]
		stack = stack[:len(stack)-1]
		visit(at.node, at.visited)
		if children := t.Nodes[at.node].Children; at.visited < len(children) {
			stack = append(stack, step{at.node, at.visited + 1}, step{children[at.visited], 0})
		}
	}
}

// unjoined returns the leaves of a tree that is yet to be built.
func unjoined(labels []string) *Tree {
	t := &Tree{Nodes: make([]Node, len(labels), 2*len(labels))}
	for i, label := range labels {
		t.Nodes[i].Label = label
	}
	return t
}

// add makes a parent for some nodes.
func (t *Tree) add(children ...int) int {
	t.Nodes = append(t.Nodes, Node{Children: children})
	return t.Root()
}
