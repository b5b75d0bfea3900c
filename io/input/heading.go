package input

import (
	"bufio"
	"encoding/csv"
	"fmt"
	"slices"
	"strings"
)

// The headings of a list's two columns, the likeliest first.
var (
	pathHeadings  = []string{"path", "file", "filename", "url"}
	labelHeadings = []string{"label", "name", "sample", "id"}
)

// isHeading is for a row that names no file, and may head a list of paths alone.
func isHeading(r row) bool {
	first := strings.ToLower(r.path)
	return first == "name" || slices.Contains(pathHeadings, first)
}

// A heading names the path and label columns of a table, which may then have any
// order, other columns, and commas or semicolons between its cells.
type heading struct {
	line        int // from 1
	separator   rune
	path, label int
	columns     int
}

// findHeading looks past titles, but not past anything that could be a path.
func findHeading(lines []string) (h heading, found bool) {
	const mostTitles = 10
	titles := 0
	for i, line := range lines {
		if line == "" {
			continue
		}
		for _, separator := range "\t,;" {
			cells, _ := newCellReader(separator).split(strings.ToLower(line))
			h = heading{i + 1, separator, firstOf(cells, pathHeadings), firstOf(cells, labelHeadings), len(cells)}
			if h.path >= 0 && h.label >= 0 {
				return h, true
			}
		}
		if titles++; titles > mostTitles || strings.ContainsAny(line, "/.") {
			break
		}
	}
	return heading{}, false
}

// firstOf returns the position of the likeliest of the headings, or -1.
func firstOf(cells, headings []string) int {
	for _, heading := range headings {
		if i := slices.Index(cells, heading); i >= 0 {
			return i
		}
	}
	return -1
}

// isPlain reports whether a heading only says what a list is without one: a path, a tab and a label.
func (h heading) isPlain(lines []string) bool {
	return h.separator == '\t' && h.path < h.label && len(splitCells(lines[h.line-1], false)) == 2
}

// rows reads the lines under the heading.
func (h heading) rows(lines []string) (rows []row, err error) {
	reader := newCellReader(h.separator)
	for i := h.line; i < len(lines); i++ {
		if lines[i] == "" || lines[i] == lines[h.line-1] { // lists get joined with cat
			continue
		}
		cells, err := reader.split(lines[i])
		cells = append(cells, make([]string, max(h.columns-len(cells), 0))...)
		switch {
		case err != nil || strings.Join(cells[h.columns:], "") != "":
			return nil, fmt.Errorf("line %d does not fit the heading on line %d; put quotes around a cell that holds %q", i+1, h.line, h.separator)
		case cells[h.path] != "":
			rows = append(rows, row{line: i + 1, path: cells[h.path], label: cells[h.label]})
		case strings.Join(cells, "") != "":
			return nil, fmt.Errorf("line %d has no path; fill it in, or remove the line", i+1)
		}
	}
	return rows, nil
}

// A cellReader splits single lines, with one buffer for them all.
type cellReader struct {
	separator rune
	buffer    *bufio.Reader
}

func newCellReader(separator rune) cellReader { return cellReader{separator, bufio.NewReader(nil)} }

func (c cellReader) split(line string) ([]string, error) {
	c.buffer.Reset(strings.NewReader(line))
	r := csv.NewReader(c.buffer)
	r.Comma, r.LazyQuotes, r.TrimLeadingSpace = c.separator, true, c.separator != '\t'
	cells, err := r.Read()
	for i := range cells {
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells, err
}
