package taxonomy

import (
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/metadata"
)

// checkByInitial takes each leaf's first letter for its value, and _ for a blank.
func checkByInitial(t testing.TB, newick string) Result {
	t.Helper()
	parsed, err := tree.Parse(newick)
	if err != nil {
		t.Fatal(err)
	}
	var labels, values []string
	for _, leaf := range parsed.Leaves() {
		label := parsed.Nodes[leaf].Label
		labels, values = append(labels, label), append(values, strings.Trim(label[:1], "_"))
	}
	return Check(parsed, labels, []metadata.Column{{Name: "g", Values: values}})
}

// A graph is an unrooted tree, as each node's neighbours.
type graph struct {
	next   [][]int
	labels map[int]string
}

// randomGraph has runs of like leaves, blanks, and nodes of more than three branches.
func randomGraph(r *rand.Rand) graph {
	g := graph{labels: map[int]string{}}
	join := func(parts []int) int {
		node := len(g.next)
		g.next = append(g.next, slices.Clone(parts))
		for _, part := range parts {
			g.next[part] = append(g.next[part], node)
		}
		return node
	}
	var tops []int
	initials, initial := "_abcd"[:2+r.IntN(4)], byte('a')
	for i := range 4 + r.IntN(16) {
		if r.IntN(3) == 0 {
			initial = initials[r.IntN(len(initials))]
		}
		tops, g.labels[i] = append(tops, join(nil)), fmt.Sprintf("%c%d", initial, i)
	}
	for len(tops) > 4 {
		n := 2 + r.IntN(5)/4
		i := r.IntN(len(tops) - n + 1)
		tops = slices.Replace(tops, i, i+n, join(tops[i:i+n]))
	}
	join(tops)
	return g
}

// side returns the Newick and the labelled leaves of what lies beyond a branch.
func (g graph) side(from, node int) (newick string, leaves []string) {
	if label, ok := g.labels[node]; ok {
		if label[0] != '_' {
			leaves = []string{label}
		}
		return label, leaves
	}
	var parts []string
	for _, next := range g.next[node] {
		if next != from {
			part, below := g.side(node, next)
			parts, leaves = append(parts, part), append(leaves, below...)
		}
	}
	return "(" + strings.Join(parts, ",") + ")", leaves
}

// sides returns the leaves of each subtree beyond a branch, or beyond none of the whole tree.
func (g graph) sides(from, node int) (all [][]string) {
	_, leaves := g.side(from, node)
	for _, next := range g.next[node] {
		if next != from {
			all = append(all, g.sides(node, next)...)
		}
	}
	return append(all, leaves)
}

// wantPieces finds each leaf's piece by the definition: the largest subtree around it that has one value.
func wantPieces(t *testing.T, newick string, c Column, subtrees [][]string) {
	t.Helper()
	pieceOf := map[string][]string{}
	for _, leaves := range subtrees {
		if slices.ContainsFunc(leaves, func(leaf string) bool { return leaf[0] != leaves[0][0] }) {
			continue
		}
		for _, leaf := range leaves {
			if len(leaves) > len(pieceOf[leaf]) {
				pieceOf[leaf] = leaves
			}
		}
	}
	sizes, pieces := map[string]int{}, map[string]int{}
	for leaf, piece := range pieceOf {
		if sizes[leaf[:1]]++; leaf == slices.Min(piece) {
			pieces[leaf[:1]]++
		}
	}
	var ofPieces, ofGroups float64
	for leaf, piece := range pieceOf {
		ofPieces, ofGroups = ofPieces+math.Log(float64(len(piece))), ofGroups+math.Log(float64(sizes[leaf[:1]]))
	}
	wrong := func(g Group) bool { return g.Size != sizes[g.Name] || g.Pieces != pieces[g.Name] }
	if len(c.Groups) != len(sizes) || slices.ContainsFunc(c.Groups, wrong) || !(math.Abs(c.Agreement-ofPieces/ofGroups) < 1e-12) {
		t.Fatalf("%s: got %+v, want sizes %v, pieces %v and agreement %g", newick, c, sizes, pieces, ofPieces/ofGroups)
	}
}

func TestPiecesAgainstBruteForce(t *testing.T) {
	r, checked := rand.New(rand.NewPCG(1, 2)), 0
	for range 1000 {
		g := randomGraph(r)
		top := len(g.next) - 1
		newick, _ := g.side(none, top)
		unrooted := checkByInitial(t, newick+";")
		if unrooted.Columns == nil {
			continue
		}
		checked++
		var subtrees [][]string
		for leaf := range len(g.labels) {
			subtrees = append(subtrees, g.sides(leaf, g.next[leaf][0])...)
		}
		subtrees = append(subtrees, g.sides(none, top)...)
		for node := len(g.labels); node <= top; node++ {
			other, _ := g.side(none, node)
			if got := checkByInitial(t, other+";"); !reflect.DeepEqual(got, unrooted) {
				t.Fatalf("%s gives %+v, but %s gives %+v", newick, unrooted, other, got)
			}
		}
		wantPieces(t, newick, unrooted.Columns[0], subtrees)

		a := r.IntN(top)
		b := g.next[a][0]
		left, leftLeaves := g.side(b, a)
		right, rightLeaves := g.side(a, b)
		newick = "(" + left + "," + right + ");"
		wantPieces(t, newick, checkByInitial(t, newick).Columns[0], slices.Concat(g.sides(b, a), g.sides(a, b), [][]string{append(leftLeaves, rightLeaves...)}))
	}
	if checked < 900 {
		t.Errorf("only %d trees had groups", checked)
	}
}

