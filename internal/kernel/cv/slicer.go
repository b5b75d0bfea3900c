package cv

import (
	"context"
	"io"

	"allpairs/cvtree"
	"allpairs/internal/engine"
)

// Slicer lets ranks divide the k-mer space between them.
func (k *Kernel) Slicer() engine.Slicer { return slicer{k.method} }

type slicer struct{ method *cvtree.Method }

func (slicer) SegmentBytes(item engine.Item) ([]int64, error) { return cvtree.SegmentBytes(item) }

func (slicer) Cut(item engine.Item, slices [][]int) ([]*io.SectionReader, error) {
	return cvtree.Cut(item, slices)
}

func (s slicer) Sum(ctx context.Context, b *engine.Block, slice []int) error {
	block := cvtree.Block{Vectors: vectorsOf(b), Memory: b.Memory / int64(b.Threads), Split: b.Split}
	for _, t := range b.Tiles {
		block.Tiles = append(block.Tiles, t.Tile)
	}
	return s.method.SumSlice(ctx, block, slice,
		func(tile int) bool { return b.Tiles[tile].Own },
		func(tile, row, col int, sum int64) { b.Tiles[tile].Sums[b.Tiles[tile].Index(row, col)] = sum })
}

func (s slicer) Finish(b *engine.Block) error {
	distance, err := s.method.FromSums(vectorsOf(b))
	if err != nil {
		return err
	}
	for _, t := range b.Tiles {
		at := 0
		for row, col := range engine.EachPair(t.Tile) {
			t.Values[at] = distance(row, col, t.Sums[at])
			at++
		}
	}
	return nil
}

func vectorsOf(b *engine.Block) []cvtree.Storage {
	vectors := make([]cvtree.Storage, len(b.Items))
	for i := range b.Items {
		vectors[i] = &b.Items[i]
	}
	return vectors
}
