package layout

import (
	"bufio"
	"io"
	"math/bits"

	"github.com/zeebo/xxh3"

	"allpairs/cvtree/internal/simd"
)

const (
	mostWords  = 1 << simd.CodeBits // more than any middle has
	leastWords = 256                // in a page that ends because its segment does
)

// A Writer stores a vector a page at a time. It can be used again and again.
type Writer struct {
	out     *bufio.Writer
	unit    simd.Unit
	summary Summary
	hash    *xxh3.Hasher
	index   []entry
	offset  int64

	page     page
	limit    uint64 // the first key after the page's segment
	expected int64  // words that the masks so far expect

	rows, bases []uint32 // for unpacking a page
	values      []float64
}

// NewWriter returns a Writer that is ready for Start.
func NewWriter() *Writer {
	const room = pageWords + simd.Slack
	return &Writer{
		out: bufio.NewWriterSize(nil, 64<<10), hash: xxh3.New(),
		page: page{words: make([]uint32, 0, room+1)},
		rows: make([]uint32, room), bases: make([]uint32, room), values: make([]float64, room),
	}
}

// Start begins a vector.
func (w *Writer) Start(out io.Writer, unit simd.Unit, shape Shape, scale float64) {
	w.out.Reset(out)
	w.hash.Reset()
	w.unit, w.summary = unit, Summary{Shape: shape, Scale: scale}
	w.index, w.offset, w.limit, w.expected = w.index[:0], 0, 0, 0
	w.clearPage()
}

// Middle begins a middle, whose key must be the highest so far, and returns
// where to pack its words. Words must be called next.
func (w *Writer) Middle(key, masks uint64) *[mostWords]uint32 {
	p := &w.page
	if n := len(p.words); n > pageWords-mostWords || n >= leastWords && key >= w.limit {
		w.flush()
	}
	if len(p.words) < leastWords && key >= w.limit {
		w.limit = w.summary.SegmentStart(int((key*Segments+Segments-1)/w.summary.Keys) + 1)
	}
	p.middles = append(p.middles, key<<simd.MaskBits|masks)
	if w.summary.longKeys() {
		p.high = append(p.high, uint32(key>>lowKeyBits))
	}
	w.expected += int64(bits.OnesCount64(masks&simd.BeforeMasks) * bits.OnesCount64(masks&^simd.BeforeMasks))
	return (*[mostWords]uint32)(p.words[len(p.words):][:mostWords])
}

// Pack returns a word of the present middle, with the ratio num/den.
func (w *Writer) Pack(code uint16, num, den uint64) uint32 {
	if num >= 1<<simd.NumBits || den >= 1<<simd.DenBits {
		w.page.patches = append(w.page.patches, float64(num)/float64(den))
		num, den = uint64(len(w.page.patches)-1), 0
	}
	return uint32(code) | uint32(num<<simd.NumShift|den<<simd.DenShift)
}

// Words ends a middle, for which n words, at least one, have been packed.
func (w *Writer) Words(n int) {
	first := len(w.page.words)
	w.page.words = w.page.words[:first+n]
	w.page.words[first] |= simd.FirstWord
}

// Err returns the first error that the output gave.
func (w *Writer) Err() error {
	_, err := w.out.Write(nil)
	return err
}

// Finish ends the vector.
func (w *Writer) Finish(source Source) (Summary, error) {
	if len(w.page.words) > 0 {
		w.flush()
	}
	s, hash := &w.summary, w.hash.Sum128()
	s.Source, s.Hash = source, [2]uint64{hash.Hi, hash.Lo}
	if w.expected > 0 {
		s.Squares += float64(w.expected - s.Words) // each of these is -1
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
		firstKey: p.key(0), offset: w.offset,
		middles: uint16(len(p.middles)), patches: uint16(len(p.patches)), words: uint16(len(p.words)),
	}
	for range simd.Slack + (len(p.words)+len(p.high))%2 {
		p.words = append(p.words, simd.FirstWord|1<<simd.DenShift)
	}
	w.measure()
	for _, part := range [...][]byte{bytesOf(p.middles), bytesOf(p.patches), bytesOf(p.high), bytesOf(p.words)} {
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
	p.middles, p.patches, p.high, p.words = p.middles[:0], p.patches[:0], p.high[:0], p.words[:0]
}

// measure adds the page's values, as a reader will see them, to the summary.
func (w *Writer) measure() {
	s := &w.summary
	n := w.page.unpack(w.unit, s, 0, w.rows, w.values, w.bases[:len(w.page.middles)])
	w.values[n] = 0
	var sum0, sum1, squares0, squares1 float64
	for v := w.values[:n+n%2]; len(v) >= 2; v = v[2:] {
		sum0, squares0 = sum0+v[0], squares0+float64(v[0]*v[0])
		sum1, squares1 = sum1+v[1], squares1+float64(v[1]*v[1])
	}
	s.Words += int64(n)
	s.Sum += sum0 + sum1
	s.Squares += squares0 + squares1
}
