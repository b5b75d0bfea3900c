package matrix

import (
	"cmp"
	"errors"
	"io"
	"strings"

	"allpairs/io/input"
)

// A textFile can be read many times. Only the latest pass is open.
type textFile struct {
	reader *Reader
	path   string
	file   io.Closer
}

func (r *Reader) textFile(path string) *textFile {
	text := &textFile{reader: r, path: path}
	r.cleanup = append(r.cleanup, text.close)
	return text
}

func (t *textFile) scan(separator byte) *scanner {
	t.close()
	file, err := input.Open(t.path)
	if err != nil {
		return &scanner{err: err}
	}
	t.file = file
	return newScanner(stoppable{t.reader.ctx, file}, separator)
}

func (t *textFile) close() {
	if t.file != nil {
		t.file.Close()
		t.file = nil
	}
}

func errChanged() error {
	return errors.New("the file has changed, and no longer has the rows that it had")
}

// openText tells the text forms apart by their first lines.
func (r *Reader) openText(path string) error {
	text := r.textFile(path)
	s := text.scan(' ')
	if !s.nextLine() {
		return cmp.Or(s.err, errors.New("the file is empty"))
	}
	if s.rest[0] != '#' || s.nextContent() {
		if p, ok := countLine(string(s.rest)); ok && !isOneColumn(text) {
			return r.openPHYLIP(text, p)
		}
	}
	if s.err != nil {
		return s.err
	}
	// In this order, since a table with semicolons may have commas in its numbers.
	for _, separator := range []byte("\t;,| ") {
		if sample := sampleLines(text.scan(separator)); sample.hasValues() {
			if start, ok := sample.pairsStart(input.UnpackedName(path) == Pairs.Files()[0]); ok {
				return r.openPairs(text, separator, start)
			}
			return r.openTable(text, separator, sample)
		}
	}
	return errors.New("this is not a matrix: none of its first lines is a label followed by numbers")
}

// isOneColumn tells a table whose only column has a number for its label from
// mash triangle, which begins in the same way but has no value in its first row.
func isOneColumn(text *textFile) bool {
	s := text.scan('\t')
	return s.nextLine() && s.rest[0] == '\t' && s.nextLine() && len(s.cells()) == 2
}

// nextContent moves to the next line that is not a comment.
func (s *scanner) nextContent() bool {
	for s.nextLine() {
		if s.rest[0] != '#' {
			return true
		}
	}
	return false
}

// A sample is the first lines of a file that have more than one cell.
type sample []sampleLine

type sampleLine struct {
	number int
	cells  []string
}

func sampleLines(s *scanner) (lines sample) {
	const most, enoughCells = 50, 10_000
	for seen, cells := 0, 0; seen < most && (cells < enoughCells || len(lines) < 3) && s.nextLine(); seen++ {
		comment := strings.HasPrefix(string(s.rest[:min(2, len(s.rest))]), "# ")
		line := sampleLine{s.line, s.cells()}
		if cells += len(line.cells); len(line.cells) > 1 && (!comment || line.endsInValue()) {
			lines = append(lines, line)
		}
	}
	return lines
}

func (l sampleLine) endsInValue() bool { return isValue(l.cells[len(l.cells)-1]) }

func (l sampleLine) isPair() bool {
	return len(l.cells) >= 3 && l.cells[0] != "" && isValue(l.cells[2])
}

func (s sample) hasValues() bool {
	for _, line := range s {
		if line.endsInValue() && len(s) > 1 || line.isPair() {
			return true
		}
	}
	return false
}

// A rowText reads the rows of one text form in turn, and returns false at the end or on an error.
type rowText interface {
	nextRow() (label string, values []float64, ok bool)
	finish() error
}

// streamedRows gives the rows of a text that has them whole, on a pass of its own.
type streamedRows struct {
	start  func() rowText
	text   rowText
	read   int
	labels []string
	order  []int // which value each column takes
	values []float64
}

func (s *streamedRows) row(i int, _ bool) ([]float64, error) {
	if s.text == nil || i < s.read {
		s.text, s.read = s.start(), 0
	}
	for {
		label, values, ok := s.text.nextRow()
		if !ok || label != s.labels[s.read] {
			if err := s.text.finish(); err != nil {
				return nil, err
			}
			return nil, errChanged()
		}
		if s.read++; s.read > i {
			return s.arrange(values), nil
		}
	}
}

func (s *streamedRows) arrange(values []float64) []float64 {
	if s.order == nil {
		return values
	}
	s.values = s.values[:0]
	for _, j := range s.order {
		s.values = append(s.values, values[j])
	}
	return s.values
}

// useTriangle copies the stored part of each row to a spool, where columns can be read too.
func (r *Reader) useTriangle(rows rowSource, stored shape) error {
	s, err := r.newSpool()
	if err != nil {
		return err
	}
	n := len(r.Layout.Rows)
	for i := range n {
		row, err := rows.row(i, false)
		if err != nil {
			return err
		}
		lo, hi := stored.span(i, n)
		if err := s.add(row[lo:hi]); err != nil {
			return err
		}
	}
	if err := s.finish(); err != nil {
		return err
	}
	return r.useGrid(spooledGrid(s, stored, n, n))
}
