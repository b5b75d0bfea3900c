package count

import (
	"slices"

	"allpairs/cvtree/internal/simd"
)

// coreRate says that one core in so many is counted.
//
// A core in a repeat, such as an insertion sequence, gives a huge ratio to each of
// its k-mers from outside the repeat. Keeping or dropping those together is much of
// the error among close proteomes, so up to four times as many cores are counted,
// and each keeps only some of its first residues. That would be work for nothing
// with plain counts, which have no ratios, or with DNA's few k-mers to a core.
func (r Recipe) coreRate() int {
	const mostExtraCores, bases = 4, 4
	if r.Sample <= 1 || r.Values != Composition || r.Size <= bases {
		return max(r.Sample, 1)
	}
	return max(2, (r.Sample+mostExtraCores-1)/mostExtraCores)
}

func (r Recipe) samplesFirstResidues() bool { return r.coreRate() < r.Sample }

// sample drops the occurrences of the cores that are not kept, gives the rest their
// new keys, and turns the first residues that are not kept into Break.
func (b *builder[O]) sample(found []O) []O {
	kept, checksum := simd.Sample(b.Unit, found, b.coreRate())
	b.checksum += checksum
	if b.samplesFirstResidues() {
		simd.SampleFirstResidues(found[:kept], b.coreRate(), b.Sample)
	}
	return found[:kept]
}

// dropEmptyCores removes the cores that have no first residue left, and returns how
// many of distinct remain. Emit would write nothing for them, but by its slow path.
//
//go:noinline
func dropEmptyCores[O simd.Occurrence](distinct []O, repeats []uint32) (n int) {
	previous, keep := ^O(0), 0
	for i, o := range distinct {
		// Break sorts last, so a core's first occurrence decides. There is no branch to mispredict.
		var hasFirst, sameCore int
		if o>>simd.ResidueBits&simd.Break != simd.Break {
			hasFirst = 1
		}
		if o>>simd.FlankBits == previous {
			sameCore = 1
		}
		keep = keep&sameCore | hasFirst
		distinct[n], repeats[n] = o, repeats[i]
		previous, n = o>>simd.FlankBits, n+keep
	}
	return n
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
