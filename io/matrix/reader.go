package matrix

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"allpairs/io/input"
)

// A Reader gives the rows of a stored matrix, in order.
type Reader struct {
	Layout Layout
	Notes  []string // what Open assumed, for the user to see

	// NoDiagonal says that the file is a square with no value of any file against
	// itself. The rows then have zero there, which is right only for distances.
	NoDiagonal bool

	ctx       context.Context
	rows      rowSource
	next      int
	skipLower bool
	cleanup   []func()
}

// A rowSource is asked for its rows in ascending order, each at most once. With
// skipLower it may leave anything left of the diagonal.
type rowSource interface {
	row(i int, skipLower bool) ([]float64, error)
}

// Open reads a matrix file of any supported form, told by its contents, or the
// most exact one in a folder. It goes through all of it first, so that a fault
// is found before any row is used, and so that Layout.Symmetric is a fact.
//
// Memory does not grow with the number of values. Forms that do not have whole
// rows in order are unpacked into the temporary folder.
func Open(path string) (*Reader, error) { return OpenContext(context.Background(), path) }

// OpenContext is Open, with reading that ends when ctx does.
func OpenContext(ctx context.Context, path string) (*Reader, error) {
	path, info, err := locate(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx}
	if err := r.open(path, info.Mode().IsRegular()); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.rows = namedSource{r.rows, path}
	return r, nil
}

func locate(path string) (string, os.FileInfo, error) {
	info, err := os.Stat(path)
	if err != nil || !info.IsDir() {
		return path, info, err
	}
	for _, f := range []Format{NPY, TSV, PHYLIP, Pairs} {
		file := filepath.Join(path, f.Files()[0])
		if info, err := os.Stat(file); err == nil {
			return file, info, nil
		}
	}
	return "", nil, fmt.Errorf("%s has no matrix.npy, matrix.tsv, matrix.phylip or pairs.tsv", path)
}

func (r *Reader) open(path string, regular bool) (err error) {
	if !regular {
		if path, err = r.savePipe(path); err != nil {
			return err
		}
	}
	file, err := r.contents(path)
	if err != nil {
		return err
	}
	switch start, _ := file.Peek(len(npyMagic)); {
	case string(start) == npyMagic:
		return r.openNPY(path, file)
	case isForeign(start):
		return errors.New("this is a workbook, an archive or an HDF5 or NetCDF file; save the matrix as text or npy")
	}
	return r.openText(path)
}

func isForeign(start []byte) bool {
	switch string(start[:min(4, len(start))]) {
	case "PK\x03\x04", "\xd0\xcf\x11\xe0", "\x89HDF", "CDF\x01", "CDF\x02":
		return true
	}
	return false
}

// contents starts a pass over a file, decompressed.
func (r *Reader) contents(path string) (*bufio.Reader, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	r.cleanup = append(r.cleanup, func() { file.Close() })
	return bufio.NewReader(stoppable{r.ctx, file}), nil
}

// Next returns a row, valid until the next call, or io.EOF after the last.
func (r *Reader) Next() ([]float64, error) {
	if r.next == len(r.Layout.Rows) {
		return nil, io.EOF
	}
	if r.ctx.Err() != nil {
		return nil, context.Cause(r.ctx)
	}
	r.next++
	return r.rows.row(r.next-1, r.skipLower)
}

// SkipLower promises that the caller will not look left of the diagonal of a
// symmetric matrix. That spares a condensed one the turning of columns into rows.
func (r *Reader) SkipLower() { r.skipLower = r.Layout.Symmetric }

// Close frees the files.
func (r *Reader) Close() {
	for _, clean := range r.cleanup {
		clean()
	}
	r.cleanup = nil
}

type namedSource struct {
	rowSource
	path string
}

func (s namedSource) row(i int, skipLower bool) ([]float64, error) {
	values, err := s.rowSource.row(i, skipLower)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", s.path, err)
	}
	return values, nil
}

type stoppable struct {
	ctx context.Context
	io.Reader
}

func (s stoppable) Read(b []byte) (int, error) {
	if s.ctx.Err() != nil {
		return 0, context.Cause(s.ctx)
	}
	return s.Reader.Read(b)
}

// numbered labels the rows of a file that has no labels.
func numbered(n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = strconv.Itoa(i)
	}
	return labels
}

const numberedNote = "the matrix has no labels, so its rows are numbered from 0"

// positions finds each label, and refuses one that is there twice.
func positions(labels []string, what string) (map[string]int, error) {
	at := make(map[string]int, len(labels))
	for i, label := range labels {
		if first, twice := at[label]; twice {
			return nil, fmt.Errorf("%s %d and %d are both labelled %q; rename one", what, first+1, i+1, label)
		}
		at[label] = i
	}
	return at, nil
}
