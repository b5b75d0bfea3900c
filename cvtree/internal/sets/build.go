package sets

import (
	"context"
	"errors"
	"io"
	"math"
	"math/bits"
	"slices"
	"sync"

	"allpairs/cvtree/internal/count"
	"allpairs/internal/sys/hugepage"
)

// A Recipe says how to make a set. Of count.Recipe, it ignores Values.
type Recipe struct {
	count.Recipe

	// Split makes the keys contexts: k-mers, of an odd length, without their central
	// residue. A context that occurs with two different centres is left out.
	Split bool

	// Canonical counts a k-mer and its reverse complement as one, if there are two strands.
	Canonical bool
}

var errTooMany = errors.New("it has over 2 billion different k-mers, which is past the limit for this metric; use --sample")

const (
	bucketGoal = 96      // members, up to twice that: their duplicates are found in the first-level cache
	leastRoom  = 1 << 13 // members
	mostRoom   = 1 << 25 // with more, the buckets' ends miss the cache more than another pass costs
	roomBytes  = 16      // of memory that Build takes for each k-mer, to read the text only once
)

type builder struct {
	Recipe
	Shape
	ctx  context.Context
	text *io.SectionReader

	shift    int64    // from a member to its bucket
	ends     []uint32 // of the buckets that are written
	written  int64    // members
	windows  int64
	checksum uint64

	// Space that outlives a set: page faults cost as much as the rest.
	held, spare   []uint64
	starts        []uint32
	table         []uint32
	packed        []byte
	raw, residues [chunkRoom]byte
	halves        [chunkRoom]uint64
	found         [2 * chunkRoom]uint64
}

var builders = sync.Pool{New: func() any { return new(builder) }}

// Build writes the set of a text, using about the given bytes of memory. What does not
// fit is done a range of buckets at a time, by reading the text again.
func Build(ctx context.Context, w io.Writer, text *io.SectionReader, r Recipe, memory int64) (Summary, error) {
	b := builders.Get().(*builder)
	defer func() {
		b.ctx, b.text = nil, nil
		builders.Put(b)
	}()
	b.Recipe, b.Shape, b.ctx, b.text, b.ends, b.written = r, r.shape(), ctx, text, b.ends[:0], 0
	expected := text.Size() / int64(max(r.Sample, 1))
	if !r.Canonical {
		expected *= int64(len(r.Strands))
	}
	t := trailer{Summary: Summary{Shape: b.Shape, Source: r.Source}, Magic: magic}
	t.BucketBits = min(int64(bits.Len64(min(uint64(expected), power(r.Size, r.K))/(2*bucketGoal))), b.KeyBits-1)
	for i := range t.Segments {
		t.Segments[i] = math.MaxUint64
	}
	b.shift = b.KeyBits - t.BucketBits + b.CentreBits

	wanted := expected + expected/8 + 2*chunkRoom // a sample may be larger by chance
	room := min(wanted, mostRoom, max(memory/roomBytes, leastRoom+2*chunkRoom))
	if int64(cap(b.held)) < room {
		b.held, b.spare = nil, nil // the collector may need them for the new ones
		size := min(room+room/4, max(room, memory/roomBytes))
		b.held, b.spare = hugepage.Make[uint64](size), hugepage.Make[uint64](size)
	}
	buckets := 1 << t.BucketBits
	for step := max(1, int(float64(buckets)*float64(room)/float64(wanted))); len(b.ends) < buckets; {
		if err := b.writeBuckets(w, min(step, buckets-len(b.ends)), int(room), t.memberBytes()); err != nil {
			return Summary{}, err
		}
	}
	if b.windows == 0 {
		return Summary{}, count.ErrNoKmers
	}
	t.Members, t.Source.Checksum = b.written, b.checksum
	_, err := w.Write(appendTail(b.packed[:0], b.ends, t))
	return t.Summary, err
}

// writeBuckets reads the text for the next so many buckets. It holds about room members.
func (b *builder) writeBuckets(w io.Writer, buckets, room, width int) error {
	first := uint64(len(b.ends))
	b.held = b.held[:0]
	err := b.scan(func(found []uint64) error {
		if first > 0 || uint64(buckets)<<b.shift < 1<<(b.KeyBits+b.CentreBits) {
			found = within(found, first<<b.shift, (first+uint64(buckets))<<b.shift)
		}
		if len(b.held)+len(found) > room { // a repeat fills some buckets beyond their share
			b.removeDuplicates(first, buckets)
			room = max(room, len(b.held)+len(b.held)/4+len(found))
		}
		b.held = append(b.held, found...)
		return nil
	})
	if err != nil {
		return err
	}
	b.removeDuplicates(first, buckets)
	start := uint32(0)
	b.packed = b.packed[:0]
	for i, end := range b.starts[:buckets] {
		b.pack(b.held[start:end], width)
		if b.ends, start = append(b.ends, uint32(b.written)), end; b.written > math.MaxInt32 {
			return errTooMany
		}
		if len(b.packed) >= 64<<10 || i == buckets-1 {
			if _, err := w.Write(b.packed); err != nil {
				return err
			}
			b.packed = b.packed[:0]
		}
	}
	return nil
}

// pack appends the low bytes of the members of a bucket, but for those with two centres.
//
//go:noinline
func (b *builder) pack(members []uint64, width int) {
	start := len(b.packed)
	packed, at, centre := slices.Grow(b.packed, len(members)*width+8)[:start+len(members)*width+8], start, uint64(1)<<b.CentreBits-1
	for _, m := range members {
		le.PutUint64(packed[at:at+8], m)
		at += width * one(m&centre != ambiguous)
	}
	b.packed, b.written = packed[:at], b.written+int64((at-start)/width)
}
