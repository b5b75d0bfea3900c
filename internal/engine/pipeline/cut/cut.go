// Package cut cuts a rank's tiles into blocks that fit its memory and its checkpoint interval.
//
// It cuts only as blocks are asked for, so its memory has no term in the
// number of pairs, and each cut can use the latest measure of speed.
package cut

import (
	"slices"

	"allpairs/placement"
)

// A Region is some tiles over one index.
type Region []placement.Tile

// Window returns the pairs of some tiles whose later file is in a span. They
// can be compared once every file up to the span's end has arrived.
func Window(tiles []placement.Tile, span placement.Span) Region {
	r := Region(slices.Clone(tiles))
	for i, t := range r {
		if t.Rows.Lo > t.Cols.Lo {
			r[i].Rows, r[i].Cols = t.Cols, t.Rows
		}
	}
	return r.clipCols(span)
}

// Pairs is the number of pairs in r.
func (r Region) Pairs() (n int64) {
	for _, t := range r {
		n += t.Pairs()
	}
	return n
}

// Spans returns the positions that r names, as ascending spans that do not touch.
func (r Region) Spans() []placement.Span {
	all := make([]placement.Span, 0, 2*len(r))
	for _, t := range r {
		all = append(all, t.Rows, t.Cols)
	}
	slices.SortFunc(all, func(a, b placement.Span) int { return a.Lo - b.Lo })
	merged := all[:0]
	for _, s := range all {
		if last := len(merged) - 1; last >= 0 && s.Lo <= merged[last].Hi {
			merged[last].Hi = max(merged[last].Hi, s.Hi)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// Divide cuts r between rows, into so many parts with about as many pairs each.
func (r Region) Divide(count int) []Region {
	parts, total := make([]Region, count), r.Pairs()
	var before int64 // the pairs of the rows so far
	partOf := func() int { return int(before * int64(count) / total) }
	for _, t := range r {
		for lo := t.Rows.Lo; lo < t.Rows.Hi && before < total; {
			part, hi := partOf(), lo
			for ; hi < t.Rows.Hi && partOf() == part; hi++ {
				if before += int64(t.Cols.Len()); t.Triangle {
					before -= int64(hi - t.Rows.Lo + 1)
				}
			}
			parts[part], lo = append(parts[part], Region{t}.clipRows(placement.Span{Lo: lo, Hi: hi})...), hi
		}
	}
	return parts
}

func (r Region) bounds() (rows, cols placement.Span) {
	rows, cols = r[0].Rows, r[0].Cols
	for _, t := range r {
		rows = placement.Span{Lo: min(rows.Lo, t.Rows.Lo), Hi: max(rows.Hi, t.Rows.Hi)}
		cols = placement.Span{Lo: min(cols.Lo, t.Cols.Lo), Hi: max(cols.Hi, t.Cols.Hi)}
	}
	return rows, cols
}

func (r Region) clipCols(span placement.Span) (part Region) {
	for _, t := range r {
		cols := overlap(t.Cols, span)
		if t.Triangle {
			part = part.with(placement.Tile{Rows: cols, Cols: cols, Triangle: true})
			t.Rows.Hi = cols.Lo
		}
		part = part.with(placement.Tile{Rows: t.Rows, Cols: cols})
	}
	return part
}

func (r Region) clipRows(span placement.Span) (part Region) {
	for _, t := range r {
		rows := overlap(t.Rows, span)
		if t.Triangle {
			part = part.with(placement.Tile{Rows: rows, Cols: rows, Triangle: true})
			t.Cols.Lo = rows.Hi
		}
		part = part.with(placement.Tile{Rows: rows, Cols: t.Cols})
	}
	return part
}

func (r Region) with(t placement.Tile) Region {
	if t.Rows.Len() <= 0 || t.Cols.Len() <= 0 || t.Pairs() == 0 {
		return r
	}
	return append(r, t)
}

func overlap(a, b placement.Span) placement.Span {
	return placement.Span{Lo: max(a.Lo, b.Lo), Hi: min(a.Hi, b.Hi)}
}

// A Cutter yields every pair of a region once, in blocks.
type Cutter struct {
	edge  int
	stack []Region
}

// New returns a cutter whose blocks have at most edge rows and columns,
// unless edge is zero.
func New(r Region, edge int) *Cutter {
	c := &Cutter{edge: edge}
	c.push(r)
	return c
}

// Empty reports whether every pair is in a block.
func (c *Cutter) Empty() bool { return len(c.stack) == 0 }

// Rest returns the pairs that are in no block yet.
func (c *Cutter) Rest() Region { return slices.Concat(c.stack...) }

// Next halves what is left until a piece fits, or is one pair, and returns that.
func (c *Cutter) Next(fits func(Region) bool) Region {
	for {
		r := c.stack[len(c.stack)-1]
		c.stack = c.stack[:len(c.stack)-1]
		rows, cols := r.bounds()
		tall, wide := c.edge > 0 && rows.Len() > c.edge, c.edge > 0 && cols.Len() > c.edge
		switch {
		case r.Pairs() == 1 || !tall && !wide && fits(r):
			return r
		case tall || rows.Len() > cols.Len(): // rows first, so that a row's pairs come together
			first, second := halves(rows)
			c.push(r.clipRows(second), r.clipRows(first))
		default:
			first, second := halves(cols)
			c.push(r.clipCols(second), r.clipCols(first))
		}
	}
}

func (c *Cutter) push(regions ...Region) {
	for _, r := range regions {
		if len(r) > 0 {
			c.stack = append(c.stack, r)
		}
	}
}

// group is the number of files that the tiled kernels take at a time.
const group = 64

func halves(s placement.Span) (first, second placement.Span) {
	half := s.Len() / 2
	if s.Len() > group {
		half = (half + group/2) / group * group
	}
	return placement.Span{Lo: s.Lo, Hi: s.Lo + half}, placement.Span{Lo: s.Lo + half, Hi: s.Hi}
}
