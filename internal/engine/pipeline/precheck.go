package pipeline

import (
	"context"
	"io"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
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
	causes := make([]string, len(unknown))
	err := p.rt.Supervise(ctx, func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(p.budget.Preparers)
		tries := workers{group: group}
		for i := p.rt.Rank(); i < len(unknown); i += p.rt.Size() {
			tries.start(func() (err error) {
				causes[i], err = p.preparer(k).try(ctx, &c.Files[unknown[i]])
				return err
			})
		}
		return group.Wait()
	})
	if err != nil {
		return c, err
	}
	byRank, err := comm.Pool(p.rt, causes)
	if err != nil {
		return c, err
	}
	bad := map[int]string{}
	for i, file := range unknown {
		if cause := byRank[i%len(byRank)][i]; cause != "" {
			bad[file] = cause
		}
	}
	c = c.Without(bad)
	return c, c.CheckEnough()
}

func (p preparer) try(ctx context.Context, f *catalog.File) (cause string, err error) {
	c, cause, err := p.stage(ctx, f, false)
	if cause != "" || err != nil {
		return cause, err
	}
	defer p.rt.Clock.Track(record.Prepare)()
	return p.prepare(ctx, f, c, io.Discard)
}
