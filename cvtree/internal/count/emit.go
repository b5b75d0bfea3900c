package count

import (
	"math/bits"

	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/simd"
)

// emit writes whole cores, given their distinct occurrences in order and how
// often each came.
func (b *builder[O]) emit(distinct []O, repeats []uint32) {
	for len(distinct) > 0 {
		var n int
		if b.Values != Composition {
			n = b.emitCounts(distinct, repeats)
		} else if n = format.Append(b.writer, distinct, repeats); n == 0 {
			n = b.emitComposition(distinct, repeats)
		}
		distinct, repeats = distinct[n:], repeats[n:]
	}
}

// code returns the code of an occurrence's k-mer. There is none if a flank is Break.
func (b *builder[O]) code(o O) (code int, ok bool) {
	before, after := int(o>>simd.ResidueBits&simd.Break), int(o&simd.Break)
	return before*b.Size + after, before != simd.Break && after != simd.Break
}

// emitComposition writes the first core, whatever it is like, and returns how
// many of distinct belong to it.
func (b *builder[O]) emitComposition(distinct []O, repeats []uint32) int {
	c := &b.flanks
	n, masks := simd.CountFlanks(c, distinct, repeats)
	if simd.Expects(masks) == 0 {
		return n
	}
	b.writer.Core(uint64(distinct[0]>>simd.FlankBits), masks)
	seen := false
	for i, o := range distinct[:n] {
		if code, ok := b.code(o); ok {
			b.writer.Kmer(code, uint64(repeats[i])*uint64(c.Total), uint64(c.Before[o>>simd.ResidueBits&simd.Break])*uint64(c.After[o&simd.Break]))
			seen = true
		}
	}
	if !seen {
		// A core seen only where records end still expects k-mers. One of
		// them is stored with its count of zero, which changes nothing.
		b.writer.Kmer(firstResidue(masks)*b.Size+firstResidue(masks>>4), 0, 1)
	}
	return n
}

func firstResidue(masks uint64) int {
	bit := bits.TrailingZeros64(masks & simd.BeforeMasks)
	return bit/8*4 + bit%8
}

// emitCounts is emitComposition for the other kinds of value.
func (b *builder[O]) emitCounts(distinct []O, repeats []uint32) (n int) {
	key, seen := distinct[0]>>simd.FlankBits, false
	for ; n < len(distinct) && distinct[n]>>simd.FlankBits == key; n++ {
		code, ok := b.code(distinct[n])
		if !ok {
			continue
		}
		if !seen {
			b.writer.Core(uint64(key), 0)
			seen = true
		}
		if b.Values == Counts {
			b.writer.Kmer(code, uint64(repeats[n]), 1)
		} else {
			b.writer.Kmer(code, 1, 1)
		}
	}
	return n
}
