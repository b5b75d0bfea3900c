package matrix

import (
	"bytes"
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

// A phylip is one of the dialects that begin with the number of rows. Nothing
// in a file says which it is, but each row must have the right number of values
// and end with a line, so that a wrong guess soon fails.
type phylip struct {
	n         int
	separator byte // a space, unless the file has been through a spreadsheet
	shape     shape
	names     nameRule
}

// countLine says whether a line is the first of a PHYLIP file.
func countLine(line string) (p phylip, ok bool) {
	p.separator = ' '
	if i := strings.IndexAny(line, ",;"); i >= 0 {
		p.separator = line[i]
	}
	n, err := strconv.Atoi(strings.Trim(line, ",;\" \t\r\n"))
	p.n = n
	return p, err == nil && n > 0
}

func (r *Reader) openPHYLIP(text *textFile, p phylip) error {
	var nearest *phylipRows // the guess that got furthest, whose error is the one to show
	for _, p.shape = range []shape{full, lower, lowerAndDiagonal, upper} {
		for _, p.names = range []nameRule{atSpace, atTab, atTen} {
			rows := p.rows(text.scan(p.separator))
			if labels, symmetric := rows.survey(); rows.finish() == nil {
				return r.usePHYLIP(text, p, Layout{Rows: labels, Symmetric: symmetric})
			}
			if nearest == nil || rows.parsed > nearest.parsed {
				nearest = rows
			}
		}
	}
	if found, err := r.openCVTree(text.path, p.n); found {
		return err
	}
	return nearest.finish()
}

func (r *Reader) usePHYLIP(text *textFile, p phylip, l Layout) error {
	r.Layout = l
	if err := l.checkLabels(); err != nil {
		return err
	}
	r.rows = &streamedRows{labels: l.Rows, start: func() rowText { return p.rows(text.scan(p.separator)) }}
	if p.shape == full {
		return nil
	}
	return r.useTriangle(r.rows, p.shape)
}

type phylipRows struct {
	*scanner
	phylip
	count  int
	parsed int64 // values
	buffer []float64
}

func (p phylip) rows(s *scanner) *phylipRows {
	s.nextContent() // the count
	return &phylipRows{scanner: s, phylip: p}
}

func (p *phylipRows) survey() (labels []string, symmetric bool) {
	var b balance
	for len(labels) < p.n {
		label, values, ok := p.nextRow()
		if !ok {
			return nil, false
		}
		if p.shape == full {
			b.add(len(labels), values)
		}
		labels = append(labels, label)
	}
	if p.nextContent() {
		p.fail("the file goes on after the %d rows that it declares", p.n)
	}
	return labels, b == 0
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
	if p.phylip.separator != ' ' {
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
	return strings.HasPrefix(rest, " ") || strings.Contains(name, "\t") || strings.HasPrefix(rest, "0") || strings.HasPrefix(rest, "1.0")
}
