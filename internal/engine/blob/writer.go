package blob

import (
	"bufio"

	"golang.org/x/sys/unix"
)

const (
	alignment  = 64
	page       = 2 << 20 // memory is paid for in huge pages
	regionSize = 256 << 20
	spillSize  = 256 << 10
)

// A Writer makes one blob after another, for one goroutine. Each writer has its
// own region, so a blob of unknown size can grow where it lies.
type Writer struct {
	arena *Arena

	region     []byte
	start, end int // of the current blob
	paid       int // how much of the region the budget covers

	spill   *Blob // the current blob, once memory has run out
	spiller *bufio.Writer
}

// NewWriter returns a writer that fills this arena.
func (a *Arena) NewWriter() *Writer { return &Writer{arena: a} }

// Write adds to the current blob.
func (w *Writer) Write(p []byte) (int, error) {
	if w.spill == nil {
		if w.grow(len(p)) {
			return copy(w.region[w.end-len(p):], p), nil
		}
		w.startSpilling()
	}
	return w.spiller.Write(p)
}

// Finish returns the blob that was written, or why it could not be kept.
func (w *Writer) Finish() (*Blob, error) {
	if b := w.spill; b != nil {
		w.spill = nil
		return b, w.spiller.Flush()
	}
	b := &Blob{Size: int64(w.end - w.start), Data: w.region[w.start:w.end:w.end]}
	w.end = roundUp(w.end, alignment)
	w.start = w.end
	return b, nil
}

// Reserve returns a blob of a known size, for the caller to fill.
func (w *Writer) Reserve(size int64) (*Blob, error) {
	if w.grow(int(size)) {
		return w.Finish()
	}
	b := new(Blob)
	return b, w.arena.extend(b, size)
}

// grow makes room for n more bytes in memory, if the budget allows.
func (w *Writer) grow(n int) bool {
	if w.end+n > len(w.region) && !w.move(w.end-w.start+n) {
		return false
	}
	if owed := roundUp(w.end+n, page) - w.paid; owed > 0 {
		if !w.arena.spend(owed) {
			return false
		}
		w.paid += owed
	}
	w.end += n
	return true
}

// move takes the current blob to a new region with room for size bytes.
func (w *Writer) move(size int) bool {
	cost := roundUp(size, page)
	if !w.arena.spend(cost) {
		return false
	}
	region := w.arena.mapRegion(max(regionSize, 2*cost))
	if region == nil {
		w.arena.spend(-cost)
		return false
	}
	length := copy(region, w.region[w.start:w.end])
	if unused := w.region[roundUp(w.start, page):w.paid]; unix.Madvise(unused, unix.MADV_DONTNEED) == nil {
		w.arena.spend(-len(unused))
	}
	w.region, w.start, w.end, w.paid = region, 0, length, cost
	return true
}

func (w *Writer) startSpilling() {
	w.spill = new(Blob)
	if w.spiller == nil {
		w.spiller = bufio.NewWriterSize(nil, spillSize)
	}
	w.spiller.Reset(appender{w.arena, w.spill})
	w.spiller.Write(w.region[w.start:w.end]) // an error sticks to the writer
	w.end = w.start
}

type appender struct {
	arena *Arena
	blob  *Blob
}

func (a appender) Write(p []byte) (int, error) {
	off := a.blob.Size
	if err := a.arena.extend(a.blob, int64(len(p))); err != nil {
		return 0, err
	}
	return a.blob.WriteAt(p, off)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
