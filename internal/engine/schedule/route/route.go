// Package route decides which rank reads each file, and when each prepared
// file travels to the other ranks that need it.
//
// It is deterministic: every rank works the same routes out from the plan, so
// none has to be told what it will be sent.
package route

import (
	"cmp"
	"math/bits"
	"slices"
)

// A Demand says which ranks need which files.
type Demand struct {
	Needs   [][]int // by rank: the files that its pairs name
	Host    []int   // by rank
	Threads []int   // by rank
	Slice   []int   // by rank: which slice of a file it needs, if the file is cut
	Weights []int64 // by file: how much work it is to prepare
}

// Routes say who prepares what for whom.
type Routes struct {
	Demand
	holders [][]int32 // by file: the ranks that need it, ascending
	owner   []int32   // by file: the rank that prepares it for all hosts, or nobody
}

const nobody = -1

// New returns the routes for a demand. With exchange each file has one owner,
// which prepares it for every host; without, each host sees to itself.
func New(demand Demand, exchange bool) *Routes {
	r := &Routes{Demand: demand, holders: make([][]int32, len(demand.Weights))}
	for rank, files := range demand.Needs {
		for _, f := range files {
			r.holders[f] = append(r.holders[f], int32(rank))
		}
	}
	r.owner = slices.Repeat([]int32{nobody}, len(demand.Weights))
	if exchange {
		r.assign(r.holders, r.owner)
	}
	return r
}

// ToPrepare returns the files that a rank owns, and the rest of those that it
// would prepare for its host if nothing came from other hosts. Both are in the
// order in which it needs them.
func (r *Routes) ToPrepare(rank int) (owned, rest []int) {
	neighbours := make([][]int32, len(r.holders))
	reader := slices.Clone(r.owner)
	for f, owner := range r.owner {
		if owner == nobody || r.Host[owner] != r.Host[rank] {
			reader[f], neighbours[f] = nobody, r.onHost(f, r.Host[rank])
		}
	}
	r.assign(neighbours, reader)
	for _, f := range r.Needs[rank] {
		if int(r.owner[f]) == rank {
			owned = append(owned, f)
		} else if int(reader[f]) == rank {
			rest = append(rest, f)
		}
	}
	return owned, rest
}

// HostCopies is the number of hosts that need a file, on average.
func (r *Routes) HostCopies() float64 {
	var files, copies int
	lastFile := slices.Repeat([]int{nobody}, len(r.Host)) // by host
	for f, holders := range r.holders {
		files += min(1, len(holders))
		for _, rank := range holders {
			if host := r.Host[rank]; lastFile[host] != f {
				lastFile[host] = f
				copies++
			}
		}
	}
	return float64(copies) / float64(max(files, 1))
}

func (r *Routes) onHost(file, host int) (ranks []int32) {
	for _, rank := range r.holders[file] {
		if r.Host[rank] == host {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// assign gives each file that has candidates to one of them, evening out the work
// for each thread: heaviest first, and then again while any move helps.
func (r *Routes) assign(candidates [][]int32, chosen []int32) {
	const mostSweeps = 6
	var files []int
	for f := range candidates {
		if len(candidates[f]) > 0 {
			files = append(files, f)
		}
	}
	// Neighbouring files have the same candidates, so ties are scattered.
	slices.SortFunc(files, func(a, b int) int {
		return cmp.Or(cmp.Compare(r.Weights[b], r.Weights[a]), cmp.Compare(bits.Reverse(uint(a)), bits.Reverse(uint(b))))
	})
	load := make([]int64, len(r.Needs))
	for sweep, moved := 0, true; moved && sweep < mostSweeps; sweep++ {
		moved = false
		for _, f := range files {
			weight, best := r.Weights[f]+1, chosen[f]
			if best != nobody {
				load[best] -= weight
			}
			for _, rank := range candidates[f] {
				if best == nobody || (load[rank]+weight)*int64(r.Threads[best]) < (load[best]+weight)*int64(r.Threads[rank]) {
					best = rank
				}
			}
			load[best] += weight
			moved = moved || best != chosen[f]
			chosen[f] = best
		}
	}
}
