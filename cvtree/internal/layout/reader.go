package layout

import (
	"errors"
	"math"
	"sort"
	"unsafe"

	"allpairs/cvtree/internal/simd"
)

// Storage holds a vector. Slice returns n bytes from offset off, on an 8-byte
// boundary if off is one; if it must copy them, it uses *buf.
type Storage interface {
	Size() int64
	Slice(off int64, n int, buf *[]byte) ([]byte, error)
}

// A Vector is an opened vector. Any number of cursors may read it at once.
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

// End is the key at which a cursor stands after the last middle.
const End = math.MaxUint64

// A Cursor reads a vector's middles in order, holding one page at a time.
type Cursor struct {
	// Key is that of the next middle, or End.
	Key uint64

	vector       *Vector
	page         page
	next         int // page
	middle, word int // the next, in the page
	buf          []byte
}

// Seek puts c at the first middle of v whose key is at least the given one.
func (c *Cursor) Seek(v *Vector, key uint64) error {
	c.vector = v
	c.next = max(0, sort.Search(len(v.index), func(i int) bool { return v.index[i].firstKey > key })-1)
	if err := c.turn(); err != nil || c.Key >= key {
		return err
	}
	p := &c.page
	c.middle = sort.Search(len(p.middles), func(i int) bool { return p.key(i) >= key })
	if c.middle == len(p.middles) {
		return c.turn()
	}
	for seen := 0; seen < c.middle; seen += int(p.words[c.word] / simd.FirstWord) {
		c.word++
	}
	c.Key = p.key(c.middle)
	return nil
}

// Release lets go of the vector, and keeps the buffer.
func (c *Cursor) Release() { *c = Cursor{buf: c.buf} }

// turn goes to the start of the next page.
func (c *Cursor) turn() error {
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
	c.page = page{middles: take[uint64](&b, int(e.middles)), patches: take[float64](&b, int(e.patches))}
	if v.longKeys() {
		c.page.high = take[uint32](&b, int(e.middles))
	}
	c.page.words = take[uint32](&b, int(e.words)+simd.Slack)
	c.Key, c.next, c.middle, c.word = e.firstKey, c.next+1, 0, 0
	return nil
}

// Prefetch asks for what Middles and Words will read next to be cached.
func (c *Cursor) Prefetch() {
	if c.Key != End {
		simd.Prefetch(&c.page.middles[c.middle], &c.page.words[c.word])
	}
}

// Middles returns the next middles that are on this page and below limit, but
// no more than most: packed with the low bits of their keys, and the high bits
// if there are any. It does not move c.
func (c *Cursor) Middles(limit uint64, most int) (middles []uint64, high []uint32) {
	p := &c.page
	middles = p.middles[c.middle:min(len(p.middles), c.middle+most)]
	n := 0
	if len(p.high) == 0 {
		for n < len(middles) && middles[n]>>simd.MaskBits < limit {
			n++
		}
		return middles[:n], nil
	}
	for n < len(middles) && p.key(c.middle+n) < limit {
		n++
	}
	return middles[:n], p.high[c.middle:][:n]
}

// MostWords is the room that Words needs for its results.
const MostWords = pageWords + simd.Slack

// Words moves c past len(bases) of those middles, and gives their words as
// simd.Unit.Unpack does.
func (c *Cursor) Words(unit simd.Unit, rows []uint32, values []float64, bases []uint32) (int, error) {
	n := c.page.unpack(unit, &c.vector.Summary, c.word, rows[:MostWords], values[:MostWords], bases)
	c.middle, c.word = c.middle+len(bases), c.word+n
	if c.middle == len(c.page.middles) {
		return n, c.turn()
	}
	c.Key = c.page.key(c.middle)
	return n, nil
}

func (p *page) unpack(unit simd.Unit, s *Summary, from int, rows []uint32, values []float64, bases []uint32) int {
	words := p.words[from:]
	n, patched := unit.Unpack(rows, values, words, bases, s.Scale, s.Shift)
	if patched {
		for i, w := range words[:n] {
			if w>>simd.DenShift%(1<<simd.DenBits) == 0 {
				values[i] = simd.Value(p.patches[w>>simd.NumShift%(1<<simd.NumBits)], s.Scale, s.Shift)
			}
		}
	}
	return n
}
