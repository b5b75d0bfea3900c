package placement_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"allpairs/placement"
)

// published is the most files on a node in Zhang, Tian, Kelly and Fidge
// (2016), beside what this planner must reach.
func published() []struct{ files, nodes, paper, ours int } {
	return []struct{ files, nodes, paper, ours int }{
		{6, 4, 4, 4}, {256, 4, 192, 154}, {256, 8, 152, 108}, {256, 16, 117, 75}, {256, 32, 85, 51},
		{256, 64, 59, 37}, {93, 8, 53, 40}, {109, 8, 63, 46}, {124, 8, 71, 53},
	}
}

func mostFiles(t fataler, files, nodes int) int {
	t.Helper()
	return slices.Max(balanced(t, triangle(files, nodes), files, nil).stored)
}

func TestPublishedCases(t *testing.T) {
	for _, c := range published() {
		if got := mostFiles(t, c.files, c.nodes); got > c.ours {
			t.Errorf("%d files on %d nodes: %d on one, want %d", c.files, c.nodes, got, c.ours)
		}
	}
}

func TestSizesBetweenThePublishedOnes(t *testing.T) {
	for _, c := range published()[1:6] {
		for files := 70; files < 600; files += 23 {
			if got, want := mostFiles(t, files, c.nodes), files*c.ours/c.files+2; got > want {
				t.Errorf("%d files on %d nodes: %d on one, want %d", files, c.nodes, got, want)
			}
		}
	}
}

func TestTenThousandFiles(t *testing.T) {
	targets := map[int]int{
		1: 10000, 2: 10000, 3: 6667, 4: 6000, 5: 5556, 6: 5000, 7: 4286, 8: 4200, 9: 4000, 10: 3750, 11: 3572, 12: 3334,
		13: 3078, 14: 3078, 15: 2987, 16: 2917, 20: 2500, 24: 2321, 32: 1937, 48: 1668, 64: 1412, 100: 1106, 128: 1017,
		256: 720, 512: 499, 1024: 325,
	}
	for _, nodes := range append(between(1, 129), 256, 512, 1024) {
		t.Run(fmt.Sprint(nodes), func(t *testing.T) {
			t.Parallel()
			got, least := mostFiles(t, 10000, nodes), bound(10000, nodes)
			if target, ok := targets[nodes]; ok && 100*got > 101*target {
				t.Errorf("%d nodes: %d files on one, over 1%% above %d", nodes, got, target)
			}
			if got < least || 10*got > 12*least {
				t.Errorf("%d nodes: %d files on one; the bound is %d", nodes, got, least)
			}
		})
	}
}

func TestSmallJobs(t *testing.T) {
	for files := 2; files <= 14; files++ {
		for _, nodes := range append(between(1, 17), 40, 100) {
			r, least := triangle(files, nodes), bound(files, nodes)
			if got := mostFiles(t, files, nodes); got > least+2 || nodes >= files*(files-1)/2 && got != 2 {
				t.Errorf("%d files on %d nodes: %d on one; the bound is %d", files, nodes, got, least)
			}
			if got := mustPlan(t, r).Summary(r).LowerBound; got != least {
				t.Errorf("%d files on %d nodes: the bound is %d, not %d", files, nodes, least, got)
			}
		}
	}
}

func TestPlanSizeIgnoresThePairs(t *testing.T) {
	small, large := encode(t, mustPlan(t, triangle(10_000, 64))), encode(t, mustPlan(t, triangle(placement.MaxFiles, 64)))
	if len(large) > 2*len(small) {
		t.Errorf("40,000 times the pairs took the plan from %d bytes to %d", len(small), len(large))
	}
}

func TestAMillionFiles(t *testing.T) {
	t.Parallel()
	if got := mostFiles(t, 1_000_000, 1024); got > 32_700 {
		t.Errorf("%d files on one of 1,024 nodes", got)
	}
}

func TestTwoLevels(t *testing.T) {
	for _, c := range [][3]int{{64, 2, 4}, {257, 8, 3}, {1000, 5, 8}, {9, 4, 16}} {
		files, nodes, ranks := c[0], c[1], c[2]
		f := balanced(t, placement.Request{Work: placement.Triangle(files), Hosts: hosts(nodes, ranks)}, files, nil)
		if got, want := slices.Max(f.stored), mostFiles(t, files, nodes); got != want {
			t.Errorf("%v: a host stores %d files, and with one rank %d", c, got, want)
		}
		if got, want := slices.Max(f.named), 8*bound(files, nodes*ranks)/5; ranks > 4 && got > want {
			t.Errorf("%v: a rank names %d files, want %d", c, got, want)
		}
		if slices.Max(f.tiles) > 20 {
			t.Errorf("%v: a rank has %d tiles", c, slices.Max(f.tiles))
		}
	}
}

