package region

import "sort"

// Take divides some tiles in two. The first part is the lines along an axis
// that come nearest to the given weight, the last of them perhaps in part.
// When the scale counts pairs, its weight is exact.
func (s Scale) Take(tiles []Tile, axis Axis, weight int64) (taken, rest []Tile) {
	if weight <= 0 {
		return nil, tiles
	}
	if weight >= s.Total(tiles) {
		return tiles, nil
	}
	taken, line, rest := s.lines(tiles, axis, weight)
	weight -= s.Total(taken)
	start, pair, end := s.lines(line, !axis, weight)
	if 2*(weight-s.Total(start)) > s.Total(pair) {
		start = append(start, pair...)
	} else {
		end = append(end, pair...)
	}
	if len(start) == 0 {
		return cut(tiles, axis, line[0].along(axis).Lo)
	}
	return append(taken, start...), append(rest, end...)
}

// lines divides tiles at the first line that would bring them above a weight,
// which must be less than their total.
func (s Scale) lines(tiles []Tile, axis Axis, weight int64) (before, line, after []Tile) {
	extent := tiles[0].along(axis)
	for _, t := range tiles {
		extent = Span{min(extent.Lo, t.along(axis).Lo), max(extent.Hi, t.along(axis).Hi)}
	}
	at := extent.Lo + sort.Search(extent.Len(), func(n int) bool {
		return s.weightBefore(tiles, axis, extent.Lo+n+1) > weight
	})
	before, after = cut(tiles, axis, at)
	line, after = cut(after, axis, at+1)
	return before, line, after
}

func (s Scale) weightBefore(tiles []Tile, axis Axis, at int) (weight int64) {
	var buffer [2][2]Tile
	for _, t := range tiles {
		if t.along(axis).Lo < at {
			before, _ := t.cut(axis, at, buffer[0][:0], buffer[1][:0])
			weight += s.Total(before)
		}
	}
	return weight
}

// cut divides tiles into the lines before a position and the others.
func cut(tiles []Tile, axis Axis, at int) (before, after []Tile) {
	for _, t := range tiles {
		before, after = t.cut(axis, at, before, after)
	}
	return before, after
}

func (t Tile) cut(axis Axis, at int, before, after []Tile) (_, _ []Tile) {
	span := t.along(axis)
	low, high := Span{span.Lo, at}, Span{at, span.Hi}
	switch {
	case at <= span.Lo:
		return before, append(after, t)
	case at >= span.Hi:
		return append(before, t), after
	case t.IsTriangle() && axis == Rows:
		return Append(before, Triangle(low), Tile{low, high}), Append(after, Triangle(high))
	case t.IsTriangle():
		return Append(before, Triangle(low)), Append(after, Tile{low, high}, Triangle(high))
	case axis == Rows:
		return append(before, Tile{low, t.Cols}), append(after, Tile{high, t.Cols})
	}
	return append(before, Tile{t.Rows, low}), append(after, Tile{t.Rows, high})
}
