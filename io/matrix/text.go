package matrix

import (
	"cmp"
	"errors"
)

// scan starts a pass over the file as text.
func (r *Reader) scan(separator byte) *scanner {
	file, err := r.contents()
	if err != nil {
		return &scanner{err: err}
	}
	return newScanner(file, separator)
}

var errChanged = errors.New("the file has changed, and no longer has the rows that it had")

// A rowText reads the rows of one text form in turn, and returns false at the end or on an error.
type rowText interface {
	nextRow() (label string, values []float64, ok bool)
	finish() error
}

// streamRows gives the rows of a text that stores each row whole. It starts a
// new pass whenever it is asked for a row that it has read already.
func streamRows(labels []string, start func() rowText) rowSource {
	var text rowText
	read := 0
	return func(i int, _ bool) ([]float64, error) {
		if text == nil || i < read {
			text, read = start(), 0
		}
		for {
			label, values, ok := text.nextRow()
			if !ok || label != labels[read] {
				return nil, cmp.Or(text.finish(), errChanged)
			}
			if read++; read > i {
				return values, nil
			}
		}
	}
}
