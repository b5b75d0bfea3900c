package records

import (
	"cmp"
	"context"
	"io"
	"iter"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"allpairs/io/input"
	"allpairs/io/stage"
)

// A Store keeps the text of files in a scratch folder. It is safe for concurrent use.
type Store struct {
	dir string

	mu    sync.Mutex
	texts map[fileKey]func() (path string, err error)
}

type fileKey struct{ path, hash string }

func keyOf(record input.File) fileKey { return fileKey{record.Path, record.Record.FileHash} }

// NewStore returns an empty Store. Its files last until the caller removes dir.
func NewStore(dir string) *Store {
	return &Store{dir: dir, texts: map[fileKey]func() (string, error){}}
}

// A Copier copies a whole file, and returns its hash as change.Hash does.
type Copier func(ctx context.Context, f input.File, to string) (hash string, err error)

// Stage copies and unpacks the file of a record, unless that has been tried before.
func (s *Store) Stage(ctx context.Context, record input.File, copyFile Copier) error {
	s.mu.Lock()
	text := s.texts[keyOf(record)]
	if text == nil {
		text = sync.OnceValues(func() (string, error) { return s.unpack(ctx, record, copyFile) })
		s.texts[keyOf(record)] = text
	}
	s.mu.Unlock()
	_, err := text()
	return err
}

func (s *Store) unpack(ctx context.Context, record input.File, copyFile Copier) (path string, err error) {
	whole := record
	whole.Size, whole.Record = record.Record.FileSize, input.Record{}
	dir, err := os.MkdirTemp(s.dir, "stored")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	stored := filepath.Join(dir, filepath.Base(whole.Path))
	hash, err := copyFile(ctx, whole, stored)
	if err != nil {
		return "", err
	}
	if hash != record.Record.FileHash {
		return "", &stage.SourceError{Err: errChanged}
	}
	contents, err := input.Open(stored)
	if err != nil {
		return "", err
	}
	defer contents.Close()
	return writeNew(ctx, s.dir, input.Text(contents))
}

func (s *Store) lookUp(record input.File) func() (string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.texts[keyOf(record)]
}

// Has reports whether Stage has been called for a record's file.
func (s *Store) Has(record input.File) bool { return s.lookUp(record) != nil }

// Extract writes a staged record to a new file, which the caller removes.
func (s *Store) Extract(ctx context.Context, record input.File) (path string, err error) {
	if path, err = s.lookUp(record)(); err != nil {
		return "", err
	}
	text, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer text.Close()
	return writeRecord(ctx, s.dir, record, io.NewSectionReader(text, record.Record.Offset, record.Size))
}

// Scratch returns the most that a Store needs to stage the records among some inputs.
func Scratch(inputs iter.Seq[input.File]) (bytes int64) {
	var largest int64
	seen := map[fileKey]bool{}
	for f := range inputs {
		if r := f.Record; f.IsRecord() && !seen[keyOf(f)] {
			seen[keyOf(f)] = true
			bytes, largest = bytes+r.TextSize, max(largest, r.FileSize)
		}
	}
	return bytes + largest
}

// writeRecord takes text that starts at the record.
func writeRecord(ctx context.Context, dir string, record input.File, text io.Reader) (path string, err error) {
	return writeNew(ctx, dir, io.MultiReader(strings.NewReader(record.Record.Prefix), io.LimitReader(text, record.Size)))
}

// A job may have so many small records that a new buffer for each would cost more than the copy.
var buffers = sync.Pool{New: func() any { return new([64 << 10]byte) }}

func writeNew(ctx context.Context, dir string, text io.Reader) (path string, err error) {
	file, err := os.CreateTemp(dir, "records")
	if err != nil {
		return "", err
	}
	buffer := buffers.Get().(*[64 << 10]byte)
	defer buffers.Put(buffer)
	_, err = io.CopyBuffer(struct{ io.Writer }{file}, cancellable{ctx, text}, buffer[:])
	return file.Name(), cmp.Or(err, file.Close())
}

type cancellable struct {
	ctx context.Context
	r   io.Reader
}

func (c cancellable) Read(p []byte) (int, error) {
	if err := context.Cause(c.ctx); err != nil {
		return 0, err
	}
	return c.r.Read(p)
}
