package matrix

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"
)

// OpenWritten is a faster OpenContext for a folder, or a file in one, that a
// Sink wrote for this layout. It reads text once and not twice, so a fault may
// come to light only in Next. It implies SkipLower, and is not for Keep.
func OpenWritten(ctx context.Context, path string, l Layout) (*Reader, error) {
	path, _, err := locate(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx, Layout: l}
	text := r.textFile(path)
	switch filepath.Base(path) {
	case TSV.Files()[0], PartialFile:
		t := table{first: 1, cols: l.Columns(), labelled: true}
		r.rows = &streamedRows{labels: l.Rows, start: func() rowText {
			return writtenRows{t.rows(text.scan('\t')), l.Symmetric}
		}}
	case PHYLIP.Files()[0]:
		p := phylip{n: len(l.Rows), separator: ' '}
		r.rows = &streamedRows{labels: phylipNames(l.Rows), start: func() rowText { return p.rows(text.scan(' ')) }}
	case Pairs.Files()[0]:
		r.rows = &writtenPairs{layout: l, scanner: text.scan('\t')}
	default:
		if err := r.open(path, true); err != nil || !slices.Equal(r.Layout.Columns(), l.Columns()) || !slices.Equal(r.Layout.Rows, l.Rows) {
			r.Close()
			return nil, fmt.Errorf("%s: %w", path, cmp.Or(err, errChanged()))
		}
		r.Layout = l
	}
	r.SkipLower()
	r.rows = namedSource{r.rows, path}
	return r, nil
}

// writtenRows is a table whose every row is whole.
type writtenRows struct {
	*tableRows
	skipLower bool
}

func (w writtenRows) nextRow() (label string, values []float64, ok bool) {
	if w.skipLower {
		w.skip = w.count
	}
	if label, values, ok = w.tableRows.nextRow(); ok && w.given < len(values) {
		w.fail("the row has %d values, for %d columns", w.given, len(values))
		return "", nil, false
	}
	return label, values, ok
}

// writtenPairs reads a list whose order is known. It gives every row in turn.
type writtenPairs struct {
	layout  Layout
	scanner *scanner
	values  []float64
}

func (w *writtenPairs) row(i int, _ bool) ([]float64, error) {
	l, s := w.layout, w.scanner
	w.values = slices.Grow(w.values[:0], len(l.Columns()))[:len(l.Columns())]
	for j, col := range l.Columns() {
		switch {
		case l.Cols == nil && j == i:
			w.values[j] = 0
		case l.Symmetric && j < i:
			w.values[j] = math.NaN()
		case s.nextLine() && s.isLabel(l.Rows[i]) && s.isLabel(col):
			w.values[j], _ = s.value()
		default:
			s.fail("the pair of %q and %q should come here", l.Rows[i], col)
		}
	}
	return w.values, s.err
}
