package region

import (
	"cmp"
	"slices"
)

// Merge joins neighbouring tiles, which it overwrites, and returns them in
// order of their first rows.
func Merge(tiles []Tile) []Tile {
	if len(tiles) < 2 {
		return tiles
	}
	tiles = joinTriangles(joinAlong(tiles, Cols))
	return slices.Clone(joinAlong(joinAlong(tiles, Rows), Cols))
}

// joinAlong joins rectangles that touch along an axis and agree on the other.
func joinAlong(tiles []Tile, axis Axis) []Tile {
	slices.SortFunc(tiles, func(a, b Tile) int {
		x, y := a.along(!axis), b.along(!axis)
		if x.Lo != y.Lo {
			return x.Lo - y.Lo
		}
		return cmp.Or(x.Hi-y.Hi, a.along(axis).Lo-b.along(axis).Lo)
	})
	joined := tiles[:1]
	for _, t := range tiles[1:] {
		last := &joined[len(joined)-1]
		if last.along(!axis) != t.along(!axis) || last.along(axis).Hi != t.along(axis).Lo || last.IsTriangle() || t.IsTriangle() {
			joined = append(joined, t)
		} else {
			last.Rows.Hi, last.Cols.Hi = t.Rows.Hi, t.Cols.Hi
		}
	}
	return joined
}

// joinTriangles makes one triangle of two and the rectangle between them,
// working up the diagonal. A single file counts as a triangle. The tiles must
// be in order of their first rows.
func joinTriangles(tiles []Tile) []Tile {
	ends := map[int]int{} // of the triangle that starts at each position
	var others []Tile
	for _, t := range tiles {
		if t.IsTriangle() {
			ends[t.Rows.Lo] = t.Rows.Hi
		}
	}
	for _, t := range slices.Backward(tiles) {
		if t.IsTriangle() {
			continue
		}
		above, below := max(ends[t.Rows.Lo], t.Rows.Lo+1), max(ends[t.Cols.Lo], t.Cols.Lo+1)
		worthwhile := below > t.Cols.Lo+1 || below == t.Cols.Hi
		if above == t.Rows.Hi && above == t.Cols.Lo && below <= t.Cols.Hi && worthwhile {
			delete(ends, t.Cols.Lo)
			ends[t.Rows.Lo], t.Cols.Lo = below, below
		}
		others = Append(others, t)
	}
	for lo, hi := range ends { // the caller sorts them
		others = append(others, Triangle(Span{lo, hi}))
	}
	return others
}
