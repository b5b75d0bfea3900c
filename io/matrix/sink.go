package matrix

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"allpairs/internal/sys/outfile"
)

// A Sink stores one matrix.
type Sink interface {
	// WriteRows takes any number of whole rows, in order. It does not keep values.
	WriteRows(values []float64) error

	// Commit renames the files into place. It fails unless every row was
	// written, and then leaves nothing behind.
	Commit() error

	// Discard removes what was written. After Commit it does nothing.
	Discard()
}

// Create starts the format's files in a folder.
func Create(dir string, f Format, l Layout) (Sink, error) {
	return Output{Format: f}.create(filepath.Join(dir, f.Files()[0]), l)
}

// CreatePartial starts PartialFile in a folder: a TSV matrix in which a cell
// for which IsFailed holds reads FAILED.
func CreatePartial(dir string, l Layout) (Sink, error) {
	return Output{Format: TSV}.create(filepath.Join(dir, PartialFile), l)
}

// An Output is a way to write a matrix, or its closest pairs, anywhere.
type Output struct {
	Format Format
	Only   *Closest // with Pairs, to list only some
}

// Create starts a file. The labels of x.npy go in x.labels.txt, and those of
// matrix.npy in labels.txt. The caller did not choose that name, so a file that
// has it is replaced only along with its array.
func (o Output) Create(path string, l Layout) (Sink, error) {
	if side := o.SideFile(path, l); side != "" && exists(side) && !exists(path) {
		return nil, fmt.Errorf("the labels of %s would replace %s; move that, or choose another name for the output", path, side)
	}
	return o.create(path, l)
}

func (o Output) create(path string, l Layout) (Sink, error) {
	if err := o.Format.Check(l); err != nil {
		return nil, err
	}
	file, err := outfile.Create(path)
	if err != nil {
		return nil, err
	}
	s := o.sink(file, l)
	s.files = []*outfile.File{file}
	if o.Format == NPY && !file.IsStream() {
		if err := s.addFile(labelsPath(path), labelList(l)); err != nil {
			s.Discard()
			return nil, err
		}
	}
	return s, nil
}

// Stream writes to w as rows come. An npy array then has no labels.
func (o Output) Stream(w io.Writer, l Layout) (Sink, error) {
	if err := o.Format.Check(l); err != nil {
		return nil, err
	}
	return o.sink(w, l), nil
}

// NeedsLower says whether the sink looks left of the diagonal of a symmetric matrix.
func (o Output) NeedsLower() bool {
	return o.Format.NeedsLower() || o.Only != nil && o.Only.Count > 0
}

// flushSize makes writes large enough for a parallel file system, and keeps the buffer in cache.
const flushSize = 1 << 20

type sink struct {
	encoder    encoder
	w          io.Writer
	files      []*outfile.File // the values first
	buf        []byte
	rows, cols int
	next       int
	err        error // the first failure, after which nothing is committed
}

func (o Output) sink(w io.Writer, l Layout) *sink {
	s := &sink{w: w, rows: len(l.Rows), cols: len(l.Columns())}
	switch o.Format {
	case TSV:
		s.encoder = tsvEncoder(l)
	case PHYLIP:
		s.encoder = phylipEncoder(l)
	case NPY:
		s.encoder = npyEncoder(l)
	case Pairs:
		s.encoder = pairsEncoder(l, o.Only)
	}
	s.buf = s.encoder.head
	return s
}

func (s *sink) addFile(path string, contents []byte) error {
	file, err := outfile.Create(path)
	if err != nil {
		return err
	}
	s.files = append(s.files, file)
	_, err = file.Write(contents)
	return err
}

func (s *sink) WriteRows(values []float64) error {
	if s.err == nil && (len(values)%s.cols != 0 || len(values)/s.cols > s.rows-s.next) {
		s.err = fmt.Errorf("%d values are not whole rows of %d, of which %d are left", len(values), s.cols, s.rows-s.next)
	}
	for ; len(values) > 0 && s.err == nil; values = values[s.cols:] {
		s.buf = s.encoder.row(s.buf, s.next, values[:s.cols])
		s.next++
		if len(s.buf) >= flushSize {
			s.flush()
		}
	}
	return s.err
}

func (s *sink) flush() {
	_, s.err = s.w.Write(s.buf)
	s.buf = s.buf[:0]
}

func (s *sink) Commit() error {
	defer s.Discard()
	if s.err != nil {
		return s.err
	}
	if s.next != s.rows {
		return fmt.Errorf("the matrix has only %d of its %d rows", s.next, s.rows)
	}
	if s.encoder.tail != nil {
		s.buf = s.encoder.tail(s.buf)
	}
	if s.flush(); s.err != nil {
		return s.err
	}
	return outfile.Publish(s.files...)
}

func (s *sink) Discard() {
	for _, file := range s.files {
		file.Discard()
	}
	s.files, s.err = nil, errors.New("the matrix is closed")
}
