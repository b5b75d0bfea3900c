package cluster

import (
	"bytes"
	"encoding/json"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

var nan = math.NaN()

// randomTriangle gives the distances of points in a few clumps. On a grid, many distances tie.
func randomTriangle(r *rand.Rand, n int, grid bool) (condensed []float64) {
	points := make([][2]float64, n)
	for i := range points {
		points[i] = [2]float64{float64(r.IntN(4)) + r.NormFloat64()/2, r.NormFloat64()}
	}
	for i, a := range points {
		for _, b := range points[i+1:] {
			d := math.Round(math.Hypot(a[0]-b[0], a[1]-b[1])*1e9) / 1e9
			if grid {
				d = math.Round(4 * d)
			}
			condensed = append(condensed, d)
		}
	}
	return condensed
}

func mustCluster(t *testing.T, n int, condensed []float64, o Options) Clusters {
	t.Helper()
	c, err := Condensed(t.Context(), n, condensed, o)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// sciPyScript numbers the clusters as we do. It allows for a mean that is the limit but for rounding.
const sciPyScript = `
import json, sys
from scipy.cluster.hierarchy import fcluster, linkage
def clusters(case):
    seen = {}
    cut = fcluster(linkage(case["Condensed"], case["Linkage"]), case["Limit"] + 1e-12, "distance")
    return [seen.setdefault(c, len(seen) + 1) for c in cut]
json.dump([clusters(case) for case in json.load(sys.stdin)], sys.stdout)
`

func TestLinkagesAgreeWithSciPy(t *testing.T) {
	type example struct {
		N         int
		Condensed []float64
		Linkage   Linkage
		Limit     float64
	}
	var examples []example
	r := rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		n := 2 + r.IntN(50)
		condensed := randomTriangle(r, n, i%2 == 0)
		for _, linkage := range []Linkage{Average, Single, Complete} {
			sorted := slices.Sorted(slices.Values(condensed)) // the limit is exactly some pair's distance
			examples = append(examples, example{n, condensed, linkage, sorted[r.IntN(1+len(sorted)>>r.IntN(5))%len(sorted)]})
		}
	}
	text, err := json.Marshal(examples)
	if err != nil {
		t.Fatal(err)
	}
	python := testbed.Command(t, testbed.Python(t), "-c", sciPyScript)
	python.Stdin = bytes.NewReader(text)
	var want [][]int
	if err := json.Unmarshal([]byte(testbed.Succeed(t, python).Stdout), &want); err != nil {
		t.Fatal(err)
	}
	for i, e := range examples {
		if got := mustCluster(t, e.N, e.Condensed, Options{Linkage: e.Linkage, MaxDistance: e.Limit}); !slices.Equal(got.Number, want[i]) {
			t.Errorf("example %d, %s within %v: got %v, and SciPy %v", i, e.Linkage, e.Limit, got.Number, want[i])
		}
	}
}

func TestRepresentatives(t *testing.T) {
	line := []float64{1, 2, 3, 1, 2, 1} // four files, one step apart
	for name, c := range map[string]struct {
		condensed []float64
		options   Options
		want      []int
	}{
		"the first of two medoids":      {line, Options{Linkage: Single, MaxDistance: 1}, []int{1, 1, 1, 1}},
		"the best score":                {line, Options{Linkage: Single, MaxDistance: 1, Scores: []float64{1, 2, nan, 3}}, []int{3, 3, 3, 3}},
		"a blank after any score":       {line, Options{Linkage: Single, MaxDistance: 1, Scores: []float64{-5, nan, nan, nan}}, []int{0, 0, 0, 0}},
		"the medoid among equal scores": {line, Options{Linkage: Single, MaxDistance: 1, Scores: []float64{2, 1, 2, 2}}, []int{2, 2, 2, 2}},
		"greedy in order":               {line, Options{Linkage: Greedy, MaxDistance: 2}, []int{0, 0, 0, 3}},
		"greedy joins the nearest":      {line, Options{Linkage: Greedy, MaxDistance: 2, Scores: []float64{9, 1, 1, 8}}, []int{0, 0, 3, 3}},

		"a mean that is the limit but for rounding": {slices.Repeat([]float64{0.1}, 6), Options{Linkage: Average, MaxDistance: 0.1}, []int{0, 0, 0, 0}},
		"a mean that rounding the pairs raises":     {[]float64{0, 0, 0.20000000006, 0, 0.20000000016, 0.20000000016}, Options{Linkage: Average, MaxDistance: 0.20000000013}, []int{0, 0, 0, 0}},
		"a pair as a table gives it":                {[]float64{0.30000000004}, Options{Linkage: Single, MaxDistance: 0.3}, []int{0, 0}},
		"a pair one decimal beyond":                 {[]float64{0.3000000001}, Options{Linkage: Single, MaxDistance: 0.3}, []int{0, 1}},
		"a tiny value that is noise":                {[]float64{1e-16}, Options{Linkage: Single}, []int{0, 0}},
		"a tiny value that counts":                  {[]float64{1e-16}, Options{Linkage: Single, KeepTiny: true}, []int{0, 1}},

		"a gap keeps an average apart": {[]float64{1, nan, 2}, Options{Linkage: Average, MaxDistance: 1e9}, []int{0, 0, 2}},
		"single linkage bridges a gap": {[]float64{1, nan, 2}, Options{Linkage: Single, MaxDistance: 2}, []int{1, 1, 1}},
		"nothing but gaps":             {[]float64{nan, nan, nan}, Options{Linkage: Complete, MaxDistance: 1}, []int{0, 1, 2}},
		"one file":                     {nil, Options{Linkage: Average}, []int{0}},
	} {
		if got := mustCluster(t, len(c.want), c.condensed, c.options); !slices.Equal(got.Representative, c.want) {
			t.Errorf("%s: got %v, want %v", name, got.Representative, c.want)
		}
	}
}

func TestGreedyKeepsItsPromises(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for round := range 200 {
		n := 2 + r.IntN(40)
		d := triangle{n, randomTriangle(r, n, true)}
		o := Options{Linkage: Greedy, MaxDistance: float64(r.IntN(6)), Scores: make([]float64, n)}
		for i := range o.Scores {
			o.Scores[i] = float64(r.IntN(1 + round%4))
		}
		c := mustCluster(t, n, d.values, o)
		for i, chosen := range c.Representative {
			outranks := o.Scores[chosen] > o.Scores[i] || o.Scores[chosen] == o.Scores[i] && chosen < i
			if chosen != i && (*d.at(i, chosen) > o.MaxDistance || !outranks || c.Representative[chosen] != chosen) {
				t.Fatalf("round %d: file %d has the representative %d", round, i, chosen)
			}
			for j := range i {
				if chosen == i && c.Representative[j] == j && *d.at(i, j) <= o.MaxDistance {
					t.Fatalf("round %d: the representatives %d and %d are within the limit", round, i, j)
				}
			}
		}
	}
}

func TestGreedyRefusesTooManyPairsToHold(t *testing.T) {
	_, err := Condensed(t.Context(), 3, []float64{0, 0, 0}, Options{Linkage: Greedy, Scores: []float64{1, 2, 3}, Memory: 8})
	if err == nil || !strings.Contains(err.Error(), "12 B of memory") {
		t.Errorf("got %v", err)
	}
}
