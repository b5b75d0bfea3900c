package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/rank/budget"
	"allpairs/io/stage"
	"allpairs/placement"
)

// SpotCheck compares a few of a job's files outside the plan, and returns each
// kernel's values for a tile over them. It saves nothing, and is not collective.
// It follows Run, and takes the memory that Run has given back.
func (p *Pipeline) SpotCheck(ctx context.Context, kernels []*engine.Kernel, files []catalog.File, pairs placement.Tile) ([][]float64, error) {
	if err := p.checkRoomForItems(kernels, files); err != nil {
		return nil, err
	}
	arena := blob.NewArena(p.rt.Scratch, p.budget.Items).LimitSpill(p.spillLimit)
	defer arena.Close()
	p.rt.LimitHeap(p.budget.Total - p.budget.Items)
	defer p.rt.LimitHeap(p.budget.Total)

	items := make([][]engine.Item, len(files))
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(p.budget.Preparers)
	preparers := workers{group: group}
	for i := range files {
		preparers.start(func() (err error) {
			if items[i], err = p.prepareForEach(groupCtx, kernels, &files[i], arena.NewWriter()); err != nil {
				return fmt.Errorf("%s: %w", badfiles.ShowPath(files[i].Path), err)
			}
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}

	var values [][]float64
	for i, k := range kernels {
		tile := engine.NewTile(pairs)
		block := &engine.Block{Tiles: []*engine.Tile{tile}, Memory: p.budget.Compare, Threads: 1, Split: onOneThread}
		for _, ofFile := range items {
			block.Items = append(block.Items, ofFile[i])
		}
		if err := k.Compare(ctx, block); err != nil {
			return nil, err
		}
		values = append(values, tile.Values)
	}
	return values, nil
}

// checkRoomForItems keeps a spot check from filling a disk that others may be using.
func (p *Pipeline) checkRoomForItems(kernels []*engine.Kernel, files []catalog.File) error {
	need := -p.budget.Items
	for _, k := range kernels {
		for i := range files {
			need += int64(float64(files[i].Source().Weight()) * k.Expansion)
		}
	}
	if free, _, err := stage.Free(p.rt.Scratch); err == nil && free < need {
		return fmt.Errorf("it takes about %s of scratch in %s, which has %s free; choose another with --scratch",
			budget.Text(need), filepath.Dir(p.rt.Scratch), budget.Text(free))
	}
	return nil
}

// prepareForEach stages a file once, and returns its item under each kernel.
func (p *Pipeline) prepareForEach(ctx context.Context, kernels []*engine.Kernel, f *catalog.File, w *blob.Writer) (items []engine.Item, err error) {
	c, err := p.stager.stage(ctx, f, use{})
	if err == nil {
		c, err = p.stager.open(ctx, f, c)
	}
	if err != nil {
		return nil, err
	}
	defer func() { err = cmp.Or(err, p.stager.finish(ctx, f, c)) }()
	if c.hash != f.Hash {
		return nil, errors.New("it has changed since it was compared")
	}
	for _, k := range kernels {
		err := p.preparer(k).callKernel(ctx, f, c, w)
		item, scratchErr := w.Finish()
		if err = cmp.Or(err, scratchErr); err != nil {
			return nil, err
		}
		items = append(items, engine.Item{Label: f.Label, Blob: item})
	}
	return items, nil
}

func onOneThread(parts int, do func(thread, part int) error) (err error) {
	for part := 0; part < parts && err == nil; part++ {
		err = do(0, part)
	}
	return err
}
