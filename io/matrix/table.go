package matrix

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A table is a matrix as we, spreadsheets, R, pandas or numpy.savetxt write one.
type table struct {
	first    int // the line after which the rows begin
	cols     []string
	corner   string
	labelled bool
}

// readHeader finds the line of column labels, past any title.
func readHeader(lines sample) table {
	for len(lines) > 1 && !lines[1].endsInValue() && len(lines[0].cells) <= len(lines[1].cells) && lines[0].cells[0] != "" {
		lines = lines[1:]
	}
	header, widest := lines[0].cells, 0
	for _, line := range lines[1:] {
		widest = max(widest, len(line.cells))
	}
	if widest <= len(header) && !slices.ContainsFunc(header, func(cell string) bool { return !isValue(cell) }) {
		return table{first: lines[0].number - 1, cols: numbered(len(header))}
	}
	t := table{first: lines[0].number, labelled: true}
	if header[0] == "" || len(lines) == 1 || len(lines[1].cells) <= len(header) { // R writes no corner cell
		t.corner, header = header[0], header[1:]
	}
	for _, cell := range header {
		t.cols = append(t.cols, unescapeFormula(cell))
	}
	return t
}

type tableRows struct {
	*scanner
	table
	count  int
	skip   int // how many values at the start of the next row nobody needs
	given  int // how many cells the latest row had, empty ones included
	buffer []float64
}

func (t table) rows(s *scanner) *tableRows {
	for s.line < t.first && s.nextLine() {
		if s.line == t.first {
			s.cells() // which may run over several lines
		}
	}
	return &tableRows{scanner: s, table: t}
}

// nextRow pads a short row with blanks.
func (t *tableRows) nextRow() (label string, values []float64, ok bool) {
	if !t.nextData() {
		return "", nil, false
	}
	if label = strconv.Itoa(t.count); t.labelled {
		label = t.label()
	}
	values = t.values(t.buffer[:t.skipPlain(min(t.skip, len(t.buffer)))])
	t.count, t.given = t.count+1, len(values)
	for len(values) > len(t.cols) && isBlank(values[len(values)-1]) {
		values = values[:len(values)-1]
	}
	switch {
	case label == "":
		t.fail("the row has no label in its first column")
	case len(values) > len(t.cols):
		t.fail("the row has %d values, for %d columns", len(values), len(t.cols))
	}
	for len(values) < len(t.cols) {
		values = append(values, blank())
	}
	t.buffer = values
	return label, values, t.err == nil
}

// nextData skips comments. A label may begin with # too, but values follow it.
func (t *tableRows) nextData() bool {
	for t.nextLine() {
		if t.rest[0] != '#' {
			return true
		}
		cells := t.peek().cells()
		if len(cells) > 1 && isValue(cells[1]) || slices.Contains(t.cols, cells[0]) {
			return true
		}
	}
	return false
}

// A survey is what a pass over a table finds.
type survey struct {
	labels    []string
	asymmetry asymmetry

	left, diagonal, right bool // some cell left of, on or right of the diagonal is filled
	gap                   bool // some cell on the diagonal is empty

	short error // about the first row with too few cells, which only a triangle may have
}

func (t *tableRows) survey() (s survey, err error) {
	filled := func(values []float64) bool {
		return slices.ContainsFunc(values, func(v float64) bool { return !isBlank(v) })
	}
	for {
		label, values, ok := t.nextRow()
		if !ok {
			return s, t.finish()
		}
		i := len(s.labels)
		s.labels = append(s.labels, label)
		if t.given < len(values) && s.short == nil {
			s.short = fmt.Errorf("line %d: the row has %d values, for %d columns; if the file is whole, write NA where there is no value", t.line, t.given, len(values))
		}
		if i < len(values) {
			s.asymmetry.add(i, values)
			s.left, s.right = s.left || filled(values[:i]), s.right || filled(values[i+1:])
			s.diagonal, s.gap = s.diagonal || !isBlank(values[i]), s.gap || isBlank(values[i])
		}
	}
}

// shape says which half of a square table is filled in.
func (s survey) shape() shape {
	switch withDiagonal := s.diagonal && !s.gap; {
	case s.left == s.right || s.diagonal && s.gap:
		return full
	case s.left && withDiagonal:
		return lowerAndDiagonal
	case s.left:
		return lower
	case withDiagonal:
		return upperAndDiagonal
	}
	return upper
}

func (r *Reader) openTable(separator byte, lines sample) error {
	t := readHeader(lines)
	if i := slices.Index(t.cols, ""); i >= 0 {
		return fmt.Errorf("line %d: column %d has no label", t.first, i+1)
	}
	found, err := t.rows(r.scan(separator)).survey()
	if err != nil {
		return err
	}
	r.Layout = Layout{Rows: found.labels, Cols: t.cols}
	if err := t.checkLayout(r.Layout); err != nil {
		return err
	}
	if !t.labelled {
		r.Notes = append(r.Notes, numberedNote)
	}
	r.rows = streamRows(found.labels, func() rowText { return t.rows(r.scan(separator)) })
	if slices.Equal(found.labels, t.cols) {
		r.Layout.Cols, r.Layout.Symmetric = nil, found.asymmetry == 0
		if found.shape() != full {
			return r.useTriangle(found.shape())
		}
	} else if order := sameFiles(found.labels, t.cols); order != nil && found.short == nil {
		r.Layout.Cols, r.rows = nil, r.rows.subset(indices(len(order)), order)
		return r.checkSymmetry()
	}
	if r.Layout.Cols != nil && t.labelled {
		r.noteNearSquare(found.asymmetry == 0 && found.left)
	}
	return found.short
}

// noteNearSquare warns of a rectangle that may be a square that is truncated
// or mislabelled, or has a row of totals.
func (r *Reader) noteNearSquare(mirrored bool) {
	rows, cols := r.Layout.Rows, r.Layout.Cols
	if mirrored || len(lacking(cols, rows)) < len(rows) {
		r.Notes = append(r.Notes, fmt.Sprintf("the table is read as %d files against %d, since %s", len(rows), len(cols), r.Layout.WhyNotSquare()))
	}
}

// checkLayout refuses what would otherwise pass for one set of files against another.
func (t table) checkLayout(l Layout) error {
	if err := l.checkLabels(); err != nil {
		return err
	}
	switch {
	case len(l.Rows) == 0:
		return errors.New("the table has no row with a label followed by numbers")
	case t.corner != "" && slices.ContainsFunc(t.cols, isDecimal) && sameFiles(l.Rows, t.cols) == nil:
		return fmt.Errorf("line %d has values where the labels of the columns should be; add a line of labels above it", t.first)
	}
	return nil
}

// sameFiles returns the column of each row's file, if they are the same files
// in another order, as when the rows were sorted in a spreadsheet.
func sameFiles(rows, cols []string) (order []int) {
	if len(rows) != len(cols) || lacking(cols, rows) != nil {
		return nil
	}
	column, _ := positions(cols, "")
	for _, label := range rows {
		order = append(order, column[label])
	}
	return order
}
