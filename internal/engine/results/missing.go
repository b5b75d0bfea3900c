package results

import (
	"context"
	"iter"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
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
func (s *Store) Missing(ctx context.Context, k *engine.Kernel, c catalog.Catalog) (Missing, error) {
	m, err := s.missing(ctx, k, c, placement.Done{})
	s.reused += m.saved
	return m, err
}

// Lacking returns, on rank 0, how many values of a matrix are neither in the
// journals of earlier runs nor among rank 0's except.
func (s *Store) Lacking(ctx context.Context, k *engine.Kernel, c catalog.Catalog, except placement.Done) (int64, error) {
	m, err := s.missing(ctx, k, c, except)
	return m.Values, err
}

func (s *Store) missing(ctx context.Context, k *engine.Kernel, c catalog.Catalog, except placement.Done) (m Missing, err error) {
	byRank, err := rank.Gather(s.rt, record.Plan, s.doneTiles(k, c))
	if err != nil {
		return m, err
	}
	err = s.rt.OnRoot(ctx, record.Plan, func(context.Context) error {
		all, done, directions := c.Work(), slices.Concat(byRank...), int64(1)
		if except.Rows != nil {
			done = append(done, except)
		}
		for i := 0; k.Ordered && c.Rectangular && i < len(done); i++ {
			// An earlier job's values from a reference to a query are of no use.
			done[i].Rows = slices.DeleteFunc(done[i].Rows, func(row int) bool { return c.Files[row].Reference })
		}
		saved := slices.Values(done)
		if k.Ordered && !c.Rectangular {
			saved, directions = doneBothWays(done, len(c.Files), &m.OneWay), 2
		}
		m.Work = all.Without(saved)
		m.Values = m.Work.Pairs()*directions - int64(len(m.OneWay))
		m.saved = all.Pairs()*directions - m.Values
		return nil
	})
	return m, err
}

// doneTiles returns the pairs among the job's files that this rank's earlier journals hold.
func (s *Store) doneTiles(k *engine.Kernel, c catalog.Catalog) (done []placement.Done) {
	if len(s.savedTiles) == 0 {
		return nil
	}
	defer s.rt.Clock.Track(record.Plan)()
	position := positions(c.Files)
	present := func(ids []journal.ID) (files []int) {
		for _, id := range ids {
			if i, ok := position[id]; ok {
				files = append(files, int(i))
			}
		}
		return files
	}
	series := k.Series(c.Kind())
	for _, e := range s.savedTiles {
		if e.Series == series {
			done = append(done, placement.Done{Rows: present(e.Rows), Cols: present(e.Cols), Triangle: e.Cols == nil})
		}
	}
	return done
}

// doneBothWays takes an ordered kernel's tiles. It yields the pairs that have
// both their values, and adds to oneWay those that have one.
func doneBothWays(directed []placement.Done, files int, oneWay *[]Pair) iter.Seq[placement.Done] {
	saved := make([][]uint64, files) // a row of bits for each file that has any results
	has := func(row, col int) bool { return saved[row] != nil && saved[row][col/64]>>(col%64)&1 != 0 }
	for _, d := range directed {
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
