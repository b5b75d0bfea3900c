// Package baseline holds the placements that ours is measured against: a greedy
// heuristic from the literature, and Hadoop's random copies. Both store a file at a
// time and give out the pairs one by one, so they suit only small jobs.
package baseline

import (
	"slices"

	"allpairs/placement/internal/region"
)

// The largest job that a baseline takes.
const (
	MaxFiles = 2048
	MaxNodes = 256
)

// A Result is what each node compares and stores.
type Result struct {
	Shares []region.Share
	Stored [][]region.Span
}

// A state records where files and pairs have gone.
type state struct {
	files   int
	quotas  []int64
	open    []region.Bits // each file's partners in the pairs that no node has
	owner   []int16       // of each pair, or nobody
	pairs   []int64       // of each node
	holds   []region.Bits // of each node
	holders [][]int       // of each file
}

const nobody = -1

func newState(set region.Set, quotas []int64) *state {
	n := set.Len()
	s := &state{
		files: n, quotas: quotas, owner: slices.Repeat([]int16{nobody}, n*n),
		pairs: make([]int64, len(quotas)), holders: make([][]int, n),
	}
	for g, partners := range set.Partners() {
		for file := set.Groups[g].Lo; file < set.Groups[g].Hi; file++ {
			s.open = append(s.open, slices.Clone(partners))
			s.open[file].Remove(file)
		}
	}
	for range quotas {
		s.holds = append(s.holds, region.NewBits(n))
	}
	return s
}

func (s *state) full(node int) bool { return s.pairs[node] >= s.quotas[node] }

// busier compares two nodes by how much of their quotas they have.
func (s *state) busier(x, y int) int64 { return s.pairs[x]*s.quotas[y] - s.pairs[y]*s.quotas[x] }

func (s *state) store(file, node int) {
	s.holds[node].Add(file)
	s.holders[file] = append(s.holders[file], node)
}

func (s *state) ownerOf(i, j int) *int16 { return &s.owner[min(i, j)*s.files+max(i, j)] }

// give hands a pair to a node, from another if one has it.
func (s *state) give(i, j, node int) {
	owner := s.ownerOf(i, j)
	if *owner != nobody {
		s.pairs[*owner]--
	}
	*owner = int16(node)
	s.pairs[node]++
	s.open[i].Remove(j)
	s.open[j].Remove(i)
}

func (s *state) result() Result {
	tiles := make([][]region.Tile, len(s.quotas))
	r := Result{Stored: make([][]region.Span, len(s.quotas))}
	for i := range s.files {
		row := region.Span{Lo: i, Hi: i + 1}
		for _, node := range s.holders[i] {
			r.Stored[node] = append(r.Stored[node], row)
		}
		for j := i + 1; j < s.files; {
			start, node := j, *s.ownerOf(i, j)
			for j < s.files && *s.ownerOf(i, j) == node {
				j++
			}
			if node != nobody {
				tiles[node] = append(tiles[node], region.Tile{Rows: row, Cols: region.Span{Lo: start, Hi: j}})
			}
		}
	}
	for node := range tiles {
		r.Shares, r.Stored[node] = append(r.Shares, region.NewShare(tiles[node])), region.Union(r.Stored[node])
	}
	return r
}
