// Package sparse keeps only the closest pairs of a matrix, and can tell later
// whether a pair that it dropped has come to matter. It does not communicate.
//
// A Selector turns tiles of values into journal records. A record names its
// tiles, and gives each file a list: its closest pairs in those tiles, and then
// the closest of those that were dropped.
//
//	file 7:  0.02  0.05  0.11 │ 0.14   (0.15  0.31  0.48 ...)
//	         kept             │ bound  dropped, and not saved
//
// No dropped pair is closer than the bound, whatever the job was asked for and
// whichever other records survive. A later job finds each row's Cutoff, its
// farthest wanted pair, among all the saved values. Where a bound is closer than
// that, the list is stale, and the row's pairs are computed again.
package sparse

import (
	"cmp"
	"math"

	"allpairs/io/journal"
)

// An Order says which of two saved values is the closer. Journals hold these numbers.
type Order uint32

// The orders.
const (
	Smallest Order = iota
	Largest

	// MostSimilar goes by the similarities of distances. It differs from Smallest
	// because distances that differ may round to the same similarity, and so tie.
	MostSimilar
)

// A Rule says which pairs are kept, as matrix.Closest does.
type Rule struct {
	Order Order
	Limit float64 // the farthest to keep, which may be infinite; with MostSimilar, a similarity
	Count int     // the most pairs of a row, unless 0

	// Similarity is the kernel's, if it has one for distances. It never rises with the distance.
	Similarity func(distance float64) float64
}

// key is smaller for a closer value.
func (r *Rule) key(value float64) float64 {
	switch r.Order {
	case Largest:
		return -value
	case MostSimilar:
		return -r.Similarity(value)
	}
	return value
}

func (r *Rule) limit() Cutoff {
	if r.Order == Smallest {
		return Cutoff{r.Limit, lastColumn}
	}
	return Cutoff{-r.Limit, lastColumn}
}

// A Cutoff is a place in the order of a row's pairs: by key, and ties by column.
type Cutoff struct {
	Key float64
	Col int32
}

const lastColumn = math.MaxInt32

// before is false for a NaN, so a pair with no value is never kept.
func (c Cutoff) before(other Cutoff) bool {
	return c.Key <= other.Key && (c.Key < other.Key || c.Col < other.Col)
}

// admits reports whether a pair is no farther than c.
func (c Cutoff) admits(key float64, col int32) bool {
	return key <= c.Key && (key < c.Key || col <= c.Col)
}

// A Neighbour is one pair of a row.
type Neighbour struct {
	Col   int32   // the other file's position in Matrix.Files
	Value float64 // as the kernel gave it
	key   float64
}

func (n Neighbour) place() Cutoff { return Cutoff{n.key, n.Col} }

func closestFirst(a, b Neighbour) int { return cmp.Or(cmp.Compare(a.key, b.key), int(a.Col-b.Col)) }

// A Matrix is the pairs of a job, and the rule for keeping them.
type Matrix struct {
	Rule
	Series   journal.Series
	Files    []journal.ID         // the queries, and then any references
	Position map[journal.ID]int32 // in Files
	Rows     int                  // the number of queries
	Ordered  bool
}

// firstColumn is 0 unless there are references.
func (m *Matrix) firstColumn() int32 { return int32(m.Rows % len(m.Files)) }

// listsOnce reports whether a pair belongs only to the row of its earlier file.
func (m *Matrix) listsOnce() bool { return m.Count == 0 && !m.Ordered }

// absent is the position of a file that is not in the job.
const absent = -1

func (m *Matrix) appendPositions(positions []int32, ids []journal.ID) []int32 {
	for _, id := range ids {
		at, ok := m.Position[id]
		if !ok {
			at = absent
		}
		positions = append(positions, at)
	}
	return positions
}

// Cutoffs has the farthest wanted pair of each row. If nil, that is the rule's limit.
type Cutoffs []Cutoff

func (m *Matrix) cutoff(all Cutoffs, row int32) Cutoff {
	if all == nil {
		return m.limit()
	}
	return all[row]
}

// CutoffOf takes a row as Closest gives it.
func (m *Matrix) CutoffOf(row []Neighbour) Cutoff {
	if m.Count == 0 || len(row) < m.Count {
		return m.limit()
	}
	return row[m.Count-1].place()
}
