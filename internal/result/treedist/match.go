package treedist

import (
	"fmt"
	"slices"
	"strings"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/labels"
)

func wholeLabel(label string) []string { return []string{label} }

func nameOf(n tree.Node) string { return strings.ReplaceAll(n.Label, " ", "_") }

// matchLeaves returns the nodes of the shared leaves, in the same order for both trees.
func matchLeaves(t, reference *tree.Tree) (inTree, inReference []int, err error) {
	unmatched := make(map[string][]int) // the reference's leaves, by name
	for _, leaf := range reference.Leaves() {
		if name := nameOf(reference.Nodes[leaf]); name != "" {
			unmatched[name] = append(unmatched[name], leaf)
		}
	}
	// Whole labels go first, or a tree of S1 and S1_rerun would not match itself.
	nodes := t.Leaves()
	for _, namesFor := range []func(string) []string{wholeLabel, labels.Accessions} {
		matched := make(map[string]int) // the tree's node for each name
		var rest []int
		for _, node := range nodes {
			var leaves []int
			for _, name := range namesFor(nameOf(t.Nodes[node])) {
				leaves = append(leaves, unmatched[name]...)
			}
			if len(leaves) == 0 {
				rest = append(rest, node)
				continue
			}
			leaf := reference.Nodes[leaves[0]]
			if len(leaves) > 1 {
				return nil, nil, fmt.Errorf("the label %q matches two of the reference's leaves, %q and %q; rename or remove one",
					t.Nodes[node].Label, leaf.Label, reference.Nodes[leaves[1]].Label)
			}
			if other, taken := matched[nameOf(leaf)]; taken {
				return nil, nil, fmt.Errorf("the reference's leaf %q matches two labels, %q and %q; give it a whole label, or leave one out",
					leaf.Label, t.Nodes[other].Label, t.Nodes[node].Label)
			}
			matched[nameOf(leaf)] = node
			inTree, inReference = append(inTree, node), append(inReference, leaves[0])
		}
		for name := range matched {
			delete(unmatched, name)
		}
		nodes = rest
	}
	return inTree, inReference, nil
}

// otherLeaves returns the labels of the leaves that are not shared, sorted.
func otherLeaves(t *tree.Tree, shared []int) (labels []string) {
	isShared := make([]bool, len(t.Nodes))
	for _, leaf := range shared {
		isShared[leaf] = true
	}
	for _, leaf := range t.Leaves() {
		if !isShared[leaf] {
			labels = append(labels, t.Nodes[leaf].Label)
		}
	}
	slices.Sort(labels)
	return labels
}
