package spmd

import (
	"context"
	"errors"
	"io"
	"slices"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/result/record"
	"allpairs/io/stage"
	"allpairs/spmd/comm"
)

// screen drops the files that are still bad when a job with --skip-bad is run
// again. They never get results, so their pairs would be planned each time,
// and every other file staged and prepared for nothing.
func (t *target) screen(ctx context.Context) error {
	var unknown []int
	for i := range t.files {
		if t.files[i].Hash == "" {
			unknown = append(unknown, i)
		}
	}
	// A good file is prepared twice this way, which only a few are worth.
	if !t.SkipBad || len(unknown) == 0 || 4*len(unknown) > len(t.files) {
		return nil
	}
	causes := make([]string, len(unknown))
	err := t.world.Supervise(ctx, func(ctx context.Context) error {
		tries, ctx := errgroup.WithContext(ctx)
		tries.SetLimit(t.budget.Preparers)
		for i := t.world.Rank(); i < len(unknown); i += t.world.Size() {
			tries.Go(guarded(func() (err error) {
				causes[i], err = t.try(ctx, unknown[i])
				return err
			}))
		}
		return tries.Wait()
	})
	if err != nil {
		return err
	}
	all, err := comm.Pool(t.world, causes)
	if err != nil {
		return err
	}
	r := newRoster(t.files)
	for i, file := range unknown {
		if cause := all[i%len(all)][i]; cause != "" {
			r.bad[file] = cause
		}
	}
	t.files, t.skipped = r.good(), slices.Concat(t.skipped, r.problems())
	return t.enough(t.files, t.skipped)
}

// try returns why a file cannot be used, or nothing.
func (t *target) try(ctx context.Context, file int) (cause string, err error) {
	c, err := t.localCopy(ctx, duty{file: file})
	if source, bad := errors.AsType[*stage.SourceError](err); bad {
		return source.Error(), nil
	} else if err != nil {
		return "", err
	}
	defer t.clock.Track(record.Prepare)()
	return t.prepareFile(ctx, t.base, file, c, io.Discard)
}
