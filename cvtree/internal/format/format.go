// Package format is the stored form of a vector: pages, then an index of them,
// then a trailer, each laid out as its struct below is on a little-endian machine.
// Users' indexes of genomes hold these bytes, so they must stay readable.
//
// A core's key is its residues read as a number, or what simd.Sample makes of
// that in a sampled vector. A k-mer's code is its two flanking residues, as
// first*Alphabet + last. Cores ascend by key, and a core's k-mers by code. A page
// holds whole cores, each with at least one k-mer, packed as package simd describes.
package format

import (
	"unsafe"

	"allpairs/cvtree/internal/simd"
)

// Segments is how many equal ranges the keys are cut into. A page rarely
// crosses from one to the next, so that reading can start at any of them.
const Segments = 256

const (
	version    = 1
	pageKmers  = 1 << simd.NumBits // so that a numerator can name any patch
	lowKeyBits = 64 - simd.MaskBits
)

// A Shape is what vectors must have in common to be compared.
type Shape struct {
	Alphabet int64  // its size
	Keys     uint64 // Alphabet to the power of the core's length, or the share of that which is sampled
}

// SegmentStart returns the first key of a segment, or Keys after the last.
func (s Shape) SegmentStart(segment int) uint64 { return s.Keys * uint64(segment) / Segments }

// longKeys says that the keys do not fit beside the masks.
func (s Shape) longKeys() bool { return s.Keys > 1<<lowKeyBits }

// A Summary is the totals and constants of a vector, kept in its trailer.
type Summary struct {
	Shape
	Scale, Shift float64 // for simd.Value

	Kmers   int64     // stored
	Sum     float64   // of the stored values
	Squares float64   // the squared length, with the components that are not stored
	Hash    [2]uint64 // of the pages

	Source Source
}

// A Source describes the sequences that a vector was made from.
type Source struct {
	Alphabet, Records, Residues, Ambiguous int64

	// Checksum is of all their k-mers, if the vector has only a sample. It is zero otherwise.
	Checksum uint64
}

type trailer struct {
	Summary
	pages, version int64
}

// An entry describes a page in the index.
type entry struct {
	firstKey              uint64
	offset                int64
	cores, patches, kmers uint16
	size                  uint16 // in units of 8 bytes
	lastKey               uint64
}

// A page's parts are stored in this order, padded to a multiple of 8 bytes.
type page struct {
	cores   []uint64  // masks, below the low bits of the key
	patches []float64 // ratios that did not fit in their k-mers, less one
	high    []uint32  // the rest of each key, if they are long
	kmers   []uint32  // followed by simd.Slack marks, which end the last core
}

func (p *page) key(i int) uint64 { return Key(p.cores, p.high, i) }

// Key returns the whole key of cores[i].
func Key(cores []uint64, high []uint32, i int) uint64 {
	key := cores[i] >> simd.MaskBits
	if len(high) > 0 {
		key |= uint64(high[i]) << lowKeyBits
	}
	return key
}

type stored interface {
	uint32 | uint64 | float64 | entry | trailer
}

func bytesOf[T stored](s []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), len(s)*int(unsafe.Sizeof(s[0])))
}

// take views the start of *b as n elements, and moves *b past them.
func take[T stored](b *[]byte, n int) []T {
	if n == 0 {
		return nil
	}
	s := unsafe.Slice((*T)(unsafe.Pointer(unsafe.SliceData(*b))), n)
	*b = (*b)[len(bytesOf(s)):]
	return s
}
