package matrix

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"allpairs/internal/sys/npy"
)

// ErrTemporary marks a failure to read that is not the matrix's fault.
var ErrTemporary = errors.New("cannot write to the temporary folder")

// A spool is a temporary file that lasts until its Reader is closed.
type spool struct {
	*os.File
	w   *bufio.Writer // keeps its first error for finish
	buf []byte
}

func (r *Reader) newSpool() (*spool, error) {
	file, err := os.CreateTemp("", "allpairs-matrix-")
	if err != nil {
		return nil, spoolError(err)
	}
	os.Remove(file.Name()) // so that it is freed even if we are killed
	r.files = append(r.files, file)
	return &spool{File: file, w: bufio.NewWriterSize(file, flushSize)}, nil
}

func (s *spool) add(values []float64) error {
	s.buf = npy.AppendValues(s.buf[:0], values)
	_, err := s.w.Write(s.buf)
	return spoolError(err)
}

// copyToSpool saves the rest of a stream, and returns its size.
func (r *Reader) copyToSpool(from io.Reader) (*spool, int64, error) {
	s, err := r.newSpool()
	if err != nil {
		return nil, 0, err
	}
	// Hiding ReadFrom keeps a failure to write apart from a failure to read.
	size, err := io.Copy(struct{ io.Writer }{s.w}, from)
	return s, size, cmp.Or(s.finish(), err)
}

func (s *spool) finish() error { return spoolError(s.w.Flush()) }

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w; set TMPDIR to one with room for the matrix", ErrTemporary, err)
}

// savePipe copies a file that can be read only once, and points r.path at the copy.
func (r *Reader) savePipe() error {
	pipe, err := os.Open(r.path)
	if err != nil {
		return err
	}
	defer pipe.Close()
	s, _, err := r.copyToSpool(contextReader{r.ctx, pipe})
	if err == nil {
		r.path = fmt.Sprintf("/proc/self/fd/%d", s.Fd())
	}
	return err
}
