package matrix

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/dustin/go-humanize"

	"allpairs/internal/sys/npy"
)

// ErrTemporary marks a failure to read that is not the matrix's fault.
var ErrTemporary = errors.New("cannot write to the temporary folder")

// newSpool returns a spool: a temporary file that lasts until r is closed.
func (r *Reader) newSpool() (*os.File, error) {
	file, err := os.CreateTemp("", "allpairs-matrix-")
	if err != nil {
		return nil, spoolError(err)
	}
	os.Remove(file.Name()) // so that it is freed even if we are killed
	r.files = append(r.files, file)
	return file, nil
}

// spoolRows reads rows in the given order, and writes the stored part of each to its place in a spool.
func (r *Reader) spoolRows(source rowSource, order []int, stored shape, cols int) (*os.File, error) {
	spool, err := r.newSpool()
	if err != nil {
		return nil, err
	}
	var b []byte
	for _, i := range order {
		row, err := source(i, false)
		if err := cmp.Or(err, context.Cause(r.ctx)); err != nil {
			return nil, err
		}
		lo, hi := stored.span(i, cols)
		b = npy.AppendValues(b[:0], row[lo:hi])
		if _, err := spool.WriteAt(b, 8*stored.start(i, cols)); err != nil {
			return nil, spoolError(err)
		}
	}
	return spool, nil
}

// copyToSpool saves the rest of a stream, and returns its size.
func (r *Reader) copyToSpool(from io.Reader) (*os.File, int64, error) {
	spool, err := r.newSpool()
	if err != nil {
		return nil, 0, err
	}
	size, err := appendToSpool(spool, from)
	return spool, size, err
}

func appendToSpool(spool *os.File, from io.Reader) (int64, error) {
	// w keeps a failure to write for Flush. Hiding its ReadFrom keeps that apart from a failure to read.
	w := bufio.NewWriterSize(spool, flushSize)
	size, err := io.Copy(struct{ io.Writer }{w}, from)
	return size, cmp.Or(spoolError(w.Flush()), err)
}

func spoolError(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w: %w; set TMPDIR to one with room for the matrix", ErrTemporary, err)
}

const maxPipe = 8 << 30 // a table of 25,000 files

// savePipe copies a file that can be read only once, and points r.path at the copy.
func (r *Reader) savePipe(limit int64) error {
	pipe := r.options.Pipe
	if pipe == nil {
		file, err := os.Open(r.path)
		if err != nil {
			return err
		}
		defer file.Close()
		pipe = file
	}
	spool, err := r.newSpool()
	if err != nil {
		return err
	}
	r.path = fmt.Sprintf("/proc/self/fd/%d", spool.Fd())
	rest := &io.LimitedReader{R: contextReader{r.ctx, pipe}, N: limit + 1}

	// Text that is plainly no matrix, such as reads, is refused before the rest is copied.
	if _, err := appendToSpool(spool, io.LimitReader(rest, 1<<20)); err != nil {
		return err
	}
	if _, err := r.recognise(); errors.Is(err, errNotMatrix) && r.hasWholeSample() {
		return err
	}
	if _, err := appendToSpool(spool, rest); err != nil || rest.N > 0 {
		return err
	}
	return fmt.Errorf("a pipe is copied to the temporary folder, and may bring at most %s; save the matrix as a file and name that, or compress it on the way", humanize.IBytes(uint64(limit)))
}

// hasWholeSample says whether the lines by which a text is recognised have all come.
func (r *Reader) hasWholeSample() bool {
	s := r.scan(' ')
	for range sampleSize {
		s.nextContent()
	}
	return s.nextContent()
}
