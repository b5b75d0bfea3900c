// Package simd holds the inner loops, in assembly and in Go.
//
// Those of the comparison are drawn in package dot. Every lane gets its terms in
// the order given, each product by a fused multiply-add, so all instruction sets
// give the same bits. The assembly checks no index: rows and core IDs must lie within the panel's tables.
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

	// LaneKmers is how many k-mers a lane may scatter between two calls of Reset.
	LaneKmers = 1023

	// A group's cells start with a line of zeros. The odd size keeps the
	// groups in different cache sets.
	groupCells = (Group*LaneKmers + 1 + 16) * Group
)

// A k-mer is packed into 32 bits. From the lowest: its code; the numerator and
// denominator of its ratio of observed to expected; and a mark on the first k-mer
// of each core. A denominator of zero says that the ratio did not fit, and the
// numerator is then its index in a list of such ratios, the patches.
const (
	CodeBits  = 9
	NumBits   = 12
	DenBits   = 10
	NumShift  = CodeBits
	DenShift  = CodeBits + NumBits
	FirstKmer = 1 << 31

	// Codes is more than the k-mers of any core.
	Codes = 1 << CodeBits

	// Slack is how many elements some loops may touch past the end of a slice.
	Slack = 8
)

// A core is packed into 64 bits: a key or ID above MaskBits bits that say which
// residues were seen before and after it. Byte p is for residues 4p to 4p+3:
// its low half is for "before", its high half for "after".
const (
	MaskBytes = 5
	MaskBits  = 8 * MaskBytes
	Masks     = 1<<MaskBits - 1

	MaxAlphabet = MaskBits / 2
	BeforeMasks = Masks / 0xff * 0x0f
)

// Before returns the mask bit for a residue seen before a core.
func Before(residue int) int { return residue/4*8 + residue%4 }

// After returns the mask bit for a residue seen after a core.
func After(residue int) int { return Before(residue) + 4 }

// LaneMasks holds the masks of one core: LaneMasks[p][lane] is byte p of a lane's.
type LaneMasks [MaskBytes][Lanes]uint8

// LaneSets is LaneMasks transposed: for each mask bit, the lanes in which it is set.
type LaneSets [MaskBits]uint64

// Flanks says where in LaneMasks to find the first and last residues of a k-mer: for each, the
// offset of its mask byte, and how far its bit is from the top of a byte.
type Flanks [2]struct{ offset, shift uint32 }

// FlanksOf returns the Flanks of a k-mer's first and last residues.
func FlanksOf(first, last int) (s Flanks) {
	for i, bit := range [...]int{Before(first), After(last)} {
		s[i].offset, s[i].shift = uint32(bit/8*Lanes), uint32(7-bit%8)
	}
	return s
}

// Expecting returns the lanes that expect a k-mer.
func (s *LaneSets) Expecting(kmer *Flanks) uint64 {
	return s[kmer[0].offset/Group+7-kmer[0].shift] & s[kmer[1].offset/Group+7-kmer[1].shift]
}

// A Row is what a panel knows of one k-mer.
type Row struct {
	// For each group, the first of its eight cells. Zero, the line of zeros,
	// means that none of them has the k-mer.
	cells [Groups]uint16

	has uint64 // the lanes that have the k-mer

	// Lacks starts as the lanes that expect the k-mer. Scatter takes out those that have it.
	Lacks uint64
}

// A Panel holds the values that 64 vectors have for a batch of k-mers. Most are
// zero, so a group gets a line of cells only for the k-mers that it has.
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

// WholeGroups returns the lanes that are done along with the given ones: whole groups,
// from the first that has any to the last.
func WholeGroups(lanes uint64) uint64 {
	first, count := span(lanes)
	return (1<<(count*Group) - 1) << (first * Group)
}

// span returns the groups from the first to the last that lanes touches.
func span(lanes uint64) (first, count int) {
	first = bits.TrailingZeros64(lanes) / Group
	return first, (bits.Len64(lanes)-1)/Group + 1 - first
}
