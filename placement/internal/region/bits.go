package region

import (
	"iter"
	"math/bits"
)

// Bits is a set of positions.
type Bits []uint64

// NewBits returns an empty set with room for the positions 0 up to n.
func NewBits(n int) Bits { return make(Bits, (n+63)/64) }

// Has says whether a position is in the set.
func (b Bits) Has(at int) bool { return b[at>>6]>>(at&63)&1 != 0 }

// Add puts a position in the set.
func (b Bits) Add(at int) { b[at>>6] |= 1 << (at & 63) }

// Remove takes a position out of the set.
func (b Bits) Remove(at int) { b[at>>6] &^= 1 << (at & 63) }

// AddSpan puts every position of s in the set.
func (b Bits) AddSpan(s Span) {
	for at := s.Lo; at < s.Hi; {
		n := min(64-at&63, s.Hi-at)
		b[at>>6] |= ^uint64(0) >> (64 - n) << (at & 63)
		at += n
	}
}

// Common yields the positions that are in both sets, in order.
func (b Bits) Common(other Bits) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := range b {
			for word := b[i] & other[i]; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}

// CountCommon is the number of positions that are in both sets.
func (b Bits) CountCommon(other Bits) (n int) {
	for i, word := range b {
		n += bits.OnesCount64(word & other[i])
	}
	return n
}

func (b Bits) hash() (h uint64) {
	for _, word := range b {
		h = bits.RotateLeft64((h^word)*0x9e3779b97f4a7c15, 29)
	}
	return h
}

// Partners returns, for each group, the positions that its files are paired
// with. That includes the group itself if its files are paired with each other.
func (s Set) Partners() []Bits {
	n := s.Len()
	groupAt := make([]int, n+1)
	partners := make([]Bits, len(s.Groups))
	for g, span := range s.Groups {
		groupAt[span.Lo], groupAt[span.Hi], partners[g] = g, g+1, NewBits(n)
	}
	pair := func(these, those Span) {
		for _, b := range partners[groupAt[these.Lo]:groupAt[these.Hi]] {
			b.AddSpan(those)
		}
	}
	for _, t := range s.Tiles {
		pair(t.Rows, t.Cols)
		pair(t.Cols, t.Rows)
	}
	return partners
}
