package labels

import (
	"fmt"
	"maps"
	"slices"

	"allpairs/cvtree/tree"
)

// OfTrees returns the labels of the leaves. Those of inner nodes are support values.
func OfTrees(trees ...*tree.Tree) (labels []string) {
	for _, t := range trees {
		for _, leaf := range t.Leaves() {
			labels = append(labels, t.Nodes[leaf].Label)
		}
	}
	return labels
}

// Rename gives the leaves their safe names.
func (names Names) Rename(trees ...*tree.Tree) {
	for _, t := range trees {
		for _, leaf := range t.Leaves() {
			t.Nodes[leaf].Label = names[t.Nodes[leaf].Label]
		}
	}
}

// Restore gives the leaves their labels again. The key must have every leaf.
func (key Key) Restore(t *tree.Tree) error {
	for _, leaf := range t.Leaves() {
		switch name := t.Nodes[leaf].Label; {
		case key[name] != "":
			t.Nodes[leaf].Label = key[name]
		case slices.Contains(slices.Collect(maps.Values(key)), name):
			return fmt.Errorf("%.60q is in the key's second column, so the tree has its labels already, or the columns are swapped", name)
		default:
			return fmt.Errorf("the key has no name %.60q; give the key that --safe-labels wrote with these names", name)
		}
	}
	return nil
}
