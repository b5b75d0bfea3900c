package figure

import (
	"fmt"
	"slices"

	"allpairs/cvtree/tree"
)

// LabelledTreeFile is where a job writes its Named tree.
const LabelledTreeFile = "tree.labelled.nwk"

// DistinctNames is Names, with the label in brackets after any name that two leaves would share.
func (f *Figure) DistinctNames() []string {
	count := map[string]int{}
	for _, name := range f.Names {
		count[name]++
	}
	names := slices.Clone(f.Names)
	for i, name := range f.Names {
		if count[name] == 1 || name == f.labels[i] {
			continue
		}
		for count[name] > 0 {
			name = fmt.Sprintf("%s (%s)", name, f.labels[i])
		}
		names[i], count[name] = name, 1
	}
	return names
}

// Named returns a copy of the tree whose leaves have their DistinctNames, or t itself if there are none.
func (f *Figure) Named(t *tree.Tree) *tree.Tree {
	if f.Names == nil {
		return t
	}
	nameOf := make(map[string]string, len(f.labels))
	for i, name := range f.DistinctNames() {
		nameOf[f.labels[i]] = name
	}
	t = &tree.Tree{Nodes: slices.Clone(t.Nodes)}
	for _, leaf := range t.Leaves() {
		if name, ok := nameOf[t.Nodes[leaf].Label]; ok {
			t.Nodes[leaf].Label = name
		}
	}
	return t
}
