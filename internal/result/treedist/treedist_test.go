package treedist

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"allpairs/cvtree/tree"
	"allpairs/internal/test/testbed"
)

func compare(t *testing.T, newick, reference string) (Comparison, error) {
	t.Helper()
	trees, err := tree.ParseAll(newick + reference)
	if err != nil {
		t.Fatal(err)
	}
	return Compare(trees[0], trees[1])
}

func TestDistance(t *testing.T) {
	const five = "((a,b),c,(d,e));"
	for _, c := range []struct {
		tree, reference string
		want            float64
	}{
		{five, "(e,(d,(c,(b,a))));", 0},
		{five, "((((a:1,b:2)95:0)),(c,(d,e)'80/99'));", 0},
		{five, "((a,c),b,(d,e));", 0.5},
		{five, "((a,d),c,(b,e));", 1},
		{five, "(a,b,c,(d,e));", 1.0 / 3},
		{five, "(((a,x),b),(y,z),(c,(d,e)));", 0},
		{"(a,b,c,d);", "(d,c,b,a);", 0},
		{"(('E. coli',b_1),c,d);", "((E._coli,'b 1'),c,d);", 0},
		{"((S1,S1_rerun),c,d);", "((S1,c),S1_rerun,d);", 1},
		{"((GCA_01.2_ASM5v2,GCF_02.1),NZ_CP03.1_x,'MN04|Wuhan');", "((GCA_01.2,GCF_02),'NZ CP03',MN04);", 0},
	} {
		if got, err := compare(t, c.tree, c.reference); err != nil || got.Distance() != c.want {
			t.Errorf("%s and %s: got %+v, %v; want %v", c.tree, c.reference, got, err, c.want)
		}
	}
}

func TestOnlyWholeAccessionsMatch(t *testing.T) {
	got, err := compare(t, "(a,b,c,d,NC_123,GCA_7.12_x,Bacillus_cereus,);", "(a,b,c,d,NC_12,GCA_7.1,Bacillus,);")
	if err != nil || got.Leaves != 4 ||
		!slices.Equal(got.OnlyInTree, []string{"", "Bacillus_cereus", "GCA_7.12_x", "NC_123"}) ||
		!slices.Equal(got.OnlyInReference, []string{"", "Bacillus", "GCA_7.1", "NC_12"}) {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestRefusals(t *testing.T) {
	for _, c := range [][3]string{
		{"(a,b,c,NC_1.1,NC_1.2);", "(a,b,c,NC_1);", `"NC_1" matches two labels, "NC_1.1" and "NC_1.2"`},
		{"(a,b,c,d,d);", "(a,b,c,d);", "matches two labels"},
		{"(a,b,c,NC_1.1_x);", "(a,b,c,NC_1,NC_1.1);", "matches two of the reference's leaves"},
		{"(a,b,c,d_e);", "(a,b,c,d_e,'d e');", "matches two of the reference's leaves"},
		{"(a,b,c,d);", "(a,b,c,e);", `the trees have 3; name the reference's leaves, such as "e"`},
	} {
		if _, err := compare(t, c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s and %s: got %v, want %s", c[0], c[1], err, c[2])
		}
	}
}

func TestDeepTree(t *testing.T) {
	const leaves = 50_000
	var ladder strings.Builder
	ladder.WriteString(strings.Repeat("(", leaves-1) + "t0")
	for i := 1; i < leaves; i++ {
		fmt.Fprintf(&ladder, ",t%d)", i)
	}
	newick := ladder.String() + ";"
	got, err := compare(t, newick, strings.Replace(newick, "t0,t1),t2", "t0,t2),t1", 1))
	if err != nil || got.Differing() != 2 || got.Splits() != 2*(leaves-3) {
		t.Errorf("got %+v, %v", got, err)
	}
}

// randomTree joins neighbours in a row of leaves, so that two such trees share
// some splits. It has polytomies, and lacks some leaves.
func randomTree(r *rand.Rand, leaves int) string {
	var parts []string
	for i := range leaves {
		if i < minLeaves || r.IntN(6) > 0 {
			parts = append(parts, fmt.Sprint("t", i))
		}
	}
	i, j := r.IntN(len(parts)), r.IntN(len(parts))
	parts[i], parts[j] = parts[j], parts[i]
	for len(parts) > 1 {
		n := min(2+r.IntN(4)/3, len(parts))
		at := r.IntN(len(parts) - n + 1)
		parts = slices.Replace(parts, at, at+n, "("+strings.Join(parts[at:at+n], ",")+")")
	}
	return parts[0] + ";"
}

const dendropy = `
import sys, dendropy
from dendropy.calculate.treecompare import symmetric_difference
for line in sys.stdin:
    taxa = dendropy.TaxonNamespace()
    a, b = (dendropy.Tree.get(data=text, schema="newick", taxon_namespace=taxa, rooting="force-unrooted") for text in line.split())
    shared = {n.taxon.label for n in a.leaf_nodes()} & {n.taxon.label for n in b.leaf_nodes()}
    taxa = dendropy.TaxonNamespace()
    a, b = (dendropy.Tree.get(data=t.extract_tree_with_taxa_labels(shared).as_string("newick", suppress_rooting=True),
                              schema="newick", taxon_namespace=taxa, rooting="force-unrooted") for t in (a, b))
    splits = sum(len({s.split_bitmask for s in t.encode_bipartitions() if not s.is_trivial()}) for t in (a, b))
    print(len(shared), symmetric_difference(a, b), splits)
`

func TestAgainstDendroPy(t *testing.T) {
	python := testbed.Python(t)
	if testbed.Run(t, testbed.Command(t, python, "-c", "import dendropy")).Status != 0 {
		testbed.Lacks(t, "DendroPy")
	}
	r := rand.New(rand.NewPCG(1, 2))
	var pairs, got []string
	for i := range 120 {
		a, b := randomTree(r, minLeaves+i/4), randomTree(r, minLeaves+i/4)
		c, err := compare(t, a, b)
		if err != nil {
			t.Fatal(err)
		}
		pairs, got = append(pairs, a+" "+b), append(got, fmt.Sprint(c.Leaves, c.Differing(), c.Splits()))
	}
	cmd := testbed.Command(t, python, "-c", dendropy)
	cmd.Stdin = strings.NewReader(strings.Join(pairs, "\n"))
	want := strings.Split(testbed.Succeed(t, cmd).Stdout, "\n")
	for i := range pairs {
		if got[i] != want[i] {
			t.Errorf("%s: leaves, differing splits and splits are %s, want %s", pairs[i], got[i], want[i])
		}
	}
}
