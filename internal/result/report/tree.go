package report

import (
	"slices"

	"allpairs/cvtree/tree"
)

// A treeData is a tree as the page draws it: its nodes with children before
// parents, and its leaves in the order of the heat map's rows.
type treeData struct {
	Children []int    `json:"children"` // how many
	Lengths  []number `json:"lengths"`
	Support  []string `json:"support"`  // of the inner nodes
	Midpoint bool     `json:"midpoint"` // whether the root is only for show
	Rerooted bool     `json:"rerooted"` // whether it is another than that of tree.nwk
}

// newTreeData returns the order of the files in the tree, and the tree if it can be drawn.
func newTreeData(t *tree.Tree, labels []string) (o *treeData, order []int, warnings []warning) {
	o = &treeData{Midpoint: len(t.Nodes[t.Root()].Children) > 2, Support: []string{}}
	if o.Midpoint {
		t = t.Midpoint()
	}
	files := make(map[string]int, len(labels))
	for file, label := range labels {
		files[label] = file
	}
	unknownLeaves := 0
	for _, at := range ladderise(t) {
		node := t.Nodes[at]
		o.Children, o.Lengths = append(o.Children, len(node.Children)), append(o.Lengths, number(node.Length))
		if len(node.Children) > 0 {
			o.Support = append(o.Support, clip(node.Label, 8))
		} else if file, ok := files[node.Label]; ok {
			order = append(order, file)
			delete(files, node.Label)
		} else {
			unknownLeaves++
		}
	}
	switch {
	case unknownLeaves > 0 || len(order) != len(labels):
		return nil, inputOrder(len(labels)), []warning{{
			Title:  "The tree is not shown",
			Advice: "The names in tree.nwk are not those of the matrix. Make it again with allpairs tree.",
		}}
	case len(labels) > mostDetailed:
		return nil, order, []warning{{
			Title:  "The tree is too large to draw here",
			Advice: "The heat map is in its order. Open tree.nwk in a tree viewer.",
		}}
	}
	return o, order, nil
}

// ladderise lists the nodes with children before parents, and the larger of two clades first.
func ladderise(t *tree.Tree) []int {
	size := make([]int, len(t.Nodes))
	for at, node := range t.Nodes {
		size[at] = 1
		for _, child := range node.Children {
			size[at] += size[child]
		}
	}
	list := make([]int, 0, len(t.Nodes))
	for stack := []int{t.Root()}; len(stack) > 0; {
		top := len(stack) - 1
		list = append(list, stack[top])
		stack = append(stack[:top], t.Nodes[stack[top]].Children...)
		slices.SortStableFunc(stack[top:], func(a, b int) int { return size[b] - size[a] })
	}
	slices.Reverse(list)
	return list
}
