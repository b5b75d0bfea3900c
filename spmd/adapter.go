package spmd

import (
	"context"
	"io"

	"allpairs/internal/engine"
)

// These are the optional methods that only the built-in kernels have, with those of catalog.Checker.
type (
	hinter interface{ Hints() engine.Hints }

	// A describer tells what Prepare found. Only one rank asks for each file.
	describer interface {
		Describe(Item) (engine.Facts, error)
	}

	// A resolver has settings whose defaults depend on the kind of its files. Its
	// answer replaces Spec.Settings, and must be the same whether a setting was
	// given or left to default.
	resolver interface {
		SettingsFor(kind string) map[string]string
	}

	// A sliceable kernel can compare on several ranks, each with part of every item.
	sliceable interface{ Slicer() engine.Slicer }

	// A resampler makes the kernels whose trees give support to its own. Their
	// settings tell them apart from it and from each other.
	resampler interface{ Replicates() []Kernel }
)

func init() {
	engine.Adapt = func(k any) *engine.Kernel { return forEngine(k.(Kernel)) }
}

// forEngine asks a kernel, and its replicates, all that the engine needs to know.
func forEngine(k Kernel) *engine.Kernel {
	e := withDefaults(k)
	if r, ok := k.(resampler); ok {
		for i, replicate := range r.Replicates() {
			e.Replicates = append(e.Replicates, withDefaults(replicate))
			e.Replicates[i].Replicate = i + 1
		}
	}
	return e
}

func withDefaults(k Kernel) *engine.Kernel {
	spec := k.Spec()
	e := &engine.Kernel{
		Name: spec.Name, Ordered: spec.Ordered, Distance: spec.Distance, Diagonal: spec.Diagonal,
		Hints: engine.Hints{Variant: spec.Name, TileSize: 64, Expansion: 1}, ByName: true,

		OwnSettings: func(string) map[string]string { return spec.Settings },
		Prepare:     func(ctx context.Context, in *engine.Input, w io.Writer) error { return k.Prepare(ctx, (*Input)(in), w) },
		Describe:    func(engine.Item) (engine.Facts, error) { return engine.Facts{}, nil },
		Compare:     func(ctx context.Context, b *engine.Block) error { return k.Compare(ctx, newBlock(b)) },
	}
	if l, ok := k.(LargeBlocker); ok && l.LargeBlocks() {
		e.TileSize = 0
	}
	if h, ok := k.(hinter); ok {
		e.Hints = h.Hints()
		e.ByName = e.Local
	}
	if d, ok := k.(describer); ok {
		e.Describe = func(item engine.Item) (engine.Facts, error) { return d.Describe(newItem(item)) }
	}
	if s, ok := k.(sliceable); ok {
		e.Slicer = s.Slicer()
	}
	if r, ok := k.(resolver); ok {
		e.OwnSettings = r.SettingsFor
	}
	return e
}

func newBlock(from *engine.Block) *Block {
	b := &Block{Items: make([]Item, len(from.Items)), Memory: from.Memory, Threads: from.Threads, split: from.Split}
	for i, item := range from.Items {
		b.Items[i] = newItem(item)
	}
	for _, t := range from.Tiles {
		b.Tiles = append(b.Tiles, &Tile{Rows: t.Rows, Cols: t.Cols, Triangle: t.Triangle, answers: t})
	}
	return b
}

func newItem(from engine.Item) Item { return Item{Label: from.Label, blob: from.Blob} }
