// Package simd holds the inner loops, in assembly and in Go.
//
// Those of the comparison run one vector's words past a panel of 64 other vectors, one to a
// lane. Every lane gets its terms in the order given, each product rounded
// before it is added, so all instruction sets give the same bits. The assembly
// checks no index: rows and slots must lie within the panel's tables.
package simd

import (
	"math/bits"
	"slices"
)

// The shape of a panel.
const (
	Lanes  = 64
	Group  = 8 // lanes that share a cache line
	Groups = Lanes / Group

	// MaxWords is how many words a lane may deposit between two calls of Reset.
	MaxWords = 1023

	// A group's cells start with a line of zeros. The odd size keeps the
	// groups in different cache sets.
	groupCells = (Group*MaxWords + 1 + 16) * Group
)

// A Word is packed into 32 bits. From the lowest: its outer letters, as
// first*letters + last; the numerator and denominator of its ratio; and a mark
// on the first word of each middle. A denominator of zero says that the ratio
// did not fit, and the numerator is then its place in a list of patches.
const (
	CodeBits  = 9
	NumBits   = 12
	DenBits   = 10
	NumShift  = CodeBits
	DenShift  = CodeBits + NumBits
	FirstWord = 1 << 31

	// MostWords is more than any middle has.
	MostWords = 1 << CodeBits

	// Slack is how many elements some loops may touch past the end of a slice.
	Slack = 8
)

// A middle is packed into 64 bits: a number above MaskBits bits that say which
// letters were seen before and after it. Byte p speaks of letters 4p to 4p+3:
// its low half is for "before", its high half for "after".
const (
	MaxPlanes = 5
	MaskBits  = 8 * MaxPlanes
	Masks     = 1<<MaskBits - 1

	MostLetters = MaskBits / 2
	BeforeMasks = Masks / 0xff * 0x0f
)

// Before returns the mask bit for a letter seen before a middle.
func Before(letter int) int { return letter/4*8 + letter%4 }

// After returns the mask bit for a letter seen after a middle.
func After(letter int) int { return Before(letter) + 4 }

// Planes holds the masks of one middle: Planes[p][lane] is byte p of a lane's.
type Planes [MaxPlanes][Lanes]uint8

// Sets is Planes transposed: for each mask bit, the lanes in which it is set.
type Sets [MaskBits]uint64

// Sides says where in Planes to find the outer letters of a word: for each, the
// offset of its plane, and how far its bit is from the top of a byte.
type Sides [2]struct{ offset, shift uint32 }

// SidesOf returns the Sides of a word's first and last letters.
func SidesOf(first, last int) (s Sides) {
	for i, bit := range [...]int{Before(first), After(last)} {
		s[i].offset, s[i].shift = uint32(bit/8*Lanes), uint32(7-bit%8)
	}
	return s
}

// Expecting returns the lanes that expect a word.
func (s *Sets) Expecting(word *Sides) uint64 {
	return s[word[0].offset/Group+7-word[0].shift] & s[word[1].offset/Group+7-word[1].shift]
}

// A Row is what a panel knows of one word.
type Row struct {
	// For each group, the first of its eight cells. Zero, the line of zeros,
	// means that none of them has the word.
	cells [Groups]uint16

	has uint64 // the lanes that have the word

	// Lacks starts as the lanes that expect the word. Deposit takes out those that have it.
	Lacks uint64
}

// A Panel holds the values that 64 vectors have for a run of words. Most are
// zero, so a group gets a line of cells only for the words that it has.
type Panel struct {
	Rows []Row

	cells *[Groups][groupCells]float64
	used  [Groups]int // cells handed out after the line of zeros
}

// NewPanel returns a panel with no rows.
func NewPanel() *Panel { return &Panel{cells: new([Groups][groupCells]float64)} }

// Reset empties p and gives it so many rows, which the caller must then set.
func (p *Panel) Reset(rows int) {
	for g, used := range p.used {
		clear(p.cells[g][Group:][:used])
	}
	p.used, p.Rows = [Groups]int{}, slices.Grow(p.Rows[:0], rows+Slack)[:rows]
}

// Cover returns the lanes that are done along with the given ones: whole groups,
// from the first that has any to the last.
func Cover(lanes uint64) uint64 {
	first, count := span(lanes)
	return (1<<(count*Group) - 1) << (first * Group)
}

// span returns the groups from the first to the last that lanes touches.
func span(lanes uint64) (first, count int) {
	first = bits.TrailingZeros64(lanes) / Group
	return first, (bits.Len64(lanes)-1)/Group + 1 - first
}
