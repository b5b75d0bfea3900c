package matrix

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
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
	pandasHeader        // it has the number by which pandas calls a column, as in "level_0,level_1,0" or "0,1,2"
)

// pairLists returns the ways to read a list that begins with these lines.
func (s sample) pairLists(columns []string) ([]pairList, error) {
	for len(s) > 2 && len(s[0].cells) < 3 && !s[0].endsInValue() && !slices.ContainsFunc(s[1].cells, isValue) {
		s = s[1:] // a title above the header
	}
	plain := pairList{first: s[0], columns: [3]int{0, 1, 2}, width: s.widest()}
	indexed := plain
	indexed.columns, indexed.indexed = [3]int{1, 2, 3}, true
	if s.lacksCorner() {
		indexed.first.cells = slices.Concat([]string{""}, s[0].cells)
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
		plain.first = indexed.first
		lists = []pairList{plain}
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
		allNumbered := p.heading(0) == "0" && p.heading(1) == "1" && p.heading(2) == "2"
		if p.header == noHeader && (allNumbered || p.heading(2) == "0") && !s.recurs(p.heading(0)) {
			p.header = pandasHeader
			likelier = append(likelier, p)
		}
	}
	return append(likelier, lists...), nil
}

// lacksCorner says whether the first line is a header with no cell for the first
// column. R writes none, and between spaces the empty one of pandas is lost.
func (s sample) lacksCorner() bool {
	cells, spaces := s[0].cells, s[0].separator == ' '
	isNumber := func(cell string) bool { return isValue(cell) && !(spaces && cell == "0") }
	return len(cells) == s.widest()-1 && (len(cells) > 2 || spaces) && isName(cells[0]) && !s.recurs(cells[0]) && !slices.ContainsFunc(cells, isNumber)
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

// isHeading tells a word such as "distance" or "% identity" from a damaged value.
func isHeading(cell string) bool {
	return isName(cell) && cell[0] != '#' && strings.ContainsFunc(cell, unicode.IsLetter) && !strings.ContainsFunc(cell, unicode.IsDigit)
}
