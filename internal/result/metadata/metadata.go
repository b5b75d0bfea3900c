// Package metadata reads a user's table of genomes, as a spreadsheet or a
// program saved it, and finds the row of each label.
package metadata

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"allpairs/internal/sys/number"
)

// Matched is a table with one row for each of some labels, in their order.
type Matched struct {
	Path    string
	Columns []Column // all but the column of IDs
	Notes   []string // for the user: which rows and files were left unmatched

	ids Column
}

// A Column has a value for each label, which is "" if the cell is blank or the label has no row.
type Column struct {
	Name   string
	Values []string

	path  string
	lines []int // of each label's row, for messages
}

// Column finds a column by its heading. It may be the column of IDs.
func (m *Matched) Column(name string) (Column, error) {
	all := append([]Column{m.ids}, m.Columns...)
	headings := make([]string, len(all))
	for i, c := range all {
		headings[i] = c.Name
	}
	i, err := findColumn(m.Path, headings, name)
	if err != nil {
		return Column{}, err
	}
	return all[i], nil
}

// findColumn minds case only where two headings differ in nothing else.
func findColumn(path string, headings []string, name string) (int, error) {
	name = CleanCell(name)
	if i := slices.Index(headings, name); i >= 0 {
		return i, nil
	}
	alike := func(heading string) bool { return strings.EqualFold(heading, strings.TrimLeft(name, "# ")) }
	if i := slices.IndexFunc(headings, alike); i >= 0 && !slices.ContainsFunc(headings[i+1:], alike) {
		return i, nil
	}
	return 0, fmt.Errorf("%s has no column %q; its columns are %s", path, name, quoteSome(headings, len(headings), 40))
}

// Numbers returns the values as numbers, with NaN for a blank.
func (c Column) Numbers() ([]float64, error) {
	numbers := make([]float64, len(c.Values))
	var marks number.Marks
	for i, text := range c.Values {
		line := i + 1
		if c.lines != nil {
			line = c.lines[i]
		}
		v, notation := number.Parse(strings.TrimSpace(strings.TrimSuffix(text, "%")))
		switch {
		case text == "" || notation == number.Missing:
			v = math.NaN()
		case notation < number.NoMark:
			advice := "correct it, or leave the cell blank"
			if strings.Contains(text, ",") {
				advice = number.Advice
			}
			return nil, fmt.Errorf("%s: line %d: %.40q in column %q is not a number; %s", c.path, line, text, c.Name, advice)
		default:
			marks.Add(line, []byte(text), notation)
		}
		numbers[i] = v
	}
	if err := marks.Check(); err != nil {
		return nil, fmt.Errorf("%s: column %q: %w", c.path, c.Name, err)
	}
	return numbers, nil
}

// quoteSome lists the first few of a number of names.
func quoteSome(names []string, total, most int) string {
	var quoted []string
	for _, name := range names[:min(len(names), most)] {
		quoted = append(quoted, fmt.Sprintf("%.200q", name))
	}
	if total > len(quoted) {
		quoted = append(quoted, fmt.Sprintf("and %d more", total-len(quoted)))
	}
	return strings.Join(quoted, ", ")
}
