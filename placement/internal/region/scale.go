package region

import "sort"

// Cost is how a pair's time grows with the sizes of its two files.
type Cost int

// The cost models.
const (
	Sum Cost = iota
	Product
	Constant
)

// A Scale weighs files and pairs. The zero value counts them.
type Scale struct {
	cost          Cost
	sums, squares []int64 // of the sizes before each position
}

// NewScale weighs by the size at each position. The sizes must be positive,
// and the square of their sum must fit in an int64.
func NewScale(sizes []int64, cost Cost) Scale {
	s := Scale{cost, make([]int64, len(sizes)+1), make([]int64, len(sizes)+1)}
	for at, size := range sizes {
		s.sums[at+1], s.squares[at+1] = s.sums[at]+size, s.squares[at]+size*size
	}
	return s
}

// Counts says that every file and every pair weighs 1.
func (s Scale) Counts() bool { return s.sums == nil }

// Over returns the scale for the local index that some spans make.
func (s Scale) Over(spans []Span) Scale {
	if s.Counts() {
		return s
	}
	sizes := make([]int64, 0, Len(spans))
	for _, span := range spans {
		for at := span.Lo; at < span.Hi; at++ {
			sizes = append(sizes, s.sums[at+1]-s.sums[at])
		}
	}
	return NewScale(sizes, s.cost)
}

// Size weighs the files in some spans.
func (s Scale) Size(spans ...Span) (size int64) {
	for _, span := range spans {
		size += s.size(span)
	}
	return size
}

func (s Scale) size(span Span) int64 {
	if s.Counts() {
		return int64(span.Len())
	}
	return s.sums[span.Hi] - s.sums[span.Lo]
}

// Fit returns the longest start of span whose files weigh no more than room.
func (s Scale) Fit(span Span, room int64) Span {
	if s.Counts() {
		return Span{span.Lo, span.Lo + int(min(int64(span.Len()), room))}
	}
	n := sort.Search(span.Len(), func(n int) bool { return s.sums[span.Lo+n+1]-s.sums[span.Lo] > room })
	return Span{span.Lo, span.Lo + n}
}

// Weight weighs the pairs of a tile.
func (s Scale) Weight(t Tile) int64 {
	if s.Counts() || s.cost == Constant {
		return t.Pairs()
	}
	rows, cols := s.size(t.Rows), s.size(t.Cols)
	switch {
	case s.cost == Sum && t.IsTriangle():
		return rows * int64(t.Rows.Len()-1)
	case s.cost == Sum:
		return rows*int64(t.Cols.Len()) + cols*int64(t.Rows.Len())
	case t.IsTriangle():
		return (rows*rows - s.squares[t.Rows.Hi] + s.squares[t.Rows.Lo]) / 2
	}
	return rows * cols
}

// Total weighs the pairs of some tiles.
func (s Scale) Total(tiles []Tile) (weight int64) {
	for _, t := range tiles {
		weight += s.Weight(t)
	}
	return weight
}
