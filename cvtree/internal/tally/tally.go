// Package tally counts the words of a text and writes them as a vector.
//
// It sorts the occurrences of middles, so that all that is known of a middle
// comes together. What does not fit in memory is done a range of keys at a
// time, by reading the text again; the bytes written are the same.
package tally

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"

	"allpairs/cvtree/internal/layout"
	"allpairs/cvtree/internal/simd"
)

// What a byte of text may stand for, besides a letter.
const (
	Break = 1<<letterBits - 1 // no word reaches across it
	Gap   = 0xff              // as if it were not there
)

// Values says what a vector holds for each word.
type Values int

// The kinds of value.
const (
	Composition Values = iota // observed over expected, less one
	Counts
	Presence
)

// A Recipe says how to make a vector.
type Recipe struct {
	K       int
	Letters *[256]byte // each byte's letter, or Break or Gap

	// Strands gives each letter's group, below Size, and Break for Break. A
	// second table is for reading the text backwards as well.
	Strands [][Break + 1]byte
	Size    int

	Values Values
	Unit   simd.Unit
	Source layout.Source

	keys uint64
}

// ErrNoWords says that the text has no K letters in a row.
var ErrNoWords = errors.New("no words")

const (
	leastMemory = 64 << 10
	bucketBits  = 10
	bucketGoal  = 2048 // occurrences, which sort within the first-level cache

	// The bytes that an occurrence needs while it waits, and as it is sorted.
	waitingBytes, sortingBytes = 8, 16
)

type builder struct {
	Recipe
	ctx    context.Context
	text   *io.SectionReader
	memory int64

	scanner     scanner
	writer      *layout.Writer
	waiting     []uint64
	spare, ends []uint64
	digits      [1 << digitBits]uint32
}

var builders = sync.Pool{New: func() any { return &builder{writer: layout.NewWriter()} }}

// Build writes the vector of a text, which must end with a Break, using about
// the given bytes of memory.
func Build(ctx context.Context, w io.Writer, text *io.SectionReader, r Recipe, memory int64) (layout.Summary, error) {
	b := builders.Get().(*builder)
	defer func() {
		b.ctx, b.text = nil, nil
		builders.Put(b)
	}()
	b.Recipe, b.ctx, b.text, b.memory = r, ctx, text, max(memory, leastMemory)
	b.keys = 1
	for range r.K - 2 {
		b.keys *= uint64(r.Size)
	}

	h, t, err := b.survey(0, b.keys, text.Size()*int64(len(r.Strands)))
	if err != nil {
		return layout.Summary{}, err
	}
	if t.words == 0 {
		return layout.Summary{}, ErrNoWords
	}
	shape, scale := layout.Shape{Letters: int64(r.Size), Keys: b.keys}, 1.0
	if r.Values == Composition {
		shape.Shift = 1
		scale = float64(t.sides) * float64(t.sides) / (float64(t.words) * float64(t.middles))
	}
	b.writer.Start(w, r.Unit, shape, scale)
	if err := b.write(h); err != nil {
		return layout.Summary{}, err
	}
	return b.writer.Finish(r.Source)
}

// A histogram counts the occurrences in buckets of 1<<shift keys from lo on.
type histogram struct {
	lo     uint64
	shift  int
	counts []int64
}

func (h histogram) start(bucket int) uint64 { return h.lo + uint64(bucket)<<h.shift }

// survey makes the histogram of a range of keys that has about so many occurrences.
func (b *builder) survey(lo, keys uint64, about int64) (histogram, totals, error) {
	shift := max(0, bits.Len64(keys-1)-min(bucketBits, bits.Len64(uint64(about/bucketGoal))))
	h := histogram{lo, shift, make([]int64, (keys-1)>>shift+1)}
	t, err := b.scanner.scan(b.ctx, b.text, &b.Recipe, func(found []uint64) {
		count(h.counts, found, lo<<sideBits, shift+sideBits)
	})
	return h, t, err
}

func count(counts []int64, found []uint64, lo uint64, shift int) {
	for _, o := range found {
		if i := (o - lo) >> (shift & 63); i < uint64(len(counts)) {
			counts[i]++
		}
	}
}

// write takes as many buckets at a time as memory allows.
func (b *builder) write(h histogram) error {
	for first := 0; first < len(h.counts); {
		last, total, largest := first, int64(0), int64(0)
		for _, n := range h.counts[first:] {
			if (total+n)*waitingBytes+max(largest, n)*sortingBytes > b.memory || n > largestSort {
				break
			}
			last, total, largest = last+1, total+n, max(largest, n)
		}
		// A table with a cell for every word does better where words repeat a lot.
		tabled := min(len(h.counts), first+int(b.memory/(8*b.cellsPerKey())>>h.shift))
		var err error
		switch {
		case tabled > last || tabled == last && total > b.cellsPerKey()<<h.shift*int64(last-first):
			last = tabled
			err = b.writeByTable(h.start(first), uint64(last-first)<<h.shift)
		case last == first:
			last++
			err = b.writeFiner(h.start(first), 1<<h.shift, h.counts[first])
		case total > 0:
			err = b.writeBySorting(histogram{h.start(first), h.shift, h.counts[first:last]}, total, largest)
		}
		if err != nil {
			return err
		}
		first = last
	}
	return nil
}

func (b *builder) writeFiner(lo, keys uint64, occurrences int64) error {
	h, _, err := b.survey(lo, keys, max(occurrences, bucketGoal<<bucketBits))
	if err != nil {
		return err
	}
	return b.write(h)
}

// check is called often enough for a stop to be quick.
func (b *builder) check() error {
	if err := b.writer.Err(); err != nil {
		return err
	}
	return b.ctx.Err()
}

// sized returns n elements, those of *buf if it has enough.
func (b *builder) sized(buf *[]uint64, n int64) []uint64 {
	if int64(cap(*buf)) < n {
		*buf = nil // the collector may need it for the new one
		*buf = make([]uint64, max(n, min(n+n/4, b.memory/8)))
	}
	return (*buf)[:n]
}
