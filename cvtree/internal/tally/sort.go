package tally

import (
	"math/bits"
	"slices"
)

const (
	digitBits   = 11
	largestSort = 1 << 22 // occurrences; a sort cannot be interrupted
)

// writeBySorting deals the occurrences into the buckets of h, and sorts each.
func (b *builder) writeBySorting(h histogram, total, largest int64) error {
	waiting := b.sized(&b.waiting, total)
	spare, ends := b.sized(&b.spare, largest), b.sized(&b.ends, largest+1)
	next := make([]int64, len(h.counts))
	for i, n := range h.counts[:len(next)-1] {
		next[i+1] = next[i] + n
	}
	if _, err := b.scanner.scan(b.ctx, b.text, &b.Recipe, func(found []uint64) {
		deal(waiting, next, found, h.lo<<sideBits, h.shift+sideBits)
	}); err != nil {
		return err
	}
	for i, n := range h.counts {
		sorted := b.sort(waiting[next[i]-n:next[i]], spare[:n], h.shift+sideBits)
		distinct := collapse(sorted, ends)
		b.emit(sorted[:distinct], ends)
		if err := b.check(); err != nil {
			return err
		}
	}
	return nil
}

func deal(waiting []uint64, next []int64, found []uint64, lo uint64, shift int) {
	for _, o := range found {
		if i := (o - lo) >> (shift & 63); i < uint64(len(next)) {
			at := next[i]
			waiting[at], next[i] = o, at+1
		}
	}
}

// sort orders numbers that differ only in their low width bits. The result is
// in one of the two slices.
func (b *builder) sort(from, to []uint64, width int) []uint64 {
	if len(from) < 64 {
		slices.Sort(from)
		return from
	}
	widest := min(digitBits, bits.Len(uint(len(from))))
	passes := (width + widest - 1) / widest
	digit := (width + passes - 1) / passes
	for pass := range passes {
		sortByDigit(to, from, b.digits[:1<<digit], pass*digit)
		from, to = to, from
	}
	return from
}

func sortByDigit(to, from []uint64, next []uint32, shift int) {
	clear(next)
	mask := uint64(len(next) - 1)
	_ = next[mask]
	for _, o := range from {
		next[o>>(shift&63)&mask]++
	}
	var sum uint32
	for i, n := range next {
		next[i], sum = sum, sum+n
	}
	for _, o := range from {
		i := o >> (shift & 63) & mask
		at := next[i]
		to[at], next[i] = o, at+1
	}
}

// collapse moves the distinct numbers to the front and says how many they are.
// The i-th of them came ends[i+1]-ends[i] times.
func collapse(sorted, ends []uint64) int {
	n, previous := 0, ^uint64(0)
	ends[0] = 0
	for i, o := range sorted {
		if o != previous {
			n++
		}
		sorted[n-1], ends[n], previous = o, uint64(i+1), o
	}
	return n
}

// A table has a cell for each letter or Break, on each side of each middle.
func (b *builder) cellsPerKey() int64 { return int64((b.Size + 1) * (b.Size + 1)) }

// writeByTable counts the occurrences of a range of keys in a table.
func (b *builder) writeByTable(lo, keys uint64) error {
	size, cells := uint64(b.Size), b.cellsPerKey()
	table := b.sized(&b.waiting, int64(keys)*cells)
	clear(table)
	if _, err := b.scanner.scan(b.ctx, b.text, &b.Recipe, func(found []uint64) {
		for _, o := range found {
			if key := o>>sideBits - lo; key < keys {
				table[(key*(size+1)+min(o>>letterBits&Break, size))*(size+1)+min(o&Break, size)]++
			}
		}
	}); err != nil {
		return err
	}
	sides := make([]uint64, cells)
	for cell := range sides {
		for _, letter := range [...]uint64{uint64(cell) / (size + 1), uint64(cell) % (size + 1)} {
			if letter == size {
				letter = Break
			}
			sides[cell] = sides[cell]<<letterBits | letter
		}
	}
	distinct, ends := b.sized(&b.spare, cells), b.sized(&b.ends, cells+1)
	ends[0] = 0
	for key := range keys {
		n := 0
		for cell, count := range table[int64(key)*cells:][:cells] {
			distinct[n], ends[n+1] = (lo+key)<<sideBits|sides[cell], ends[n]+count
			if count != 0 {
				n++
			}
		}
		b.emit(distinct[:n], ends)
		if key%4096 == 0 {
			if err := b.check(); err != nil {
				return err
			}
		}
	}
	return nil
}
