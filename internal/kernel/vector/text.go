package vector

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"allpairs/internal/sys/number"
	"allpairs/io/input"
)

const fillIn = "fill in missing and infinite values, or drop them from every vector"

// readText reads one row or one column of numbers.
func readText(r io.Reader, limit memoryLimit) (x []float64, columns []string, err error) {
	b, err := io.ReadAll(io.LimitReader(input.Text(r), int64(limit)+1))
	if err != nil {
		return nil, nil, err
	}
	if err := limit.check(int64(len(b)), 1); err != nil {
		return nil, nil, err
	}
	text := string(b)
	if strings.ContainsRune(text, 0) {
		return nil, nil, errors.New("it is neither text nor .npy; save it as CSV or with numpy.save")
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	p := textParser{limit: limit}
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

// A textParser collects the numbers of a text, and checks that they are one row or column.
type textParser struct {
	limit   memoryLimit
	x       []float64
	columns []string
	line    int

	depth   int   // of open brackets, inside which a row may take several lines
	rows    int   // how many held numbers
	inRow   int   // how many numbers the last one holds
	wide    error // the error if a row of several numbers proves not to be the only row
	heading error // the error if no number follows the headings

	marks    number.Marks
	integers int // how many numbers have neither a decimal mark nor an exponent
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

func tableError(line string, lineNumber int) error {
	if decimalComma.MatchString(line) {
		return fmt.Errorf("%s, on line %d, may be one number or two; %s", quote(line), lineNumber, number.Advice)
	}
	return fmt.Errorf("this is a table, as the row on line %d has several numbers and is not the only one; save one row or one column per file", lineNumber)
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
	decimalComma     = regexp.MustCompile(`^[+−-]?\d+,\d+([eE][+−-]?\d+)?$`)
	innerComma       = regexp.MustCompile(`^[^"]*\d,\d`)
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

// isValue is false for a number with a comma, which may be a column's name.
func isValue(cell string) bool {
	_, notation := number.Parse(cell)
	return notation > number.TooLarge && notation < number.Comma || isMissing(cell)
}

// isMissing knows the ways to leave a value out that package number does not.
func isMissing(cell string) bool {
	return cell == "" || strings.EqualFold(cell, "missing") || spreadsheetError.MatchString(cell)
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
	case separator == ',' && !bracketed && number.IsAmbiguous(line):
		return fmt.Errorf("%s may be one number or two; %s, and put a space after a comma between numbers", quote(line), number.Advice)
	case separator == ',' && strings.Contains(line, ", ") && innerComma.MatchString(line):
		return fmt.Errorf("commas seem to be both inside and between its numbers; %s", number.Advice)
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
	v, notation := number.Parse(cell)
	switch {
	case strings.Contains(cell, ",") && !decimalComma.MatchString(cell):
		return fmt.Errorf("%s is not a plain number; %s", quote(cell), number.Advice)
	case notation == number.TooLarge:
		return fmt.Errorf("%s is too large for a 64-bit number", quote(cell))
	case notation == number.Missing, notation == number.Infinite, notation == number.Invalid && isMissing(cell):
		return fmt.Errorf("number %d is %s; %s", len(p.x)+1, quote(cell), fillIn)
	case notation == number.Invalid:
		return fmt.Errorf("%s is not a number; keep only the vector, and start any other line with #", quote(cell))
	case !strings.ContainsAny(cell, ".,eE"):
		p.integers++
	}
	p.marks.Add(p.line, []byte(cell), notation)
	p.x = append(p.x, v)
	return p.limit.check(int64(len(p.x)), 8)
}

func (p *textParser) finish() error {
	switch {
	case p.depth > 0:
		return fmt.Errorf("line %d: the file ends before its closing bracket; copy it again", p.line)
	case len(p.x) > 0:
		return p.marks.Check()
	}
	return cmp.Or(p.heading, errors.New("it holds no numbers"))
}

// quote shows the start of a user's text in a message.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }
