package tree

import (
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"
)

// A problem is some taxa and their condensed distances.
type problem struct {
	labels    []string
	condensed []float64
}

func newProblem(n int, distance func(i, j int) float64) problem {
	var p problem
	for i := range n {
		p.labels = append(p.labels, "t"+strconv.Itoa(i))
		for j := i + 1; j < n; j++ {
			p.condensed = append(p.condensed, distance(i, j))
		}
	}
	return p
}

func (p problem) at(i, j int) float64 {
	if i == j {
		return 0
	}
	return *triangle{len(p.labels), p.condensed}.at(i, j)
}

func (p problem) join(t testing.TB) *Tree {
	t.Helper()
	tree, err := Join(t.Context(), p.labels, slices.Clone(p.condensed))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

func (p problem) upgma(t testing.TB) *Tree {
	t.Helper()
	tree, err := UPGMA(t.Context(), p.labels, slices.Clone(p.condensed))
	if err != nil {
		t.Fatal(err)
	}
	return tree
}

// randomTree is rooted, and node i is taxon i.
func randomTree(n int, random *rand.Rand) *Tree {
	t := unjoined(newProblem(n, func(i, j int) float64 { return 0 }).labels)
	open := random.Perm(n)
	for len(open) > 1 {
		random.Shuffle(len(open), func(i, j int) { open[i], open[j] = open[j], open[i] })
		for _, node := range open[:2] {
			t.Nodes[node].Length = 0.01 + 0.1*random.Float64()
		}
		open = append(open[2:], t.add(open[0], open[1]))
	}
	return t
}

// paths returns the distances along a tree whose leaves are t0, t1 and so on.
func paths(t *Tree) problem {
	p := newProblem(len(t.Leaves()), func(i, j int) float64 { return 0 })
	d, depth := triangle{len(p.labels), p.condensed}, make([]float64, len(p.labels))
	below := make([][]int, len(t.Nodes))
	for at, node := range t.Nodes {
		if len(node.Children) == 0 {
			taxon, _ := strconv.Atoi(node.Label[1:])
			below[at] = []int{taxon}
		}
		for _, child := range node.Children {
			for _, i := range below[child] {
				depth[i] += t.Nodes[child].Length
				for _, j := range below[at] {
					*d.at(i, j) = depth[i] + depth[j]
				}
			}
			below[at] = append(below[at], below[child]...)
		}
	}
	return p
}

func wantPaths(t testing.TB, got *Tree, want problem, tolerance float64) {
	t.Helper()
	have := paths(got).condensed
	if len(have) != len(want.condensed) {
		t.Fatalf("the tree has %d leaves, not %d", len(got.Leaves()), len(want.labels))
	}
	for k, v := range want.condensed {
		if !(math.Abs(have[k]-v) <= tolerance) {
			t.Fatalf("pair %d is %v apart, not %v, in %.300s", k, have[k], v, got.Newick())
		}
	}
}

// A kind of distances. Each is hard for some way of speeding up neighbour joining.
type kind struct {
	name string
	tied bool // so that there are several right trees
	make func(n int, random *rand.Rand) problem
}

func kinds() []kind {
	// As CVTree gives: relatives are near, and the rest crowd just under 0.5.
	crowded := func(n int, random *rand.Rand) problem {
		p := paths(randomTree(n, random))
		for k, v := range p.condensed {
			p.condensed[k] = 0.499 - 0.499*math.Exp(-8*v) + 0.001*random.Float64()
		}
		return p
	}
	copies := func(each func(n int) int) func(int, *rand.Rand) problem {
		return func(n int, random *rand.Rand) problem {
			p := crowded(max(2, n/each(n)), random)
			return newProblem(n, func(i, j int) float64 { return p.at(i%len(p.labels), j%len(p.labels)) })
		}
	}
	return []kind{
		{"additive", false, func(n int, random *rand.Rand) problem { return paths(randomTree(n, random)) }},
		{"crowded", false, crowded},
		{"noise", false, func(n int, random *rand.Rand) problem {
			return newProblem(n, func(i, j int) float64 { return random.Float64() })
		}},
		{"ladder", false, func(n int, random *rand.Rand) problem {
			return newProblem(n, func(i, j int) float64 { return (float64(j-i) + 2 + random.Float64()/10) / float64(n) })
		}},
		{"rounded", true, func(n int, random *rand.Rand) problem {
			p := crowded(n, random)
			return newProblem(n, func(i, j int) float64 { return math.Round(p.at(i, j)*100) / 100 })
		}},
		{"equal", true, func(n int, _ *rand.Rand) problem { return newProblem(n, func(i, j int) float64 { return 0.5 }) }},
		{"star", true, func(n int, _ *rand.Rand) problem {
			return newProblem(n, func(i, j int) float64 { return float64(i*i%101+j*j%101) / 400 })
		}},
		{"outbreak", true, func(n int, random *rand.Rand) problem {
			p := crowded(n/2+1, random)
			return newProblem(n, func(i, j int) float64 { return p.at(min(i, n/2), min(j, n/2)) })
		}},
		{"saturated", true, func(n int, random *rand.Rand) problem {
			p := paths(randomTree(n, random))
			return newProblem(n, func(i, j int) float64 { return min(p.at(i, j), 0.25) })
		}},
		{"hundredfold", true, copies(func(n int) int { return min(100, n/4) })},
		{"tenfold", true, copies(func(int) int { return 10 })},
		{"five strains", true, copies(func(n int) int { return max(1, n/5) })},
	}
}

func seeded(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 7)) }
