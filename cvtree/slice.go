package cvtree

import (
	"context"
	"io"
	"slices"

	"allpairs/cvtree/internal/dot"
	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/sets"
)

// The k-mer space is in 256 fixed segments, and a distance follows from a sum of
// integers, one for each. So machines that each hold a slice of every vector, some
// of its segments, get the very bits of Compare by adding up their sums.

// SegmentBytes returns how much of a vector is in each segment. It returns nil
// for a small vector, which is never cut.
func SegmentBytes(vector Storage) ([]int64, error) {
	if _, err := sets.Open(vector); err == nil { // its keys are spread evenly
		return slices.Repeat([]int64{vector.Size() / format.Segments}, format.Segments), nil
	}
	v, err := format.Open(vector)
	if err != nil || dot.IsSmall(v) {
		return nil, err
	}
	return v.SegmentBytes(), nil
}

// Cut returns what SumSlice needs of a vector that is not small, for each ascending
// list of segments. The results read from the vector.
func Cut(vector Storage, lists [][]int) ([]*io.SectionReader, error) {
	if set, err := sets.Open(vector); err == nil {
		return set.Cut(lists)
	}
	v, err := format.Open(vector)
	if err != nil {
		return nil, err
	}
	return v.Cut(lists), nil
}

// SumSlice sums the pairs of a block over an ascending list of segments, and calls
// set in place of b.Set, except perhaps where a sum is zero. A pair of small vectors
// has no segments: it is summed whole if sumsSmall is true of its tile, and else not at all.
func (m *Method) SumSlice(ctx context.Context, b Block, segments []int, sumsSmall func(tile int) bool, set func(tile, row, col int, sum int64)) error {
	o, err := m.open(b.Vectors)
	if err != nil {
		return err
	}
	return o.sum(ctx, b, segments, sumsSmall, set)
}

// FromSums returns what turns the total of all slices' sums for two of the vectors into their distance.
func (m *Method) FromSums(vectors []Storage) (distance func(row, col int, total int64) float64, err error) {
	o, err := m.open(vectors)
	if err != nil {
		return nil, err
	}
	return o.distance, nil
}
