package metadata

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// A Table is a file whose headings have been found.
type Table struct {
	path  string
	sheet sheet

	heading    row  // with no cells but made-up ones, and line 0, if the file has none
	id         int  // the position of the column of IDs
	idIsGiven  bool // by the user
	rowNumbers bool // the first column only numbers the rows, as R and pandas do
}

const (
	maxColumns = 10_000

	// The layout is judged by the rows at the start of the text.
	sampleBytes, sampleRows = 1 << 20, 50
)

// Read reads a table with tabs, commas or semicolons between its cells. The IDs
// are in the column that idColumn names, or if that is "" in the first.
func Read(path, idColumn string) (*Table, error) {
	text, err := readText(path)
	if err != nil {
		return nil, err
	}
	separator, sample := findLayout(text)
	switch {
	case strings.TrimSpace(text) == "":
		return nil, fmt.Errorf("%s is empty", path)
	case len(sample) == 0:
		return nil, fmt.Errorf("%s has only one column; a table needs IDs and values, with tabs, commas or semicolons between them", path)
	case len(sample[0].cells) > maxColumns:
		return nil, fmt.Errorf("%s has more than %d columns; keep only those that you need", path, maxColumns)
	}
	t := &Table{path: path, sheet: newSheet(text, separator)}
	if err := t.readHeading(sample); err != nil {
		return nil, err
	}
	if t.idIsGiven = idColumn != ""; t.idIsGiven {
		names := make([]string, len(t.heading.cells))
		for i := range names {
			names[i] = t.name(i)
		}
		t.id, err = findColumn(path, names, idColumn)
	}
	return t, err
}

// findLayout returns the separator under which most rows are as wide as the
// heading, and the first rows from the heading on. A tab is seldom part of a
// cell, so a heading that has one settles it. Nor is any separator often part of
// an ID, so of two that fit as well, as with decimal commas, the earlier one wins.
func findLayout(text string) (separator rune, sample []row) {
	text = text[:min(len(text), sampleBytes)]
	bestFit := 0
	for _, candidate := range "\t,;" {
		rows, fit := firstRows(newSheet(text, candidate)), 0
		for _, r := range rows {
			if len(r.cells) == len(rows[0].cells) {
				fit++
			}
		}
		if candidate == '\t' && len(rows) > 0 && rows[0].line <= mostTitles && 2*countWide(rows) > len(rows) {
			return candidate, rows
		}
		if fit > bestFit || fit > 0 && fit == bestFit && len(rows[len(rows)-1].cells[0]) < len(sample[len(sample)-1].cells[0]) {
			separator, sample, bestFit = candidate, rows, fit
		}
	}
	return separator, sample
}

const mostTitles = 20

func countWide(rows []row) (n int) {
	for _, r := range rows {
		if len(r.cells) > 1 {
			n++
		}
	}
	return n
}

// firstRows passes over titles and comments, and returns the rows from the heading on.
func firstRows(s sheet) (rows []row) {
	for r, err := range s.rows() {
		if err != nil || len(rows) == sampleRows { // Match reports the error
			break
		}
		rows = append(rows, r)
	}
	for ; len(rows) > 0; rows = rows[1:] {
		cells := rows[0].cells
		isTitle := filled(cells) == 1 && (cells[0] != "" || len(rows) > 1 && rows[1].cells[0] == "" && filled(rows[1].cells) > 1)
		isComment := len(rows) > 1 && isRemark(rows[0]) && (isRemark(rows[1]) && filled(rows[1].cells) >= filled(cells) && len(rows) > 2 && !isRemark(rows[2]) || len(cells) < len(rows[1].cells))
		if !isTitle && !isComment {
			break
		}
	}
	return rows
}

func isRemark(r row) bool { return strings.HasPrefix(r.cells[0], "#") }

// readHeading names the columns, given the first rows.
func (t *Table) readHeading(sample []row) error {
	t.heading = sample[0]
	cells, body := t.heading.cells, sample[1:]
	for _, name := range cells {
		if !utf8.ValidString(name) {
			return t.notUTF8(t.heading.line, name)
		}
	}
	if filled(cells) == 2 && isLineage(cells[1]) { // GTDB's taxonomy files have no heading
		t.heading = row{line: t.heading.line - 1, cells: []string{"accession", "lineage"}}
		return nil
	}
	if name := strings.TrimLeft(cells[0], "# "); name != "" {
		cells[0] = name
	}
	all := func(is func(row) bool) bool {
		return len(body) > 0 && !slices.ContainsFunc(body, func(r row) bool { return !is(r) })
	}
	// R's write.table gives the row names no heading at all.
	if t.sheet.separator == '\t' && all(func(r row) bool { return len(r.cells) == len(cells)+1 }) && !all(func(r row) bool { return r.cells[len(cells)] == "" }) {
		cells = slices.Insert(cells, 0, "")
	}
	// A sheet's table need not begin in column A.
	for cells[t.id] == "" && all(func(r row) bool { return len(r.cells) > t.id && r.cells[t.id] == "" }) {
		t.id++
	}
	t.rowNumbers = t.id == 0 && (cells[0] == "" || cells[0] == "#") && len(cells) > 2 && all(func(r row) bool {
		_, err := strconv.Atoi(r.cells[0])
		return err == nil || r.cells[0] == ""
	})
	if t.rowNumbers {
		t.id = 1
	}
	t.heading.cells = cells
	seen := map[string]bool{"": false}
	for _, name := range cells {
		if seen[name] {
			return fmt.Errorf("%s: line %d has the heading %q twice; rename one, or if that line is a genome's row, add a line of headings above it", t.path, t.heading.line, name)
		}
		seen[name] = name != ""
	}
	return nil
}

func (t *Table) notUTF8(line int, cell string) error {
	return fmt.Errorf("%s: line %d: %.60q is not UTF-8; save the table as CSV UTF-8", t.path, line, cell)
}

// eachRow visits the rows under the heading, each with a cell for every column.
func (t *Table) eachRow(visit func(row) error) error {
	width := len(t.heading.cells)
	for r, err := range t.sheet.rows() {
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", t.path, err)
		case r.line <= t.heading.line:
			continue
		case len(r.cells) > width && filled(r.cells[width:]) > 0:
			if isRemark(r) {
				continue
			}
			return fmt.Errorf("%s: line %d has %d cells, but there are %d headings; put quotes around a cell that holds %q, or add the missing heading",
				t.path, r.line, len(r.cells), width, t.sheet.separator)
		}
		r.cells = append(r.cells, make([]string, max(width-len(r.cells), 0))...)[:width]
		if strings.TrimLeft(r.cells[0], "# ") == strings.TrimLeft(t.heading.cells[0], "# ") && slices.Equal(r.cells[1:], t.heading.cells[1:]) { // tables get joined with cat
			continue
		}
		if err := visit(r); err != nil {
			return err
		}
	}
	return nil
}