func TestUnequalHosts(t *testing.T) {
	for _, threads := range [][][]int{{{8}, {8}, {16}, {16}, {8}, {8}, {16}, {8, 8}}, slices.Repeat([][]int{{16}, {32}}, 16), {{1}, {2}, {4}, {8}}} {
		r := placement.Request{Work: placement.Triangle(1000), Hosts: threads}
		f := checked(t, r, 1000, nil)
		if !withinQuotas(r, f) {
			t.Errorf("%v: pairs are %v", threads, f.pairs)
		}
		for host, files := range f.stored {
			if least := math.Sqrt(2 * f.hostPairs[host]); float64(files) > 1.3*least {
				t.Errorf("%v: host %d stores %d files for pairs that take %.0f", threads, host, files, least)
			}
		}
	}
}

func TestReplicas(t *testing.T) {
	for replicas := 1; replicas <= 8; replicas++ {
		r := triangle(256, 8)
		r.Replicas = replicas
		f := balanced(t, r, 256, nil)
		if got, want := slices.Max(f.stored), max(108, 256*replicas/8)+1; got > want || slices.Min(f.copies) < replicas {
			t.Errorf("%d replicas: %d files on a node, and a file with %d copies", replicas, got, slices.Min(f.copies))
		}
	}
}

func TestBaselines(t *testing.T) {
	for _, c := range published() {
		r := triangle(c.files, c.nodes)
		r.Method = method(t, "greedy")
		greedy := slices.Max(balanced(t, r, c.files, nil).stored)
		if math.Abs(float64(greedy-c.paper)) > 0.05*float64(c.paper) {
			t.Errorf("greedy, %d files on %d nodes: %d on one; the paper has %d", c.files, c.nodes, greedy, c.paper)
		}

		r.Method = method(t, "everywhere")
		if copies := balanced(t, r, c.files, nil).copies; slices.Min(copies) != c.nodes {
			t.Errorf("everywhere, %d files on %d nodes: copies are %v", c.files, c.nodes, copies)
		}

		r.Method = method(t, "hadoop:3")
		f, n := checked(t, r, c.files, nil), float64(c.nodes)
		meet := 1 - (n-3)*(n-4)*(n-5)/(n*(n-1)*(n-2)) // the chance that two files share a node
		if slices.Min(f.copies) != 3 || slices.Max(f.copies) != 3 || !withinQuotas(r, f) || c.files > 6 && math.Abs(f.local/total(f.pairs)-meet) > 0.02 {
			t.Errorf("hadoop, %d files on %d nodes: %+v", c.files, c.nodes, f)
		}
	}
}

func TestRefusals(t *testing.T) {
	work, two := placement.Triangle(3), hosts(2, 1)
	for want, r := range map[string]placement.Request{
		"0 nodes":       {Work: work},
		"4097 nodes":    {Work: work, Hosts: hosts(4097, 1)},
		"0 ranks":       {Work: work, Hosts: [][]int{{1}, {}}},
		"65552 ranks":   {Work: work, Hosts: append(hosts(16, 4096), hosts(1, 16)...)},
		"threads":       {Work: work, Hosts: [][]int{{0}}},
		"split the job": {Work: placement.Triangle(math.MaxInt), Hosts: two},
		"2 sizes for 3": {Work: work, Hosts: two, Sizes: []int64{1, 2}},
		"negative":      {Work: work, Hosts: two, Sizes: []int64{1, 2, -1}},
		"cost model":    {Work: work, Hosts: two, Cost: 7},
		"3 replicas":    {Work: work, Hosts: two, Replicas: 3},
		"greedy":        {Work: placement.Triangle(2049), Hosts: two, Method: method(t, "greedy")},
		"hadoop:3":      {Work: work, Hosts: hosts(257, 1), Method: method(t, "hadoop:3")},
	} {
		if _, err := placement.New(r); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func BenchmarkNew(b *testing.B) {
	for _, c := range []struct {
		files, nodes, ranks int
		sigma               float64
	}{
		{64, 1, 1, 0.1}, {64, 2, 1, 0.1}, {1024, 8, 1, 0.1}, {1024, 8, 8, 0.1}, {256, 64, 1, 0},
		{10_000, 64, 1, 0}, {10_000, 64, 1, 1}, {1_000_000, 1024, 1, 0}, {1_000_000, 1024, 1, 1}, {placement.MaxFiles, placement.MaxHosts, 1, 0},
	} {
		b.Run(fmt.Sprintf("files=%d/nodes=%d/ranks=%d/sigma=%v", c.files, c.nodes, c.ranks, c.sigma), func(b *testing.B) {
			r := placement.Request{Work: placement.Triangle(c.files), Hosts: hosts(c.nodes, c.ranks)}
			if c.sigma > 0 {
				r.Sizes = logNormal(c.files, c.sigma, 1)
			}
			var p *placement.Plan
			b.ReportAllocs()
			for b.Loop() {
				p = mustPlan(b, r)
			}
			b.ReportMetric(float64(p.Summary(r).MaxFiles), "files/node")
			b.ReportMetric(float64(len(encode(b, p))), "plan-bytes")
		})
	}
}
