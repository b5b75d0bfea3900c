// Package blob keeps a rank's items, its prepared files: in memory up to a budget, and
// the rest in one file on scratch.
//
// The memory is mapped outside Go's heap, in huge pages where there are any.
// The collector then neither scans it nor lets garbage grow to match it.
package blob

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"sort"
	"sync"

	"golang.org/x/sys/unix"
)

// An Arena is safe for concurrent use. Its blobs last until Close.
type Arena struct {
	dir string

	mu        sync.Mutex
	free      int64
	regions   [][]byte
	file      *os.File
	spilled   int64 // the length of the file
	discarded int64 // the holes in it

	spillLimit int64
	abandoned  bool
}

// NewArena returns an arena with a budget of memory, which spills into dir.
func NewArena(dir string, memory int64) *Arena {
	return &Arena{dir: dir, free: memory, spillLimit: math.MaxInt64}
}

// LimitSpill bounds what goes to a scratch that is held in memory, which would not
// fill up before the job was killed. It returns a, which must not be in use yet.
func (a *Arena) LimitSpill(bytes int64) *Arena {
	a.spillLimit = bytes
	return a
}

// Room returns how many more bytes of blobs fit in memory, and how many on scratch as far as LimitSpill goes.
func (a *Arena) Room() (memory, spill int64) {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.free, a.spillLimit - (a.spilled - a.discarded)
}

// Abandon has Close leave the memory mapped, because MPI may still be using it.
func (a *Arena) Abandon() { a.abandoned = true }

// Close frees the memory and the scratch space.
func (a *Arena) Close() {
	for _, region := range a.regions {
		if !a.abandoned {
			unix.Munmap(region)
		}
	}
	if a.file != nil {
		a.file.Close()
	}
}

// spend takes bytes from the budget if it has them. A negative amount gives them back.
func (a *Arena) spend(bytes int) bool {
	a.mu.Lock()
	defer a.mu.Unlock()
	if int64(bytes) > a.free {
		return false
	}
	a.free -= int64(bytes)
	return true
}

// mapRegion returns address space, which costs nothing until it is written, or nil.
func (a *Arena) mapRegion(size int) []byte {
	region, err := unix.Mmap(-1, 0, size, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_ANON|unix.MAP_PRIVATE|unix.MAP_NORESERVE)
	if err != nil {
		return nil
	}
	unix.Madvise(region, unix.MADV_HUGEPAGE) // only a hint
	a.mu.Lock()
	defer a.mu.Unlock()
	a.regions = append(a.regions, region)
	return region
}

// extend adds room for n bytes to a blob on scratch.
func (a *Arena) extend(b *Blob, n int64) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	if n > a.spillLimit-(a.spilled-a.discarded) {
		return fmt.Errorf("the prepared files are larger than was expected, and do not fit in memory, where scratch (%s) is held too; "+
			"name a disk with --scratch, or ask for more memory or more nodes", filepath.Dir(a.dir))
	}
	if a.file == nil {
		file, err := os.CreateTemp(a.dir, "items-")
		if err != nil {
			return scratchError(err)
		}
		os.Remove(file.Name()) // so that even kill -9 frees the space
		a.file = file
	}
	b.file = a.file
	b.extents = append(b.extents, extent{start: b.Size, end: b.Size + n, at: a.spilled})
	b.Size += n
	a.spilled += n
	return nil
}

func scratchError(err error) error {
	return fmt.Errorf("keeping prepared files on scratch: %w; give more --memory, or another --scratch", err)
}

// A Blob is one prepared file.
type Blob struct {
	Size int64
	Data []byte // all of it, on a 64-byte boundary, unless it is OnDisk

	file    *os.File
	extents []extent
	release func()
}

// An extent is a stretch of a blob, and where in the file it is. Blobs that
// are written at the same time, their sizes unknown, take turns in the file.
type extent struct{ start, end, at int64 }

// OnDisk reports whether the blob must be read with ReadAt.
func (b *Blob) OnDisk() bool { return b.file != nil }

// Reader reads the blob, wherever it is.
func (b *Blob) Reader() *io.SectionReader {
	if b.OnDisk() {
		return io.NewSectionReader(b, 0, b.Size)
	}
	return io.NewSectionReader(bytes.NewReader(b.Data), 0, b.Size)
}

// ReadAt reads from a blob that is OnDisk.
func (b *Blob) ReadAt(p []byte, off int64) (int, error) {
	return b.access(p, off, b.file.ReadAt)
}

// WriteAt fills part of a blob that is OnDisk.
func (b *Blob) WriteAt(p []byte, off int64) (int, error) {
	n, err := b.access(p, off, b.file.WriteAt)
	if err != nil {
		err = scratchError(err)
	}
	return n, err
}

func (b *Blob) access(p []byte, off int64, do func([]byte, int64) (int, error)) (done int, err error) {
	first := sort.Search(len(b.extents), func(i int) bool { return b.extents[i].end > off })
	for _, e := range b.extents[first:] {
		n, err := do(p[done:done+int(min(e.end-off, int64(len(p)-done)))], e.at+off-e.start)
		done, off = done+n, off+int64(n)
		if err != nil || done == len(p) {
			return done, err
		}
	}
	return done, io.EOF
}
