package tree

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"testing"
)

// Ties allow several trees, so this replays ours by the textbook, and checks
// that each join was a best one at its step.
func TestEveryJoinIsABestOne(t *testing.T) {
	for _, kind := range kinds() {
		for _, n := range []int{4, 5, 9, 33, 150} {
			t.Run(kind.name, func(t *testing.T) {
				p := kind.make(n, seeded(n))
				replay(t, p, p.join(t))
			})
		}
	}
}

func replay(t *testing.T, p problem, tree *Tree) {
	d := make([][]float64, len(tree.Nodes))
	var live []int
	for i := range d {
		d[i] = make([]float64, len(d))
	}
	for i := range p.labels {
		live = append(live, i)
		for j := range p.labels {
			d[i][j] = p.at(i, j)
		}
	}
	for parent := len(p.labels); len(live) > 3; parent++ {
		mean, least := make([]float64, len(d)), math.Inf(1)
		for k, i := range live {
			for _, j := range live {
				mean[i] += d[i][j] / float64(len(live)-2)
			}
			for _, j := range live[:k] {
				least = min(least, d[i][j]-mean[i]-mean[j])
			}
		}
		a, b := tree.Nodes[parent].Children[0], tree.Nodes[parent].Children[1]
		if q := d[a][b] - mean[a] - mean[b]; q > least+1e-12 {
			t.Fatalf("with %d left, joined at %v where %v was the least", len(live), q, least)
		}
		if want := (d[a][b] + mean[a] - mean[b]) / 2; math.Abs(tree.Nodes[a].Length-want) > 1e-12 {
			t.Fatalf("node %d has length %v, not %v", a, tree.Nodes[a].Length, want)
		}
		live = slices.DeleteFunc(live, func(i int) bool { return i == a || i == b })
		for _, i := range live {
			d[i][parent] = (d[i][a] + d[i][b] - d[a][b]) / 2
			d[parent][i] = d[i][parent]
		}
		live = append(live, parent)
	}
}

func TestJoinRecoversATree(t *testing.T) {
	for _, n := range []int{2, 3, 4, 7, 400} {
		p := paths(randomTree(n, seeded(n)))
		wantPaths(t, p.join(t), p, 1e-12)
	}
}

func TestSmallestTrees(t *testing.T) {
	two, three := problem{[]string{"a", "b"}, []float64{1}}, problem{[]string{"a", "b", "c"}, []float64{3, 4, 5}}
	for want, got := range map[string]*Tree{
		"(a:0.5,b:0.5);":               two.join(t).Midpoint(),
		"(a:0.5,b:0.50);":              outgroup(t, two.upgma(t), "b"),
		"(a:1,b:2,c:3);":               three.join(t),
		"(c:2.5,(a:1,b:2):0.5);":       three.join(t).Midpoint(),
		"(a:0.5,(b:2,c:3):0.5);":       outgroup(t, three.join(t), "b", "c"),
		"((a:1.5,b:1.5):0.75,c:2.25);": three.upgma(t),
	} {
		if got.Newick() != parse(t, want).Newick() {
			t.Errorf("got %swant %s", got.Newick(), want)
		}
	}
}

func TestUPGMAWithTies(t *testing.T) {
	for _, kind := range kinds() {
		p := kind.make(60, seeded(1))
		tree := p.upgma(t)
		// The definition: two sisters are as far apart as their taxa are on average.
		below, apart := make([][]int, len(tree.Nodes)), paths(tree)
		for at, node := range tree.Nodes {
			if node.Length < -1e-15 {
				t.Fatalf("%s: a branch of length %v", kind.name, node.Length)
			}
			if below[at] = []int{at}; len(node.Children) == 0 {
				continue
			}
			a, b, excess := below[node.Children[0]], below[node.Children[1]], 0.0
			for _, i := range a {
				for _, j := range b {
					excess += p.at(i, j) - apart.at(i, j)
				}
			}
			if below[at] = slices.Concat(a, b); math.Abs(excess) > 1e-10 {
				t.Fatalf("%s: node %d is off by %v", kind.name, at, excess)
			}
		}
	}
}

func TestRefusals(t *testing.T) {
	abc := []string{"a", "b", "c"}
	for _, build := range []func(context.Context, []string, []float64) (*Tree, error){Join, UPGMA} {
		for want, p := range map[string]problem{
			"at least 2":              {abc[:1], nil},
			"have 3 distances, not 2": {abc, []float64{1, 1}},
			`"a" and "c" have none`:   {abc, []float64{1, math.NaN(), 1}},
			`"b" and "c" is +Inf`:     {abc, []float64{1, 1, math.Inf(1)}},
		} {
			if _, err := build(t.Context(), p.labels, p.condensed); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got %v, want %s", err, want)
			}
		}
		ctx, cancel := context.WithCancel(t.Context())
		cancel()
		p := paths(randomTree(9, seeded(1)))
		if _, err := build(ctx, p.labels, p.condensed); !errors.Is(err, context.Canceled) {
			t.Errorf("once cancelled, got %v", err)
		}
	}
}
