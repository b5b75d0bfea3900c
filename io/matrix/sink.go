package matrix

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"
)

// A Sink stores one matrix.
type Sink interface {
	// WriteRows takes any number of whole rows, in order. It does not keep values.
	WriteRows(values []float64) error

	// Commit gives the files their names. It fails unless every row was
	// written, and then leaves nothing behind.
	Commit() error

	// Discard removes what was written. After Commit it does nothing.
	Discard()
}

// Create starts the format's files in a folder.
func Create(dir string, f Format, l Layout) (Sink, error) {
	var paths []string
	for _, name := range f.Files() {
		paths = append(paths, filepath.Join(dir, name))
	}
	return create(paths, f, l)
}

// CreatePartial starts PartialFile in a folder: a TSV matrix in which a cell
// for which IsFailed holds reads FAILED.
func CreatePartial(dir string, l Layout) (Sink, error) {
	return create([]string{filepath.Join(dir, PartialFile)}, TSV, l)
}

func create(paths []string, f Format, l Layout) (Sink, error) {
	if err := f.Check(l); err != nil {
		return nil, err
	}
	s := newSink(f, l)
	for _, path := range paths {
		file, err := createPending(path)
		if err != nil {
			s.Discard()
			return nil, err
		}
		s.files = append(s.files, file)
	}
	s.w = s.files[0]
	if f == NPY {
		if _, err := s.files[1].Write(labelList(l)); err != nil {
			s.Discard()
			return nil, err
		}
	}
	return s, nil
}

// An encoder appends the parts of one format.
type encoder interface {
	head(b []byte) []byte
	row(b []byte, i int, values []float64) []byte
	tail(b []byte) []byte
}

// flushSize makes writes large enough for a parallel file system, and keeps the buffer in cache.
const flushSize = 1 << 20

type sink struct {
	encoder    encoder
	w          io.Writer
	files      []*pendingFile // the values first
	buf        []byte
	rows, cols int
	next       int
	err        error // the first failure, after which nothing is committed
}

func newSink(f Format, l Layout) *sink {
	s := &sink{rows: len(l.Rows), cols: len(l.Columns())}
	switch f {
	case TSV:
		s.encoder = tsvEncoder{l}
	case PHYLIP:
		s.encoder = phylipEncoder{phylipNames(l.Rows), l.KeepTiny}
	case NPY:
		s.encoder = &npyEncoder{layout: l}
	case Pairs:
		s.encoder = newPairsEncoder(l)
	}
	s.buf = s.encoder.head(nil)
	return s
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
	s.buf = s.encoder.tail(s.buf)
	if s.flush(); s.err != nil {
		return s.err
	}
	return publish(s.files)
}

func (s *sink) Discard() {
	for _, file := range s.files {
		file.discard()
	}
	s.files, s.err = nil, errors.New("the matrix is closed")
}
