package sets

import (
	"math/bits"
	"slices"
)

// removeDuplicates puts the held members in the order of their buckets, each key
// only once. Afterwards starts has where each bucket ends.
func (b *builder) removeDuplicates(first uint64, buckets int) {
	b.starts = zeroed(b.starts, buckets)
	b.spare = slices.Grow(b.spare[:0], len(b.held))[:len(b.held)]
	distribute(b.spare, b.held, b.starts, first, uint64(b.shift))
	var start, kept uint32
	for i, end := range b.starts {
		kept += uint32(b.distinct(b.held[kept:], b.spare[start:end]))
		b.starts[i], start = kept, end
	}
	b.held = b.held[:kept]
}

// distribute is one pass of a radix sort. It leaves the end of each bucket in next, which starts as zeros.
//
//go:noinline
func distribute(to, from []uint64, next []uint32, first, shift uint64) {
	for _, m := range from {
		next[m>>(shift&63)-first]++
	}
	var sum uint32
	for i, n := range next {
		next[i], sum = sum, sum+n
	}
	for _, m := range from {
		at := &next[m>>(shift&63)-first]
		to[*at] = m
		*at++
	}
}

// distinct copies the members of one bucket, and returns how many keys they have.
// A key that has two centres gets the centre ambiguous.
//
//go:noinline
func (b *builder) distinct(to, from []uint64) (n int) {
	shift, centre := uint64(b.CentreBits)&63, uint64(1)<<b.CentreBits-1
	size := bits.Len(uint(16 * min(len(from), mostInTable)))
	b.table = zeroed(b.table, 1<<size) // positions in to, from 1
	table, mask := b.table, uint64(1)<<size-1
	for _, m := range from {
		at := m >> shift & mask
		for table[at] != 0 && to[table[at]-1]^m > centre {
			at = (at + 1) & mask
		}
		if earlier := table[at]; earlier == 0 {
			to[n], table[at] = m, uint32(n+1)
			if n++; 2*n > len(table) {
				return distinctBySorting(to, from, centre)
			}
		} else if to[earlier-1] != m {
			to[earlier-1] |= centre
		}
	}
	return n
}

// mostInTable bounds the table for a bucket that a repeat has filled.
const mostInTable = 4 * bucketGoal

// distinctBySorting is distinct for a bucket with far more keys than chance would give it.
func distinctBySorting(to, from []uint64, centre uint64) (n int) {
	slices.Sort(from)
	for i, m := range from {
		if i == 0 || from[i-1]^m > centre {
			to[n], n = m, n+1
		} else if from[i-1] != m {
			to[n-1] |= centre
		}
	}
	return n
}

func zeroed[T uint32 | uint64 | int64 | slot](s []T, n int) []T {
	s = slices.Grow(s[:0], n)[:n]
	clear(s)
	return s
}
