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
// Sink wrote for this layout. It reads text once and not twice, so an error may
// be found only by Next. It implies SkipLower, and is not for Keep.
func OpenWritten(ctx context.Context, path string, l Layout) (*Reader, error) {
	path, _, err := locate(path)
	if err != nil {
		return nil, err
	}
	r := &Reader{ctx: ctx, options: Options{AsWritten: true}, path: path, Layout: l}
	switch filepath.Base(path) {
	case TSV.Files()[0], PartialFile:
		t := table{separator: '\t', after: 1, cols: l.Columns(), labelled: true}
		r.rows = streamRows(l.Rows, func() rowText {
			return writtenRows{r.tableRows(t, len(t.cols)), l.Symmetric}
		})
	case PHYLIP.Files()[0]:
		p := phylipDialect{n: len(l.Rows), separator: ' '}
		r.rows = streamRows(phylipNames(l.Rows), func() rowText { return p.rows(r.scan(' ')) })
	case Pairs.Files()[0]:
		r.rows = writtenPairs(l, r.scan('\t'))
	default:
		if err := r.open(true); err != nil || !slices.Equal(r.Layout.Columns(), l.Columns()) || !slices.Equal(r.Layout.Rows, l.Rows) {
			r.Close()
			return nil, fmt.Errorf("%s: %w", path, cmp.Or(err, errChanged))
		}
		r.Layout = l
	}
	r.SkipLower()
	r.rows = r.rows.naming(path)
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
func writtenPairs(l Layout, s *scanner) rowSource {
	values := make([]float64, len(l.Columns()))
	return func(i int, _ bool) ([]float64, error) {
		for j, col := range l.Columns() {
			switch {
			case l.Cols == nil && j == i:
				values[j] = 0
			case l.Symmetric && j < i:
				values[j] = math.NaN()
			case s.nextLine() && s.isLabel(l.Rows[i]) && s.isLabel(col):
				values[j], _ = s.value()
			default:
				s.fail("the pair of %q and %q should come here", l.Rows[i], col)
			}
		}
		return values, s.err
	}
}
