package genes

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Detect asks Find to choose between genetic codes 11 and 4.
const Detect = 0

// ncbiTables holds the amino acids of each code in NCBI's order: TTT, TTC, TTA, TTG, TCT...
var ncbiTables = map[int]string{
	1:  "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
	4:  "FFLLSSSSYY**CCWWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
	11: "FFLLSSSSYY**CC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
	15: "FFLLSSSSYY*QCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
	16: "FFLLSSSSYY*LCC*WLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
	25: "FFLLSSSSYY**CCGWLLLLPPPPHHQQRRRRIIIMTTTTNNKKSSRRVVVVAAAADDEEGGGG",
}

// Codes returns the NCBI numbers of the genetic codes that Find takes, in order.
func Codes() []int { return slices.Sorted(maps.Keys(ncbiTables)) }

// CheckCode returns an error unless code is one of Codes, or Detect.
func CheckCode(code int) error {
	if _, ok := ncbiTables[code]; !ok && code != Detect {
		return fmt.Errorf("genetic code %d is not supported; use one of %s", code, strings.Trim(fmt.Sprint(Codes()), "[]"))
	}
	return nil
}

// A codon is a byte with its bases' high bits in bits 3 to 5 and their low bits in bits
// 0 to 2, first base lowest, which is how they come out of a word.
const (
	atg          = 0b110_010
	gtg          = 0b111_010
	ttg          = 0b111_011
	tga          = 0b011_001
	unknownCodon = 64
)

// baseOrder gives each base its two bits, so that inverting them gives the complement.
const baseOrder = "ACGT"

type geneticCode struct {
	number             int
	aminoAcids         [unknownCodon + 1]byte
	tagStops, tgaStops bool // TAA is a stop in every code here
	isStart            [256]bool
}

func newCode(number int) geneticCode {
	table := ncbiTables[number]
	code := geneticCode{number: number, tagStops: table[11] == '*', tgaStops: table[14] == '*'}
	for i := range 64 {
		codon := 0
		for at := range 3 {
			base := strings.IndexByte(baseOrder, "TCAG"[i>>(4-2*at)&3])
			codon |= (base>>1<<3 | base&1) << at
		}
		code.aminoAcids[codon] = table[i]
	}
	code.aminoAcids[unknownCodon] = 'X'
	// Other start codons are too rare to tell from chance.
	code.isStart[atg], code.isStart[gtg], code.isStart[ttg] = true, number != 1, number != 1
	return code
}

// stops returns a bit for each of w's first 62 bases, set if a stop codon begins there.
func (c *geneticCode) stops(w word) uint64 {
	a, g, t := ^(w.high | w.low | w.unknown), w.high&^w.low&^w.unknown, w.high&w.low&^w.unknown
	ends := a >> 1 & (a >> 2)
	if c.tagStops {
		ends |= a >> 1 & (g >> 2)
	}
	if c.tgaStops {
		ends |= g >> 1 & (a >> 2)
	}
	return t & ends
}

// starts is like stops, for start codons.
func (c *geneticCode) starts(w word) uint64 {
	// An unknown base has the bits of A, so it cannot pass for T or G.
	first := ^(w.high | w.low | w.unknown)
	if c.isStart[gtg] {
		first |= w.high // G or T
	}
	return first & ((w.high & w.low) >> 1) & ((w.high &^ w.low) >> 2)
}
