package matrix

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"allpairs/io/input"
)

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

// grade weighs the signs that a table lacks: labels in the second column, and
// first labels that repeat. Our own lists are also known by their name.
func (l *surveyedList) grade(ourName bool) grade {
	names := slices.DeleteFunc(slices.Clone(l.cols.list), isValue)
	var (
		repeats    = l.count > len(l.rows.list)
		narrow     = l.width <= l.columns[2]+1
		whole      = !slices.ContainsFunc(l.cols.list, isDecimal)
		fractional = whole && l.decimals > 0 // so the second column is unlike the third

		mostlyFractional = fractional && 2*l.decimals > l.count
	)
	switch {
	case 2*len(names) > len(l.cols.list) || ourName && !l.indexed && l.heading(0) != "":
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
	case mostlyFractional && narrow && !l.headed():
		return confirmed
	case mostlyFractional && len(l.cols.list) > 2 && l.heading(0) != "":
		return possible // a table may have a column of only two whole values, such as 0 and 100
	case l.isAllPairs() || repeats && (fractional || l.isRectangle() && len(l.cols.list) > 1 || narrow && (whole || l.headed())):
		return possible
	}
	return unfit
}
