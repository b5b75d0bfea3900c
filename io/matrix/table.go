package matrix

import (
	"fmt"
	"slices"
	"strconv"
)

// A table is one way to read a matrix as we, spreadsheets, R, pandas or
// numpy.savetxt write it: with labels for its columns, its rows, both or neither.
type table struct {
	separator byte
	after     int      // the line after which the rows begin
	cols      []string // from that line; nil if it is no header
	corner    string
	labelled  bool // each row begins with its label

	// usual marks the reading that the first lines suggest. Any other must be confirmed.
	usual bool
}

// tables returns the ways to read a table that begins with these lines, past any title.
func (s sample) tables() []table {
	for slices.ContainsFunc(s[1:], sampleLine.endsInValue) && !s[1].endsInValue() && len(s[0].cells) <= len(s[1].cells) && s[0].cells[0] != "" {
		s = s[1:]
	}
	first := s[0]
	var header []string
	for _, cell := range first.cells {
		header = append(header, unescapeFormula(cell))
	}
	var (
		withCorner = table{after: first.number, cols: header[1:], corner: header[0], labelled: true}
		noCorner   = table{after: first.number, cols: header, labelled: true} // as R writes it
		headerOnly = table{after: first.number, cols: header}
		labelsOnly = table{after: first.number - 1, labelled: true}
		bare       = table{after: first.number - 1}
		all        []table
	)
	switch {
	case header[0] == "":
		all = []table{withCorner, bare}
	case s.isOneColumnWithNoCorner():
		all = []table{{after: first.single.number, cols: []string{unescapeFormula(first.single.text)}, labelled: true}}
	case s.widest() == len(header) && !slices.ContainsFunc(first.cells, func(cell string) bool { return !isValue(cell) }):
		all = []table{bare, headerOnly, labelsOnly, noCorner}
	case len(s) > 1 && len(s[1].cells) > len(header):
		all = []table{noCorner, withCorner}
		if first.single.number == 0 || isName(header[0]) {
			all = append(all, labelsOnly)
		}
	default:
		all = []table{withCorner, headerOnly, noCorner, labelsOnly}
	}
	if line := first.single.number; line > 0 { // perhaps the first row of a lower triangle
		all = append(all, table{after: line - 1}, table{after: line - 1, labelled: true})
	}
	for i := range all {
		all[i].separator, all[i].usual = first.separator, i == 0
	}
	return all
}

// isOneColumnWithNoCorner says whether a line of one cell is a header, as R writes
// it, and not a title. The very next line is then a name and a value.
func (s sample) isOneColumnWithNoCorner() bool {
	first := s[0]
	return s.widest() == 2 && isName(first.cells[0]) && first.endsInValue() && isName(first.single.text) && first.single.number == first.number-1
}

type tableRows struct {
	*scanner
	table
	width  int // how many values a row is padded to
	count  int
	skip   int // how many values at the start of the next row nobody needs
	given  int // how many cells the latest row had, empty ones included
	buffer []float64
}

func (r *Reader) tableRows(t table, width int) *tableRows {
	s := r.scan(t.separator)
	s.skipTo(t.after, t.cols != nil)
	return &tableRows{scanner: s, table: t, width: width}
}

// nextRow numbers the rows if they have no labels, and pads a short one with blanks.
func (t *tableRows) nextRow() (label string, values []float64, ok bool) {
	if !t.nextData() {
		return "", nil, false
	}
	if label = strconv.Itoa(t.count); t.labelled {
		label = t.label()
	}
	values = t.values(t.buffer[:t.skipPlain(min(t.skip, len(t.buffer)))])
	t.count, t.given = t.count+1, len(values)
	for len(values) > t.width && isBlank(values[len(values)-1]) {
		values = values[:len(values)-1]
	}
	switch {
	case label == "":
		t.fail("the row has no label in its first column")
	case len(values) > t.width && t.width > 0:
		t.fail("the row has %d values, for %d columns", len(values), t.width)
	}
	for len(values) < t.width {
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

// A surveyedTable is a table whose every line could be read.
type surveyedTable struct {
	table
	survey
	labels []string // nil if the rows have none
	width  int      // how many values the longest row has

	shortest, shortestLine int // the fewest cells of any row, empty ones included
}

// surveyTable returns nil, and perhaps no error, if the table does not fit.
func (r *Reader) surveyTable(t table) (*surveyedTable, error) {
	if i := slices.Index(t.cols, ""); i >= 0 {
		return nil, fmt.Errorf("line %d: column %d has no label", t.after, i+1)
	}
	if _, err := positions(t.cols, "columns"); err != nil {
		return nil, err
	}
	s, rows := &surveyedTable{table: t}, r.tableRows(t, len(t.cols))
	var labels labelSet
	var top []float64
	for {
		label, values, ok := rows.nextRow()
		if !ok {
			s.labels = labels.list
			return s, rows.finish()
		}
		i := s.rows
		if t.labelled && !labels.add(label) {
			return nil, twiceLabelled("rows", labels.at[label], i, label)
		}
		if i == 0 {
			top = slices.Clone(values)
		}
		if i == 0 || rows.given < s.shortest {
			s.shortest, s.shortestLine = rows.given, rows.line
		}
		s.add(values)
		s.width = max(s.width, len(values))

		// Nothing can confirm a square with too many rows, or with neither an even diagonal nor symmetry.
		lopsided := s.uneven && s.filler() >= someOther && i < len(top) && len(values) > 0 && !nearlyEqual(values[0], top[i])
		if !t.usual && (i > s.width || lopsided && r.options.Layout == "") {
			return nil, nil
		}
	}
}
