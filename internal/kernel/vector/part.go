package vector

import (
	"allpairs/internal/kernel/vector/internal/panel"
	"allpairs/spmd"
)

// A part is a piece of a tile that one thread does from start to end.
type part struct {
	tile       *spmd.Tile
	rows, cols spmd.Span
	triangle   bool
}

// widestPart keeps a part's packed columns near the size of a level 2 cache.
const widestPart = 16 * panel.Cols

// partEdge returns the most rows and columns for a part: as many as fit in
// memory and still leave every thread a few parts.
func partEdge(tiles []*spmd.Tile, threads int, memory int64) int {
	edge := widestPart
	for edge > panel.Cols && (int64(threads)*workerBytes(edge, 2*panel.Depth) > memory || len(splitTiles(tiles, edge)) <= 4*(threads-1)) {
		edge -= panel.Cols
	}
	return edge
}

func splitTiles(tiles []*spmd.Tile, edge int) []part {
	var parts []part
	for _, t := range tiles {
		for row := t.Rows.Lo; row < t.Rows.Hi; row += edge {
			first := t.Cols.Lo
			if t.Triangle {
				first = row
			}
			for col := first; col < t.Cols.Hi; col += edge {
				parts = append(parts, part{
					tile:     t,
					rows:     spmd.Span{Lo: row, Hi: min(row+edge, t.Rows.Hi)},
					cols:     spmd.Span{Lo: col, Hi: min(col+edge, t.Cols.Hi)},
					triangle: t.Triangle && row == col,
				})
			}
		}
	}
	return parts
}
