package slicing

import (
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/internal/rank"
)

func cluster(threads [][]int) (c rank.Cluster) {
	for _, host := range threads {
		var ranks []int
		for _, n := range host {
			ranks, c.Members = append(ranks, len(c.Members)), append(c.Members, rank.Member{Threads: n})
		}
		c.Hosts = append(c.Hosts, ranks)
	}
	return c
}

func TestTeams(t *testing.T) {
	for name, c := range map[string]struct {
		hosts [][]int
		count int
		want  [][]int
	}{
		"no slices":              {[][]int{{1, 1}, {1}}, 1, [][]int{{0}, {1}, {2}}},
		"two groups of two":      {[][]int{{1}, {1}, {1}, {1}}, 2, [][]int{{0, 1}, {2, 3}}},
		"a host left over":       {[][]int{{1}, {1}, {1}, {1}, {1}}, 2, [][]int{{0, 1}, {2, 3, 4}}},
		"several ranks a host":   {[][]int{{1, 1}, {1, 1, 1}}, 2, [][]int{{0, 2, 4}, {1, 3}}},
		"more slices than hosts": {[][]int{{1, 1, 1, 1}}, 2, [][]int{{0, 1}, {2, 3}}},
		"more slices than ranks": {[][]int{{1}, {1}}, 8, [][]int{{0, 1}}},
	} {
		if got := NewTeams(cluster(c.hosts), c.count).Ranks; !slices.EqualFunc(got, c.want, slices.Equal) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestEveryTeamSharesOutAllSegmentsByItsThreads(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 100 {
		hosts := make([][]int, 1+random.IntN(8))
		for i := range hosts {
			hosts[i] = slices.Repeat([]int{1 + random.IntN(3)}, 1+random.IntN(2))
		}
		work := make([]int64, 256)
		var total int64
		for i := range work {
			work[i] = (10 + random.Int64N(90)) * (10 + random.Int64N(90)) // as from two residues
			total += work[i]
		}
		c := cluster(hosts)
		teams := NewTeams(c, 1+random.IntN(8))
		dealt, threads := teams.Deal(work), slices.Concat(teams.Threads...)
		for i, team := range teams.Ranks {
			var all []int
			for _, r := range team {
				var load int64
				for _, segment := range dealt[teams.SliceOf[r]] {
					all, load = append(all, segment), load+work[segment]
				}
				if fair := total * int64(c.Members[r].Threads) / int64(threads[i]); load > fair*102/100 || !slices.IsSorted(dealt[teams.SliceOf[r]]) {
					t.Fatalf("%v: rank %d has %d, for a fair share of %d", hosts, r, load, fair)
				}
			}
			if slices.Sort(all); len(all) != 256 || len(slices.Compact(all)) != 256 || len(team) < teams.Slices {
				t.Fatalf("%v: team %v has the segments %v", hosts, team, all)
			}
		}
	}
}

func TestBest(t *testing.T) {
	triangle := func(hosts, files int, itemBytes float64) Job {
		return Job{Hosts: hosts, Threads: 1, Files: files, Pairs: int64(files) * int64(files-1) / 2, ItemBytes: itemBytes}
	}
	for name, c := range map[string]struct {
		job  Job
		want int
	}{
		"one host":        {triangle(1, 1000, 5e6), 1},
		"proteomes on 2":  {triangle(2, 64, 5e6), 2},
		"proteomes on 8":  {triangle(8, 1000, 5e6), 8},
		"genes":           {triangle(8, 1000, 2e3), 1},
		"viruses":         {triangle(8, 1000, 60e3), 1},
		"one query":       {Job{Hosts: 8, Threads: 1, Files: 1001, Pairs: 1000, ItemBytes: 5e6}, 1},
		"a prime of many": {triangle(37, 1000, 5e6), 1},
	} {
		if got := c.job.Best(); got != c.want {
			t.Errorf("%s: %d slices, want %d", name, got, c.want)
		}
	}
}
