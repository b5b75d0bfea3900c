package results

import (
	"sync"

	"allpairs/internal/engine/results/sparse"
	"allpairs/io/journal"
	"allpairs/io/matrix"
)

// A sparseWriter stands between a sparse job's values and its journal.
type sparseWriter struct {
	only    matrix.Closest
	journal *journal.Writer
	run     int
	coarse  bool // the plan spread the stale rows to earlier runs, so its check must too

	mu       sync.Mutex
	matrix   *sparse.Matrix
	selector *sparse.Selector
	written  []sparseEntry
}

// begin starts on the pairs of a plan.
func (w *sparseWriter) begin(m *sparse.Matrix, cutoffs sparse.Cutoffs) {
	w.matrix, w.selector = m, sparse.NewSelector(m, cutoffs, func(payload []byte) error {
		e, err := w.journal.AddSparse(m.Series, payload)
		w.written = append(w.written, sparseEntry{e, w.run})
		return err
	})
}

func (w *sparseWriter) put(t journal.Tile, values []float64) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if t.Series != w.matrix.Series {
		// The series depends on the kind of the files, which is known only once they are read.
		if err := w.selector.Flush(); err != nil {
			return err
		}
		m := *w.matrix
		m.Series = t.Series
		w.begin(&m, nil)
	}
	// Pairs that come one by one are slow. As a tile, a kept one is never computed again, even for a full matrix.
	if len(values) == 1 && len(t.Cols) == 1 && w.selector.Wants(t.Rows[0], t.Cols[0], values[0]) {
		if err := w.journal.AddTile(t, values); err != nil {
			return err
		}
	}
	return w.selector.Add(t, values)
}

// flush hands the journal all that was put. A full job's writer is nil.
func (w *sparseWriter) flush() error {
	if w == nil {
		return nil
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.selector == nil {
		return nil
	}
	return w.selector.Flush()
}
