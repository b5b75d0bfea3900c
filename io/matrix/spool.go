package matrix

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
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
	os.Remove(file.Name()) // so that it goes even if we are killed
	r.cleanup = append(r.cleanup, func() { file.Close() })
	return &spool{File: file, w: bufio.NewWriterSize(file, flushSize)}, nil
}

func (s *spool) add(values []float64) error {
	s.buf = appendBinary(s.buf[:0], values)
	_, err := s.w.Write(s.buf)
	return spoolError(err)
}

// copy takes all of a stream.
func (s *spool) copy(from io.Reader) (int64, error) {
	// Hiding ReadFrom keeps a failure to write apart from a failure to read.
	n, err := io.Copy(struct{ io.Writer }{s.w}, from)
	if failed := s.finish(); failed != nil {
		return n, failed
	}
	return n, err
}

func (s *spool) finish() error { return spoolError(s.w.Flush()) }

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w; set TMPDIR to one with room for the matrix", ErrTemporary, err)
}

// savePipe copies what can be read only once, and returns a path to the copy.
func (r *Reader) savePipe(path string) (string, error) {
	pipe, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer pipe.Close()
	s, err := r.newSpool()
	if err != nil {
		return "", err
	}
	_, err = s.copy(stoppable{r.ctx, pipe})
	return fmt.Sprintf("/proc/self/fd/%d", s.Fd()), err
}
