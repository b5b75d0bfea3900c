package spmd

import (
	"context"
	"fmt"
	"slices"

	"allpairs/internal/engine/band"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
	"allpairs/io/matrix"
)

// gather brings a method's values from every rank's journals to rank 0, which
// gets whole rows in order. Unless lower is set, cells left of the diagonal of
// a symmetric matrix are arbitrary.
func (t *target) gather(ctx context.Context, m method, lower bool, write func(rows []float64) error) error {
	g := &gathering{target: t, method: m, write: write}
	g.layOut(lower)
	var source *band.Source
	err := t.onAll(ctx, record.Gather, func(context.Context) error {
		fresh, err := t.journal.Flush()
		series := m.series(t.kind)
		entries := slices.DeleteFunc(slices.Concat(t.old, fresh), func(e journal.Entry) bool { return e.Series != series })
		source = band.NewSource(entries, g.grid, t.world.Scratch, t.budget.Pending)
		return err
	})
	if err != nil {
		return err
	}
	defer source.Close()

	// Rank 0 writes each band while the others read the next.
	var mine []byte
	var pieces [][]byte
	for top := 0; ; top += g.grid.Height {
		err := t.onAll(ctx, record.Gather, func(context.Context) (err error) {
			if pieces != nil {
				if err := g.assemble(top-g.grid.Height, pieces); err != nil {
					return err
				}
			}
			mine, err = source.Next(mine[:0])
			return err
		})
		if err != nil || top >= g.rows {
			return err
		}
		stop := t.talk(record.Gather)
		pieces, err = t.world.Gather(0, mine)
		if stop(); err != nil {
			return err
		}
	}
}

// A gathering is the shape of a matrix, and rank 0's band of it.
type gathering struct {
	*target
	method     method
	write      func(rows []float64) error
	grid       band.Grid
	rows, cols int
	cells      []float64
}

func (g *gathering) layOut(lower bool) {
	g.rows, g.cols = g.files.queries(), len(g.files)
	g.grid = band.Grid{Row: map[journal.ID]int32{}, Mirror: !g.method.Ordered}
	for i, f := range g.files[:g.rows] {
		g.grid.Row[f.ID] = int32(i)
	}
	if g.files.rectangular() {
		g.cols -= g.rows
		g.grid.Col = map[journal.ID]int32{}
		for i, f := range g.files[g.rows:] {
			g.grid.Col[f.ID] = int32(i)
		}
	} else {
		g.grid.Col, g.grid.UpperOnly = g.grid.Row, g.grid.Mirror && !lower
	}
	size := budget.Band(g.budget.Total)
	for _, m := range g.world.Members {
		size = min(size, budget.Band(m.Memory))
	}
	g.grid.Height = min(g.rows, max(1, int(size)/8/g.cols))
}

func (g *gathering) assemble(top int, pieces [][]byte) error {
	height := min(g.grid.Height, g.rows-top)
	g.cells = slices.Grow(g.cells[:0], height*g.cols)[:height*g.cols]
	for i := range g.cells {
		g.cells[i] = matrix.Failed()
	}
	for _, p := range pieces {
		band.Paste(g.cells, top, g.cols, p)
	}
	for r := range height {
		if err := g.complete(top+r, g.cells[r*g.cols:][:g.cols]); err != nil {
			return err
		}
	}
	g.progress.Update("rows written", int64(top), int64(g.rows))
	return g.write(g.cells)
}

// complete sets a row's diagonal, and sees that it has no gap but for failed pairs.
func (g *gathering) complete(r int, row []float64) error {
	f := &g.files[r]
	if !g.files.rectangular() {
		if row[r] = g.method.Diagonal; f.HasSelf {
			row[r] = f.Self
		}
	}
	if g.grid.UpperOnly {
		row = row[r:]
	}
	if g.account.failed == 0 && slices.ContainsFunc(row, matrix.IsFailed) {
		return fmt.Errorf("the journals lack some results for %s; run the same command again", badfiles.ShowPath(f.Path))
	}
	return nil
}
