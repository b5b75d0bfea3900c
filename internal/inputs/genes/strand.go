package genes

import (
	"cmp"
	"math/bits"
	"slices"
)

// A word holds 64 bases, the first in bit 0 of each field. That takes three bits a base,
// and a few operations search all 64. An unknown base has high and low clear.
type word struct{ high, low, unknown uint64 }

func (w word) reverseComplement() word {
	return word{bits.Reverse64(^(w.high | w.unknown)), bits.Reverse64(^(w.low | w.unknown)), bits.Reverse64(w.unknown)}
}

// followedBy returns the 64 bases that begin at base n of w and go on in next.
func (w word) followedBy(next word, n uint) word {
	n &= 63
	rest := 63 - n
	return word{w.high>>n | next.high<<1<<rest, w.low>>n | next.low<<1<<rest, w.unknown>>n | next.unknown<<1<<rest}
}

// codon returns the codon at base n, which must be known.
func (w word) codon(n uint) byte { return byte(w.high>>n&7<<3 | w.low>>n&7) }

// A strand reads a region in one direction. Positions count from its own 5' end.
type strand struct {
	words   []word
	length  int
	reverse bool
}

// at returns the 64 bases from a position. Those outside the region are unknown.
func (s strand) at(position int) word {
	if s.reverse {
		position = s.length - position - 64
	}
	var w word
	if i := position >> 6; position >= 0 && i+1 < len(s.words) && position+64 <= s.length {
		w = s.words[i].followedBy(s.words[i+1], uint(position))
	} else {
		w = s.nearEnd(position)
	}
	if s.reverse {
		return w.reverseComplement()
	}
	return w
}

func (s strand) nearEnd(position int) word {
	var pair [2]word
	for i := range pair {
		if at := position>>6 + i; at >= 0 && at < len(s.words) {
			pair[i] = s.words[at]
		}
	}
	w := pair[0].followedBy(pair[1], uint(position))
	const all = ^uint64(0)
	inside := all << max(0, -position) &^ (all << max(0, s.length-position))
	return word{w.high & inside, w.low & inside, w.unknown | ^inside}
}

// codons reads n codons into buf, which it enlarges if it must.
func (s strand) codons(buf []byte, position, n int) []byte {
	buf = slices.Grow(buf[:0], n)[:n]
	for done := 0; done < n; done += 21 {
		w := s.at(position + 3*done)
		part := buf[done:min(n, done+21)]
		high, low := w.high, w.low
		for i := range part {
			part[i] = byte(high&7<<3 | low&7)
			high, low = high>>3, low>>3
		}
		for u := w.unknown; u != 0; u &= u - 1 {
			if i := bits.TrailingZeros64(u) / 3; i < len(part) {
				part[i] = unknownCodon
			}
		}
	}
	return buf
}

// gc returns the GC content between two positions, in parts per 1,000 of the known bases.
func (s strand) gc(from, to int) int {
	gc, known := 0, 0
	for ; from < to; from += 64 {
		w, inside := s.at(from), ^(^uint64(0) << (to - from))
		gc += bits.OnesCount64((w.high ^ w.low) & inside)
		known += bits.OnesCount64(^w.unknown & inside)
	}
	return 1000 * gc / max(1, known)
}

// compare orders strands by length, longest first, and then by their bases.
func (s strand) compare(t strand) int {
	if s.length != t.length {
		return cmp.Compare(t.length, s.length)
	}
	for position := 0; position < s.length; position += 64 {
		if a, b := s.at(position), t.at(position); a != b {
			return cmp.Or(cmp.Compare(a.high, b.high), cmp.Compare(a.low, b.low), cmp.Compare(a.unknown, b.unknown))
		}
	}
	return 0
}

// flip replaces a whole contig's words with those of its reverse complement.
func (s strand) flip() {
	slices.Reverse(s.words)
	padding := uint(-s.length)
	w := s.words[0].reverseComplement()
	for i := range s.words {
		var next word
		if i+1 < len(s.words) {
			next = s.words[i+1].reverseComplement()
		}
		s.words[i], w = w.followedBy(next, padding), next
	}
}
