package matrix

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"allpairs/internal/sys/npy"
	"allpairs/io/input"
)

// A Reader gives the rows of a stored matrix, in order.
type Reader struct {
	Layout Layout
	Notes  []string // what Open assumed, for the user to see

	// NoDiagonal says that the file is a square with no value of any file against
	// itself. The rows then have zero there, which is right only for distances.
	NoDiagonal bool

	// Heading is what the header of a list of pairs calls the values, if it has one.
	Heading string

	ctx       context.Context
	options   Options
	path      string // of the file, or of its copy if it is a pipe
	rows      rowSource
	next      int
	skipLower bool
	pass      io.Closer // the latest pass over the file
	files     []*os.File
}

// A rowSource is asked for its rows in ascending order, each at most once. With
// skipLower the cells left of the diagonal may hold anything.
type rowSource func(i int, skipLower bool) ([]float64, error)

// Open reads a matrix file of any supported form, recognised by its contents, or the
// most exact one in a folder. It reads the whole file first, so that an error
// is found before any row is used, and so that Layout.Symmetric is a fact.
//
// Memory does not grow with the number of values. Forms that do not have whole
// rows in order are copied to the temporary folder.
func Open(path string) (*Reader, error) { return OpenContext(context.Background(), path) }

// OpenContext is Open, with reading that ends when ctx does.
func OpenContext(ctx context.Context, path string) (*Reader, error) {
	return Options{}.Open(ctx, path)
}

// Open is OpenContext, for a file of which more is known.
func (o Options) Open(ctx context.Context, name string) (*Reader, error) {
	path, info, err := locate(name)
	if err := cmp.Or(o.check(), err); err != nil {
		return nil, err
	}
	o.AsWritten = o.AsWritten || path != name // only we give a folder's matrix these names
	if o.AsWritten && o.Layout == "" && filepath.Base(path) == Pairs.Files()[0] {
		o.Layout = pairsLayout
	}
	r := &Reader{ctx: ctx, options: o, path: path}
	if err := r.open(info.Mode().IsRegular()); err != nil {
		r.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	r.rows = r.rows.naming(path)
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

// otherMagics start zip and Office files, HDF5 and NetCDF.
var otherMagics = []string{"PK\x03\x04", "\xd0\xcf\x11\xe0", "\x89HDF", "CDF\x01", "CDF\x02"}

func (r *Reader) open(regular bool) error {
	if !regular {
		if err := r.savePipe(maxPipe); err != nil {
			return err
		}
	}
	open, err := r.recognise()
	if err != nil {
		return err
	}
	return open()
}

// recognise looks at the start of the file, and returns how to open it.
func (r *Reader) recognise() (open func() error, err error) {
	file, err := r.contents()
	if err != nil {
		return nil, err
	}
	switch start, _ := file.Peek(len(npy.Magic)); {
	case string(start) == npy.Magic && r.options.wantsPairs():
		return nil, errors.New("this is an npy array, and not a list of pairs; leave out --layout and --columns")
	case string(start) == npy.Magic:
		return func() error { return r.openNPY(file) }, nil
	case slices.Contains(otherMagics, string(start[:min(4, len(start))])):
		return nil, errors.New("this is a workbook, an archive or an HDF5 or NetCDF file; save the matrix as text or npy")
	}
	return r.recogniseText()
}

func (r *Reader) note(format string, args ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, args...))
}

// contents starts a pass over the file, decompressed, and ends the pass before it.
func (r *Reader) contents() (*bufio.Reader, error) {
	file, err := input.Open(r.path)
	if err != nil {
		return nil, err
	}
	r.endPass()
	r.pass = file
	return bufio.NewReader(contextReader{r.ctx, file}), nil
}

func (r *Reader) endPass() {
	if r.pass != nil {
		r.pass.Close()
	}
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
	return r.rows(r.next-1, r.skipLower)
}

// SkipLower promises that the caller will not look left of the diagonal of a
// symmetric matrix. A condensed one then need not be transposed.
func (r *Reader) SkipLower() { r.skipLower = r.Layout.Symmetric }

// Rewind has Next start again at the first row, and undoes SkipLower.
func (r *Reader) Rewind() { r.next, r.skipLower = 0, false }

// Close frees the files.
func (r *Reader) Close() {
	r.endPass()
	for _, file := range r.files {
		file.Close()
	}
}

// naming adds the file's path to errors.
func (source rowSource) naming(path string) rowSource {
	return func(i int, skipLower bool) ([]float64, error) {
		values, err := source(i, skipLower)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return values, nil
	}
}

// A contextReader fails once its context has ended.
type contextReader struct {
	ctx context.Context
	io.Reader
}

func (c contextReader) Read(b []byte) (int, error) {
	if c.ctx.Err() != nil {
		return 0, context.Cause(c.ctx)
	}
	return c.Reader.Read(b)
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

// positions maps each label to its index, and refuses a duplicate.
func positions(labels []string, what string) (map[string]int, error) {
	at := make(map[string]int, len(labels))
	for i, label := range labels {
		if first, twice := at[label]; twice {
			return nil, twiceLabelled(what, first, i, label)
		}
		at[label] = i
	}
	return at, nil
}

func twiceLabelled(what string, first, second int, label string) error {
	return fmt.Errorf("%s %d and %d are both labelled %q; rename one", what, first+1, second+1, label)
}

// A labelSet numbers labels in the order in which they come.
type labelSet struct {
	list []string
	at   map[string]int
}

func (s *labelSet) has(label string) bool {
	_, known := s.at[label]
	return known
}

// add says whether the label is new.
func (s *labelSet) add(label string) bool {
	if s.has(label) {
		return false
	}
	if s.at == nil {
		s.at = map[string]int{}
	}
	s.at[label], s.list = len(s.list), append(s.list, label)
	return true
}
