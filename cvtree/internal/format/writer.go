package format

import (
	"bufio"
	"io"
	"slices"

	"github.com/zeebo/xxh3"

	"allpairs/cvtree/internal/simd"
)

// A page ends before a core that might not fit. It also ends with a segment, unless
// there have been under leastKmers since the last segment that ended one.
const (
	fullKmers  = pageKmers - simd.Codes
	leastKmers = 256
)

// A Writer stores a vector a page at a time. It can be reused.
type Writer struct {
	out     *bufio.Writer
	unit    simd.Unit
	summary Summary
	hash    *xxh3.Hasher
	index   []entry
	offset  int64

	page     page
	limit    uint64 // the first key after the page's segment
	aligned  int64  // the k-mers up to the last page that ended with its segment
	mark     uint32 // for the next k-mer
	expected int64  // k-mers that the masks so far expect

	rows, firstRows []uint32 // for unpacking a page
	values          []float64
}

// NewWriter returns a Writer that is ready for Start.
func NewWriter() *Writer {
	const room = pageKmers + simd.Slack
	return &Writer{
		out: bufio.NewWriterSize(nil, 64<<10), hash: xxh3.New(),
		page: page{cores: make([]uint64, 0, pageKmers), kmers: make([]uint32, 0, room+1)},
		rows: make([]uint32, room), firstRows: make([]uint32, room), values: make([]float64, room),
	}
}

// Start begins a vector.
func (w *Writer) Start(out io.Writer, unit simd.Unit, shape Shape, scale, shift float64) {
	w.out.Reset(out)
	w.hash.Reset()
	w.unit, w.summary = unit, Summary{Shape: shape, Scale: scale, Shift: shift}
	w.index, w.offset, w.limit, w.aligned, w.expected = w.index[:0], 0, 0, 0, 0
	w.clearPage()
}

// Core begins a core, whose key must be the highest so far. Kmer must be
// called at least once before the next.
func (w *Writer) Core(key, masks uint64) {
	p := &w.page
	if kmers := w.summary.Kmers + int64(len(p.kmers)); key >= w.limit && kmers-w.aligned >= leastKmers {
		w.aligned = kmers
		w.flush()
	} else if len(p.kmers) > fullKmers {
		w.flush()
	}
	if key >= w.limit {
		w.limit = w.summary.SegmentStart(w.summary.segmentOf(key) + 1)
	}
	p.cores, w.mark = append(p.cores, key<<simd.MaskBits|masks), simd.FirstKmer
	if w.summary.longKeys() {
		p.high = append(p.high, uint32(key>>lowKeyBits))
	}
}

// Kmer adds a k-mer, with the ratio num/den.
func (w *Writer) Kmer(code int, num, den uint64) {
	p := &w.page
	if num >= 1<<simd.NumBits || den >= 1<<simd.DenBits {
		excess := float64(num - den)
		if num < den {
			excess = -float64(den - num)
		}
		p.patches = append(p.patches, excess/float64(den))
		num, den = uint64(len(p.patches)-1), 0
	}
	p.kmers, w.mark = append(p.kmers, w.mark|uint32(code)|uint32(num<<simd.NumShift|den<<simd.DenShift)), 0
}

// Append is a quick way to add the cores of a composition vector, given as
// for simd.Pack. It returns how many occurrences it took, which is none if the
// first core needs Core and Kmer.
func Append[O simd.Occurrence](w *Writer, distinct []O, repeats []uint32) int {
	p, limit := &w.page, O(w.limit<<simd.FlankBits)
	if len(p.kmers) > fullKmers || distinct[0] >= limit || w.summary.longKeys() {
		return 0
	}
	if distinct[len(distinct)-1] >= limit {
		n, _ := slices.BinarySearch(distinct, limit)
		distinct = distinct[:n]
	}
	cores, kmers := len(p.cores), len(p.kmers)
	done := simd.Pack(w.unit, p.cores[cores:], p.kmers[kmers:], fullKmers-kmers, distinct, repeats, int(w.summary.Alphabet))
	p.cores, p.kmers = p.cores[:cores+done.Cores], p.kmers[:kmers+done.Kmers]
	return done.Occurrences
}

// Err returns the first error that the output gave.
func (w *Writer) Err() error {
	_, err := w.out.Write(nil)
	return err
}

// Finish ends the vector.
func (w *Writer) Finish(source Source) (Summary, error) {
	if len(w.page.kmers) > 0 {
		w.flush()
	}
	s, hash := &w.summary, w.hash.Sum128()
	s.Source, s.Hash = source, [2]uint64{hash.Hi, hash.Lo}
	if w.expected > 0 {
		s.Squares += float64(w.expected - s.Kmers) // each of these is -1
	}
	w.out.Write(bytesOf(w.index))
	w.out.Write(bytesOf([]trailer{{*s, int64(len(w.index)), version}}))
	err := w.out.Flush()
	w.out.Reset(nil)
	return *s, err
}

func (w *Writer) flush() {
	p := &w.page
	e := entry{
		firstKey: p.key(0), lastKey: p.key(len(p.cores) - 1), offset: w.offset,
		cores: uint16(len(p.cores)), patches: uint16(len(p.patches)), kmers: uint16(len(p.kmers)),
	}
	for range simd.Slack + (len(p.kmers)+len(p.high))%2 {
		p.kmers = append(p.kmers, simd.FirstKmer|1<<simd.DenShift)
	}
	w.measure()
	for _, part := range [...][]byte{bytesOf(p.cores), bytesOf(p.patches), bytesOf(p.high), bytesOf(p.kmers)} {
		w.out.Write(part) // an error stays until Err or Finish
		w.hash.Write(part)
		w.offset += int64(len(part))
	}
	e.size = uint16((w.offset - e.offset) / 8)
	w.index = append(w.index, e)
	w.clearPage()
}

func (w *Writer) clearPage() {
	p := &w.page
	p.cores, p.patches, p.high, p.kmers = p.cores[:0], p.patches[:0], p.high[:0], p.kmers[:0]
}

// measure adds the page's values, as a reader will see them, to the summary.
func (w *Writer) measure() {
	s := &w.summary
	n := w.page.unpack(w.unit, s, 0, w.rows, w.values, w.firstRows[:len(w.page.cores)])
	sum, squares := w.unit.Moments(w.values[:n])
	s.Kmers, s.Sum, s.Squares = s.Kmers+int64(n), s.Sum+sum, s.Squares+squares
	for _, m := range w.page.cores {
		w.expected += int64(simd.Expects(m))
	}
}
