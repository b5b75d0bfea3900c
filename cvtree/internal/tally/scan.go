package tally

import (
	"bytes"
	"slices"
	"strings"

	"allpairs/cvtree/internal/simd"
)

const (
	chunkSize = 8 << 10                         // so that a chunk's occurrences stay in cache
	chunkRoom = chunkSize + 32 + simd.RollSlack // with the overlap
)

// totals are the numbers of words of length k, k-1 and k-2.
type totals struct{ words, sides, middles int64 }

// excess returns sides² / (words * middles) - 1. It can be tiny, so it is worked
// out from the differences, which count stretches, and not from the totals.
func (t totals) excess() float64 {
	a, b := t.middles-t.sides, t.sides-t.words
	return (float64(float64(a)*float64(b)) - float64(float64(a-b)*float64(t.sides))) / (float64(t.words) * float64(t.middles))
}

// scan calls visit with every occurrence of so many keys from lo, in no useful order.
func (b *builder[O]) scan(lo, keys uint64, visit func([]O)) error {
	b.totals = totals{}
	held := append(b.raw[:0], EndOfRecord)
	for at := int64(0); at < b.text.Size(); at += chunkSize {
		if err := b.ctx.Err(); err != nil {
			return err
		}
		chunk := held[len(held):][:min(chunkSize, b.text.Size()-at)]
		if n, err := b.text.ReadAt(chunk, at); n < len(chunk) {
			return err
		}
		held = held[:len(held)+len(without(chunk, b.Gaps))]
		for strand := range b.Strands {
			letters := b.letters[:len(held)]
			b.Unit.Translate(letters, held, &b.Strands[strand])
			if strand > 0 {
				slices.Reverse(letters)
			}
			found := b.windows(letters)
			if lo > 0 || keys < b.keys {
				found = within(found, lo, keys)
			}
			visit(found)
		}
		// The overlap puts each window of k letters in exactly one chunk.
		held = append(held[:0], held[max(0, len(held)-b.K+1):]...)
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
		if uint64(o>>simd.SideBits)-lo < keys {
			keep = 1
		}
		found[n], n = o, n+keep
	}
	return found[:n]
}

// windows returns an occurrence for each k letters with no Break but at the ends.
func (b *builder[O]) windows(letters []byte) []O {
	found := b.found[:0]
	for len(letters) >= b.K {
		end := bytes.IndexByte(letters[1:], Break) + 1
		if end == 0 {
			end = len(letters) - 1
		}
		if stretch := letters[:end+1]; len(stretch) >= b.K {
			start, count := len(found), len(stretch)-b.K+1
			found = found[:start+count]
			simd.Roll(b.Unit, found[start:], stretch, b.K, O(b.Size), O(b.keys))
			b.totals.add(count, stretch[0] == Break, stretch[end] == Break)
		}
		letters = letters[end:]
	}
	return found
}

func (t *totals) add(middles int, starts, ends bool) {
	sides := middles
	if ends {
		sides--
	}
	words := sides
	if starts {
		words = max(0, words-1)
	}
	t.words, t.sides, t.middles = t.words+int64(words), t.sides+int64(sides), t.middles+int64(middles)
}
