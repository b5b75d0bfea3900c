package tally

import (
	"math/bits"

	"allpairs/cvtree/internal/layout"
	"allpairs/cvtree/internal/simd"
)

// emit writes whole middles, given their distinct occurrences in order and how
// often each came.
func (b *builder[O]) emit(distinct []O, repeats []uint32) {
	for len(distinct) > 0 {
		var n int
		if b.Values != Composition {
			n = b.emitCounts(distinct, repeats)
		} else if n = layout.Append(b.writer, distinct, repeats); n == 0 {
			n = b.emitComposition(distinct, repeats)
		}
		distinct, repeats = distinct[n:], repeats[n:]
	}
}

// code returns that of an occurrence's word, if it is of one.
func (b *builder[O]) code(o O) (code int, ok bool) {
	before, after := int(o>>simd.LetterBits&Break), int(o&Break)
	return before*b.Size + after, before != Break && after != Break
}

// emitComposition writes the first middle, whatever it is like, and returns how
// many of distinct were its.
func (b *builder[O]) emitComposition(distinct []O, repeats []uint32) int {
	c := &b.sides
	n, masks := simd.CountSides(c, distinct, repeats)
	if simd.Expects(masks) == 0 {
		return n
	}
	b.writer.Middle(uint64(distinct[0]>>simd.SideBits), masks)
	seen := false
	for i, o := range distinct[:n] {
		if code, ok := b.code(o); ok {
			b.writer.Word(code, uint64(repeats[i])*uint64(c.Total), uint64(c.Before[o>>simd.LetterBits&Break])*uint64(c.After[o&Break]))
			seen = true
		}
	}
	if !seen {
		// A middle seen only where records end still expects words. One of
		// them is stored with its count of zero, which changes nothing.
		b.writer.Word(firstLetter(masks)*b.Size+firstLetter(masks>>4), 0, 1)
	}
	return n
}

func firstLetter(masks uint64) int {
	bit := bits.TrailingZeros64(masks & simd.BeforeMasks)
	return bit/8*4 + bit%8
}

// emitCounts is emitComposition for the other kinds of value.
func (b *builder[O]) emitCounts(distinct []O, repeats []uint32) (n int) {
	key, seen := distinct[0]>>simd.SideBits, false
	for ; n < len(distinct) && distinct[n]>>simd.SideBits == key; n++ {
		code, ok := b.code(distinct[n])
		if !ok {
			continue
		}
		if !seen {
			b.writer.Middle(uint64(key), 0)
			seen = true
		}
		if b.Values == Counts {
			b.writer.Word(code, uint64(repeats[n]), 1)
		} else {
			b.writer.Word(code, 1, 1)
		}
	}
	return n
}
