package vector

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"allpairs/io/input"
)

const (
	fillIn   = "fill in missing and infinite values, or drop them from every vector"
	usePoint = "write numbers with a decimal point and no thousands separator"
)

// readText reads one row or one column of numbers.
func readText(r io.Reader, room allowance) (x []float64, columns []string, err error) {
	b, err := io.ReadAll(io.LimitReader(input.Text(r), int64(room)+1))
	if err != nil {
		return nil, nil, err
	}
	if err := room.check(int64(len(b)), 1); err != nil {
		return nil, nil, err
	}
	text := string(b)
	if strings.ContainsRune(text, 0) {
		return nil, nil, errors.New("it is neither text nor .npy; save it as CSV or with numpy.save")
	}
	if strings.ContainsAny(text, "\r−") {
		text = strings.NewReplacer("\r\n", "\n", "\r", "\n", "−", "-").Replace(text)
	}
	p := textParser{room: room}
	for line := range strings.Lines(text) {
		p.line++
		if err := p.parseLine(line); err != nil {
			return nil, nil, fmt.Errorf("line %d: %w", p.line, err)
		}
	}
	if strings.HasPrefix(text, "0\n") && p.integers == 1 && len(p.x) > 2 {
		return nil, nil, errors.New(`line 1: "0" may be a number or, as no other is an integer, the name that pandas gives a column; ` +
			"write it as 0.0, or save the column with header=False")
	}
	return p.x, p.columns, p.finish()
}

// A textParser collects numbers, and the evidence for what their commas mean.
type textParser struct {
	room    allowance
	x       []float64
	columns []string
	line    int

	depth   int   // of open brackets, inside which a row may take several lines
	rows    int   // how many held numbers
	inRow   int   // how many numbers the last one holds
	wide    error // what to say if a row of several numbers proves not to be alone
	heading error // and if no number follows the headings

	doubt        error // about the first number like 1,234
	comma, point bool  // whether some number surely has that decimal mark
	integers     int   // how many have neither a mark nor an exponent
}

func (p *textParser) parseLine(line string) error {
	line = stripComment(line)
	if strings.Trim(line, ",; \t") == "" {
		return nil
	}
	if len(p.x) == 0 && isHeading(line) {
		p.columns = cellsOf(line)
		if p.heading == nil {
			p.heading = fmt.Errorf("line %d: %s is not a number, and no numbers follow", p.line, quote(line))
		}
		return nil
	}
	wrapped := p.depth > 0
	inner := strings.TrimLeft(line, "[ ")
	p.depth += strings.Count(line[:len(line)-len(inner)], "[")
	opened := len(inner) < len(line)
	line = strings.TrimRight(inner, "], ")
	p.depth -= strings.Count(inner[len(line):], "]")
	if p.depth < 0 {
		return errors.New("a bracket closes that was not opened")
	}

	before := len(p.x)
	if err := p.parseCells(line, wrapped || opened); err != nil {
		return err
	}
	found := len(p.x) - before
	if !wrapped || opened {
		p.inRow = 0
	}
	if found > 0 && p.inRow == 0 {
		p.rows++
	}
	if p.inRow += found; p.inRow > 1 && p.wide == nil {
		p.wide = tableError(line, p.line)
	}
	if p.rows > 1 {
		return p.wide
	}
	return nil
}

func tableError(line string, number int) error {
	if decimalComma.MatchString(line) {
		return fmt.Errorf("%s, on line %d, may be one number or two; %s", quote(line), number, usePoint)
	}
	return fmt.Errorf("this is a table, as the row on line %d has several numbers and is not the only one; save one row or one column per file", number)
}

// stripComment also trims the line, but keeps a leading tab: an empty cell.
func stripComment(line string) string {
	if i := strings.IndexByte(line, '#'); i >= 0 && !spreadsheetError.MatchString(line[i:]) {
		line = line[:i]
	}
	return strings.TrimLeft(strings.TrimRightFunc(line, unicode.IsSpace), " ")
}

var (
	spreadsheetError = regexp.MustCompile(`^#(N/A|NV\b|[A-Z/0]+[!?])`)
	decimalComma     = regexp.MustCompile(`^[+-]?\d+,\d+([eE][+-]?\d+)?$`)
	innerComma       = regexp.MustCompile(`^[^"]*\d,\d`)
	thousands        = regexp.MustCompile(`^[+-]?[1-9]\d{0,2},\d{3}$`)
)

