package format

import (
	"errors"
	"math"
	"sort"
	"unsafe"

	"allpairs/cvtree/internal/simd"
)

// Storage holds a vector. It is cvtree.Storage, which gives the rules.
type Storage interface {
	Size() int64
	Slice(off int64, n int, buf *[]byte) ([]byte, error)
}

// A Vector may be read by any number of cursors at once.
type Vector struct {
	Summary
	storage Storage
	index   []entry
}

var errNotVector = errors.New("this is not a vector made by this version of the program")

// Open reads a vector's trailer and index.
func Open(s Storage) (*Vector, error) {
	const trailerSize, entrySize = int64(unsafe.Sizeof(trailer{})), int64(unsafe.Sizeof(entry{}))
	end := s.Size() - trailerSize
	if end < 0 || end%8 != 0 {
		return nil, errNotVector
	}
	b, err := s.Slice(end, int(trailerSize), new([]byte))
	if err != nil {
		return nil, err
	}
	t := take[trailer](&b, 1)[0]
	if t.version != version || t.pages < 0 || t.pages > end/entrySize {
		return nil, errNotVector
	}
	if b, err = s.Slice(end-t.pages*entrySize, int(t.pages*entrySize), new([]byte)); err != nil {
		return nil, err
	}
	return &Vector{t.Summary, s, take[entry](&b, int(t.pages))}, nil
}

// End is the key at which a cursor stands after the last core.
const End = math.MaxUint64

// A Cursor reads a vector's cores in order, holding one page at a time.
type Cursor struct {
	// Key is the key of the next core, or End.
	Key uint64

	vector     *Vector
	page       page
	next       int // page
	core, kmer int // the next, in the page
	buf        []byte
}

// Seek puts c at the first core of v whose key is at least the given one.
func (c *Cursor) Seek(v *Vector, key uint64) error {
	c.vector = v
	c.next = max(0, sort.Search(len(v.index), func(i int) bool { return v.index[i].firstKey > key })-1)
	if err := c.nextPage(); err != nil || c.Key >= key {
		return err
	}
	p := &c.page
	c.core = sort.Search(len(p.cores), func(i int) bool { return p.key(i) >= key })
	if c.core == len(p.cores) {
		return c.nextPage()
	}
	for seen := 0; seen < c.core; seen += int(p.kmers[c.kmer] / simd.FirstKmer) {
		c.kmer++
	}
	c.Key = p.key(c.core)
	return nil
}

// Release lets go of the vector, and keeps the buffer.
func (c *Cursor) Release() { *c = Cursor{buf: c.buf} }

// nextPage goes to the start of the next page.
func (c *Cursor) nextPage() error {
	v := c.vector
	if c.next == len(v.index) {
		c.Key = End
		return nil
	}
	e := v.index[c.next]
	b, err := v.storage.Slice(e.offset, 8*int(e.size), &c.buf)
	if err != nil {
		return err
	}
	c.page = page{cores: take[uint64](&b, int(e.cores)), patches: take[float64](&b, int(e.patches))}
	if v.longKeys() {
		c.page.high = take[uint32](&b, int(e.cores))
	}
	c.page.kmers = take[uint32](&b, int(e.kmers)+simd.Slack)
	c.Key, c.next, c.core, c.kmer = e.firstKey, c.next+1, 0, 0
	return nil
}

// Prefetch asks for what Cores and Kmers will read next to be cached.
func (c *Cursor) Prefetch() {
	if c.Key != End {
		simd.Prefetch(&c.page.cores[c.core], &c.page.kmers[c.kmer])
	}
}

// Cores returns the next cores that are on this page and below limit, but
// no more than most: packed with the low bits of their keys, and the high bits
// if there are any. It does not move c.
func (c *Cursor) Cores(limit uint64, most int) (cores []uint64, high []uint32) {
	p := &c.page
	cores = p.cores[c.core:min(len(p.cores), c.core+most)]
	n := 0
	if len(p.high) == 0 {
		for n < len(cores) && cores[n]>>simd.MaskBits < limit {
			n++
		}
		return cores[:n], nil
	}
	for n < len(cores) && p.key(c.core+n) < limit {
		n++
	}
	return cores[:n], p.high[c.core:][:n]
}

// KmerRoom is the room that Kmers needs for its results.
const KmerRoom = pageKmers + simd.Slack

// Kmers moves c past len(firstRows) of those cores, and gives their k-mers as
// simd.Unit.Unpack does.
func (c *Cursor) Kmers(unit simd.Unit, rows []uint32, values []float64, firstRows []uint32) (int, error) {
	n := c.page.unpack(unit, &c.vector.Summary, c.kmer, rows[:KmerRoom], values[:KmerRoom], firstRows)
	c.core, c.kmer = c.core+len(firstRows), c.kmer+n
	if c.core == len(c.page.cores) {
		return n, c.nextPage()
	}
	c.Key = c.page.key(c.core)
	return n, nil
}

func (p *page) unpack(unit simd.Unit, s *Summary, from int, rows []uint32, values []float64, firstRows []uint32) int {
	kmers := p.kmers[from:]
	n, patched := unit.Unpack(rows, values, kmers, firstRows, s.Scale, s.Shift)
	if patched {
		for i, w := range kmers[:n] {
			if w>>simd.DenShift%(1<<simd.DenBits) == 0 {
				values[i] = simd.Value(p.patches[w>>simd.NumShift%(1<<simd.NumBits)], s.Scale, s.Shift)
			}
		}
	}
	return n
}
