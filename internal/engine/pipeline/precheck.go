package pipeline

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

// DropBadFiles tries the new files of a job with --skip-bad before it is planned.
// Bad files never get results, so on every rerun their pairs would be planned,
// and all other files staged and prepared, for nothing. It is collective.
func (p *Pipeline) DropBadFiles(ctx context.Context, k *engine.Kernel, c catalog.Catalog) (catalog.Catalog, error) {
	var unknown []int
	for i := range c.Files {
		if c.Files[i].Hash == "" {
			unknown = append(unknown, i)
		}
	}
	// A good file is prepared twice this way, which is worth it only for a few.
	if !p.options.SkipBad || len(unknown) == 0 || 4*len(unknown) > len(c.Files) {
		return c, nil
	}
	tried := make([]trial, len(unknown))
	err := p.rt.Supervise(ctx, func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(p.budget.Preparers)
		tries := workers{group: group}
		for i := p.rt.Rank(); i < len(unknown); i += p.rt.Size() {
			tries.start(func() (err error) {
				tried[i], err = p.preparer(k).try(ctx, &c.Files[unknown[i]])
				return err
			})
		}
		return group.Wait()
	})
	if err != nil {
		return c, err
	}
	byRank, err := comm.Pool(p.rt, tried)
	if err != nil {
		return c, err
	}
	bad := map[int]string{}
	var unstaged []mounts.Failure
	for i, file := range unknown {
		if t := byRank[i%len(byRank)][i]; t.Unstaged != nil {
			bad[file], unstaged = t.Unstaged.Cause, append(unstaged, *t.Unstaged)
		} else if t.Cause != "" {
			bad[file] = t.Cause
		}
	}
	if err := mounts.Check(ctx, p.rt, unstaged); err != nil {
		return c, err
	}
	c = c.Without(bad)
	return c, c.CheckEnough()
}

// A trial says why a file could not be staged, or else prepared. It is empty for a good one.
type trial struct {
	Unstaged *mounts.Failure
	Cause    string
}

func (p preparer) try(ctx context.Context, f *catalog.File) (t trial, err error) {
	c, failure, err := p.stage(ctx, f, false)
	if failure != nil || err != nil {
		return trial{Unstaged: failure}, err
	}
	defer p.rt.Clock.Track(record.Prepare)()
	t.Cause, err = p.prepare(ctx, f, c, io.Discard)
	return t, err
}
