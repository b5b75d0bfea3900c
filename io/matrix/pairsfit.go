package matrix

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"allpairs/io/input"
)

// A pairList is one way to read a list of pairs.
type pairList struct {
	first   sampleLine
	header  header
	columns [3]int // of the two labels and the value, from 0
	indexed bool   // R or pandas has put the number of each line before them
	width   int
}

// A header is the reason to take the first line of a list for one.
type header int

const (
	noHeader     header = iota
	plainHeader         // it has an empty corner, a word over the values, or the headings of --columns
	oddHeader           // it has text over the values that may be a damaged value, such as V3
	pandasHeader        // it has the number by which pandas calls a column, as in "level_0,level_1,0"
)

// pairLists returns the ways to read a list that begins with these lines.
func (s sample) pairLists(columns []string) ([]pairList, error) {
	for len(s) > 2 && len(s[0].cells) < 3 && !s[0].endsInValue() && !slices.ContainsFunc(s[1].cells, isValue) {
		s = s[1:] // a title above the header
	}
	plain := pairList{first: s[0], columns: [3]int{0, 1, 2}, width: s.widest()}
	indexed := plain
	indexed.columns, indexed.indexed = [3]int{1, 2, 3}, true
	isNumber := func(cell string) bool { return isValue(cell) && cell != "0" }
	if cells := s[0].cells; len(cells) == plain.width-1 && isName(cells[0]) && !slices.ContainsFunc(cells, isNumber) {
		indexed.first.cells = slices.Concat([]string{""}, cells) // R gives the row names no heading
	}
	lists := []pairList{plain, indexed}
	switch {
	case columns != nil:
		chosen := indexed
		if err := chosen.choose(columns); err != nil {
			return nil, err
		}
		lists = []pairList{chosen}
	case plain.width < 4:
		if lists = lists[:1]; s[0].separator == ' ' && !s.recurs(s[0].cells[0]) { // spaces hide an empty corner
			lists[0].first = indexed.first
		}
	case s[0].cells[0] == "":
		lists = lists[1:]
	case indexed.first.cells[0] == "":
		lists = []pairList{indexed, plain}
	}
	for i, p := range lists {
		switch value := p.heading(2); {
		case p.first.cells[0] == "" && (columns == nil || p.heading(0) == "") || isHeading(value):
			lists[i].header = plainHeader
		case p.header == noHeader && isName(value):
			lists[i].header = oddHeader
		}
	}
	var likelier []pairList
	for _, p := range lists {
		if value := p.heading(2); p.header == noHeader && (value == "0" || value == "2") && !s.recurs(p.heading(0)) {
			p.header = pandasHeader
			likelier = append(likelier, p)
		}
	}
	return append(likelier, lists...), nil
}

func (p pairList) headed() bool { return p.header != noHeader }

// heading returns the first line's cell for the first label, the second, or the value.
func (p pairList) heading(k int) string { return p.first.cell(p.columns[k]) }

// choose takes the columns that the user named.
func (p *pairList) choose(columns []string) error {
	p.indexed = false
	for k, name := range columns {
		number, err := strconv.Atoi(name)
		if err != nil || number < 1 {
			number, p.header = slices.Index(p.first.cells, name)+1, plainHeader
		}
		switch p.columns[k] = number - 1; {
		case number == 0:
			return fmt.Errorf("--columns: line %d has no heading %q; it has %.300s", p.first.number, name, fmt.Sprintf("%q", p.first.cells))
		case number > p.width:
			return fmt.Errorf("--columns: there is no column %d, as the first lines have %d", number, p.width)
		case slices.Contains(p.columns[:k], number-1):
			return fmt.Errorf("--columns names column %d twice", number)
		}
	}
	return nil
}

// eachPair calls do for every pair of a list, with the text of its value.
func (p pairList) eachPair(s *scanner, do func(a, b string, v float64, text []byte)) error {
	if p.headed() {
		s.skipTo(p.first.number, true)
	} else {
		s.skipTo(p.first.number-1, false)
	}
	var text []byte
	for last := slices.Max(p.columns[:]); s.nextLine(); {
		comment, numbered, a, b, k := s.rest[0] == '#', true, "", "", 0
		for ; k <= last && s.hasCell(); k++ {
			switch k {
			case p.columns[0]:
				a = s.label()
			case p.columns[1]:
				b = s.label()
			case p.columns[2]:
				text = append(text[:0], s.cell()...)
			default:
				numbered = isWhole(string(s.cell()))
			}
		}
		switch {
		case (k <= last || a == "" || b == "") && comment:
		case k <= last || a == "" || b == "":
			s.fail("a pair needs two labels and a value")
		case p.indexed && !numbered:
			s.fail("the first column does not number the lines")
		default:
			if v, ok := s.parse(text); ok && isBlank(v) {
				do(a, b, math.NaN(), text)
			} else if ok {
				do(a, b, v, text)
			}
		}
	}
	return s.finish()
}

