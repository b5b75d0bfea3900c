package pipeline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
)

// A preparer takes one file from its source to its item. Each step
// returns bad input as a failure or a cause, and any other fault as an error.
type preparer struct {
	rt     *rank.Runtime
	stager *stager
	kernel *engine.Kernel
	memory int64 // for each call to Prepare
}

func (p *Pipeline) preparer(k *engine.Kernel) preparer {
	return preparer{p.rt, p.stager, k, p.budget.Prepare}
}

func (p preparer) stage(ctx context.Context, f *catalog.File, fetch bool) (localCopy, *mounts.Failure, error) {
	return p.stageFor(ctx, f, use{fetch: fetch})
}

func (p preparer) stageFor(ctx context.Context, f *catalog.File, u use) (localCopy, *mounts.Failure, error) {
	c, err := p.stager.stage(ctx, f, u)
	failure, err := mounts.Classify(p.rt, f.Path, err)
	return c, failure, err
}

// A trial says why a file could not be staged, or else prepared. It is empty for a good one.
type trial struct {
	Unstaged *mounts.Failure
	Cause    string
}

// try stages and prepares a file before there is a plan.
func (p preparer) try(ctx context.Context, f *catalog.File, item io.Writer) (t trial, err error) {
	c, failure, err := p.stageFor(ctx, f, use{trial: true})
	if failure != nil || err != nil {
		return trial{Unstaged: failure}, err
	}
	defer p.rt.Clock.Track(record.Prepare)()
	t.Cause, err = p.prepare(ctx, f, c, item)
	return t, err
}

func (p preparer) prepare(ctx context.Context, f *catalog.File, c localCopy, item io.Writer) (cause string, err error) {
	if c, err = p.stager.open(ctx, f, c); err != nil {
		return "", err
	}
	failure := p.callKernel(ctx, f, c, item)
	if err := cmp.Or(context.Cause(ctx), p.stager.finish(ctx, f, c)); err != nil || failure == nil {
		return "", err
	}
	if isHostsFault(failure) {
		return "", p.rt.OnThisHost(fmt.Errorf("%s: %w", badfiles.ShowPath(f.Path), failure))
	}
	return cmp.Or(records.Renumber(f.Source(), failure.Error()), "cannot be prepared"), nil
}

// callKernel takes a copy that is open.
func (p preparer) callKernel(ctx context.Context, f *catalog.File, c localCopy, item io.Writer) error {
	if f.Source().IsIndexed() {
		return indexSource{p.stager}.copyItem(ctx, f, item)
	}
	return p.kernel.Prepare(ctx, &engine.Input{Label: f.Label, Path: c.path, Scratch: p.rt.Scratch, Memory: p.memory}, item)
}

func isHostsFault(err error) bool {
	byStatus := exit.HasStatus(err) && exit.Status(err) != exit.Refused // as from spmd.MachineError
	return byStatus || errors.Is(err, engine.ErrHost) || mounts.IsMachineFault(err)
}
