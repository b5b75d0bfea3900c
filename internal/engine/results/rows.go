package results

import (
	"context"
	"fmt"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results/band"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
	"allpairs/io/matrix"
	"allpairs/io/stage"
)

// A RowWriter takes the whole rows of a matrix in order, some at a time.
type RowWriter interface {
	WriteRows(values []float64) error
}

// A Request says which matrix Rows is to bring to rank 0, and for whom.
type Request struct {
	Kernel *engine.Kernel
	Files  catalog.Catalog

	// LowerTriangle asks for the cells left of the diagonal of a symmetric matrix, which
	// are otherwise arbitrary.
	LowerTriangle bool

	// HasFailures says that some pairs failed. Without it, a gap is an error.
	HasFailures bool

	Writers []RowWriter // on rank 0; each may change the values for those after it
}

// Rows gathers a matrix from every rank's journals, one band of rows at a time.
func (s *Store) Rows(ctx context.Context, q Request) error {
	rt, grid := s.rt, s.grid(q)
	var source *band.Source
	err := rt.OnAll(ctx, record.Gather, func(context.Context) error {
		fresh, err := s.writer.Flush()
		series := q.Kernel.Series(q.Files.Kind())
		entries := slices.DeleteFunc(slices.Concat(s.savedTiles, fresh), func(e journal.Entry) bool { return e.Series != series })
		source = band.NewSource(entries, grid, rt.Scratch, s.budget.Pending, s.scratchRoom())
		return err
	})
	if err != nil {
		return err
	}
	defer source.Close()

	// Rank 0 writes each band while the others read the next.
	var mine []byte
	var pieces [][]byte
	var cells []float64
	for top := 0; ; top += grid.Height {
		err := rt.OnAll(ctx, record.Gather, func(context.Context) (err error) {
			if pieces != nil {
				rt.Progress.Show("rows written", int64(top-grid.Height), int64(len(grid.Row)), 0)
				if cells, err = q.writeBand(grid, top-grid.Height, pieces, cells); err != nil {
					return err
				}
			}
			mine, err = source.Next(mine[:0])
			return err
		})
		if err != nil || top >= len(grid.Row) {
			return err
		}
		stop := rt.TrackCollective(record.Gather)
		pieces, err = rt.Gather(0, mine)
		if stop(); err != nil {
			return err
		}
	}
}

// scratchRoom is how much of its scratch a rank may use to make the gather faster.
func (s *Store) scratchRoom() int64 {
	free, inMemory, err := stage.Free(s.rt.Scratch)
	if err != nil || inMemory {
		return 0
	}
	return free / 2 / int64(len(s.rt.HostRanks()))
}

// grid places the files in the matrix, in bands that the smallest rank can hold.
func (s *Store) grid(q Request) band.Grid {
	queries := q.Files.Queries()
	grid := band.Grid{Row: positions(q.Files.Files[:queries]), Mirror: !q.Kernel.Ordered}
	if q.Files.Rectangular {
		grid.Col = positions(q.Files.Files[queries:])
	} else {
		grid.Col, grid.UpperOnly = grid.Row, grid.Mirror && !q.LowerTriangle
	}
	grid.Height = min(queries, max(1, int(s.bandSize())/8/len(grid.Col)))
	return grid
}

// writeBand puts the ranks' pieces together in cells, which it returns for reuse.
func (q Request) writeBand(grid band.Grid, top int, pieces [][]byte, cells []float64) ([]float64, error) {
	height, width := min(grid.Height, len(grid.Row)-top), len(grid.Col)
	cells = slices.Grow(cells[:0], height*width)[:height*width]
	for i := range cells {
		cells[i] = matrix.Failed()
	}
	for _, p := range pieces {
		band.Paste(cells, top, width, p)
	}
	for r := top; r < top+height; r++ {
		f, row := &q.Files.Files[r], cells[(r-top)*width:][:width]
		if !q.Files.Rectangular {
			if row[r] = q.Kernel.Diagonal; f.HasSelf {
				row[r] = f.Self
			}
		}
		if grid.UpperOnly {
			row = row[r:]
		}
		if !q.HasFailures && slices.ContainsFunc(row, matrix.IsFailed) {
			return nil, fmt.Errorf("the journals lack some results for %s; run the same command again", badfiles.ShowPath(f.Path))
		}
	}
	for _, w := range q.Writers {
		if err := w.WriteRows(cells); err != nil {
			return nil, err
		}
	}
	return cells, nil
}
