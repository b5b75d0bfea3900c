package sparse

import (
	"cmp"
	"slices"
)

// A shortlist collects the closest pairs of one row.
type shortlist struct {
	cutoff Cutoff // no pair beyond it is wanted
	pairs  []Neighbour
}

// add takes a pair that the cutoff admits, and reports whether it trimmed the
// list. Sorting only when there are half as many again keeps the cost of a pair low.
func (s *shortlist) add(n Neighbour, count int) (trimmed bool) {
	s.pairs = append(s.pairs, n)
	if trimmed = count > 0 && len(s.pairs)-count > count/2; trimmed {
		s.trim(count)
	}
	return trimmed
}

// Closest picks from the pairs that several Lists gave for a row, which it overwrites.
func (m *Matrix) Closest(row []Neighbour) []Neighbour {
	for i := range row {
		row[i].key = m.key(row[i].Value) // keys do not travel between ranks
	}
	s := shortlist{pairs: row}
	s.trim(m.Count)
	return s.pairs
}

// trim leaves each pair once, as journals may overlap. With a count it leaves
// so many, closest first, and otherwise all, in column order.
func (s *shortlist) trim(count int) {
	slices.SortFunc(s.pairs, func(a, b Neighbour) int { return cmp.Or(int(a.Col-b.Col), cmp.Compare(a.key, b.key)) })
	s.pairs = slices.CompactFunc(s.pairs, func(a, b Neighbour) bool { return a.Col == b.Col })
	if count == 0 {
		return
	}
	slices.SortFunc(s.pairs, closestFirst)
	if len(s.pairs) >= count {
		s.pairs, s.cutoff = s.pairs[:count], s.pairs[count-1].place()
	}
}
