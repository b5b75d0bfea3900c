package main

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"

	"allpairs/io/input"
)

// readPoints passes each line of a file to use. A line holds width numbers, or
// for width 0 as many as the first, between semicolons, commas or else white space.
func readPoints(path string, width int, use func(x []float64)) error {
	file, err := input.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(input.Text(file))
	lines.Buffer(nil, 16<<20)
	lines.Split(scanLines)
	empty := true
	for number := 1; lines.Scan(); number++ {
		x, err := parsePoint(strings.TrimSpace(lines.Text()))
		if err != nil {
			return fmt.Errorf("%s, line %d: %w", path, number, err)
		}
		if len(x) == 0 {
			continue
		}
		if width = cmp.Or(width, len(x)); len(x) != width {
			return fmt.Errorf("%s, line %d: it has %d numbers, and should have %d", path, number, len(x), width)
		}
		empty = false
		use(x)
	}
	if err := lines.Err(); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if empty {
		return fmt.Errorf("%s has no points", path)
	}
	return nil
}

// scanLines ends a line at CR too, as some spreadsheets do.
func scanLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexAny(data, "\r\n")
	if end < 0 || end == len(data)-1 || data[end] == '\n' || data[end+1] == '\n' {
		return bufio.ScanLines(data, atEOF)
	}
	return end + 1, data[:end], nil
}

// parsePoint returns no numbers for a blank line or a comment.
func parsePoint(line string) ([]float64, error) {
	line = strings.TrimRight(line, ",;") // a spreadsheet's empty columns
	cells := strings.Fields(line)
	switch {
	case len(cells) > 0 && cells[0] == "#": // not a spreadsheet's #N/A
		return nil, nil
	case strings.Contains(line, ";"):
		cells = strings.Split(line, ";")
	case strings.Contains(line, ","):
		cells = strings.Split(line, ",")
	}
	x := make([]float64, len(cells))
	for i, cell := range cells {
		var err error
		if x[i], err = strconv.ParseFloat(strings.Trim(cell, " \t\""), 64); err != nil || math.IsNaN(x[i]) || math.IsInf(x[i], 0) {
			return nil, fmt.Errorf("%.40q is not a number; write only numbers, with decimal points, between commas or white space", cell)
		}
	}
	return x, nil
}