// A surveyedList is a list of pairs whose every line could be read.
type surveyedList struct {
	pairList
	rows, cols, all labelSet // the first labels, the second ones, and both
	count, selves   int      // of pairs, and of those that have the same label twice
	decimals        int      // of values with a decimal mark
}

const mostPairCells = 1 << 32

func (r *Reader) surveyList(p pairList) (*surveyedList, error) {
	l, s := &surveyedList{pairList: p}, r.scan(p.first.separator)
	return l, p.eachPair(s, func(a, b string, _ float64, text []byte) {
		if l.rows.add(a) {
			l.all.add(a)
		}
		if l.cols.add(b) {
			l.all.add(b)
		}
		if l.count++; a == b {
			l.selves++
		}
		if bytes.ContainsAny(text, ".,") {
			l.decimals++
		}
		if len(l.rows.list)*len(l.cols.list) > mostPairCells {
			s.fail("%v", tooManyCells(len(l.rows.list), len(l.cols.list)))
		}
	})
}

// isAllPairs says whether the list has every file against every other, one way or both.
func (l *surveyedList) isAllPairs() bool {
	n, others := len(l.all.list), l.count-l.selves
	return l.count > 2 && (l.selves == 0 || l.selves == n) && (others == n*(n-1) || others == n*(n-1)/2)
}

// isRectangle says whether the list has every file of one set against every file of another.
func (l *surveyedList) isRectangle() bool {
	return l.count > 1 && l.count == len(l.rows.list)*len(l.cols.list) && sameFiles(l.rows.list, l.cols.list) == nil
}

// testPairs tests one way to read a list.
func (r *Reader) testPairs(p pairList) fit {
	const advice = "if this is a list of pairs, name its columns with --columns A,B,VALUE"
	l, err := r.surveyList(p)
	switch {
	case err != nil && l.count == 0 && r.options.Columns == nil:
		return fit{err: fmt.Errorf("%w; %s", err, advice)}
	case err != nil:
		return fit{err: err}
	case l.count == 0:
		return fit{err: errors.New("the list has no pairs")}
	case p.header == pandasHeader && (l.hasHeadings() || !l.isAllPairs() && (!l.isRectangle() || l.count < 4)):
		return fit{}
	case p.header == oddHeader && (l.hasHeadings() || strings.IndexFunc(p.heading(2), unicode.IsLetter) != 0):
		return fit{err: fmt.Errorf("line %d: %.40q is not a number", p.first.number, p.heading(2))}
	}
	g := l.grade(input.UnpackedName(r.path) == Pairs.Files()[0])
	if r.options.wantsPairs() {
		g = min(g+1, confirmed)
	} else if g == unfit {
		return fit{err: fmt.Errorf("column %d has labels where a table has values; %s", p.columns[1]+1, advice)}
	}
	return fit{grade: g, use: func() error { return r.usePairs(l) }}
}

// hasHeadings says whether the first line has a label of the list, and so may be a pair itself.
func (l *surveyedList) hasHeadings() bool { return l.all.has(l.heading(0)) || l.all.has(l.heading(1)) }

// isHeading tells a word such as "distance" or "% identity" from a damaged value.
func isHeading(cell string) bool {
	return isName(cell) && cell[0] != '#' && strings.ContainsFunc(cell, unicode.IsLetter) && !strings.ContainsFunc(cell, unicode.IsDigit)
}

// grade weighs the signs that a table lacks: labels in the second column, and
// first labels that repeat. Our own lists are also known by their name.
func (l *surveyedList) grade(ourName bool) grade {
	names := slices.DeleteFunc(slices.Clone(l.cols.list), isValue)
	var (
		repeats    = l.count > len(l.rows.list)
		narrow     = l.width <= l.columns[2]+1
		whole      = !slices.ContainsFunc(l.cols.list, isDecimal)
		fractional = whole && l.decimals > 0 // so the second column is unlike the third
	)
	switch {
	case 2*len(names) > len(l.cols.list) || ourName && !l.indexed:
		// A table with a column of names beside its labels has a long header, and no label twice.
		if narrow || !l.headed() || repeats || len(l.cols.list) == 1 {
			return confirmed
		}
	case slices.ContainsFunc(l.all.list, isMissing):
	case l.isAllPairs() && (fractional || l.headed() && l.count > 3):
		return confirmed
	case l.indexed:
		if narrow && (l.isAllPairs() || l.isRectangle() && min(len(l.rows.list), len(l.cols.list)) > 1) {
			return possible
		}
	case fractional && narrow && !l.headed() && 2*l.decimals > l.count:
		return confirmed
	case l.isAllPairs() || repeats && (fractional || l.isRectangle() && len(l.cols.list) > 1 || narrow && (whole || l.headed())):
		return possible
	}
	return unfit
}
