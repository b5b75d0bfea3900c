package matrix

import (
	"fmt"

	"allpairs/io/input"
)

// AppendLabelRow appends a line of a tab-separated table of labels.
func AppendLabelRow(b []byte, labels ...string) []byte {
	for i, label := range labels {
		if i > 0 {
			b = append(b, '\t')
		}
		b = append(b, tableLabel(label)...)
	}
	return append(b, '\n')
}

// maxLabelRows is twice the most files that a job may have.
const maxLabelRows = 4_000_000

// ReadLabelRows reads a tab-separated table of labels. It gives the first
// columns of each line that is not blank, with "" for those that the line lacks.
func ReadLabelRows(path string, columns int) ([][]string, error) {
	file, err := input.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var rows [][]string
	text := newScanner(file, '\t')
	for text.nextLine() {
		if len(rows) == maxLabelRows {
			return nil, fmt.Errorf("%s has more than %d lines, which is too many for a list of labels", path, maxLabelRows)
		}
		row := make([]string, columns)
		for i := 0; i < columns && text.hasCell(); i++ {
			row[i] = text.label()
		}
		rows = append(rows, row)
	}
	if text.err != nil {
		return nil, fmt.Errorf("%s: %w", path, text.err)
	}
	return rows, nil
}
