package count

import (
	"bytes"
	"context"
	"io"
	"slices"
	"strings"

	"allpairs/cvtree/internal/simd"
)

const (
	chunkSize = 8 << 10                         // so that a chunk's occurrences stay in cache
	chunkRoom = chunkSize + 32 + simd.RollSlack // with the overlap
)

// totals are the numbers of k-mers, (k-1)-mers and (k-2)-mers.
type totals struct{ kmers, prefixes, cores int64 }

// excess returns prefixes² / (kmers * cores) - 1. It can be tiny, so it is worked
// out from the differences, which count stretches, and not from the totals.
func (t totals) excess() float64 {
	a, b := t.cores-t.prefixes, t.prefixes-t.kmers
	return (float64(float64(a)*float64(b)) - float64(float64(a-b)*float64(t.prefixes))) / (float64(t.kmers) * float64(t.cores))
}

// scan calls visit with every occurrence of so many keys from lo, in no useful order.
func (b *builder[O]) scan(lo, keys uint64, visit func([]O)) error {
	some := visit
	if lo > 0 || keys < b.keys {
		some = func(found []O) { visit(within(found, lo, keys)) }
	}
	if b.kept != nil {
		return b.scanKept(some)
	}
	return b.scanText(some)
}

// scanText calls visit with the occurrences of all keys, and finds the totals.
func (b *builder[O]) scanText(visit func([]O)) error {
	b.totals, b.checksum = totals{}, 0
	return EachChunk(b.ctx, b.text, b.raw[:0], chunkSize, b.K, b.Gaps, func(text []byte) error {
		for strand := range b.Strands {
			residues := b.residues[:len(text)]
			b.Unit.Translate(residues, text, &b.Strands[strand])
			if strand > 0 {
				slices.Reverse(residues)
			}
			found := b.occurrences(residues)
			if b.Sample > 1 {
				found = b.sample(found)
			}
			visit(found)
		}
		return nil
	})
}

// EachChunk reads a text into buf, size bytes at a time, and calls visit without the gaps.
// The chunks overlap, so that each window of k bytes is in exactly one.
func EachChunk(ctx context.Context, text *io.SectionReader, buf []byte, size int64, k int, gaps string, visit func([]byte) error) error {
	held := append(buf, EndOfRecord)
	for at := int64(0); at < text.Size(); at += size {
		if err := ctx.Err(); err != nil {
			return err
		}
		chunk := held[len(held):][:min(size, text.Size()-at)]
		if n, err := text.ReadAt(chunk, at); n < len(chunk) {
			return err
		}
		held = held[:len(held)+len(without(chunk, gaps))]
		if err := visit(held); err != nil {
			return err
		}
		held = append(held[:0], held[max(0, len(held)-k+1):]...)
	}
	return nil
}

func without(text []byte, gaps string) []byte {
	for _, gap := range []byte(gaps) {
		if bytes.IndexByte(text, gap) >= 0 {
			return slices.DeleteFunc(text, func(b byte) bool { return strings.IndexByte(gaps, b) >= 0 })
		}
	}
	return text
}

// within keeps the occurrences of some keys, with no branch to mispredict.
//
//go:noinline
func within[O simd.Occurrence](found []O, lo, keys uint64) []O {
	n := 0
	for _, o := range found {
		var keep int
		if uint64(o>>simd.FlankBits)-lo < keys {
			keep = 1
		}
		found[n], n = o, n+keep
	}
	return found[:n]
}

// occurrences returns an occurrence for each k residues with no Break but at the ends.
func (b *builder[O]) occurrences(residues []byte) []O {
	found := b.found[:0]
	for len(residues) >= b.K {
		end := bytes.IndexByte(residues[1:], simd.Break) + 1
		if end == 0 {
			end = len(residues) - 1
		}
		if stretch := residues[:end+1]; len(stretch) >= b.K {
			start, count := len(found), len(stretch)-b.K+1
			found = found[:start+count]
			simd.Roll(b.Unit, found[start:], stretch, b.K, O(b.Size), O(b.cores))
			b.totals.add(count, stretch[0] == simd.Break, stretch[end] == simd.Break)
		}
		residues = residues[end:]
	}
	return found
}

func (t *totals) add(cores int, starts, ends bool) {
	prefixes := cores
	if ends {
		prefixes--
	}
	kmers := prefixes
	if starts {
		kmers = max(0, kmers-1)
	}
	t.kmers, t.prefixes, t.cores = t.kmers+int64(kmers), t.prefixes+int64(prefixes), t.cores+int64(cores)
}
