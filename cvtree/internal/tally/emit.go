package tally

import (
	"math/bits"

	"allpairs/cvtree/internal/simd"
)

const mostLetters = simd.MaskBits / 2

// sideMasks gives the mask bits for the two outer letters of an occurrence.
var sideMasks = func() (t [1 << sideBits]uint64) {
	for sides := range t {
		if before := sides >> letterBits; before < mostLetters {
			t[sides] |= 1 << simd.Before(before)
		}
		if after := sides & Break; after < mostLetters {
			t[sides] |= 1 << simd.After(after)
		}
	}
	return t
}()

// noWord is the code of outer letters of which one is Break.
const noWord = 1<<16 - 1

func (b *builder[O]) setCodes() {
	if b.codesFor == b.Size {
		return
	}
	for sides := range b.codes {
		before, after := sides>>letterBits, sides&Break
		if b.codes[sides] = uint16(before*b.Size + after); before == Break || after == Break {
			b.codes[sides] = noWord
		}
	}
	b.codesFor = b.Size
}

// A middle is how often one was seen: in all, and with each letter on each side.
type middle struct {
	befores, afters [Break + 1]uint32
	total           uint32
}

// emit writes whole middles, given their distinct occurrences in order and how
// often each came.
func (b *builder[O]) emit(distinct []O, repeats []uint32) {
	if b.Values != Composition {
		b.emitCounts(distinct, repeats)
		return
	}
	var m middle
	for len(distinct) > 0 {
		n, masks := sumMiddle(&m, distinct, repeats)
		if masks&simd.BeforeMasks != 0 && masks&^simd.BeforeMasks != 0 {
			words := b.writer.Middle(uint64(distinct[0]>>sideBits), masks)
			packed := packWords(words, &m, &b.codes, distinct[:n], repeats)
			if packed <= 0 {
				packed = b.packRare(words, &m, masks, distinct[:n], repeats)
			}
			b.writer.Words(packed)
		}
		clear(m.befores[:mostLetters])
		clear(m.afters[:mostLetters])
		distinct, repeats = distinct[n:], repeats[n:]
	}
}

// sumMiddle counts the first middle, and returns how many of distinct are its.
//
//go:noinline
func sumMiddle[O occurrence](m *middle, distinct []O, repeats []uint32) (n int, masks uint64) {
	last, total, table := distinct[0]|(1<<sideBits-1), uint32(0), &sideMasks
	_, repeats = m.total, repeats[:len(distinct)]
	for ; n < len(distinct) && distinct[n] <= last; n++ {
		sides, count := distinct[n]%(1<<sideBits), repeats[n]
		m.befores[sides>>letterBits] += count
		m.afters[sides&Break] += count
		masks, total = masks|table[sides], total+count
	}
	m.total = total
	return n, masks
}

// packWords returns how many words it packed, or -1 if a ratio does not fit.
//
//go:noinline
func packWords[O occurrence](words *[1 << simd.CodeBits]uint32, m *middle, codes *[1 << sideBits]uint16, distinct []O, repeats []uint32) int {
	n, total := uint(0), uint64(m.total)
	_, _, repeats = words[0], codes[0], repeats[:len(distinct)]
	for i, o := range distinct {
		sides := o % (1 << sideBits)
		code := codes[sides]
		if code == noWord {
			continue
		}
		num, den := uint64(repeats[i])*total, uint64(m.befores[sides>>letterBits])*uint64(m.afters[sides&Break])
		if num >= 1<<simd.NumBits || den >= 1<<simd.DenBits {
			return -1
		}
		words[n%uint(len(words))] = uint32(code) | uint32(num)<<simd.NumShift | uint32(den)<<simd.DenShift
		n++
	}
	return int(n)
}

// packRare does the middles that packWords cannot.
func (b *builder[O]) packRare(words *[1 << simd.CodeBits]uint32, m *middle, masks uint64, distinct []O, repeats []uint32) (n int) {
	for i, o := range distinct {
		if code := b.codes[o%(1<<sideBits)]; code != noWord {
			words[n] = b.writer.Pack(code, uint64(repeats[i])*uint64(m.total), uint64(m.befores[o>>letterBits&Break])*uint64(m.afters[o&Break]))
			n++
		}
	}
	if n == 0 {
		// A middle seen only where records end still expects words. One of
		// them is stored with its count of zero, which changes nothing.
		words[0] = b.writer.Pack(b.codes[firstLetter(masks)<<letterBits|firstLetter(masks>>4)], 0, 1)
	}
	return max(n, 1)
}

func firstLetter(masks uint64) int {
	bit := bits.TrailingZeros64(masks & simd.BeforeMasks)
	return bit/8*4 + bit%8
}

func (b *builder[O]) emitCounts(distinct []O, repeats []uint32) {
	for i := 0; i < len(distinct); {
		var words *[1 << simd.CodeBits]uint32
		key, n := distinct[i]>>sideBits, 0
		for ; i < len(distinct) && distinct[i]>>sideBits == key; i++ {
			code, count := b.codes[distinct[i]%(1<<sideBits)], uint64(1)
			if code == noWord {
				continue
			}
			if n == 0 {
				words = b.writer.Middle(uint64(key), 0)
			}
			if b.Values == Counts {
				count = uint64(repeats[i])
			}
			words[n] = b.writer.Pack(code, count, 1)
			n++
		}
		if n > 0 {
			b.writer.Words(n)
		}
	}
}
