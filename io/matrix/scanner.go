package matrix

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"

	"allpairs/internal/sys/number"
	"allpairs/io/input"
)

const (
	maxLine = 256 << 20 // a row of 20 million values
	maxCell = 64 << 10  // the longest quoted cell
)

// A scanner reads text by lines and cells. encoding/csv would do, but for
// cells separated by spaces, and speed: values are parsed in place.
//
// After an error, which it keeps, it finds no more lines or cells.
type scanner struct {
	lines     *bufio.Scanner
	separator byte // a space stands for any run of spaces and tabs
	line      int
	rest      []byte // of the line
	more      bool   // whether rest has a cell, if only an empty one
	err       error
	marks     number.Marks
}

func newScanner(r io.Reader, separator byte) *scanner {
	lines := bufio.NewScanner(input.Text(r))
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(splitLines())
	return &scanner{lines: lines, separator: separator}
}

// splitLines ends lines at LF or, if the first MiB has only CR, at that. A
// label may hold the other.
func splitLines() bufio.SplitFunc {
	var end byte
	searched, hasCR := 0, false // of a line that is still coming, so that no byte is searched again
	return func(data []byte, last bool) (int, []byte, error) {
		if end == 0 {
			hasCR = hasCR || bytes.IndexByte(data[searched:], '\r') >= 0
			if bytes.IndexByte(data[searched:], '\n') >= 0 {
				end = '\n'
			} else if hasCR && (last || len(data) >= 1<<20) {
				end, searched = '\r', 0
			}
		}
		length := 0
		if i := bytes.IndexByte(data[searched:], end); i >= 0 && end != 0 {
			length = searched + i + 1
		} else if last {
			length = len(data)
		}
		if searched = len(data); length == 0 {
			return 0, nil, nil
		}
		searched = 0
		return length, data[:length], nil
	}
}

func (s *scanner) fail(format string, args ...any) {
	if s.err == nil {
		s.err = fmt.Errorf("line %d: %s", s.line, fmt.Sprintf(format, args...))
	}
	s.rest, s.more = nil, false
}

// rawLine advances by one line, and leaves its line end in rest.
func (s *scanner) rawLine() bool {
	if s.err != nil {
		return false
	}
	more := s.lines.Scan()
	if s.err = s.lines.Err(); errors.Is(s.err, bufio.ErrTooLong) {
		s.err = fmt.Errorf("line %d is longer than %d MiB", s.line+1, maxLine>>20)
	}
	if !more || s.err != nil {
		return false
	}
	s.line++
	s.rest, s.more = s.lines.Bytes(), true
	return true
}

// nextLine moves to the next line that has more than white space and separators.
func (s *scanner) nextLine() bool {
	for s.rawLine() {
		if slices.ContainsFunc(s.rest, func(c byte) bool { return c != s.separator && !isSpace(c) }) {
			return true
		}
	}
	return false
}

// nextContent moves to the next line that is not a comment.
func (s *scanner) nextContent() bool {
	for s.nextLine() {
		if s.rest[0] != '#' {
			return true
		}
	}
	return false
}

// skipTo passes all up to a line. If that is a header, its quoted cells may run over more lines.
func (s *scanner) skipTo(line int, header bool) {
	for s.line < line && s.rawLine() {
		if header && s.line == line {
			s.cells()
		}
	}
}

// isSpace includes Ctrl-Z, which ends a DOS file.
func isSpace(c byte) bool { return c == ' ' || c == '\t' || c == '\r' || c == '\n' || c == 0x1a }

// skipSpace skips white space that does not end a cell.
func (s *scanner) skipSpace() {
	for len(s.rest) > 0 && isSpace(s.rest[0]) && (s.rest[0] != '\t' || s.separator != '\t') {
		s.rest = s.rest[1:]
	}
}

// hasCell says whether the line has another cell.
func (s *scanner) hasCell() bool {
	if s.separator == ' ' {
		s.skipSpace()
		return len(s.rest) > 0
	}
	return s.more
}

// cell returns the next cell, without its quotes or outer white space. It is valid until the next line.
func (s *scanner) cell() []byte {
	if s.skipSpace(); len(s.rest) == 0 || s.rest[0] != '"' {
		return s.bare()
	}
	text := s.quoted()
	if s.separator != ' ' {
		if after := s.bare(); len(after) > 0 {
			s.fail("%.40q follows the quote that ends %.40q", after, text)
		}
	}
	return text
}

func (s *scanner) bare() []byte {
	end := 0
	for end < len(s.rest) && s.rest[end] != s.separator && (s.rest[end] != '\t' || s.separator != ' ') {
		end++
	}
	text := s.rest[:end]
	s.more = end < len(s.rest)
	s.rest = s.rest[min(end+1, len(s.rest)):]
	return bytes.TrimSpace(text)
}

func (s *scanner) quoted() (text []byte) {
	first := s.line
	for s.rest = s.rest[1:]; len(text) < maxCell; {
		part, rest, closed := bytes.Cut(s.rest, []byte(`"`))
		text, s.rest = append(text, part...), rest
		switch {
		case !closed && s.rawLine():
		case !closed:
			s.line = first
			s.fail("a quote is never closed")
			return nil
		case bytes.HasPrefix(rest, []byte(`"`)):
			text, s.rest = append(text, '"'), rest[1:]
		default:
			return text
		}
	}
	s.line = first
	s.fail("a quote is not closed within %d KiB", maxCell>>10)
	return nil
}

// peek returns a scanner of the rest of this line alone.
func (s *scanner) peek() *scanner {
	return &scanner{rest: s.rest, more: s.more, separator: s.separator, err: io.EOF}
}

func (s *scanner) label() string { return unescapeFormula(string(s.cell())) }

// isLabel reads a cell and compares it with label, usually without copying it.
func (s *scanner) isLabel(label string) bool {
	cell := s.cell()
	return string(cell) == label || unescapeFormula(string(cell)) == label
}

// cells returns the rest of the line, less any empty cells at its end.
func (s *scanner) cells() (cells []string) {
	for s.hasCell() {
		cells = append(cells, string(s.cell()))
	}
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

// skipPlain skips n cells if they have the usual width, and returns how many it skipped.
func (s *scanner) skipPlain(n int) int {
	end := n * (plainWidth + 1)
	if n == 0 || end > len(s.rest) || s.rest[end-1] != s.separator || bytes.Count(s.rest[:end], []byte{s.separator}) != n {
		return 0
	}
	s.rest = s.rest[end:]
	return n
}

// values appends the rest of the line. An empty cell is blank.
func (s *scanner) values(values []float64) []float64 {
	for {
		before := len(values)
		if values, s.rest = appendPlain(values, s.rest, s.separator); len(values) > before {
			s.marks.Add(s.line, nil, number.Point)
		}
		if !s.hasCell() {
			return values
		}
		v, ok := s.value()
		if !ok {
			return values
		}
		values = append(values, v)
	}
}

func (s *scanner) value() (float64, bool) { return s.parse(s.cell()) }

func (s *scanner) parse(text []byte) (float64, bool) {
	v, notation := parseValue(text)
	if notation == number.Invalid {
		s.fail("%.40q is not a number", text)
	}
	s.marks.Add(s.line, text, notation)
	return v, s.err == nil
}

// finish returns the first error in all that was read.
func (s *scanner) finish() error { return cmp.Or(s.err, s.marks.Check()) }
