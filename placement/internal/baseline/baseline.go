// Package baseline holds the placements that ours is measured against. They
// work pair by pair, so they suit only small jobs.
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

// A board records where files and pairs have gone.
type board struct {
	files   int
	quotas  []int64
	open    []region.Bits // each file's partners in the pairs that no node has
	owner   []int16       // of each pair, or nobody
	pairs   []int64       // of each node
	holds   []region.Bits // of each node
	holders [][]int       // of each file
}

const nobody = -1

func newBoard(set region.Set, quotas []int64) *board {
	n := set.Len()
	b := &board{
		files: n, quotas: quotas, owner: slices.Repeat([]int16{nobody}, n*n),
		pairs: make([]int64, len(quotas)), holders: make([][]int, n),
	}
	for g, partners := range set.Partners() {
		for file := set.Groups[g].Lo; file < set.Groups[g].Hi; file++ {
			b.open = append(b.open, slices.Clone(partners))
			b.open[file].Remove(file)
		}
	}
	for range quotas {
		b.holds = append(b.holds, region.NewBits(n))
	}
	return b
}

func (b *board) full(node int) bool { return b.pairs[node] >= b.quotas[node] }

// busier compares two nodes by how much of their quotas they have.
func (b *board) busier(x, y int) int64 { return b.pairs[x]*b.quotas[y] - b.pairs[y]*b.quotas[x] }

func (b *board) store(file, node int) {
	b.holds[node].Add(file)
	b.holders[file] = append(b.holders[file], node)
}

func (b *board) ownerOf(i, j int) *int16 { return &b.owner[min(i, j)*b.files+max(i, j)] }

// give hands a pair to a node, from another if one has it.
func (b *board) give(i, j, node int) {
	owner := b.ownerOf(i, j)
	if *owner != nobody {
		b.pairs[*owner]--
	}
	*owner = int16(node)
	b.pairs[node]++
	b.open[i].Remove(j)
	b.open[j].Remove(i)
}

func (b *board) result() Result {
	tiles := make([][]region.Tile, len(b.quotas))
	r := Result{Stored: make([][]region.Span, len(b.quotas))}
	for i := range b.files {
		row := region.Span{Lo: i, Hi: i + 1}
		for _, node := range b.holders[i] {
			r.Stored[node] = append(r.Stored[node], row)
		}
		for j := i + 1; j < b.files; {
			start, node := j, *b.ownerOf(i, j)
			for j < b.files && *b.ownerOf(i, j) == node {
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
