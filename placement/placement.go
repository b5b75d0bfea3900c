// Package placement decides which ranks hold which files and compare which pairs.
package placement

// A Span is the half-open range of positions from Lo up to Hi.
type Span struct{ Lo, Hi int }

// Len is the number of positions in s.
func (s Span) Len() int { return s.Hi - s.Lo }

// Cost is how a pair's time grows with the sizes of its two files.
type Cost int

// The cost models.
const (
	Sum Cost = iota
	Product
	Constant
)

// A Tile is the pairs of each row with each column. Either the two spans are
// apart, or they are equal and the tile is a Triangle: only row < column.
type Tile struct {
	Rows, Cols Span
	Triangle   bool
}

// Pairs is the number of pairs in t.
func (t Tile) Pairs() int64 {
	rows, cols := int64(t.Rows.Len()), int64(t.Cols.Len())
	if t.Triangle {
		return rows * (rows - 1) / 2
	}
	return rows * cols
}
