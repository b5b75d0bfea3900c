package matrix

import (
	"bytes"
	"slices"
	"strconv"
)

// A sample is the first lines of a file that have more than one cell.
type sample []sampleLine

type sampleLine struct {
	separator byte
	number    int
	cells     []string
	single    singleCell // the line before it, if that has only one cell
}

// A singleCell is a title, the header of one column, or the first row of a lower triangle.
type singleCell struct {
	number int // of its line, or 0 if there is none
	text   string
}

const sampleSize = 50 // lines

func (r *Reader) sample(separator byte) (lines sample) {
	const enoughCells = 10_000
	s, single := r.scan(separator), singleCell{}
	for seen, cells := 0, 0; seen < sampleSize && (cells < enoughCells || len(lines) < 3) && s.nextLine(); seen++ {
		comment := bytes.HasPrefix(s.rest, []byte("# "))
		line := sampleLine{separator, s.line, s.cells(), single}
		switch cells += len(line.cells); {
		case len(line.cells) == 1 && !comment:
			single = singleCell{line.number, line.cells[0]}
		case len(line.cells) > 1 && (!comment || line.endsInValue()):
			lines, single = append(lines, line), singleCell{}
		}
	}
	return lines
}

// cell counts from 0, and is empty past the end of the line.
func (l sampleLine) cell(i int) string {
	if i < len(l.cells) {
		return l.cells[i]
	}
	return ""
}

func (l sampleLine) endsInValue() bool { return isValue(l.cells[len(l.cells)-1]) }

// hasValues says whether the lines were cut at the right separator.
func (s sample) hasValues(columns []string) bool {
	return slices.ContainsFunc(s, func(l sampleLine) bool {
		if columns == nil {
			return l.endsInValue() && len(s) > 1 || l.cells[0] != "" && isValue(l.cell(2))
		}
		return len(l.cells) >= 3 && slices.ContainsFunc(l.cells, isValue)
	})
}

// looksLikeList says which layout's error to show if none fits. Most lines of
// a list begin with two names or, if it has only three columns, repeat a first label.
func (s sample) looksLikeList() bool {
	var firsts labelSet
	named := 0
	for _, l := range s {
		if firsts.add(l.cells[0]); isName(l.cells[1]) {
			named++
		}
	}
	return 2*named > len(s)+1 || named == len(s) || s.widest() == 3 && len(firsts.list) < len(s)-1
}

// recurs says whether a cell of the first line is on another too.
func (s sample) recurs(cell string) bool {
	return slices.ContainsFunc(s[1:], func(l sampleLine) bool { return slices.Contains(l.cells, cell) })
}

func (s sample) widest() (cells int) {
	for _, l := range s {
		cells = max(cells, len(l.cells))
	}
	return cells
}

func isWhole(cell string) bool {
	_, err := strconv.ParseUint(cell, 10, 64)
	return err == nil
}

// isName says whether a cell can only be a label.
func isName(cell string) bool { return cell != "" && !isValue(cell) }
