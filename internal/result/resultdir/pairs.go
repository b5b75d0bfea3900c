package resultdir

import (
	"cmp"
	"fmt"
	"math"

	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir/sparse"
)

// NeedsSquare refuses, for a task, the matrix of one set of files against another.
func (m *Matrix) NeedsSquare(task string) error {
	if m.Layout.Cols == nil {
		return nil
	}
	return fmt.Errorf("%s: %s needs each file against every other, but %s", m.Path, task, m.Layout.WhyNotSquare())
}

// AllowGaps has EachDistance and Condensed give NaN for a pair with no value,
// and not refuse it, unless the user gave a value to fill in.
func (m *Matrix) AllowGaps() { m.reading.Fill = cmp.Or(m.reading.Fill, new(math.NaN())) }

// EachDistance shows visit the upper triangle of a symmetric matrix, row by
// row. It holds one row at a time, and may be called again.
func (m *Matrix) EachDistance(visit func(i, j int, distance float64)) error {
	m.Rewind()
	m.SkipLower()
	for i := range m.Layout.Rows {
		row, err := m.Next()
		if err != nil {
			return err
		}
		if err := m.checkDistances(i, row); err != nil {
			return err
		}
		for j := i + 1; j < len(row); j++ {
			visit(i, j, row[j])
		}
	}
	return nil
}

// Job returns the record of the job that wrote the source, or the file that it links to, or else nil.
func (s Source) Job() *record.Run {
	_, run := s.origin()
	return run
}

// SparseDistances is Sparse for a task that needs distances. If the list has
// similarities, most is the MAX of --from-similarity; otherwise it is nil.
func (s Source) SparseDistances(task string) (list *sparse.List, most *float64, err error) {
	if err := s.Holds(Distances, task); err != nil {
		return nil, nil, err
	}
	if s.sparse.Kept.Similar {
		most, s.reading.FromSimilarity = s.reading.FromSimilarity, nil
	}
	list, err = s.Sparse()
	return list, most, err
}
