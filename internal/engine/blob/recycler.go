package blob

import (
	"sync/atomic"

	"golang.org/x/sys/unix"
)

// A Recycler makes blobs that are soon released, and uses their memory again:
// touching new memory can cost as much as preparing a file. Like a Writer it is
// for one goroutine, but any may release a blob.
type Recycler struct {
	arena   *Arena
	writers []*countedWriter
	current *countedWriter
}

type countedWriter struct {
	*Writer
	live atomic.Int64 // blobs in its memory
}

// NewRecycler returns a recycler that takes its memory from this arena.
func (a *Arena) NewRecycler() *Recycler { return &Recycler{arena: a} }

// Write adds to the current blob.
func (r *Recycler) Write(p []byte) (int, error) { return r.writer().Write(p) }

// Finish returns the blob that was written, or why it could not be kept.
func (r *Recycler) Finish() (*Blob, error) {
	w := r.writer()
	b, err := w.Finish()
	if r.current = nil; b.OnDisk() {
		b.release = func() { r.arena.discard(b) }
	} else {
		w.live.Add(1)
		b.release = func() { w.live.Add(-1) }
	}
	return b, err
}

// writer returns the current blob's. A new blob starts over in the largest writer whose
// blobs are all released. Otherwise it follows the last, so that the others drain.
func (r *Recycler) writer() *countedWriter {
	const enough = 4 * page // for a writer to be left to drain
	if r.current != nil {
		return r.current
	}
	last, free := len(r.writers)-1, -1
	for i, w := range r.writers {
		if w.live.Load() == 0 && (free < 0 || w.paid > r.writers[free].paid) {
			free = i
		}
	}
	if free >= 0 {
		r.writers[free], r.writers[last] = r.writers[last], r.writers[free]
		r.writers[last].start, r.writers[last].end = 0, 0
	} else if last < 0 || r.writers[last].end >= enough {
		r.writers = append(r.writers, &countedWriter{Writer: r.arena.NewWriter()})
	}
	r.current = r.writers[len(r.writers)-1]
	return r.current
}

// Release gives up a blob that a Recycler made. It must not be read again.
func (b *Blob) Release() { b.release() }

// discard frees a blob's room on scratch, if the file system can do that.
func (a *Arena) discard(b *Blob) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, e := range b.extents {
		if unix.Fallocate(int(b.file.Fd()), unix.FALLOC_FL_PUNCH_HOLE|unix.FALLOC_FL_KEEP_SIZE, e.at, e.end-e.start) == nil {
			a.discarded += e.end - e.start
		}
	}
}
