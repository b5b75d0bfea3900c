package sparse

import (
	"bufio"
	"bytes"
	"io"

	"allpairs/io/matrix"
)

const maxLine = 1 << 20

// cellsOf returns labels as a list spells them. It has io/matrix write them as
// the heading of a table, so that the rules for quotes and formulas stay there.
func cellsOf(labels []string) []string {
	var table bytes.Buffer
	sink, err := matrix.Output{Format: matrix.TSV}.Stream(&table, matrix.Layout{Rows: []string{"row"}, Cols: labels})
	if err != nil || sink.WriteRows(make([]float64, len(labels))) != nil || sink.Commit() != nil {
		return nil // there are no labels, as a buffer cannot fail
	}
	cells := make([]string, len(labels))
	_, rest := cutCell(table.Bytes()[:indexUnquoted(table.Bytes(), '\n')])
	for i := range cells {
		var cell []byte
		cell, rest = cutCell(rest)
		cells[i] = string(cell)
	}
	return cells
}

func positions(labels []string) map[string]int {
	at := make(map[string]int, len(labels))
	for i, label := range labels {
		at[label] = i
	}
	return at
}

// newLineScanner fails with io.ErrUnexpectedEOF at a last line that was cut short.
func newLineScanner(r io.Reader) *bufio.Scanner {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), maxLine)
	lines.Split(func(data []byte, last bool) (int, []byte, error) {
		switch end := indexUnquoted(data, '\n'); {
		case end >= 0:
			return end + 1, bytes.TrimSuffix(data[:end], []byte("\r")), nil
		case last && len(data) > 0:
			return 0, nil, io.ErrUnexpectedEOF
		}
		return 0, nil, nil
	})
	return lines
}

// cutCell leaves any quotes on the cell.
func cutCell(line []byte) (cell, rest []byte) {
	if end := indexUnquoted(line, '\t'); end >= 0 {
		return line[:end], line[end+1:]
	}
	return line, nil
}

// indexUnquoted finds the first c outside quotes, or returns -1. A label's own
// quotes are doubled, so an even number of quotes comes before it.
func indexUnquoted(text []byte, c byte) int {
	for from, quotes := 0, 0; ; {
		n := bytes.IndexByte(text[from:], c)
		if n < 0 {
			return -1
		}
		if quotes += bytes.Count(text[from:from+n], []byte(`"`)); quotes%2 == 0 {
			return from + n
		}
		from += n + 1
	}
}
