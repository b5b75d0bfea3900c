package tally

import (
	"math/bits"

	"allpairs/cvtree/internal/simd"
)

// sideMasks gives the mask bits for the two outer letters of an occurrence.
var sideMasks = func() (t [1 << sideBits]uint64) {
	for sides := range t {
		if before := sides >> letterBits; before < 4*simd.MaxPlanes {
			t[sides] |= 1 << simd.Before(before)
		}
		if after := sides & Break; after < 4*simd.MaxPlanes {
			t[sides] |= 1 << simd.After(after)
		}
	}
	return t
}()

// emit writes whole middles, given their distinct occurrences in order and the
// running count of those, as collapse leaves them.
func (b *builder) emit(distinct, ends []uint64) {
	if b.Values != Composition {
		b.emitCounts(distinct, ends)
		return
	}
	var befores, afters [Break + 1]int64 // how often each letter is on that side of the middle
	size := uint32(b.Size)
	for first := 0; first < len(distinct); {
		key, last, masks := distinct[first]>>sideBits, first, uint64(0)
		for ; last < len(distinct) && distinct[last]>>sideBits == key; last++ {
			o, n := distinct[last], int64(ends[last+1]-ends[last])
			befores[o>>letterBits&Break] += n
			afters[o&Break] += n
			masks |= sideMasks[o%(1<<sideBits)]
		}
		if masks&simd.BeforeMasks != 0 && masks&^simd.BeforeMasks != 0 {
			b.writer.Middle(key, masks)
			middles, mark := int64(ends[last]-ends[first]), uint32(simd.FirstWord)
			for i := first; i < last; i++ {
				before, after := uint32(distinct[i]>>letterBits&Break), uint32(distinct[i]&Break)
				if before != Break && after != Break {
					b.writer.Word(mark|(before*size+after), int64(ends[i+1]-ends[i]), middles, befores[before], afters[after])
					mark = 0
				}
			}
			// A middle seen only where records end still expects words. One of
			// them is stored with its count of zero, which changes nothing.
			if mark != 0 {
				b.writer.Word(mark|(firstLetter(masks)*size+firstLetter(masks>>4)), 0, 1, 1, 1)
			}
		}
		if last-first == 1 {
			befores[distinct[first]>>letterBits&Break], afters[distinct[first]&Break] = 0, 0
		} else {
			befores, afters = [Break + 1]int64{}, [Break + 1]int64{}
		}
		first = last
	}
}

func firstLetter(masks uint64) uint32 {
	bit := uint32(bits.TrailingZeros64(masks & simd.BeforeMasks))
	return bit/8*4 + bit%8
}

func (b *builder) emitCounts(distinct, ends []uint64) {
	previous := ^uint64(0)
	for i, o := range distinct {
		before, after := uint32(o>>letterBits&Break), uint32(o&Break)
		if before == Break || after == Break {
			continue
		}
		code, count := before*uint32(b.Size)+after, int64(1)
		if key := o >> sideBits; key != previous {
			b.writer.Middle(key, 0)
			code, previous = code|simd.FirstWord, key
		}
		if b.Values == Counts {
			count = int64(ends[i+1] - ends[i])
		}
		b.writer.Word(code, 1, count, 1, 1)
	}
}
