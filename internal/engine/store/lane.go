package store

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

// A Lane makes one blob after another, for one goroutine. Each lane has its
// own region, so a blob of unknown size can grow where it lies.
type Lane struct {
	store *Store

	region     []byte
	start, end int // of the blob in the making
	paid       int // how much of the region the budget covers

	spill   *Blob // the blob in the making, once memory has run out
	spiller *bufio.Writer
}

// Lane returns a new lane.
func (s *Store) Lane() *Lane { return &Lane{store: s} }

// Write adds to the blob in the making.
func (l *Lane) Write(p []byte) (int, error) {
	if l.spill == nil {
		if l.grow(len(p)) {
			return copy(l.region[l.end-len(p):], p), nil
		}
		l.startSpilling()
	}
	return l.spiller.Write(p)
}

// Finish returns the blob that was written, or why it could not be kept.
func (l *Lane) Finish() (*Blob, error) {
	if b := l.spill; b != nil {
		l.spill = nil
		return b, l.spiller.Flush()
	}
	b := &Blob{Size: int64(l.end - l.start), Data: l.region[l.start:l.end:l.end]}
	l.end = roundUp(l.end, alignment)
	l.start = l.end
	return b, nil
}

// Reserve returns a blob of a known size, for the caller to fill.
func (l *Lane) Reserve(size int64) (*Blob, error) {
	if l.grow(int(size)) {
		return l.Finish()
	}
	b := new(Blob)
	return b, l.store.extend(b, size)
}

// grow makes room for n more bytes in memory, if the budget allows.
func (l *Lane) grow(n int) bool {
	if l.end+n > len(l.region) && !l.move(l.end-l.start+n) {
		return false
	}
	if owed := roundUp(l.end+n, page) - l.paid; owed > 0 {
		if !l.store.spend(owed) {
			return false
		}
		l.paid += owed
	}
	l.end += n
	return true
}

// move takes the blob in the making to a new region with room for size bytes.
func (l *Lane) move(size int) bool {
	cost := roundUp(size, page)
	if !l.store.spend(cost) {
		return false
	}
	region := l.store.mapRegion(max(regionSize, 2*cost))
	if region == nil {
		l.store.spend(-cost)
		return false
	}
	length := copy(region, l.region[l.start:l.end])
	if unused := l.region[roundUp(l.start, page):l.paid]; unix.Madvise(unused, unix.MADV_DONTNEED) == nil {
		l.store.spend(-len(unused))
	}
	l.region, l.start, l.end, l.paid = region, 0, length, cost
	return true
}

func (l *Lane) startSpilling() {
	l.spill = new(Blob)
	if l.spiller == nil {
		l.spiller = bufio.NewWriterSize(nil, spillSize)
	}
	l.spiller.Reset(appender{l.store, l.spill})
	l.spiller.Write(l.region[l.start:l.end]) // an error sticks to the writer
	l.end = l.start
}

type appender struct {
	store *Store
	blob  *Blob
}

func (a appender) Write(p []byte) (int, error) {
	off := a.blob.Size
	if err := a.store.extend(a.blob, int64(len(p))); err != nil {
		return 0, err
	}
	return a.blob.WriteAt(p, off)
}

func roundUp(n, unit int) int { return (n + unit - 1) / unit * unit }
