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
	"unsafe"

	"allpairs/cvtree/internal/layout"
	"allpairs/cvtree/internal/pages"
	"allpairs/cvtree/internal/simd"
)

// Break is the letter that no word reaches across.
const Break = simd.Break

// EndOfRecord is the byte that follows each record of a text.
const EndOfRecord = '\n'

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
	K    int
	Size int    // of the alphabet
	Gaps string // bytes that are read as if they were not there

	// Strands gives each byte's letter, below Size or Break, in a table fit for
	// simd.Unit.Translate. A second table reads the text backwards as well.
	Strands [][256]byte

	Values Values
	Unit   simd.Unit
	Source layout.Source
}

// ErrNoWords says that the text has no K letters in a row.
var ErrNoWords = errors.New("no words")

const (
	leastMemory = 64 << 10
	bucketBits  = 10
	bucketGoal  = 4096 // occurrences, which sort within the first-level cache
)

type builder[O simd.Occurrence] struct {
	Recipe
	ctx    context.Context
	text   *io.SectionReader
	keys   uint64
	totals totals
	writer *layout.Writer

	// Space that outlives a vector: page faults cost as much as sorting.
	arena        []O
	repeats      []uint32
	raw, letters [chunkRoom]byte
	found        [chunkRoom]O
	digits       [1 << digitBits]uint32
	sides        simd.SideCounts
}

var narrowBuilders, wideBuilders sync.Pool

// Build writes the vector of a text, using about the given bytes of memory.
func Build(ctx context.Context, w io.Writer, text *io.SectionReader, r Recipe, memory int64) (layout.Summary, error) {
	keys := uint64(1)
	for range r.K - 2 {
		keys *= uint64(r.Size)
	}
	if keys < 1<<(32-simd.SideBits) {
		return build[uint32](ctx, &narrowBuilders, w, text, r, keys, memory)
	}
	return build[uint64](ctx, &wideBuilders, w, text, r, keys, memory)
}

func build[O simd.Occurrence](ctx context.Context, pool *sync.Pool, w io.Writer, text *io.SectionReader, r Recipe, keys uint64, memory int64) (layout.Summary, error) {
	b, ok := pool.Get().(*builder[O])
	if !ok {
		b = &builder[O]{writer: layout.NewWriter()}
	}
	defer func() {
		b.ctx, b.text = nil, nil
		pool.Put(b)
	}()
	b.Recipe, b.ctx, b.text, b.keys = r, ctx, text, keys
	most := text.Size() * int64(len(r.Strands))
	space := b.allot(most, max(memory, leastMemory)/int64(unsafe.Sizeof(O(0))))

	h, err := b.survey(0, keys, most)
	if err != nil {
		return layout.Summary{}, err
	}
	if b.totals.words == 0 {
		return layout.Summary{}, ErrNoWords
	}
	scale, shift := 1.0, 1.0 // a value is its ratio
	if r.Values == Composition {
		shift = b.totals.excess()
		scale += shift
	}
	b.writer.Start(w, r.Unit, layout.Shape{Letters: int64(r.Size), Keys: keys}, scale, shift)
	if err := b.write(h, space); err != nil {
		return layout.Summary{}, err
	}
	return b.writer.Finish(r.Source)
}

// allot returns the space in which to count at most so many occurrences, given room for so many.
func (b *builder[O]) allot(most, room int64) []O {
	size := min(room, most+most/4+leastMemory/8)
	if int64(len(b.arena)) < size {
		b.arena = nil // the collector may need it for the new one
		b.arena = pages.Make[O](min(room, size+size/4))
	}
	return b.arena[:size]
}

// A histogram counts the occurrences in buckets of 1<<shift keys from lo on.
type histogram struct {
	lo     uint64
	shift  int
	counts []int64
}

func (h histogram) start(bucket int) uint64 { return h.lo + uint64(bucket)<<h.shift }

// survey makes the histogram of a range of keys that has about so many occurrences.
func (b *builder[O]) survey(lo, keys uint64, about int64) (histogram, error) {
	shift := max(0, bits.Len64(keys-1)-min(bucketBits, bits.Len64(uint64(about/bucketGoal))))
	h := histogram{lo, shift, make([]int64, (keys-1)>>shift+1)}
	return h, b.scan(lo, keys, func(found []O) { count(h.counts, found, lo<<simd.SideBits, shift+simd.SideBits) })
}

//go:noinline
func count[O simd.Occurrence](counts []int64, found []O, lo uint64, shift int) {
	for _, o := range found {
		counts[(uint64(o)-lo)>>(shift&63)]++
	}
}

// write takes as many buckets at a time as the space allows.
func (b *builder[O]) write(h histogram, space []O) error {
	for first := 0; first < len(h.counts); {
		last, total, largest := first, int64(0), int64(0)
		for _, n := range h.counts[first:] {
			if total+n+max(largest, n) > int64(len(space)) || n > min(largestSort, max(int64(len(space))/4, leastMemory/8)) {
				break
			}
			last, total, largest = last+1, total+n, max(largest, n)
		}
		// A table with a cell for every word does better where words repeat a lot.
		cells := b.cellsPerKey() << h.shift
		tabled := first + int(min(int64(len(h.counts)-first), int64(len(space))/cells))
		var err error
		switch {
		case tabled > last || tabled == last && total > cells*int64(last-first):
			last = tabled
			err = b.writeByTable(h.start(first), space[:cells*int64(last-first)])
		case last == first:
			last++
			err = b.writeFiner(h.start(first), 1<<h.shift, space)
		case total > 0:
			err = b.writeBySorting(histogram{h.start(first), h.shift, h.counts[first:last]}, space[:total], space[total:][:largest])
		}
		if err != nil {
			return err
		}
		first = last
	}
	return nil
}

func (b *builder[O]) writeFiner(lo, keys uint64, space []O) error {
	h, err := b.survey(lo, keys, bucketGoal<<bucketBits)
	if err != nil {
		return err
	}
	return b.write(h, space)
}

// check is called often enough for a stop to be quick.
func (b *builder[O]) check() error {
	if err := b.writer.Err(); err != nil {
		return err
	}
	return b.ctx.Err()
}
