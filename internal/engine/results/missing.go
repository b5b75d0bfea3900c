package results

import (
	"context"
	"iter"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/result/record"
	"allpairs/io/matrix"
	"allpairs/placement"
)

// Missing is the part of a matrix that no journal has.
type Missing struct {
	Work   placement.Work // pairs that lack a value, in either direction
	Values int64          // to compute; each direction of an ordered pair counts
	OneWay []Pair         // of an ordered kernel: (a, b) is saved and (b, a) is missing
	saved  int64
}

// A Pair is two files, by their positions in the catalog.
type Pair struct{ Row, Col int }

// Missing returns, on rank 0, what a kernel has yet to compute.
func (s *Store) Missing(ctx context.Context, k *engine.Kernel, c catalog.Catalog) (m Missing, err error) {
	if s.sparse == nil {
		m, err = s.missing(ctx, k, c, s.savedEarlier(k.Series(c.Kind())), placement.Done{}, nil)
		s.reused += m.saved
		return m, err
	}
	first := s.sparse.matrix == nil // a later plan finds this run's own pairs saved
	if m, err = s.missingSparse(ctx, k, c); first {
		s.reused = m.saved
	}
	return m, err
}

// Lacking returns, on rank 0, how many values of a matrix are neither in the
// journals of earlier runs nor among rank 0's except. With orDropped, a pair
// that a sparse job computed and did not keep is not lacking.
func (s *Store) Lacking(ctx context.Context, k *engine.Kernel, c catalog.Catalog, except placement.Done, orDropped bool) (int64, error) {
	var fromSparse sparseReader
	if orDropped {
		m := sparseMatrix(k, c, matrix.Closest{})
		fromSparse = func(done []placement.Done, payload []byte, _ int) ([]placement.Done, error) {
			r, err := m.Read(payload)
			if err != nil {
				return nil, err
			}
			return r.AppendTiles(done), nil
		}
	}
	m, err := s.missing(ctx, k, c, s.savedEarlier(k.Series(c.Kind())), except, fromSparse)
	return m.Values, err
}

// A sparseReader appends the pairs that are done, going by a run's sparse record.
type sparseReader func(done []placement.Done, payload []byte, run int) ([]placement.Done, error)

// missing passes over sparse records if fromSparse is nil.
func (s *Store) missing(ctx context.Context, k *engine.Kernel, c catalog.Catalog, from saved, except placement.Done, fromSparse sparseReader) (m Missing, err error) {
	if fromSparse == nil {
		from.sparse = nil
	}
	source := doneSource{left: from, position: positions(c.Files), fromSparse: fromSparse}
	defer source.reader.Close()
	if !s.rt.IsRoot() {
		return m, s.gatherDone(ctx, &source, nil)
	}

	defer s.rt.Clock.Track(record.Plan)()
	done := func(yield func(placement.Done) bool) {
		visit := func(d placement.Done) {
			if k.Ordered && c.Rectangular {
				// An earlier job's values from a reference to a query are of no use.
				d.Rows = slices.DeleteFunc(d.Rows, func(row int) bool { return c.Files[row].Reference })
			}
			yield(d) // its readers never stop early, and the other ranks could not
		}
		if err = s.gatherDone(ctx, &source, visit); except.Rows != nil {
			visit(except)
		}
	}
	all, directions := c.Work(), int64(1)
	if k.Ordered && !c.Rectangular {
		done, directions = doneBothWays(done, len(c.Files), &m.OneWay), 2
	}
	m.Work = all.Without(done)
	m.Values = m.Work.Pairs()*directions - int64(len(m.OneWay))
	m.saved = all.Pairs()*directions - m.Values
	return m, err
}

// doneBothWays takes an ordered kernel's tiles. It yields the pairs that have
// both their values, and adds to oneWay those that have one.
func doneBothWays(directed iter.Seq[placement.Done], files int, oneWay *[]Pair) iter.Seq[placement.Done] {
	saved := make([][]uint64, files) // a row of bits for each file that has any results
	has := func(row, col int) bool { return saved[row] != nil && saved[row][col/64]>>(col%64)&1 != 0 }
	for d := range directed {
		for _, row := range d.Rows {
			if saved[row] == nil {
				saved[row] = make([]uint64, files/64+1)
			}
			for _, col := range d.Cols {
				saved[row][col/64] |= 1 << (col % 64)
			}
		}
	}
	return func(yield func(placement.Done) bool) {
		var cols []int
		for row := range files {
			cols = cols[:0]
			for col := 0; saved[row] != nil && col < files; col++ {
				if has(row, col) && has(col, row) {
					cols = append(cols, col)
				} else if has(row, col) {
					*oneWay = append(*oneWay, Pair{row, col})
				}
			}
			if len(cols) > 0 && !yield(placement.Done{Rows: []int{row}, Cols: cols}) {
				return
			}
		}
	}
}
