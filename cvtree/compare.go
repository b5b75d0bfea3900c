package cvtree

import (
	"context"
	"errors"

	"allpairs/cvtree/internal/dot"
	"allpairs/cvtree/internal/format"
	"allpairs/placement"
)

// A Block is some pairs among some vectors. Each vector has a cost of its own,
// so the more pairs a block has the less each costs.
type Block struct {
	Vectors []Storage
	Tiles   []placement.Tile // over positions in Vectors

	// Memory is about how many bytes each thread may use.
	Memory int64

	// Split must call do for each part from 0 up to parts, on as many threads
	// as it likes, and return the first error.
	Split func(parts int, do func(thread, part int) error) error

	// Set is called once for each pair, from any of those threads.
	Set func(tile, row, col int, distance float64)
}

// Compare finds the distances of a block of vectors that m built.
func (m *Method) Compare(ctx context.Context, b Block) error {
	vectors := make([]*format.Vector, len(b.Vectors))
	for i, storage := range b.Vectors {
		v, err := format.Open(storage)
		if err != nil {
			return err
		}
		if vectors[i] = v; v.Shape != vectors[0].Shape || v.Source.Alphabet != vectors[0].Source.Alphabet {
			return errors.New("vectors of different alphabets or methods cannot be compared")
		}
	}
	metric := m.options.Metric
	_, op := metric.needs()
	plan := dot.NewPlan(dot.Request{
		Vectors: vectors, Tiles: b.Tiles, Op: op, Unit: m.unit, Memory: b.Memory,
		Result: func(tile, row, col int, sum float64) {
			b.Set(tile, row, col, metric.distance(&vectors[row].Summary, &vectors[col].Summary, sum))
		},
	})
	return b.Split(plan.Parts, func(_, part int) error { return plan.Do(ctx, part) })
}
