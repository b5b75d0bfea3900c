package engine

import (
	"context"
	"io"
)

// Segments is how many fixed ranges a Slicer's k-mer space has.
const Segments = 256

// A Slicer is a kernel whose value for a pair follows from a sum of integers, one
// for each segment of the k-mer space. A slice is an ascending list of segments.
// Several ranks can then share a block, each holding one slice of its items.
type Slicer interface {
	// SegmentBytes returns how much of an item is in each segment, or nil for a
	// small item, which every slice has whole.
	SegmentBytes(Item) ([]int64, error)

	// Cut returns each slice of an item that is not small. The results read from the item.
	Cut(item Item, slices [][]int) ([]*io.SectionReader, error)

	// Sum sets the Sums of b's tiles, which start as zeros, to one slice's share.
	// A pair of small items is the share of the rank that has its tile as its Own.
	Sum(ctx context.Context, b *Block, slice []int) error

	// Finish sets the Values of b's tiles, whose Sums are now those of all slices.
	Finish(b *Block) error
}
