package divide

import (
	"iter"
	"slices"
	"sort"

	"allpairs/placement/internal/region"
)

// A block is the wanted pairs between two classes, or within one. Most blocks
// are on just one node. The others are where the balancing is done.

// A piece is the part of a tile that lies in one block.
type piece struct {
	region.Tile
	other int32 // the class of its columns
}

// pieces yields each class of a distribution, with the pieces whose rows are in it.
func (p *solver) pieces(l *distribution) iter.Seq2[int32, []piece] {
	return func(yield func(int32, []piece) bool) {
		var open []region.Tile
		var pieces []piece
		waiting := p.Tiles
		for a, c := range l.classes {
			open = slices.DeleteFunc(open, func(t region.Tile) bool { return t.Rows.Hi <= c.Lo })
			for ; len(waiting) > 0 && waiting[0].Rows.Lo < c.Hi; waiting = waiting[1:] {
				open = append(open, waiting[0])
			}
			pieces = pieces[:0]
			for _, t := range open {
				rows := t.Rows.Within(c.Span)
				b := a + sort.Search(len(l.classes)-a, func(i int) bool { return l.classes[a+i].Hi > t.Cols.Lo })
				for ; b < len(l.classes) && l.classes[b].Lo < t.Cols.Hi; b++ {
					if cut := (region.Tile{Rows: rows, Cols: t.Cols.Within(l.classes[b].Span)}); cut.Pairs() > 0 {
						pieces = append(pieces, piece{cut, int32(b)})
					}
				}
			}
			if !yield(int32(a), pieces) {
				return
			}
		}
	}
}

// commonNodes yields each class from a on, with each node that it shares with a.
func (l *distribution) commonNodes(a int32) iter.Seq2[int32, int32] {
	return func(yield func(other, node int32) bool) {
		for _, node := range l.classes[a].nodes {
			held := l.held[node]
			for i := len(held) - 1; i >= 0 && held[i] >= a; i-- {
				if !yield(held[i], node) {
					return
				}
			}
		}
	}
}

// findBlocks finds the blocks. One that only one node can do is added to
// that node's work; the others are listed, with no work given out yet.
func (b *balance) findBlocks() {
	n := len(b.classes)
	weights, common, next := make([]int64, n), make([]int32, n), make([]int32, n)
	for a, pieces := range b.solver.pieces(b.distribution) {
		for _, piece := range pieces {
			weights[piece.other] += b.solver.Scale.Weight(piece.Tile)
		}
		for other := range b.commonNodes(a) {
			common[other]++
		}
		for other := a; int(other) < n; other++ {
			if common[other] > 1 && weights[other] > 0 {
				first := int32(len(b.portions))
				next[other] = first
				for range common[other] {
					b.portions = append(b.portions, portion{block: int32(len(b.blocks))})
				}
				b.blocks = append(b.blocks, block{a, other, first, int32(len(b.portions)), weights[other]})
			}
		}
		for other, node := range b.commonNodes(a) {
			if common[other] == 1 {
				b.work[node] += weights[other]
			} else if weights[other] > 0 {
				b.portions[next[other]].node = node
				next[other]++
			}
		}
		clear(weights[a:])
		clear(common[a:])
		b.steps += len(pieces) + n - int(a)
	}
}

// division cuts the blocks into the amounts that the nodes were given.
func (b *balance) division() division {
	d := make(division, len(b.work))
	home, shared := make([]int32, len(b.classes)), make([][]region.Tile, len(b.classes))
	owed := make([]int64, len(b.work)) // to each node, by cuts that could not be exact
	blocks := b.blocks
	for a, pieces := range b.solver.pieces(b.distribution) {
		for other, node := range b.commonNodes(a) {
			home[other] = node
		}
		n := 0
		for ; n < len(blocks) && blocks[n].rows == a; n++ {
			home[blocks[n].cols] = -1
		}
		for _, piece := range pieces {
			if node := home[piece.other]; node >= 0 {
				d[node] = append(d[node], piece.Tile)
			} else {
				shared[piece.other] = append(shared[piece.other], piece.Tile)
			}
		}
		for _, block := range blocks[:n] {
			b.cutBlock(d, block, shared[block.cols], owed)
			shared[block.cols] = shared[block.cols][:0]
		}
		blocks = blocks[n:]
	}
	return d
}

// cutBlock adds the tiles of one block to the nodes that share it.
func (b *balance) cutBlock(d division, block block, tiles []region.Tile, owed []int64) {
	axis := region.Axis(b.classes[block.cols].Len() > b.classes[block.rows].Len())
	left := block.weight
	for _, s := range b.portions[block.first:block.end] {
		if s.amount == 0 {
			continue
		}
		taken := tiles
		if left -= s.amount; left > 0 {
			taken, tiles = b.solver.Scale.Take(tiles, axis, s.amount+owed[s.node])
		}
		owed[s.node] += s.amount - b.solver.Scale.Total(taken)
		d[s.node] = append(d[s.node], taken...)
	}
}
