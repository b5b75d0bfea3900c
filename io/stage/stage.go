// Package stage copies inputs from shared storage to a node's own.
//
// A copy that succeeds holds the file as it was listed, and one that fails
// leaves nothing behind. The source is opened once, and read in order: a second
// time only if something touched it meanwhile.
//
// The package is exported for allpairs's own use and keeps working, but package
// spmd is the supported API.
package stage

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"sync"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"

	"allpairs/io/input"
)

// A Hash is the XXH3-128 of a file's bytes as stored.
type Hash [16]byte

// A SourceError is the fault of the input, not of the place it was copied to.
// Its text gives the cause without the path.
type SourceError struct{ Err error }

func (e *SourceError) Error() string {
	if pathErr, ok := errors.AsType[*fs.PathError](e.Err); ok {
		return "it cannot be read: " + pathErr.Err.Error()
	}
	return e.Err.Error()
}

func (e *SourceError) Unwrap() error { return e.Err }

const (
	readSize = 1 << 20
	retries  = 4
)

// Fresh memory for each file would cost as much as the copy.
var buffers = sync.Pool{New: func() any { return new([readSize]byte) }}

// Copy copies f to the new file dst, no faster than l allows, and returns its
// hash. If dst is empty it only hashes.
func Copy(ctx context.Context, f input.File, dst string, l *Limiter) (Hash, error) {
	var src *os.File
	err := retry(ctx, func() (err error) {
		// O_NONBLOCK, or a pipe that took the file's place would hang the job.
		src, err = os.OpenFile(f.Path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
		return err
	})
	if err != nil {
		return Hash{}, err
	}
	defer src.Close()
	if dst == "" {
		return transfer(ctx, io.Discard, src, f, l)
	}
	out, err := os.Create(dst)
	if err != nil {
		return Hash{}, err
	}
	hash, err := transfer(ctx, out, src, f, l)
	if err := cmp.Or(err, out.Close()); err != nil {
		os.Remove(dst)
		return Hash{}, err
	}
	return hash, nil
}

// A source is an open input.
type source interface {
	io.ReaderAt
	Stat() (fs.FileInfo, error)
}

// transfer reads a source into dst. Only the change time betrays a writer that
// restores the modification time, as cp -p does. A mere chmod or new hard link
// moves it too, so a second, undisturbed reading decides.
func transfer(ctx context.Context, dst io.Writer, src source, f input.File, l *Limiter) (Hash, error) {
	hash, disturbed, err := readWatching(ctx, dst, src, f, l)
	if err != nil || !disturbed {
		return hash, err
	}
	again, disturbed, err := readWatching(ctx, io.Discard, src, f, l)
	if err == nil && (disturbed || again != hash) {
		err = &SourceError{errChanged}
	}
	return hash, err
}

// readWatching also reports whether the source's change time moved while it was read.
func readWatching(ctx context.Context, dst io.Writer, src source, f input.File, l *Limiter) (hash Hash, disturbed bool, err error) {
	before, err := changeTime(ctx, src, f)
	if err != nil {
		return hash, false, err
	}
	if hash, err = read(ctx, dst, src, f, l); err != nil {
		return hash, false, err
	}
	after, err := changeTime(ctx, src, f)
	return hash, after != before, err
}

func read(ctx context.Context, dst io.Writer, src source, f input.File, l *Limiter) (Hash, error) {
	hash := xxh3.New()
	pooled := buffers.Get().(*[readSize]byte)
	defer buffers.Put(pooled)
	buf := pooled[:min(f.Size, l.step())]
	for done := int64(0); done < f.Size; done += int64(len(buf)) {
		buf = buf[:min(int64(len(buf)), f.Size-done)]
		if err := l.Wait(ctx, len(buf)); err != nil {
			return Hash{}, err
		}
		err := retry(ctx, func() error {
			_, err := src.ReadAt(buf, done)
			if err == io.EOF {
				return errChanged
			}
			return err
		})
		if err != nil {
			return Hash{}, err
		}
		hash.Write(buf)
		if _, err := dst.Write(buf); err != nil {
			return Hash{}, err
		}
	}
	return hash.Sum128().Bytes(), nil
}

// changeTime returns the source's change time, if its size and modification time
// are as listed. It compares whole seconds, which is all that some file systems
// tell a second host.
func changeTime(ctx context.Context, src source, f input.File) (changed syscall.Timespec, err error) {
	err = retry(ctx, func() error {
		info, err := src.Stat()
		if err != nil {
			return err
		}
		if info.Size() != f.Size || info.ModTime().Unix() != time.Unix(0, f.ModTime).Unix() {
			return errChanged
		}
		changed = info.Sys().(*syscall.Stat_t).Ctim
		return nil
	})
	return changed, err
}

var errChanged = errors.New("it changed after the job listed it; run again once nothing is writing to it")

// retry repeats a step on the source while it fails in the way that a busy
// file server does. Package os itself repeats after EINTR.
func retry(ctx context.Context, step func() error) error {
	for attempt := 0; ; attempt++ {
		err := step()
		if err == nil {
			return nil
		}
		if attempt == retries || !errors.Is(err, syscall.EIO) && !errors.Is(err, syscall.ESTALE) {
			if errors.Is(err, syscall.EMFILE) || errors.Is(err, syscall.ENFILE) || errors.Is(err, syscall.ENOMEM) {
				return err // the machine's fault: the file must not be skipped as bad
			}
			return &SourceError{err}
		}
		if err := sleep(ctx, 100*time.Millisecond<<attempt); err != nil {
			return err
		}
	}
}
