// Package sets stores the k-mers of a genome as a set, and counts what many pairs
// of sets have in common. It serves the metrics that ignore how often a k-mer
// occurs, at a k so long that few of the possible k-mers do.
//
// A set's members are keys: k-mers, or for split k-mers their contexts, each with
// its central residue. A fixed bijection mixes the keys, so that equal ranges of
// them hold about as many. All sums are integers, and so depend on no order.
package sets

import (
	"encoding/binary"
	"errors"
	"math/bits"

	"allpairs/cvtree/internal/format"
)

// A set is stored as its members, bucket by bucket; then where each bucket ends;
// then a trailer. A bucket is the keys with the same leading bits, which are left
// out, and is in no order. Users' indexes of genomes hold these bytes, so they
// must stay readable.
const (
	magic       = 0x73746573 // unlike the version that ends a vector
	segmentBits = 8
	padding     = 8 // after the members, so that each can be read as eight bytes
)

// A Shape is what sets must have in common to be compared.
type Shape struct {
	KeyBits    int64
	CentreBits int64 // 0 unless the keys are contexts
}

// A Summary describes a whole set.
type Summary struct {
	Shape
	Members int64
	Source  format.Source
}

type trailer struct {
	Summary
	BucketBits int64
	Segments   segmentSet // those that are stored: all, unless the set is cut
	Magic      int64
}

type segmentSet [format.Segments / 64]uint64

// before counts the stored segments below one.
func (s *segmentSet) before(segment int) (n int) {
	for word := range s {
		n += bits.OnesCount64(s[word] & (1<<max(0, segment-64*word) - 1))
	}
	return n
}

// memberBytes is the size of a stored member.
func (t *trailer) memberBytes() int { return int(t.KeyBits-t.BucketBits+t.CentreBits+7) / 8 }

// divisible reports whether each bucket lies within one segment.
func (t *trailer) divisible() bool { return t.BucketBits >= segmentBits }

// stored returns the position of a bucket among those that are stored.
func (t *trailer) stored(bucket int) int {
	if !t.divisible() {
		return bucket
	}
	shift := t.BucketBits - segmentBits
	return t.Segments.before(bucket>>shift)<<shift + bucket&(1<<shift-1)
}

// A Set may be read by any number of cursors at once.
type Set struct {
	trailer
	storage format.Storage
	index   int64 // the offset of a zero, and then of the members up to each bucket's end
}

var le = binary.LittleEndian

// ErrNotSet is Open's error for anything else, such as a composition vector.
var ErrNotSet = errors.New("this is not a set of k-mers made by this version of the program")

// Open reads a set's trailer.
func Open(storage format.Storage) (*Set, error) {
	s, size := &Set{storage: storage}, binary.Size(trailer{})
	end := storage.Size() - int64(size)
	if end < 0 {
		return nil, ErrNotSet
	}
	b, err := storage.Slice(end, size, new([]byte))
	if err != nil {
		return nil, err
	}
	if le.Uint64(b[size-8:]) != magic {
		return nil, ErrNotSet
	}
	_, err = binary.Decode(b, le, &s.trailer)
	s.index = end - 4*int64(1+s.stored(1<<s.BucketBits))
	return s, err
}

// appendTail appends what follows a set's members.
func appendTail(b []byte, ends []uint32, t trailer) []byte {
	b = append(b, make([]byte, padding+4)...)
	for _, end := range ends {
		b = le.AppendUint32(b, end)
	}
	b, _ = binary.Append(b, le, t) // a trailer has a fixed size
	return b
}
