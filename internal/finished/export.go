package finished

import (
	"allpairs/internal/exit"
	"allpairs/io/matrix"
)

// Export writes every row to a sink that was made for o, and commits it.
func (m *Matrix) Export(o matrix.Output, sink matrix.Sink) error {
	defer sink.Discard()
	if !o.NeedsLower() {
		m.SkipLower()
	}
	for i := range m.Layout.Rows {
		row, err := m.Next()
		if err != nil {
			return err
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
