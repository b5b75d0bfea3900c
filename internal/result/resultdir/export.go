package resultdir

import (
	"context"
	"fmt"
	"math"

	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

// Export writes every row to a sink that was made for o, and commits it.
func (m *Matrix) Export(ctx context.Context, o matrix.Output, sink matrix.Sink) error {
	defer sink.Discard()
	if !o.NeedsLower() {
		m.SkipLower()
	}
	for i := range m.Layout.Rows {
		if err := context.Cause(ctx); err != nil {
			return exit.With(exit.Stopped, fmt.Errorf("%w; the output was not written", err))
		}
		row, err := m.Next()
		if err != nil {
			return err
		}
		if m.NoDiagonal && m.values() != "" && m.values() != Distances {
			row[i] = math.NaN()
		}
		if o.Only != nil && !o.Only.Similar {
			if err := m.checkSelf(i, row); err != nil {
				return exit.Refuse(err)
			}
		}
		if err := sink.WriteRows(row); err != nil {
			return err
		}
	}
	return sink.Commit()
}
