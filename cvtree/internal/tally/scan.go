package tally

import (
	"bytes"
	"context"
	"io"
	"slices"
)

// An occurrence of a middle is packed into 64 bits: its key, the letter before
// it, and the letter after it. Either letter may be Break.
const (
	letterBits = 5
	sideBits   = 2 * letterBits
)

const chunkSize = 8 << 10 // so that a chunk's occurrences stay in cache

// A scanner lists the occurrences in a text, a chunk at a time.
type scanner struct {
	raw, letters, strand [chunkSize + 64]byte // with room for an overlap
	found                [chunkSize + 64]uint64
}

// totals are the numbers of words of length k, k-1 and k-2.
type totals struct{ words, sides, middles int64 }

// scan calls visit with every occurrence, in no useful order.
func (s *scanner) scan(ctx context.Context, text *io.SectionReader, r *Recipe, visit func([]uint64)) (totals, error) {
	var t totals
	s.letters[0] = Break
	held := 1
	for at := int64(0); at < text.Size(); at += chunkSize {
		if err := ctx.Err(); err != nil {
			return t, err
		}
		raw := s.raw[:min(chunkSize, text.Size()-at)]
		if n, err := text.ReadAt(raw, at); n < len(raw) {
			return t, err
		}
		held += translate(s.letters[held:], raw, r.Letters)
		letters := s.letters[:held]
		for strand, groups := range r.Strands {
			grouped := s.strand[:held]
			for i, letter := range letters {
				grouped[i] = groups[letter%(Break+1)]
			}
			if strand > 0 {
				slices.Reverse(grouped)
			}
			visit(s.windows(grouped, r, &t))
		}
		// The overlap puts each window of k letters in exactly one chunk.
		held = copy(s.letters[:], letters[max(0, held-r.K+1):])
	}
	return t, nil
}

func translate(letters, raw []byte, table *[256]byte) int {
	n := 0
	for _, b := range raw {
		if letters[n] = table[b]; table[b] != Gap {
			n++
		}
	}
	return n
}

// windows returns an occurrence for each k letters with no Break but at the ends.
func (s *scanner) windows(letters []byte, r *Recipe, t *totals) []uint64 {
	n := 0
	for len(letters) >= r.K {
		end := bytes.IndexByte(letters[1:], Break) + 1
		if end == 0 {
			end = len(letters) - 1
		}
		if stretch := letters[:end+1]; len(stretch) >= r.K {
			count := len(stretch) - r.K + 1
			roll(s.found[n:n+count], stretch, r.K, uint64(r.Size), r.keys)
			n += count
			t.add(count, stretch[0] == Break, stretch[end] == Break)
		}
		letters = letters[end:]
	}
	return s.found[:n]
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

func roll(found []uint64, letters []byte, k int, size, keys uint64) {
	var key uint64
	for _, letter := range letters[1 : k-1] {
		key = key*size + uint64(letter)
	}
	before, firsts, lasts := uint64(letters[0]), letters[1:][:len(found)], letters[k-1:][:len(found)]
	for i := range found {
		first, after := uint64(firsts[i]), uint64(lasts[i])
		found[i] = key<<sideBits | before<<letterBits | after
		key, before = key*size+(after-first*keys), first
	}
}
