// Package count counts the k-mers of a text and writes them as a vector.
//
// It sorts the occurrences of cores, so that each core's k-mers and
// flanking residues come together. What does not fit in memory is done a range of keys at a
// time, by reading the text again; the bytes written are the same.
//
// Sampling drops cores as the text is read, so that only the rest are sorted.
package count

import (
	"context"
	"errors"
	"io"
	"math/bits"
	"sync"
	"unsafe"

	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/simd"
	"allpairs/internal/sys/hugepage"
)

// EndOfRecord is the byte that follows each record of a text.
const EndOfRecord = '\n'

// Values says what a vector holds for each k-mer.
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

	// Strands gives each byte's residue, below Size or Break, in a table fit for
	// simd.Unit.Translate. A second table reads the text backwards as well.
	Strands [][256]byte

	// Sample, if it is above 1, keeps one k-mer in so many: see coreRate.
	Sample int

	Values Values
	Unit   simd.Unit
	Source format.Source
}

// Cores returns how many cores are possible, before any sampling.
func (r Recipe) Cores() uint64 {
	cores := uint64(1)
	for range r.K - 2 {
		cores *= uint64(r.Size)
	}
	return cores
}

// ErrNoKmers says that the text has no K residues in a row.
var ErrNoKmers = errors.New("no k-mers")

const (
	leastMemory = 64 << 10
	bucketBits  = 10
	bucketGoal  = 4096 // occurrences, which sort within the first-level cache
)

type builder[O simd.Occurrence] struct {
	Recipe
	ctx    context.Context
	text   *io.SectionReader
	cores  uint64 // that are possible
	keys   uint64 // one for each core that is kept
	totals totals // of the whole text
	writer *format.Writer

	// With sampling: that of the whole text, and the sample itself if it fits in the arena.
	checksum uint32
	kept     []O

	// Space that outlives a vector: page faults cost as much as sorting.
	arena         []O
	repeats       []uint32
	raw, residues [chunkRoom]byte
	found         [chunkRoom]O
	digits        [1 << digitBits]uint32
	flanks        simd.FlankCounts
}

var narrowBuilders, wideBuilders sync.Pool

// Build writes the vector of a text, using about the given bytes of memory.
func Build(ctx context.Context, w io.Writer, text *io.SectionReader, r Recipe, memory int64) (format.Summary, error) {
	if r.Cores() < 1<<(32-simd.FlankBits) {
		return build[uint32](ctx, &narrowBuilders, w, text, r, memory)
	}
	return build[uint64](ctx, &wideBuilders, w, text, r, memory)
}

func build[O simd.Occurrence](ctx context.Context, pool *sync.Pool, w io.Writer, text *io.SectionReader, r Recipe, memory int64) (format.Summary, error) {
	b, ok := pool.Get().(*builder[O])
	if !ok {
		b = &builder[O]{writer: format.NewWriter()}
	}
	defer func() {
		b.ctx, b.text, b.kept = nil, nil, nil
		pool.Put(b)
	}()
	rate := uint64(r.coreRate())
	b.Recipe, b.ctx, b.text, b.cores, b.keys = r, ctx, text, r.Cores(), (r.Cores()+rate-1)/rate

	h, space, err := b.firstScan(max(memory, leastMemory) / int64(unsafe.Sizeof(O(0))))
	if err != nil {
		return format.Summary{}, err
	}
	if b.totals.kmers == 0 {
		return format.Summary{}, ErrNoKmers
	}
	scale, shift := 1.0, 1.0 // a value is its ratio
	if r.Values == Composition {
		shift = b.totals.excess()
		scale += shift
	}
	b.writer.Start(w, r.Unit, format.Shape{Alphabet: int64(r.Size), Keys: b.keys}, scale, shift)
	if err := b.write(h, space); err != nil {
		return format.Summary{}, err
	}
	r.Source.Checksum = uint64(b.checksum)
	return b.writer.Finish(r.Source)
}

// firstScan finds the totals and the histogram of all keys. It returns them with
// space to count in, which is for no more than room occurrences.
func (b *builder[O]) firstScan(room int64) (h histogram, space []O, err error) {
	most := b.text.Size() * int64(len(b.Strands))
	if b.Sample > 1 {
		about := most / int64(b.coreRate())
		return b.keepSample(about, b.reserve(sampleRoom*about, room))
	}
	h, err = b.newHistogram(0, b.keys, most)
	return h, b.reserve(most+most/4, room), err
}

// reserve returns space for a little over so many occurrences, or as much of it as room allows.
func (b *builder[O]) reserve(wanted, room int64) []O {
	size := min(room, wanted+leastMemory/8)
	if int64(len(b.arena)) < size {
		b.arena = nil // the collector may need it for the new one
		b.arena = hugepage.Make[O](min(room, size+size/4))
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

// emptyHistogram has buckets for a range of keys that has about so many occurrences.
func emptyHistogram(lo, keys uint64, about int64) histogram {
	shift := max(0, bits.Len64(keys-1)-min(bucketBits, bits.Len64(uint64(about/bucketGoal))))
	return histogram{lo, shift, make([]int64, (keys-1)>>shift+1)}
}

// newHistogram fills an emptyHistogram.
func (b *builder[O]) newHistogram(lo, keys uint64, about int64) (histogram, error) {
	h := emptyHistogram(lo, keys, about)
	return h, b.scan(lo, keys, func(found []O) { count(h.counts, found, lo<<simd.FlankBits, h.shift+simd.FlankBits) })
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
		// A table with a cell for every k-mer does better where k-mers repeat a lot.
		cells := b.cellsPerKey() << h.shift
		tabled := first + int(min(int64(len(h.counts)-first), int64(len(space))/cells))
		var err error
		switch {
		case tabled > last || tabled == last && total > cells*int64(last-first):
			last = tabled
			err = b.writeByTable(h.start(first), space[:cells*int64(last-first)])
		case last == first:
			last++
			err = b.writeSubdivided(h.start(first), 1<<h.shift, space)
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

func (b *builder[O]) writeSubdivided(lo, keys uint64, space []O) error {
	h, err := b.newHistogram(lo, keys, bucketGoal<<bucketBits)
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
