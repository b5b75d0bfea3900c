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
	vectors, err := openAll(b.Vectors)
	if err != nil {
		return err
	}
	distance := m.distances(vectors)
	return m.sum(ctx, b, dot.Request{
		Vectors: vectors, Segments: dot.AllSegments(), SumsSmall: func(int) bool { return true },
		Result: func(tile, row, col int, sum int64) { b.Set(tile, row, col, distance(row, col, sum)) },
	})
}

func openAll(stored []Storage) ([]*format.Vector, error) {
	vectors := make([]*format.Vector, len(stored))
	for i, storage := range stored {
		v, err := format.Open(storage)
		if err != nil {
			return nil, err
		}
		if vectors[i] = v; v.Shape != vectors[0].Shape || v.Source.Alphabet != vectors[0].Source.Alphabet {
			return nil, errors.New("vectors of different alphabets or methods cannot be compared")
		}
	}
	return vectors, nil
}

// sum completes a request from a block, and carries it out.
func (m *Method) sum(ctx context.Context, b Block, r dot.Request) error {
	_, r.Op = m.options.Metric.needs()
	r.Tiles, r.Unit, r.Memory = b.Tiles, m.unit, b.Memory
	plan := dot.NewPlan(r)
	return b.Split(plan.Parts, func(_, part int) error { return plan.Do(ctx, part) })
}

// distances returns what turns the sum over all segments of a pair into its distance.
func (m *Method) distances(vectors []*format.Vector) func(row, col int, sum int64) float64 {
	metric := m.options.Metric
	_, op := metric.needs()
	scales := make([]float64, len(vectors))
	for i, v := range vectors {
		scales[i] = dot.FixedPoint(v, op)
	}
	return func(row, col int, sum int64) float64 {
		return metric.distance(&vectors[row].Summary, &vectors[col].Summary, float64(sum)/(scales[row]*scales[col]))
	}
}
