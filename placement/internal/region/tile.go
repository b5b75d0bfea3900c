// Package region is the geometry of sets of pairs. Files stand at positions,
// a pair is a row and a greater column, and a set of pairs is a list of tiles
// that do not overlap. No list holds an empty tile.
//
//	   0 1 2 3 4
//	0  . t t r r    t is the triangle of rows and columns 0 up to 3
//	1  . . t r r    r is the rectangle of rows 0 up to 2, columns 3 up to 5
//
// Nothing lists single pairs: a Scale weighs and cuts whole tiles, and an Eraser
// takes out finished pairs and reorders the files so that the tiles stay few.
package region

import (
	"cmp"
	"slices"
)

// A Span is the half-open range of positions from Lo up to Hi.
type Span struct{ Lo, Hi int }

// Len is the number of positions in s.
func (s Span) Len() int { return s.Hi - s.Lo }

// Within returns the part of s that is in other, whose Len may be negative.
func (s Span) Within(other Span) Span { return Span{max(s.Lo, other.Lo), min(s.Hi, other.Hi)} }

// Len is the number of positions in spans that do not overlap.
func Len(spans []Span) (n int) {
	for _, s := range spans {
		n += s.Len()
	}
	return n
}

// Union sorts spans in place, and joins those that touch.
func Union(spans []Span) []Span {
	slices.SortFunc(spans, func(a, b Span) int { return cmp.Compare(a.Lo, b.Lo) })
	joined := spans[:0]
	for _, s := range spans {
		if last := len(joined) - 1; last >= 0 && s.Lo <= joined[last].Hi {
			joined[last].Hi = max(joined[last].Hi, s.Hi)
		} else {
			joined = append(joined, s)
		}
	}
	return joined
}

// A Tile is a rectangle whose rows all come before its columns, or, when the
// two spans are equal, a triangle.
type Tile struct{ Rows, Cols Span }

// Triangle is the pairs within s.
func Triangle(s Span) Tile { return Tile{s, s} }

// IsTriangle says that t is the pairs within one span.
func (t Tile) IsTriangle() bool { return t.Rows == t.Cols }

// Pairs is the number of pairs in t.
func (t Tile) Pairs() int64 {
	rows, cols := int64(t.Rows.Len()), int64(t.Cols.Len())
	if t.IsTriangle() {
		return rows * (rows - 1) / 2
	}
	return rows * cols
}

// Append adds to a list those of some tiles that hold a pair.
func Append(list []Tile, tiles ...Tile) []Tile {
	for _, t := range tiles {
		if t.Rows.Len() > 0 && t.Cols.Len() > 0 && t.Pairs() > 0 {
			list = append(list, t)
		}
	}
	return list
}

// Pairs is the number of pairs in some tiles.
func Pairs(tiles []Tile) int64 { return Scale{}.Total(tiles) }

// An Axis is the rows or the columns.
type Axis bool

// The axes.
const (
	Rows Axis = false
	Cols Axis = true
)

func (t Tile) along(axis Axis) Span {
	if axis == Rows {
		return t.Rows
	}
	return t.Cols
}

// Cover returns the positions that some tiles use along the given axes.
func Cover(tiles []Tile, axes ...Axis) []Span {
	spans := make([]Span, 0, len(axes)*len(tiles))
	for _, axis := range axes {
		for _, t := range tiles {
			spans = append(spans, t.along(axis))
		}
	}
	return slices.Clone(Union(spans))
}

// Edges returns the positions at which a tile begins or ends, in order. The
// files between two neighbouring edges play the same part in every tile.
func Edges(tiles []Tile) []int {
	edges := make([]int, 0, 4*len(tiles))
	for _, t := range tiles {
		edges = append(edges, t.Rows.Lo, t.Rows.Hi, t.Cols.Lo, t.Cols.Hi)
	}
	slices.Sort(edges)
	return slices.Compact(edges)
}

// Degrees returns how many pairs name each of the positions 0 up to n.
func Degrees(tiles []Tile, n int) []int {
	s := make(steps, n+1)
	for _, t := range tiles {
		if t.IsTriangle() {
			s.raise(t.Rows, t.Rows.Len()-1)
		} else {
			s.raise(t.Rows, t.Cols.Len())
			s.raise(t.Cols, t.Rows.Len())
		}
	}
	return s.heights()
}

// Depths returns how many spans hold each of the positions 0 up to n.
func Depths(spans []Span, n int) []int {
	s := make(steps, n+1)
	for _, span := range spans {
		s.raise(span, 1)
	}
	return s.heights()
}

// steps are the differences between neighbouring heights.
type steps []int

func (s steps) raise(span Span, by int) {
	s[span.Lo] += by
	s[span.Hi] -= by
}

func (s steps) heights() []int {
	for at := 1; at < len(s); at++ {
		s[at] += s[at-1]
	}
	return s[:len(s)-1]
}
