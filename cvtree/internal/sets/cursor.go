package sets

import (
	"slices"

	"allpairs/cvtree/internal/format"
)

// A cursor reads the members of one set, a range of keys at a time.
type cursor struct {
	set            *Set
	index, members window
}

// A window reads ahead, so that a set on a disk does not cost a call for every bucket.
type window struct {
	offset int64
	data   []byte
	buf    []byte
}

const indexAhead, membersAhead = 1 << 10, 16 << 10

func (w *window) at(s format.Storage, offset int64, n, ahead int) (_ []byte, err error) {
	if offset < w.offset || offset+int64(n) > w.offset+int64(len(w.data)) {
		w.offset = offset
		if w.data, err = s.Slice(offset, int(min(int64(max(n, ahead)), s.Size()-offset)), &w.buf); err != nil {
			return nil, err
		}
	}
	return w.data[offset-w.offset:], nil
}

// reset turns to another set, or to none, and keeps the buffers.
func (c *cursor) reset(s *Set) { c.set, c.index.data, c.members.data = s, nil, nil }

// bounds returns the stored members before a bucket, and up to its end.
func (c *cursor) bounds(bucket int) (start, end int64, err error) {
	b, err := c.index.at(c.set.storage, c.set.index+4*int64(c.set.stored(bucket)), 8, indexAhead)
	if err != nil {
		return 0, 0, err
	}
	return int64(le.Uint32(b)), int64(le.Uint32(b[4:])), nil
}

// appendRange appends the members whose keys are from lo up to hi, each as its key above its centre.
func (c *cursor) appendRange(to []uint64, lo, hi uint64) ([]uint64, error) {
	s := c.set
	shift, width := s.KeyBits-s.BucketBits, s.memberBytes()
	for bucket := lo >> shift; bucket<<shift < hi; bucket++ {
		start, end, err := c.bounds(int(bucket))
		if err != nil {
			return nil, err
		}
		n := int(end - start)
		stored, err := c.members.at(s.storage, start*int64(width), n*width+padding, membersAhead)
		if err != nil {
			return nil, err
		}
		to = slices.Grow(to, n)
		members := to[len(to):][:n]
		unpack(members, stored, width, bucket<<(shift+s.CentreBits), 1<<(shift+s.CentreBits)-1)
		if bucket<<shift < lo || (bucket+1)<<shift > hi {
			members = within(members, lo<<s.CentreBits, hi<<s.CentreBits)
		}
		to = to[:len(to)+len(members)]
	}
	return to, nil
}

//go:noinline
func unpack(members []uint64, stored []byte, width int, high, low uint64) {
	for i := range members {
		members[i] = high | le.Uint64(stored[i*width:i*width+8])&low
	}
}

// within keeps the numbers from lo up to hi, with no branch to mispredict.
//
//go:noinline
func within(numbers []uint64, lo, hi uint64) []uint64 {
	n := 0
	for _, x := range numbers {
		numbers[n] = x
		n += one(x-lo < hi-lo)
	}
	return numbers[:n]
}

// one compiles to no branch.
func one(b bool) int {
	if b {
		return 1
	}
	return 0
}
