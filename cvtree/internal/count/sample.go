package count

import (
	"slices"

	"allpairs/cvtree/internal/simd"
)

// sample drops the occurrences of the cores that are not kept, and gives the rest their new keys.
func (b *builder[O]) sample(found []O) []O {
	kept, checksum := simd.Sample(b.Unit, found, b.Sample)
	b.checksum += checksum
	return found[:kept]
}

// sampleRoom is how many times the expected size of a sample Build likes to have
// room for: to hold it and to sort it, even if it has a core that is very common.
const sampleRoom = 4

// keepSample makes the histogram of all keys, as newHistogram does. If the sample
// fits in half of space it stays there, and the text is not read again.
// The rest of space is returned.
func (b *builder[O]) keepSample(about int64, space []O) (h histogram, rest []O, err error) {
	h = emptyHistogram(0, b.keys, about)
	kept, fits := space[:0], true
	err = b.scanText(func(found []O) {
		count(h.counts, found, 0, h.shift+simd.FlankBits)
		if fits = fits && len(kept)+len(found) <= len(space)/2; fits {
			kept = append(kept, found...)
		}
	})
	if !fits {
		return h, space, err
	}
	b.kept = kept
	return h, space[len(kept):], err
}

// scanKept is scanText for a sample that is in memory.
func (b *builder[O]) scanKept(visit func([]O)) error {
	for chunk := range slices.Chunk(b.kept, chunkSize) {
		if err := b.ctx.Err(); err != nil {
			return err
		}
		visit(append(b.found[:0], chunk...)) // a copy, which visit may change
	}
	return nil
}
