// Package placement decides which ranks hold which files and compare which pairs.
//
// A plan gives each wanted pair to exactly one rank, gives the ranks work in
// proportion to their threads, and puts few files on each host. Planning reads
// no files, and the same request gives the same plan on every platform.
//
// Pairs are divided among hosts and then among their ranks, so a host's files
// grow about as the square root of its threads. The planner works on classes of
// files, so its time does not depend on the number of pairs. The tests hold its
// plans to a checker that shares no code with it.
//
// This package is exported for allpairs's own use, and keeps working; package
// spmd is the supported API.
package placement

import "allpairs/placement/internal/region"

// A Span is the half-open range of positions from Lo up to Hi.
type Span struct{ Lo, Hi int }

// Len is the number of positions in s.
func (s Span) Len() int { return s.Hi - s.Lo }

// Cost is how a pair's time grows with the sizes of its two files.
type Cost int

// The cost models.
const (
	Sum      = Cost(region.Sum)
	Product  = Cost(region.Product)
	Constant = Cost(region.Constant)
)

// A Tile is the pairs of each row with each column. Either the two spans are
// apart, or they are equal and the tile is a Triangle: only row < column.
type Tile struct {
	Rows, Cols Span
	Triangle   bool
}

// Pairs is the number of pairs in t.
func (t Tile) Pairs() int64 {
	return region.Tile{Rows: region.Span(t.Rows), Cols: region.Span(t.Cols)}.Pairs()
}
