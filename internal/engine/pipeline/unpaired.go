package pipeline

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/schedule"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
)

// Unpaired is the work of a job that prepares files and plans no pairs among them.
type Unpaired struct {
	Kernel *engine.Kernel
	Files  catalog.Catalog
	Todo   []int // the positions of those to prepare
	Arena  *blob.Arena

	// Use takes each good file of this rank, with its hash and facts, and its item. The
	// calls come one at a time. The item lasts only for the call, unless Keeps is set.
	Use   func(catalog.File, *blob.Blob) error
	Keeps bool
}

// PrepareAll has the ranks prepare the files between them. It is collective, and
// returns the catalog with what Prepare found out, and without the bad files.
func (p *Pipeline) PrepareAll(ctx context.Context, work Unpaired) (catalog.Catalog, error) {
	rt := p.rt
	run := &unpairedRun{Unpaired: work, preparer: p.preparer(work.Kernel), queue: work.shareOf(rt)}
	err := rt.OnAll(ctx, record.Prepare, func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		threads := workers{group: group}
		for range p.budget.Preparers {
			threads.start(func() error { return run.serve(ctx) })
		}
		return group.Wait()
	})
	if rt.Progress.Close(); err != nil {
		return work.Files, err
	}
	byRank, err := rank.AllGather(rt, record.Plan, run.found)
	if err != nil {
		return work.Files, err
	}
	var all findings
	for _, f := range byRank {
		all.Outcomes, all.Unstaged = append(all.Outcomes, f.Outcomes...), append(all.Unstaged, f.Unstaged...)
	}
	if err := mounts.Check(ctx, rt, all.Unstaged); err != nil {
		return work.Files, err
	}
	good, err := schedule.Accept(work.Files, all.Outcomes, p.options.SkipBad)
	if err == nil && len(good.Skipped) > 0 {
		rt.Warn("continuing, though " + badfiles.Describe(good.Skipped))
	}
	if warning := good.SmallFilesWarning(work.Kernel.Sampling); err == nil && warning != "" {
		rt.Warn(warning)
	}
	return good, err
}

// shareOf deals the files to the ranks like cards, largest first, and returns one rank's.
func (u Unpaired) shareOf(rt *rank.Runtime) (mine []int) {
	weights := u.Files.Weights()
	bySize := slices.SortedStableFunc(slices.Values(u.Todo), func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	for i := rt.Rank(); i < len(bySize); i += rt.Size() {
		mine = append(mine, bySize[i])
	}
	return mine
}

// An unpairedRun is one rank's part in PrepareAll.
type unpairedRun struct {
	Unpaired
	preparer preparer

	mu    sync.Mutex
	queue []int
	taken int
	found findings
}

type findings struct {
	Outcomes []schedule.Outcome
	Unstaged []mounts.Failure
}

// serve prepares files until none is left.
func (p *unpairedRun) serve(ctx context.Context) error {
	var items itemWriter = p.Arena.NewRecycler()
	if p.Keeps {
		items = p.Arena.NewWriter()
	}
	for file, ok := p.take(); ok; file, ok = p.take() {
		if err := cmp.Or(p.prepare(ctx, file, items), context.Cause(ctx)); err != nil {
			return err
		}
	}
	return nil
}

func (p *unpairedRun) take() (file int, ok bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.taken == len(p.queue) {
		return 0, false
	}
	p.taken++
	return p.queue[p.taken-1], true
}

func (p *unpairedRun) prepare(ctx context.Context, file int, items itemWriter) error {
	f := p.Files.Files[file]
	c, failure, err := p.preparer.stage(ctx, &f, false)
	if err != nil {
		return err
	} else if failure != nil {
		return p.finish(schedule.Outcome{File: file, Bad: failure.Cause}, failure, nil)
	}
	cause, err := p.preparer.prepare(ctx, &f, c, items)
	item, scratchErr := items.Finish()
	if err = cmp.Or(err, scratchErr); err != nil {
		return err
	}
	o := schedule.Outcome{File: file, Bad: cause, Hash: c.hash, FileSize: c.size, Replaced: c.replaced}
	if !p.Keeps {
		defer item.Release()
	}
	if cause == "" {
		if o.Facts, err = p.Kernel.Describe(engine.Item{Label: f.Label, Blob: item}); err != nil {
			return err
		}
	}
	return p.finish(o, nil, item)
}

func (p *unpairedRun) finish(o schedule.Outcome, unstaged *mounts.Failure, item *blob.Blob) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.found.Outcomes = append(p.found.Outcomes, o); unstaged != nil {
		p.found.Unstaged = append(p.found.Unstaged, *unstaged)
	}
	// The ranks have equal shares, so one's progress stands for that of all.
	total := int64(len(p.Todo))
	p.preparer.rt.Progress.Update(p.Files.Noun(), total*int64(len(p.found.Outcomes))/int64(len(p.queue)), total)
	if o.Bad != "" {
		return nil
	}
	return p.Use(o.Describe(p.Files.Files[o.File]), item)
}
