// Package slicing says how the ranks of a job divide the k-mer space.
//
// With N slices the hosts form N groups, each of which holds 1/N of every vector.
// All groups spread the pairs in the same way, so one host of each has the same
// pairs. Their ranks are a team, which adds up its partial sums:
//
//	            slice 0   slice 1   slice 2
//	pairs A     host 0    host 1    host 2     a team
//	pairs B     host 3    host 4    host 5     a team
//
// A host that is left over joins a team, which then cuts thinner slices. Without
// slices, each rank is a team of one.
package slicing

import (
	"fmt"
	"slices"

	"allpairs/internal/rank"
	"allpairs/placement"
)

// Teams are the ranks that share each part of a placement.
type Teams struct {
	Slices int // the fewest that any team has

	// Ranks lists each team, in the order of the placement's shares.
	Ranks [][]int

	// Threads is what the placement takes for its hosts: for each set of hosts
	// with the same pairs, the threads of each of their teams.
	Threads [][]int

	// SliceOf gives each rank its position in the result of Deal. Teams whose
	// members have the same threads have the same slices.
	SliceOf []int
	Shapes  [][]int // those threads

	Share, Host []int // by rank: its positions in Ranks and in Threads
}

// NewTeams divides a cluster for so many slices, or for as many as it has ranks.
// Where there are too few hosts, each rank is taken for one.
func NewTeams(c rank.Cluster, count int) Teams {
	ranks, hosts := len(c.Members), c.Hosts
	t := Teams{Slices: min(max(count, 1), ranks), SliceOf: make([]int, ranks), Share: make([]int, ranks), Host: make([]int, ranks)}
	if t.Slices > len(hosts) {
		hosts = slices.Collect(slices.Chunk(slices.Concat(hosts...), 1))
	}
	firstSlice, dealt := map[string]int{}, 0 // by shape, and for all so far
	for set, sets := 0, len(hosts)/t.Slices; set < sets; set++ {
		var teamThreads []int
		for _, team := range pairUp(hosts[set*len(hosts)/sets : (set+1)*len(hosts)/sets]) {
			shape, sum := make([]int, len(team)), 0
			for i, r := range team {
				shape[i], sum = c.Members[r].Threads, sum+c.Members[r].Threads
			}
			name := fmt.Sprint(shape)
			if _, known := firstSlice[name]; !known {
				firstSlice[name], dealt, t.Shapes = dealt, dealt+len(shape), append(t.Shapes, shape)
			}
			for i, r := range team {
				t.SliceOf[r], t.Share[r], t.Host[r] = firstSlice[name]+i, len(t.Ranks), set
			}
			t.Ranks, teamThreads = append(t.Ranks, team), append(teamThreads, sum)
		}
		t.Threads = append(t.Threads, teamThreads)
	}
	return t
}

// pairUp makes teams that have at least one rank of each host.
func pairUp(hosts [][]int) [][]int {
	teams := make([][]int, len(slices.MinFunc(hosts, func(a, b []int) int { return len(a) - len(b) })))
	for _, ranks := range hosts {
		for i, r := range ranks {
			teams[i%len(teams)] = append(teams[i%len(teams)], r)
		}
	}
	return teams
}

// Sliced reports whether the k-mer space is divided at all.
func (t Teams) Sliced() bool { return t.Slices > 1 }

// Of lists a rank's team.
func (t Teams) Of(rank int) []int { return t.Ranks[t.Share[rank]] }

// Request returns r as the placement must take it: for one group of hosts, and
// with enough replicas in that for r.Replicas real hosts to store each file.
func (t Teams) Request(c rank.Cluster, r placement.Request) placement.Request {
	switch r.Hosts = t.Threads; {
	case r.Replicas <= 1 || r.Replicas > len(c.Hosts): // the placement refuses too many
	case t.Slices > len(c.Hosts):
		r.Replicas = len(r.Hosts)
	default:
		r.Replicas = min((r.Replicas+t.Slices-1)/t.Slices, len(r.Hosts))
	}
	return r
}
