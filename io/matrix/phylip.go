package matrix

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// A nameRule says where a name ends.
type nameRule int

const (
	atSpace nameRule = iota // relaxed PHYLIP, and CVTree 3
	atTab                   // mash triangle, whose names may have spaces
	atTen                   // strict PHYLIP
)

// A phylipDialect is one of the forms that begin with the number of rows. Nothing
// in a file says which it is, but each row must have the right number of values
// and end with a line, so that a wrong guess soon fails.
type phylipDialect struct {
	n         int
	separator byte // a space, unless the file has been through a spreadsheet
	shape     shape
	names     nameRule
}

// countLine parses the first line of a PHYLIP file, which holds the number of rows.
func countLine(line string) (p phylipDialect, ok bool) {
	p.separator = ' '
	if i := strings.IndexAny(line, ",;"); i >= 0 {
		p.separator = line[i]
	}
	n, err := strconv.Atoi(strings.Trim(line, ",;\" \t\r\n"))
	p.n = n
	return p, err == nil && n > 0
}

// isOneColumn tells a table whose only column has a number for its label from
// mash triangle, which begins in the same way but has no value in its first row.
func (r *Reader) isOneColumn() bool {
	s := r.scan('\t')
	return s.nextLine() && s.rest[0] == '\t' && s.nextLine() && len(s.cells()) == 2
}

func (r *Reader) openPHYLIP(p phylipDialect) error {
	var nearest *phylipRows // the guess that got furthest, whose error is the one to show
	for _, p.shape = range []shape{full, lower, lowerAndDiagonal, upper} {
		for _, p.names = range []nameRule{atSpace, atTab, atTen} {
			rows := p.rows(r.scan(p.separator))
			if rows.readAll(); rows.finish() == nil {
				return r.usePHYLIP(rows)
			}
			if nearest == nil || rows.parsed > nearest.parsed {
				nearest = rows
			}
		}
	}
	if found, err := r.openCVTree(p.n); found {
		return err
	}
	if s := r.surveyBareTriangle(); s != nil {
		return r.useTable(s, Layout{Rows: numbered(s.rows)})
	}
	if s := r.scan(p.separator); s.nextContent() {
		if count := s.line; s.nextLine() && isValue(string(s.cell())) {
			return fmt.Errorf("%w; line %d is taken for the number of rows, as in PHYLIP, so if it is a row itself, add a line of labels above it", nearest.finish(), count)
		}
	}
	return nearest.finish()
}

// surveyBareTriangle finds a lower triangle with no labels, whose first line looks
// like a count because it has 1 or 100 all along its diagonal. It may return nil.
func (r *Reader) surveyBareTriangle() *surveyedTable {
	for _, separator := range []byte(" ;,") {
		s, err := r.surveyTable(table{separator: separator})
		if err == nil && s != nil && s.rows > 2 && s.rows == s.width && !s.uneven && s.right == 0 {
			return s
		}
	}
	return nil
}

func (r *Reader) usePHYLIP(found *phylipRows) error {
	p := found.phylipDialect
	r.Layout.Rows = found.labels
	if err := r.Layout.checkLabels(); err != nil {
		return err
	}
	if found.second > 0 {
		r.note("another matrix begins on line %d, and only the first is read", found.second)
	}
	r.rows = streamRows(found.labels, func() rowText { return p.rows(r.scan(p.separator)) })
	if p.shape == full {
		return r.useSquare(found.survey)
	}
	return r.useTriangle(p.shape)
}

type phylipRows struct {
	*scanner
	phylipDialect
	count  int
	parsed int64 // how many values, to find the dialect that fits best
	buffer []float64

	// What readAll finds.
	labels []string
	survey survey // if the shape is full
	second int    // the line on which another matrix begins, as after seqboot
}

func (p phylipDialect) rows(s *scanner) *phylipRows {
	s.nextContent() // the count
	return &phylipRows{scanner: s, phylipDialect: p}
}

func (p *phylipRows) readAll() {
	for p.count < p.n {
		label, values, ok := p.nextRow()
		if !ok {
			return
		}
		if p.labels = append(p.labels, label); p.shape == full {
			p.survey.add(values)
		}
	}
	if p.nextContent() {
		p.second = p.line
		if _, ok := countLine(string(p.rest)); !ok || !p.nextLine() {
			p.fail("the file has more than the %d rows that it declares", p.n)
		}
	}
}

// nextRow returns the values at their columns, up to the last that is stored.
func (p *phylipRows) nextRow() (label string, values []float64, ok bool) {
	if !p.nextLine() {
		p.fail("the file ends after %d of its %d rows", p.count, p.n)
		return "", nil, false
	}
	label = p.name()
	lo, hi := p.shape.span(p.count, p.n)
	values = p.values(slices.Grow(p.buffer[:0], lo)[:lo])
	for len(values) > lo && isBlank(values[len(values)-1]) {
		values = values[:len(values)-1]
	}
	last := p.line
	for len(values) < hi && p.nextLine() && p.startsWithValue() {
		values, last = p.values(values), p.line
	}
	if p.parsed += int64(min(len(values), hi) - lo); len(values) != hi {
		p.line = last
		p.fail("the row of %.60q has %d values, and should have %d", label, len(values)-lo, hi-lo)
	}
	p.count, p.buffer = p.count+1, values
	return label, values, p.err == nil
}

func (p *phylipRows) startsWithValue() bool {
	p.skipSpace()
	return isValue(string(p.peek().bare()))
}

func (p *phylipRows) name() string {
	if p.phylipDialect.separator != ' ' {
		return p.label()
	}
	if p.names == atSpace {
		p.skipSpace()
		return string(p.bare())
	}
	end := bytes.IndexByte(p.rest, '\t')
	if p.names == atTen {
		end = phylipName
	}
	if end < 0 || end > len(p.rest) {
		end = len(p.rest)
	}
	name := string(bytes.TrimSpace(p.rest[:end]))
	p.rest = p.rest[end:]
	if name == "" || p.names == atTen && hidesValue(name) {
		p.fail("%q is not a name", name)
	}
	return name
}

// hidesValue says whether ten characters are a short name and the start of its
// values, rather than a name such as "Strain 12".
func hidesValue(name string) bool {
	_, rest, _ := strings.Cut(name, " ")
	padded := strings.HasPrefix(rest, " ") && isValue(strings.Fields(rest)[0])
	return padded || strings.Contains(name, "\t") || strings.HasPrefix(rest, "0") || strings.HasPrefix(rest, "1.0")
}