// isHeading says whether a line is a title or the names of columns: mostly
// words, and no cell that is a value.
func isHeading(line string) bool {
	if first, _ := utf8.DecodeRuneInString(strings.TrimLeft(line, "\",;\t ")); !unicode.IsLetter(first) {
		return false
	}
	cells := cellsOf(line)
	if separatorOf(line) != ' ' || isValue(cells[0]) {
		return !slices.ContainsFunc(cells, isValue)
	}
	return 2*len(slices.DeleteFunc(cells, isValue)) >= len(cells) // as in "Sample 12"
}

// cellsOf returns the cells of a heading that are not empty.
func cellsOf(line string) (cells []string) {
	for cell := range strings.SplitSeq(line, string(separatorOf(line))) {
		if cell = strings.Trim(cell, "\" \t"); cell != "" {
			cells = append(cells, cell)
		}
	}
	return cells
}

func isValue(cell string) bool {
	_, err := strconv.ParseFloat(cell, 64)
	return err == nil || isMissing(cell)
}

func isMissing(cell string) bool {
	return slices.Contains([]string{"", "na", "n/a", "null", "none", "missing"}, strings.ToLower(cell)) || spreadsheetError.MatchString(cell)
}

func (p *textParser) parseCells(line string, bracketed bool) error {
	separator := separatorOf(line)
	// Empty cells after a row, or before a column, are a spreadsheet's margin.
	margin := string(separator) + " "
	line = strings.TrimRight(line, margin)
	if cell := strings.TrimLeft(line, margin); strings.IndexByte(cell, separator) < 0 {
		line = cell
	}
	switch {
	case line == "":
		return nil
	case separator == ',' && !bracketed && thousands.MatchString(line):
		return fmt.Errorf("%s may be one number or two; %s, and put a space after a comma between numbers", quote(line), usePoint)
	case separator == ',' && strings.Contains(line, ", ") && innerComma.MatchString(line):
		return fmt.Errorf("commas seem to be both inside and between its numbers; %s", usePoint)
	case separator == ' ':
		line = strings.Join(strings.Fields(line), " ")
	}
	quoted, start := false, 0
	for i := range len(line) + 1 {
		switch {
		case i == len(line) || line[i] == separator && !quoted:
			if err := p.parseCell(line[start:i]); err != nil {
				return err
			}
			start = i + 1
		case line[i] == '"':
			quoted = !quoted
		}
	}
	return nil
}

func separatorOf(line string) byte {
	switch {
	case strings.Contains(line, ";"):
		return ';'
	case strings.Contains(line, "\t") && !strings.Contains(line, ",\t") && !strings.Contains(line, " "):
		return '\t'
	case strings.Contains(line, ","):
		return ','
	}
	return ' '
}

func (p *textParser) parseCell(cell string) error {
	cell = strings.TrimSpace(cell)
	if len(cell) >= 2 && cell[0] == '"' && cell[len(cell)-1] == '"' {
		cell = strings.TrimSpace(cell[1 : len(cell)-1])
	}
	number := cell
	if strings.Contains(cell, ",") {
		if !decimalComma.MatchString(cell) {
			return fmt.Errorf("%s is not a plain number; %s", quote(cell), usePoint)
		}
		if !thousands.MatchString(cell) {
			p.comma = true
		} else if p.doubt == nil {
			p.doubt = fmt.Errorf("line %d: the comma in %s may mark decimals or thousands; %s", p.line, quote(cell), usePoint)
		}
		number = strings.Replace(cell, ",", ".", 1)
	} else if strings.Contains(cell, ".") {
		p.point = true
	} else if !strings.ContainsAny(cell, "eE") {
		p.integers++
	}
	v, err := strconv.ParseFloat(number, 64)
	switch {
	case errors.Is(err, strconv.ErrRange):
		return fmt.Errorf("%s is too large for a 64-bit number", quote(cell))
	case err != nil && isMissing(cell), math.IsNaN(v), math.IsInf(v, 0):
		return fmt.Errorf("number %d is %s; %s", len(p.x)+1, quote(cell), fillIn)
	case err != nil || strings.Contains(cell, "_"):
		return fmt.Errorf("%s is not a number; keep only the vector, and start any other line with #", quote(cell))
	case p.comma && p.point:
		return fmt.Errorf("with %s, both points and commas are used in numbers; %s", quote(cell), usePoint)
	}
	p.x = append(p.x, v)
	return p.room.check(int64(len(p.x)), 8)
}

func (p *textParser) finish() error {
	switch {
	case p.depth > 0:
		return fmt.Errorf("line %d: the file ends before its closing bracket; copy it again", p.line)
	case p.doubt != nil && !p.comma:
		return p.doubt
	case len(p.x) > 0:
		return nil
	case p.heading != nil:
		return p.heading
	}
	return errors.New("it holds no numbers")
}

// quote shows the start of a user's text in a message.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }
