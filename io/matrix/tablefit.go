package matrix

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// testTable tests one way to read a table. It is confirmed if the rows and the
// columns have the same labels or, lacking that, by values that only a square has.
func (r *Reader) testTable(t table) fit {
	s, err := r.surveyTable(t)
	if s == nil || err != nil {
		return fit{err: err}
	}
	if s.rows == 0 {
		return fit{err: errors.New("the table has no row with a label followed by numbers")}
	}
	if s.cols == nil && s.labelled && s.width == s.rows-1 && s.right|s.diagonal == 0 {
		s.width++ // no row of a lower triangle reaches its last column
	}
	if labels, stored, ok := s.trimmedTriangle(r.options); ok {
		return fit{grade: confirmed, use: func() error { return r.useTrimmed(s, labels, stored) }}
	}

	f, stored := fit{use: func() error { return r.useTable(s, Layout{Rows: s.squareLabels()}) }}, s.shape(r.options)
	switch order := sameFiles(s.labels, s.cols); {
	case order != nil && slices.IsSorted(order):
		f.grade = confirmed
	case order != nil: // the rows were sorted in a spreadsheet
		f.grade, stored = confirmed, full
		f.use = func() error {
			r.Layout, r.rows = Layout{Rows: s.labels}, r.streamTable(s).subset(indices(s.rows), order)
			return r.surveySquare()
		}
	case s.rows == s.width && s.isSquare(r.options):
		f.grade = confirmed
	case s.rows == s.width && r.options.wantsTable() && (s.usual || !s.hasBothLabels()):
		f.grade = requested
	case !s.usual:
		return fit{}
	case s.rows == s.width && !s.labelled:
		f.grade = possible
	default:
		f, stored = r.testRectangle(s), full
	}
	if stored == full && s.shortest < s.width && f.grade != unfit {
		return fit{err: fmt.Errorf("line %d: the row has %d values, for %d columns; if the file is whole, write NA where there is no value", s.shortestLine, s.shortest, s.width)}
	}
	return f
}

func (s *surveyedTable) hasBothLabels() bool { return s.labelled && s.cols != nil }

// isSquare says whether n rows of n values compare each file with the others,
// although the labels are missing on one side or differ.
func (s *surveyedTable) isSquare(o Options) bool {
	symmetric, triangle := s.asymmetry == 0, s.shape(o) != full
	if triangle && s.cols == nil && slices.ContainsFunc(s.labels, isDecimal) {
		return false // without its first column, a triangle is a triangle still
	}
	if !s.hasBothLabels() {
		return s.rows > 1 && !s.uneven && (symmetric || triangle) || s.rows > 2 && (symmetric || !s.uneven)
	}
	// A triangle with no labels for its rows would lose its first column to them.
	triangle = triangle && (s.corner == "" || slices.ContainsFunc(s.labels, isName))
	byValues := s.usual && !s.uneven && s.various && (symmetric || triangle) && (s.rows > 2 || s.self == 0)
	return !o.AsWritten && s.rows > 1 && (byValues || s.renamedByR())
}

// renamedByR says whether each column has its row's label as R alters it: with
// dots for other punctuation, and X or V before a number.
func (s *surveyedTable) renamedByR() bool {
	return slices.EqualFunc(s.labels, s.cols, func(row, col string) bool {
		name := replaceRunes(row, func(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }, '.')
		return col == name || strings.IndexFunc(row, unicode.IsLetter) != 0 && (col == "X"+name || col == "V"+name)
	})
}

// squareLabels prefers the labels of the rows, unless R or pandas just numbered them.
func (s *surveyedTable) squareLabels() []string {
	counted := numbered(s.rows + 1)
	justNumbered := slices.Equal(s.labels, counted[1:]) || slices.Equal(s.labels, counted[:s.rows])
	if s.cols != nil && (!s.labelled || justNumbered && !s.renamedByR()) {
		return s.cols
	}
	return s.rowLabels()
}

func (s *surveyedTable) rowLabels() []string {
	if s.labelled {
		return s.labels
	}
	return numbered(s.rows)
}

// sameFiles returns the column of each row's file, if they are the same files.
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

// testRectangle takes a table for one set of files against another, unless its labels are values.
func (r *Reader) testRectangle(s *surveyedTable) fit {
	isFraction := func(label string) bool { return isDecimal(label) && label[0] == '0' }
	switch {
	case !s.labelled:
		return fit{grade: possible, use: func() error { return r.useTable(s, Layout{Rows: numbered(s.rows), Cols: numbered(s.width)}) }}
	// In these two cases, a damaged cell may be what keeps the table from being square.
	case s.corner != "" && slices.ContainsFunc(s.cols, isDecimal):
		_, err := r.surveyTable(table{separator: s.separator, after: s.after - 1, labelled: true, usual: true})
		return fit{err: cmp.Or(err, fmt.Errorf("line %d has values where the labels of the columns should be, and the table is not square; add a line of labels above it", s.after))}
	case s.corner != "" && r.options.Layout == "" && slices.ContainsFunc(s.labels, isFraction):
		_, err := r.surveyTable(table{separator: s.separator, after: s.after, cols: append([]string{s.corner}, s.cols...), usual: true})
		return fit{err: cmp.Or(err, errors.New("the first column has values where the labels of the rows should be, and the table is not square; add a column of labels, or give --layout square if these are labels"))}
	}
	return fit{grade: possible, use: func() error { return r.useTable(s, Layout{Rows: s.labels, Cols: s.cols}) }}
}

