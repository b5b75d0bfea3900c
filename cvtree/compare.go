package cvtree

import (
	"context"
	"errors"

	"allpairs/cvtree/internal/dot"
	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/sets"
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
	o, err := m.open(b.Vectors)
	if err != nil {
		return err
	}
	return o.sum(ctx, b, dot.AllSegments(), func(int) bool { return true },
		func(tile, row, col int, sum int64) { b.Set(tile, row, col, o.distance(row, col, sum)) })
}

// opened is the vectors of a block, or their sets of k-mers.
type opened interface {
	// sum is as for SumSlice.
	sum(ctx context.Context, b Block, segments []int, sumsSmall func(tile int) bool, set func(tile, row, col int, sum int64)) error

	// distance takes a pair's sum over all segments.
	distance(row, col int, total int64) float64
}

var errMixed = errors.New("vectors of different alphabets or methods cannot be compared")

func (m *Method) open(stored []Storage) (opened, error) {
	if len(stored) > 0 {
		if _, err := sets.Open(stored[0]); err == nil {
			return m.openSets(stored)
		}
	}
	o := openVectors{method: m}
	_, o.op = m.options.Metric.needs()
	for _, storage := range stored {
		v, err := format.Open(storage)
		if err != nil {
			return nil, err
		}
		o.vectors, o.scales = append(o.vectors, v), append(o.scales, dot.FixedPoint(v, o.op))
		if v.Shape != o.vectors[0].Shape || v.Source.Alphabet != o.vectors[0].Source.Alphabet {
			return nil, errMixed
		}
	}
	return &o, nil
}

type openVectors struct {
	method  *Method
	op      dot.Op
	vectors []*format.Vector
	scales  []float64
}

func (o *openVectors) sum(ctx context.Context, b Block, segments []int, sumsSmall func(int) bool, set func(tile, row, col int, sum int64)) error {
	plan := dot.NewPlan(dot.Request{
		Vectors: o.vectors, Tiles: b.Tiles, Op: o.op, Unit: o.method.unit, Memory: b.Memory, Segments: segments, SumsSmall: sumsSmall, Result: set,
	})
	return b.Split(plan.Parts, func(_, part int) error { return plan.Do(ctx, part) })
}

func (o *openVectors) distance(row, col int, total int64) float64 {
	return o.method.options.Metric.distance(&o.vectors[row].Summary, &o.vectors[col].Summary, float64(total)/(o.scales[row]*o.scales[col]))
}
