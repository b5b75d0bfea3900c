package sets

import (
	"bytes"
	"math"
	"math/bits"
	"slices"

	"allpairs/cvtree/internal/count"
	"allpairs/cvtree/internal/simd"
)

const (
	chunkSize = 4 << 10 // so that a chunk's keys stay in cache
	chunkRoom = chunkSize + 32 + simd.RollSlack

	centreBits = 5
	ambiguous  = 1<<centreBits - 1 // the centre of a context that occurs with two
)

// shape returns the bits that the recipe's keys need, and enough to fill every bucket.
func (r *Recipe) shape() Shape {
	const leastKeyBits = 24
	length, s := r.K, Shape{}
	if r.Split {
		length, s.CentreBits = r.K-1, centreBits
	}
	s.KeyBits = max(leastKeyBits, int64(bits.Len64(power(r.Size, length)-1)))
	return s
}

func power(base, exponent int) uint64 {
	p := uint64(1)
	for range exponent {
		p *= uint64(base)
	}
	return p
}

// scan calls visit with the members that the text gives, repeats included, in no useful order.
func (b *builder) scan(visit func([]uint64) error) error {
	b.windows, b.checksum = 0, 0
	return count.EachChunk(b.ctx, b.text, b.raw[:0], chunkSize, b.K, b.Gaps, func(text []byte) error {
		var strands [2][]uint64
		for strand := range b.Strands {
			residues := b.residues[:len(text)]
			b.Unit.Translate(residues, text, &b.Strands[strand])
			if strand > 0 {
				slices.Reverse(residues)
			}
			strands[strand] = b.number(b.found[strand*chunkRoom:][:0], residues)
		}
		found := strands[0]
		switch {
		case len(b.Strands) == 1:
		case b.Canonical:
			found = canonical(found, strands[1], b.CentreBits)
		default:
			found = append(found, strands[1]...)
		}
		b.windows += int64(len(found))
		if b.Sample > 1 {
			found = b.sample(found)
		}
		mix(found, b.Shape)
		return visit(found)
	})
}

// number appends a number for each k residues in a row: their key, above any centre.
func (b *builder) number(found []uint64, residues []byte) []uint64 {
	for len(residues) >= b.K {
		var stretch []byte
		if stretch, residues, _ = bytes.Cut(residues, []byte{simd.Break}); len(stretch) >= b.K {
			start := len(found)
			if found = found[:start+len(stretch)-b.K+1]; b.Split {
				split(found[start:], b.halves[:len(stretch)-b.K/2+1], stretch, b.K/2, uint64(b.Size))
			} else {
				roll(found[start:], stretch, b.K, uint64(b.Size))
			}
		}
	}
	return found
}

// roll reads each k residues in turn as a number.
//
//go:noinline
func roll(numbers []uint64, residues []byte, k int, size uint64) {
	var x uint64
	for _, r := range residues[:k-1] {
		x = x*size + uint64(r)
	}
	firsts, lasts, place := residues[:len(numbers)], residues[k-1:][:len(numbers)], power(int(size), k)
	var leaving uint64
	for i := range numbers {
		x = x*size + (uint64(lasts[i]) - leaving)
		numbers[i], leaving = x, uint64(firsts[i])*place
	}
}

// split makes each context from the numbers of the halves on either side of its centre.
//
//go:noinline
func split(found, halves []uint64, residues []byte, half int, size uint64) {
	roll(halves, residues, half, size)
	left, centres, right := halves[:len(found)], residues[half:][:len(found)], halves[half+1:][:len(found)]
	place := power(int(size), half)
	for i := range found {
		found[i] = (left[i]*place+right[i])<<centreBits | uint64(centres[i])
	}
}

// canonical keeps the lower of each k-mer and its reverse complement, which come in the
// opposite order. It drops a context that is the same on both strands, as its centre has no strand.
//
//go:noinline
func canonical(forward, reverse []uint64, centreBits int64) []uint64 {
	n, least := 0, uint64(1)<<centreBits&^1
	for i, f := range forward {
		r := reverse[len(forward)-1-i]
		forward[n] = min(f, r)
		n += one(f^r >= least)
	}
	return forward[:n]
}

// These odd constants are those of SplitMix64. Saved results rest on the first two.
const sampleFactor, firstFactor, secondFactor = 0x9e3779b97f4a7c15, 0xbf58476d1ce4e5b9, 0x94d049bb133111eb

// sample keeps a fixed share of the keys, whatever their centres.
//
//go:noinline
func (b *builder) sample(found []uint64) []uint64 {
	n, checksum, shift, limit := 0, b.checksum, uint64(b.CentreBits)&63, math.MaxUint64/uint64(b.Sample)
	for _, x := range found {
		high, low := bits.Mul64(x>>shift+1, sampleFactor)
		hash := (high ^ low) * firstFactor
		found[n], checksum = x, checksum+hash*(2*x+1) // x has the centre too
		n += one(hash < limit)
	}
	b.checksum = checksum
	return found[:n]
}

// mix applies a bijection to the keys, and leaves the centres.
//
//go:noinline
func mix(found []uint64, s Shape) {
	shift, half, mask := uint64(s.CentreBits)&63, uint64(s.KeyBits/2)&63, uint64(1)<<s.KeyBits-1
	centre := uint64(1)<<shift - 1
	for i, x := range found {
		key := (x >> shift) * firstFactor & mask
		found[i] = ((key^key>>half)*secondFactor&mask)<<shift | x&centre
	}
}
