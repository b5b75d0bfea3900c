package tree

import (
	"maps"
	"math"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func parse(t testing.TB, newick string) *Tree {
	t.Helper()
	tree, err := Parse(newick)
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func outgroup(t testing.TB, tree *Tree, labels ...string) *Tree {
	t.Helper()
	rooted, err := tree.Outgroup(labels...)
	if err != nil {
		t.Fatal(err)
	}
	return rooted
}

// taxa returns the labels under each node, sorted.
func taxa(t *Tree) [][]string {
	below := make([][]string, len(t.Nodes))
	for at, node := range t.Nodes {
		if len(node.Children) == 0 {
			below[at] = []string{node.Label}
		}
		for _, child := range node.Children {
			below[at] = append(below[at], below[child]...)
		}
		slices.Sort(below[at])
	}
	return below
}

// branches maps each inner branch, named by the side without the first taxon, to its label.
func branches(t testing.TB, tree *Tree) map[string]string {
	below, labels := taxa(tree), map[string]string{}
	all := below[tree.Root()]
	for at, side := range below {
		if len(side) < 2 || len(side) > len(all)-2 {
			continue
		}
		if side[0] == all[0] {
			side = slices.DeleteFunc(slices.Clone(all), func(label string) bool { return slices.Contains(below[at], label) })
		}
		name := strings.Join(side, " ")
		if other, seen := labels[name]; seen && other != tree.Nodes[at].Label {
			t.Fatalf("the two halves of a branch differ in %s", tree.Newick())
		}
		labels[name] = tree.Nodes[at].Label
	}
	return labels
}

func TestRootingKeepsPathsAndSupport(t *testing.T) {
	for seed := range 60 {
		p := paths(randomTree(3+seed%17, seeded(seed)))
		tree := p.join(t)
		for at := len(p.labels); at < tree.Root(); at++ {
			tree.Nodes[at].Label = strconv.Itoa(at)
		}
		before, want := tree.Newick(), branches(t, tree)
		same := func(rooted *Tree) {
			wantPaths(t, rooted, p, 1e-12)
			if root := rooted.Nodes[rooted.Root()]; len(root.Children) != 2 || root.Label != "" || !maps.Equal(branches(t, rooted), want) {
				t.Fatalf("%sbecame %s", before, rooted.Newick())
			}
		}
		middle := tree.Midpoint()
		same(middle)
		wantHalves(t, middle, slices.Max(p.condensed)/2)
		for _, group := range taxa(tree)[:tree.Root()] {
			for _, from := range []*Tree{tree, middle} {
				rooted := outgroup(t, from, group...)
				same(rooted)
				same(rooted.Midpoint())
				if !slices.ContainsFunc(rooted.Nodes[rooted.Root()].Children, func(c int) bool { return slices.Equal(taxa(rooted)[c], group) }) {
					t.Fatalf("%s is not at the root of %s", group, rooted.Newick())
				}
			}
		}
		if tree.Newick() != before {
			t.Fatal("rooting changed the original")
		}
	}
}

func wantHalves(t *testing.T, tree *Tree, half float64) {
	reach := make([]float64, len(tree.Nodes))
	for at, node := range tree.Nodes {
		for _, child := range node.Children {
			reach[at] = max(reach[at], reach[child])
		}
		reach[at] += node.Length
	}
	for _, child := range tree.Nodes[tree.Root()].Children {
		if math.Abs(reach[child]-half) > 1e-12 {
			t.Fatalf("one side reaches %v, not %v, in %s", reach[child], half, tree.Newick())
		}
	}
}

func TestMidpointOfOddTrees(t *testing.T) {
	for _, newick := range []string{"(t0,t1,(t2,t3));", "(t0:-1,t1:-2,t2:-3);", "(t0:1,t1:2,(t2:3,t3:1):-0.5);", "(((t0:1,t1:5):1,t2:1,t3:1,t4:2):9);"} {
		tree := parse(t, newick)
		wantPaths(t, tree.Midpoint(), paths(tree), 1e-12)
	}
}

func TestBadOutgroups(t *testing.T) {
	tree := parse(t, "((a,b),(c,d),e);")
	for want, labels := range map[string][]string{`no taxon "x"`: {"a", "x"}, "not all": {"a", "b", "c", "d", "e"}, "no branch": {"a", "c"}} {
		if _, err := tree.Outgroup(labels...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", labels, err)
		}
	}
}

func TestSupport(t *testing.T) {
	s := NewSupport(parse(t, "((a,b),(c,d),(e,f));"))
	for _, replicate := range []string{
		"((f,e),((d,c),(b,a)));", // the same, but rooted on an inner branch
		"(a,b,(c,(d,(e,f))));",
		"(f,e,(a,(c,(b,d))));",
	} {
		s.Add(parse(t, replicate))
	}
	if got, want := s.Tree().Newick(), parse(t, "((a,b)66,(c,d)33,(e,f)100);").Newick(); got != want {
		t.Errorf("got %swant %s", got, want)
	}
}

func TestNewickLabels(t *testing.T) {
	labels := []string{"GCA_01.1", "a b", "(x):[y],z;", "5' end", "''", `"q"`, "=1+1", "-a", "a-b", "two\nlines", "大腸菌"}
	tree := unjoined(labels)
	tree.Nodes[0].Length = -1e-12
	tree.add(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10)
	want := `(GCA_01.1,'a b','(x):[y],z;','5'' end','''''','"q"','=1+1','-a',a-b,'two` + "\nlines',大腸菌);\n"
	if got := strings.ReplaceAll(tree.Newick(), ":0.0000000000", ""); got != want {
		t.Errorf("got %s", got)
	}
	for i, node := range parse(t, tree.Newick()).Nodes[:len(labels)] {
		if node.Label != labels[i] {
			t.Errorf("%q came back as %q", labels[i], node.Label)
		}
	}
}

func TestParse(t *testing.T) {
	if got := parse(t, "[&U] (\r\n a : 1e-1 [note],\n(b:2,c)95:3\n) ;\n").Newick(); got != "(a:0.1000000000,(b:2.0000000000,c:0.0000000000)95:3.0000000000);\n" {
		t.Errorf("got %s", got)
	}
	if got := parse(t, `("E. coli (5')":1,b:2);`).Nodes[0].Label; got != "E. coli (5')" {
		t.Errorf("in double quotes: got %s", got)
	}
	for _, bad := range []string{"", "(a,b)", "((a,b);", "(a,b));", "(a b,c);", "(a:x,b);", "(a:nan,b);", "(a:inf,b);", "('a,b);", "(a,b);(c,d);", "(a,b)(c);", "(a[,b);"} {
		if _, err := Parse(bad); err == nil {
			t.Errorf("%q was read", bad)
		}
	}
}

func TestParseAll(t *testing.T) {
	trees, err := ParseAll("[1] (a,b);\r\n\r\n[2] (c,\n'd;');(1:1,2:2.5,3);\x1a")
	if err != nil || len(trees) != 3 || !slices.Equal(leafLabels(trees[1]), []string{"c", "d;"}) || len(trees[2].Leaves()) != 3 {
		t.Errorf("got %v, %v", trees, err)
	}
	for bad, want := range map[string]string{
		"(a,b);\n(c,d":                "line 2, column 5, the text ends",
		"(a,b); done;":                `"done;" follows the semicolon`,
		"(é,\n é coli,b);":            `line 2, column 4, "coli,b);" is out of place; a label with spaces needs single quotes`,
		"((a:0,25,b:1,5):0,5,c:2,5);": `"0,25" seems to have a decimal comma`,
		"(a:1,b:-1,5E-3);":            `"-1,5E-3" seems to have a decimal comma`,
	} {
		if _, err := ParseAll(bad); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", bad, err)
		}
	}
}

func TestDeepTreeNeedsNoStack(t *testing.T) {
	defer debug.SetMaxStack(debug.SetMaxStack(1 << 20))
	const n = 50_000
	var ladder strings.Builder
	ladder.WriteString(strings.Repeat("(", n-1) + "t0:1")
	for i := 1; i < n; i++ {
		ladder.WriteString(",t" + strconv.Itoa(i) + ":1):1")
	}
	tree := parse(t, ladder.String()+";")
	s := NewSupport(outgroup(t, tree.Midpoint(), "t0"))
	s.Add(tree)
	if got := s.Tree().Newick(); strings.Count(got, ")100:") != n-2 || len(parse(t, got).Leaves()) != n {
		t.Errorf("got %.200s", got)
	}
}
