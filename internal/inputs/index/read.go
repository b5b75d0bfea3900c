package index

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/zeebo/xxh3"

	"allpairs/internal/sys/exit"
)

// A Location is where a vector is stored.
type Location struct {
	Pack     string `json:"pack"` // a file's name in the index's folder
	Offset   int64  `json:"offset"`
	Bytes    int64  `json:"bytes"`
	Checksum string `json:"xxh3"`
}

// ErrDamaged is in the error for a vector that is not as it was written.
var ErrDamaged = errors.New("is damaged")

// A Reader reads vectors, from any index. It keeps each pack open, as opening a file
// on shared storage can take longer than reading a vector. Its zero value is ready,
// and it is safe for concurrent use.
type Reader struct {
	mu    sync.Mutex
	packs map[string]*os.File
}

// A chunk is small enough to be hashed while it is still in cache.
const chunk = 128 << 10

// Read fills a buffer of at.Bytes with a vector. Only if it returns nil are those the right bytes.
func (r *Reader) Read(ctx context.Context, vector []byte, dir string, at Location) error {
	return r.read(ctx, dir, at, io.Discard, func(offset, n int64) []byte { return vector[offset:][:n] })
}

// Copy is Read, for a vector of any size.
func (r *Reader) Copy(ctx context.Context, w io.Writer, dir string, at Location) error {
	buffer := make([]byte, min(at.Bytes, chunk))
	return r.read(ctx, dir, at, w, func(_, n int64) []byte { return buffer[:n] })
}

func (r *Reader) read(ctx context.Context, dir string, at Location, w io.Writer, room func(offset, n int64) []byte) error {
	pack, err := r.open(filepath.Join(dir, filepath.Base(at.Pack)))
	if errors.Is(err, fs.ErrNotExist) {
		return exit.Refuse(fmt.Errorf("the index %s %w: it lacks the file %s; if it has just been updated, run this command again, and otherwise %s", dir, ErrDamaged, at.Pack, repair))
	}
	hash := xxh3.New()
	for done := int64(0); done < at.Bytes && err == nil; done += chunk {
		b := room(done, min(chunk, at.Bytes-done))
		if _, err = pack.ReadAt(b, at.Offset+done); err == nil {
			hash.Write(b)
			_, err = w.Write(b)
		}
		err = cmp.Or(err, context.Cause(ctx))
	}
	if err == io.EOF || err == nil && checksum(hash) != at.Checksum {
		return exit.Refuse(fmt.Errorf("the index %s %w, in the %d bytes from offset %d of %s; %s", dir, ErrDamaged, at.Bytes, at.Offset, at.Pack, repair))
	}
	return err
}

func checksum(h *xxh3.Hasher) string { return fmt.Sprintf("%016x", h.Sum64()) }

func (r *Reader) open(path string) (*os.File, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if pack := r.packs[path]; pack != nil {
		return pack, nil
	}
	pack, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	if r.packs == nil {
		r.packs = map[string]*os.File{}
	}
	r.packs[path] = pack
	return pack, nil
}

// Close closes the packs. The reader may be used again.
func (r *Reader) Close() {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, pack := range r.packs {
		pack.Close()
	}
	r.packs = nil
}
