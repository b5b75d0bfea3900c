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
)

const fillIn = "fill in missing and infinite values, or drop them from every vector"

// readText reads one row or one column of numbers.
func readText(r io.Reader, limit memoryLimit) (x []float64, columns []string, err error) {
	p := textParser{limit: limit}
	startsWithZero := false
	err = eachLine(r, limit, func(number int, line string) error {
		p.line, startsWithZero = number, startsWithZero || number == 1 && line == "0"
		return p.parseLine(line)
	})
	if err != nil {
		return nil, nil, err
	}
	if startsWithZero && p.integers == 1 && p.count > 2 {
		return nil, nil, errors.New(`line 1: "0" may be a number or, as no other is an integer, the name that pandas gives a column; ` +
			"write it as 0.0, or save the column with header=False")
	}
	if err := p.finish(); err != nil {
		return nil, nil, err
	}
	return slices.Concat(append(p.full, p.last)...), p.columns, nil
}

// pieceLength is how many numbers are kept together while a text is read. One
// growing slice would leave garbage of four times its size.
const pieceLength = 1 << 16

// A textParser collects the numbers of a text, and checks that they are one row or column.
type textParser struct {
	limit   memoryLimit
	full    [][]float64 // pieces of the vector
	last    []float64   // the piece after those
	count   int
	columns []string
	line    int

	depth   int   // of open brackets, inside which a row may take several lines
	rows    int   // how many held numbers
	inRow   int   // how many numbers the last one holds
	wide    error // the error if a row of several numbers proves not to be the only row
	gap     error // the error if the numbers are a column, which then has an empty cell
	heading error // the error if no number follows the headings

	marks    number.Marks
	integers int // how many numbers have neither a decimal mark nor an exponent
}

func (p *textParser) parseLine(line string) error {
	line = stripComment(line)
	if strings.Trim(line, ",; \t") == "" {
		return nil
	}
	// A CSV writer quotes an empty cell that is alone in its row, whether it is a missing value or a blank row.
	if strings.Trim(line, ",; \t\"") == "" && strings.Contains(line, `""`) {
		if p.gap == nil {
			p.gap = fmt.Errorf(`line %d: number %d is ""; %s`, p.line, p.count+1, fillIn)
		}
		return nil
	}
	if p.count == 0 && isHeading(line) {
		p.columns, p.gap = cellsOf(line), nil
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

	before := p.count
	if err := p.parseCells(line, wrapped || opened); err != nil {
		return err
	}
	found := p.count - before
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
	case separator == ' ' && !strings.Contains(line, `"`):
		for cell := range strings.FieldsSeq(line) {
			if err := p.parseCell(cell); err != nil {
				return err
			}
		}
		return nil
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
		return fmt.Errorf("number %d is %s; %s", p.count+1, quote(cell), fillIn)
	case notation == number.Invalid:
		return fmt.Errorf("%s is not a number; keep only the vector, and start any other line with #", quote(cell))
	case !strings.ContainsAny(cell, ".,eE"):
		p.integers++
	}
	p.marks.Add(p.line, []byte(cell), notation)
	return p.add(v)
}

func (p *textParser) add(v float64) error {
	if p.count++; int64(p.count) > p.limit.numbers() {
		return p.limit.tooManyNumbers()
	}
	if len(p.last) == pieceLength {
		p.full, p.last = append(p.full, p.last), make([]float64, 0, pieceLength)
	}
	p.last = append(p.last, v)
	return nil
}

func (p *textParser) finish() error {
	switch {
	case p.depth > 0:
		return fmt.Errorf("line %d: the file ends before its closing bracket; copy it again", p.line)
	case p.count > 0 && p.wide == nil && p.gap != nil:
		return p.gap
	case p.count > 0:
		return p.marks.Check()
	}
	return cmp.Or(p.heading, errors.New("it holds no numbers"))
}

// quote shows the start of a user's text in a message.
func quote(text string) string { return fmt.Sprintf("%.40q", text) }
