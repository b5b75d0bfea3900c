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
