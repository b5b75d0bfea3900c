package steal

import (
	"slices"

	"allpairs/internal/engine/pipeline/cut"
	"allpairs/placement"
)

// runs cuts a span wherever a property of its positions changes.
func runs(s placement.Span, property func(at int) bool) (spans []placement.Span) {
	for at := s.Lo + 1; at < s.Hi; at++ {
		if property(at) != property(at-1) {
			spans, s.Lo = append(spans, placement.Span{Lo: s.Lo, Hi: at}), at
		}
	}
	return append(spans, s)
}

// splitWhere cuts a tile into a grid. For a triangle, rows and cols must be the same.
func splitWhere(t placement.Tile, rows, cols []placement.Span) (parts cut.Region) {
	for i, r := range rows {
		for j, c := range cols {
			part := placement.Tile{Rows: r, Cols: c, Triangle: t.Triangle && i == j}
			if (!t.Triangle || i <= j) && part.Pairs() > 0 {
				parts = append(parts, part)
			}
		}
	}
	return parts
}

// halve cuts a tile of several pairs between its rows or its columns, or a triangle between both.
func halve(t placement.Tile, byRows bool) cut.Region {
	halves := func(s placement.Span) []placement.Span {
		middle := s.Lo + s.Len()/2
		return []placement.Span{{Lo: s.Lo, Hi: middle}, {Lo: middle, Hi: s.Hi}}
	}
	switch {
	case t.Triangle:
		return splitWhere(t, halves(t.Rows), halves(t.Cols))
	case t.Cols.Len() == 1 || byRows && t.Rows.Len() > 1:
		return splitWhere(t, halves(t.Rows), []placement.Span{t.Cols})
	}
	return splitWhere(t, []placement.Span{t.Rows}, halves(t.Cols))
}

// compact leaves out the files that no tile names. The rest keep their order, so
// that a kernel is given each pair the same way round as on the victim.
func compact(files []int, tiles cut.Region) (b Batch) {
	var positions []int
	for _, s := range tiles.Spans() {
		for at := s.Lo; at < s.Hi; at++ {
			positions, b.Files = append(positions, at), append(b.Files, files[at])
		}
	}
	moved := func(s placement.Span) placement.Span {
		lo, _ := slices.BinarySearch(positions, s.Lo)
		return placement.Span{Lo: lo, Hi: lo + s.Len()}
	}
	for _, t := range tiles {
		b.Tiles = append(b.Tiles, placement.Tile{Rows: moved(t.Rows), Cols: moved(t.Cols), Triangle: t.Triangle})
	}
	return b
}
