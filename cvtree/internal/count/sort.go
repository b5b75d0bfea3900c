package count

import (
	"math/bits"
	"slices"

	"allpairs/cvtree/internal/simd"
)

const (
	digitBits   = 11
	largestSort = 1 << 22 // occurrences; a sort cannot be interrupted
)

// writeBySorting distributes the occurrences into the buckets of h, and sorts each.
func (b *builder[O]) writeBySorting(h histogram, buckets, spare []O) error {
	next := make([]int64, len(h.counts))
	for i, n := range h.counts[:len(next)-1] {
		next[i+1] = next[i] + n
	}
	if err := b.scan(h.lo, uint64(len(next))<<h.shift, func(found []O) {
		simd.Distribute(b.Unit, buckets, next, found, h.lo<<simd.FlankBits, h.shift+simd.FlankBits)
	}); err != nil {
		return err
	}
	b.repeats = slices.Grow(b.repeats[:0], len(spare))[:len(spare)]
	for i, n := range h.counts {
		sorted := b.sort(buckets[next[i]-n:next[i]], spare[:n], h.shift+simd.FlankBits)
		distinct := sorted[:simd.Collapse(b.Unit, sorted, b.repeats)]
		if b.samplesFirstResidues() {
			distinct = distinct[:dropEmptyCores(distinct, b.repeats)]
		}
		b.emit(distinct, b.repeats)
		if err := b.check(); err != nil {
			return err
		}
	}
	return nil
}

// sort orders numbers that differ only in their low width bits. The result is
// in one of the two slices.
func (b *builder[O]) sort(from, to []O, width int) []O {
	if len(from) < 48 {
		slices.Sort(from)
		return from
	}
	widest := min(digitBits, bits.Len(uint(len(from))))
	passes := (width + widest - 1) / widest
	digit := (width + passes - 1) / passes
	for pass := range passes {
		simd.SortByDigit(b.Unit, to, from, b.digits[:1<<digit], pass*digit)
		from, to = to, from
	}
	return from
}