func TestConflictsAndSuggestions(t *testing.T) {
	const bs = "((b1,b2),(b3,b4))"
	for newick, want := range map[string]string{
		"((((a1,b9),a2),(a3,a4))," + bs + ");":                           "b9 g b a",
		"((((a1,(b8,b9)),(a2,a5)),(a3,a4))," + bs + ");":                 "",         // a clade within another group
		"(((a1,b9),(a3,a4))," + bs + ");":                                "b9 g b a", // not its sister, though the b are more
		"((a1:1,b9:1):1,(a3:1,a4:1):1,((b1:1,b2:1):1,(b3:1,b4:1):1):2);": "b9 g b a",
		"(((b9,(a1,a2)),(a3,a4))," + bs + ");":                           "", // the a may have arisen twice
		"((((a1,c1),a2),(a3,a4))," + bs + ");":                           "c1 g c a",
		"((((a1,'_1'),a2),(a3,a4))," + bs + ");":                         "_1 g  a",
		"((((a1,a2),(a3,a4)),'_1')," + bs + ");":                         "", // between two groups
		"((((a1,b8),a2),((a3,b9),(a4,a5)))," + bs + ");":                 "b8 g b a,b9 g b a",
		"(((a1:1,a2:1):1,a3:1):1,(a4:1,c1:30):1,a5:1);":                  "", // an outgroup
		"(((a1,'_1'),a2),((('_2','_3'),'_4'),a3));":                      "", // a mark, and not a group
		"(((a1,'_1'),a2),a3);":                                           "_1 g  a",
		"((((a1:1,c1:1):1,a2:1):1,a3:1):1,a4:9,a5:1);":                   "c1 g c a",
	} {
		_, rows, _ := strings.Cut(checkByInitial(t, newick).ConflictsTable(), "\n")
		if got := strings.NewReplacer("\t", " ", "\n", ",").Replace(strings.TrimSpace(rows)); got != want {
			t.Errorf("%s: got %q, want %q", newick, got, want)
		}
	}
}

// ladder returns the deepest tree of n leaves, and a column whose groups are runs of a given length.
func ladder(n, run int) (*tree.Tree, []string, metadata.Column) {
	t, c := &tree.Tree{}, metadata.Column{Name: "run of " + strconv.Itoa(run)}
	var labels []string
	for i := range n {
		labels, c.Values = append(labels, strconv.Itoa(i)), append(c.Values, "g"+strconv.Itoa(i/run))
		t.Nodes = append(t.Nodes, tree.Node{Label: labels[i]})
		if last := len(t.Nodes) - 1; i > 0 {
			t.Nodes = append(t.Nodes, tree.Node{Children: []int{last - 1, last}})
		}
	}
	return t, labels, c
}

func TestADeepTree(t *testing.T) {
	deep, labels, column := ladder(40_000, 20_000)
	column.Values[30_000] = "g0"
	c := Check(deep, labels, []metadata.Column{column}).Columns[0]
	if !slices.Equal(c.Groups, []Group{{"g0", 20_001, 2}, {"g1", 19_999, 19_999}}) || !slices.Equal(c.Conflicts, []Conflict{{"30000", column.Name, "g0", "g1"}}) {
		t.Errorf("got %v and %d conflicts", c.Groups, len(c.Conflicts))
	}
}

func TestColumnsThatAreNotGroups(t *testing.T) {
	small, labels, names := ladder(30, 1)
	strains, lengths := metadata.Column{Name: "strain", Values: slices.Clone(names.Values)}, metadata.Column{Name: "length"}
	strains.Values[1] = "g0"
	for i := range labels {
		lengths.Values = append(lengths.Values, fmt.Sprintf("4.%d", i%20))
	}
	columns := []metadata.Column{names, strains, lengths, {Name: "blank", Values: make([]string, 30)}}
	result := Check(small, labels, columns)
	if got := result.GroupsTable(); got != "column\tgroup\tsize\tpieces\nstrain\tg0\t2\t1\n" || len(result.Skipped) != 3 || slices.ContainsFunc(columns, HasGroups) {
		t.Errorf("got %q, and skipped %q", got, result.Skipped)
	}
}

// BenchmarkCheck reports the time for each leaf, which should not grow with their number.
func BenchmarkCheck(b *testing.B) {
	for _, n := range []int{4_000, 40_000} {
		b.Run(strconv.Itoa(n), func(b *testing.B) {
			t, labels, column := ladder(n, 2)
			for b.Loop() {
				Check(t, labels, []metadata.Column{column})
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/leaf")
		})
	}
}