func (r *Reader) streamTable(s *surveyedTable) rowSource {
	return streamRows(s.rowLabels(), func() rowText { return r.tableRows(s.table, s.width) })
}

// useTable has the Reader give the rows as they stand, and notes what the labels left in doubt.
func (r *Reader) useTable(s *surveyedTable, l Layout) error {
	r.Layout, r.rows = l, r.streamTable(s)
	orPairs := ""
	if l.Cols != nil && s.width > 1 && r.options.Layout == "" {
		orPairs = "; if this is a list of pairs, give --layout pairs"
	}
	switch {
	case !s.labelled && s.cols == nil:
		r.note("%s%s", numberedNote, orPairs)
	case !s.labelled && !s.usual && s.asymmetry != 0 && s.shape(r.options) == full:
		// Only an even diagonal speaks for a square, and numbered rows may give one by chance.
		r.note("the numbers under %q are read as values; if they are the labels of the rows, empty that heading", s.cols[0])
	case !s.hasBothLabels() || slices.Equal(s.labels, s.cols):
	case l.Cols == nil:
		i := 0
		for s.labels[i] == s.cols[i] {
			i++
		}
		r.note("the columns are taken for the same files as the rows, in the same order: column %q and row %q are both read as %q", s.cols[i], s.labels[i], l.Rows[i])
	case s.asymmetry == 0 && s.left != 0 || len(lacking(l.Cols, l.Rows)) < s.rows:
		// It may be a square that is truncated or mislabelled, or has a row of totals.
		r.note("the table is read as %d files against %d, since %s", s.rows, s.width, l.WhyNotSquare())
	case s.corner != "" && !slices.ContainsFunc(s.labels, isName):
		r.note("the numbers under %q are read as the labels of the rows%s", s.corner, orPairs)
	case s.corner != "" && !slices.ContainsFunc(s.cols, isName):
		r.note("the numbers after %q are read as the labels of the columns; if they are values, add a line of labels above them", s.corner)
	}
	if l.Cols != nil {
		return r.useRectangle()
	}
	return r.useSquare(s.survey)
}

// trimmedTriangle finds a triangle with no diagonal that lacks its empty row, and
// perhaps its empty column. R prints a dist so, and a line of empty cells counts for none.
func (s *surveyedTable) trimmedTriangle(o Options) (labels []string, stored shape, ok bool) {
	n := s.rows
	if n < 2 || o.AsWritten || o.Layout == squareLayout || s.left == s.right {
		return nil, full, false
	}
	if s.hasBothLabels() {
		if labels = slices.Concat(s.cols[:1], s.labels); s.right <= someNA && s.width >= n && hasPrefix(labels, s.cols) {
			return labels, lower, !s.gap && !slices.Contains(s.labels, labels[0])
		}
		if labels = slices.Concat(s.labels[:1], s.cols); s.left <= someNA && s.width == n && hasPrefix(labels, s.labels) {
			return labels, upper, !s.gap && !slices.Contains(s.cols, labels[0])
		}
		return nil, full, false
	}
	if labels = s.cols; labels == nil {
		labels = numbered(n + 1)
	}
	switch {
	case s.labelled || len(labels) != n+1 || slices.ContainsFunc(labels, isDecimal):
		return nil, full, false
	case s.left|s.diagonal == 0:
		return labels, upper, s.width == n+1
	}
	// What seems to be the diagonal is not, if it is uneven. But a first 0 may be a label.
	return labels, lower, s.right == 0 && s.uneven && !s.gap && (s.cols != nil || s.width == n && s.shortest != n && s.self != 0)
}

func hasPrefix(labels, prefix []string) bool {
	return len(prefix) <= len(labels) && slices.Equal(labels[:len(prefix)], prefix)
}

// useTrimmed gives a trimmed triangle back its empty row and column.
func (r *Reader) useTrimmed(s *surveyedTable, labels []string, stored shape) error {
	source, row := r.streamTable(s), make([]float64, len(labels))
	firstRow, firstColumn := 1, 0
	if stored == upper {
		firstRow, firstColumn = 0, len(labels)-s.width
	}
	r.Layout.Rows = labels
	r.rows = func(i int, _ bool) ([]float64, error) {
		if i -= firstRow; i < 0 || i == s.rows {
			return row, nil
		}
		values, err := source(i, false)
		copy(row[firstColumn:], values)
		return row, err
	}
	if s.cols == nil {
		r.note("the table is read as a triangle with no diagonal, and " + numberedNote)
	}
	return r.useTriangle(stored)
}
