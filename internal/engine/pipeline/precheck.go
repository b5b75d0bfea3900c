package pipeline

import (
	"context"
	"io"
	"maps"
	"slices"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/mounts"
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
	few := 4*len(unknown) <= len(c.Files)
	if c.HasDownloads() {
		// Its download is kept for the second time, and those of the known files may be spared.
		const mostKept = 64
		few = few || len(unknown) < len(c.Files) && len(unknown) <= mostKept
	}
	if !p.options.SkipBad || len(unknown) == 0 || !few {
		return c, nil
	}
	var mine []int
	for i := p.rt.Rank(); i < len(unknown); i += p.rt.Size() {
		mine = append(mine, unknown[i])
	}
	byRank, err := p.tryFiles(ctx, k, c, mine)
	if err != nil {
		return c, err
	}
	bad, badOn := map[int]string{}, map[int]string{}
	var unstaged []mounts.Failure
	for i, file := range unknown {
		rank := i % len(byRank)
		if t := byRank[rank][i/len(byRank)]; t.Unstaged != nil {
			bad[file], unstaged = t.Unstaged.Cause, append(unstaged, *t.Unstaged)
		} else if t.Cause != "" {
			bad[file], badOn[file] = t.Cause, p.rt.Members[rank].Host
		}
	}
	if err := mounts.Check(ctx, p.rt, unstaged); err != nil {
		return c, err
	}
	if err := p.checkBadOnAllHosts(ctx, k, c, bad, badOn); err != nil {
		return c, err
	}
	c = c.Without(bad)
	return c, c.CheckEnough()
}

// checkBadOnAllHosts has every host try the files on which a command failed, as
// the command may have lacked something of its own there.
func (p *Pipeline) checkBadOnAllHosts(ctx context.Context, k *engine.Kernel, c catalog.Catalog, causes, hosts map[int]string) error {
	files := slices.Sorted(maps.Keys(hosts))
	if !k.Local || len(p.rt.Hosts) == 1 || files == nil {
		return nil
	}
	var mine []int
	if p.rt.Rank() == p.rt.HostRanks()[0] {
		mine = files
	}
	byRank, err := p.tryFiles(ctx, k, c, mine)
	for rank, trials := range byRank {
		if i := slices.Index(trials, trial{}); i >= 0 {
			return mounts.BadOnOneHost(c.Files[files[i]].Path, causes[files[i]], hosts[files[i]], p.rt.Members[rank].Host)
		}
	}
	return err
}

// tryFiles has each rank stage and prepare some files, and returns all ranks' trials.
func (p *Pipeline) tryFiles(ctx context.Context, k *engine.Kernel, c catalog.Catalog, files []int) ([][]trial, error) {
	trials := make([]trial, len(files))
	err := p.rt.Supervise(ctx, func(ctx context.Context) error {
		group, ctx := errgroup.WithContext(ctx)
		group.SetLimit(p.budget.Preparers)
		tries := workers{group: group}
		for i, file := range files {
			tries.start(func() (err error) {
				trials[i], err = p.preparer(k).try(ctx, &c.Files[file], io.Discard)
				return err
			})
		}
		return group.Wait()
	})
	if err != nil {
		return nil, err
	}
	return comm.Pool(p.rt, trials)
}
