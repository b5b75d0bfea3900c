package tree

import (
	"math"
	"slices"
	"testing"
)

// FuzzParse requires that a tree which Parse accepts is well formed, survives
// being written and read again, and keeps its taxa when it is rooted.
func FuzzParse(f *testing.F) {
	for _, seed := range []string{
		"(a:1,b:2,(c:3,d:4)95:0.5);\n", "[&U] (\r\n a : 1e-1 [note],\n(b:2,c)95:3\n) ;", `("E. coli (5')":1,'5'' end':-2,大腸菌);`,
		"a;", ";", "(,,(,));", "(,(a,b)95);", "(((a)));", "((a,b)x:1)y:2;", "(a:1e308,b:1e308,c:-0);", "(5'a,=b,'');", "((a,b);", "('a,b);", "(a:nan,b);",
		"(a:0,5,b:1,5);", "(a,b);(c,d);", "('\x1a',b);\x1a",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := Parse(text)
		if err != nil {
			return
		}
		// Writing lists each node once, after its children, so this also checks the order of Nodes.
		again := parse(t, tree.Newick())
		tree.Nodes[tree.Root()].Length = 0 // the root's is not written
		if !slices.EqualFunc(tree.Nodes, again.Nodes, func(a, b Node) bool {
			return a.Label == b.Label && slices.Equal(a.Children, b.Children) && math.Abs(a.Length-b.Length) <= 1e-10
		}) {
			t.Errorf("%+v came back as %+v", tree.Nodes, again.Nodes)
		}
		if rooted := tree.Midpoint(); !slices.Equal(leafLabels(rooted), leafLabels(tree)) {
			t.Errorf("the midpoint root turned %s into %s", tree.Newick(), rooted.Newick())
		}
	})
}

func leafLabels(t *Tree) (labels []string) {
	for _, leaf := range t.Leaves() {
		labels = append(labels, t.Nodes[leaf].Label)
	}
	slices.Sort(labels)
	return labels
}
