package vector

import (
	"bufio"
	"errors"
	"fmt"
	"io"

	"allpairs/io/input"
)

var errBinary = errors.New("it is neither text nor .npy; save it as CSV or with numpy.save")

// eachLine holds one line of a text at a time, so that a column takes little
// more memory than its numbers. It adds the line's number to an error from do.
func eachLine(r io.Reader, limit memoryLimit, do func(number int, line string) error) error {
	text := &io.LimitedReader{R: input.Text(r), N: limit.text() + 1}
	lines := bufio.NewScanner(text)
	lines.Buffer(nil, int(limit)+len("\r\n"))
	lines.Split(newLineSplitter())
	number := 1
	// After an error, the scanner would still give the line that it cut short.
	for ; lines.Scan() && lines.Err() == nil && text.N > 0; number++ {
		if err := do(number, lines.Text()); err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
	}
	switch {
	case text.N == 0:
		return limit.tooMuchText()
	case errors.Is(lines.Err(), bufio.ErrTooLong):
		return fmt.Errorf("line %d: %w", number, limit.lineTooLong())
	}
	return lines.Err()
}

// newLineSplitter splits at LF, CRLF or CR. It remembers how far it has
// searched, or a long row would take time in the square of its length.
func newLineSplitter() bufio.SplitFunc {
	searched := 0
	return func(data []byte, atEOF bool) (advance int, line []byte, err error) {
		end := searched
		for end < len(data) && data[end] != '\n' && data[end] != '\r' {
			if data[end] == 0 {
				return 0, nil, errBinary
			}
			end++
		}
		switch rest := data[end:]; {
		case len(data) == 0, !atEOF && (len(rest) == 0 || string(rest) == "\r"):
			searched = end
			return 0, nil, nil
		case len(rest) > 1 && string(rest[:2]) == "\r\n":
			advance = end + 2
		default:
			advance = min(end+1, len(data))
		}
		searched = 0
		return advance, data[:end], nil
	}
}
