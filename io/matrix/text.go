package matrix

import (
	"cmp"
	"errors"
	"strings"

	"allpairs/io/input"
)

// scan starts a pass over the file as text.
func (r *Reader) scan(separator byte) *scanner {
	file, err := r.contents()
	if err != nil {
		return &scanner{err: err}
	}
	return newScanner(file, separator)
}

var errChanged = errors.New("the file has changed, and no longer has the rows that it had")

// openText tells the text forms apart by their first lines.
func (r *Reader) openText() error {
	s := r.scan(' ')
	if !s.nextLine() {
		return cmp.Or(s.err, errors.New("the file is empty"))
	}
	if s.rest[0] != '#' || s.nextContent() {
		if p, ok := countLine(string(s.rest)); ok && !r.isOneColumn() {
			return r.openPHYLIP(p)
		}
	}
	if s.err != nil {
		return s.err
	}
	// In this order, since a table with semicolons may have commas in its numbers.
	for _, separator := range []byte("\t;,| ") {
		if sample := sampleLines(r.scan(separator)); sample.hasValues() {
			if start, ok := sample.pairsStart(input.UnpackedName(r.path) == Pairs.Files()[0]); ok {
				return r.openPairs(separator, start)
			}
			return r.openTable(separator, sample)
		}
	}
	return errors.New("this is not a matrix: none of its first lines is a label followed by numbers")
}

// isOneColumn tells a table whose only column has a number for its label from
// mash triangle, which begins in the same way but has no value in its first row.
func (r *Reader) isOneColumn() bool {
	s := r.scan('\t')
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

// streamRows gives the rows of a text that stores each row whole. It starts a
// new pass whenever it is asked for a row that it has read already.
func streamRows(labels []string, start func() rowText) rowSource {
	var text rowText
	read := 0
	return func(i int, _ bool) ([]float64, error) {
		if text == nil || i < read {
			text, read = start(), 0
		}
		for {
			label, values, ok := text.nextRow()
			if !ok || label != labels[read] {
				return nil, cmp.Or(text.finish(), errChanged)
			}
			if read++; read > i {
				return values, nil
			}
		}
	}
}

// useTriangle copies the stored part of each row to a spool, where columns can be read too.
func (r *Reader) useTriangle(stored shape) error {
	n := len(r.Layout.Rows)
	spool, err := r.spoolRows(r.rows, indices(n), stored, n)
	if err != nil {
		return err
	}
	return r.useGrid(spooledGrid(spool, stored, n, n))
}
