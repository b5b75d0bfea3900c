package placement

import (
	"errors"
	"maps"
	"slices"
)

// A Request is some work and the hosts to do it.
type Request struct {
	Work     Work
	Sizes    []int64 // by file; nil means equal
	Cost     Cost
	Hosts    [][]int // for each host, the threads of each of its ranks
	Method   Method
	Replicas int
}

// A Plan gives each rank a share of the pairs. Shares are numbered host by host.
type Plan struct {
	Index  [][]int
	Shares [][]Tile
	Held   [][]int
}

// Files is a share's local index: the files that its pairs name, and no others.
func (p *Plan) Files(share int) []int { return p.Index[share] }

// Tiles are a share's pairs, over its local index.
func (p *Plan) Tiles(share int) []Tile { return p.Shares[share] }

// Stored lists the files that are put on a host before it compares any.
func (p *Plan) Stored(host int) []int { return p.Held[host] }

// New plans a request.
func New(r Request) (*Plan, error) {
	ranks := int64(len(slices.Concat(r.Hosts...)))
	if ranks == 0 {
		return nil, errors.New("there are no ranks to plan for")
	}
	limit := (r.Work.Pairs() + ranks - 1) / ranks
	runs := make([][]Tile, ranks)
	var dealt int64
	for i := range r.Work.files {
		for j := i + 1; j < r.Work.files; j++ {
			if !r.Work.has(i, j) {
				continue
			}
			own := &runs[dealt/limit]
			if n := len(*own) - 1; n >= 0 && (*own)[n].Rows.Lo == i && (*own)[n].Cols.Hi == j {
				(*own)[n].Cols.Hi++
			} else {
				*own = append(*own, Tile{Rows: Span{i, i + 1}, Cols: Span{j, j + 1}})
			}
			dealt++
		}
	}
	p := &Plan{}
	for _, host := range r.Hosts {
		var held []int
		for range host {
			tiles := runs[len(p.Index)]
			files := localise(tiles)
			p.Index, p.Shares, held = append(p.Index, files), append(p.Shares, tiles), append(held, files...)
		}
		slices.Sort(held)
		p.Held = append(p.Held, slices.Compact(held))
	}
	return p, nil
}

// localise renumbers tiles over the files that they name, and returns those.
func localise(tiles []Tile) []int {
	named := map[int]bool{}
	for _, t := range tiles {
		named[t.Rows.Lo] = true
		for j := t.Cols.Lo; j < t.Cols.Hi; j++ {
			named[j] = true
		}
	}
	files := slices.Sorted(maps.Keys(named))
	local := func(s Span) Span {
		at, _ := slices.BinarySearch(files, s.Lo)
		return Span{at, at + s.Len()}
	}
	for i, t := range tiles {
		tiles[i] = Tile{Rows: local(t.Rows), Cols: local(t.Cols)}
	}
	return files
}
