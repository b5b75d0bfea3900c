package pipeline

import (
	"cmp"
	"context"
	"errors"
	"io"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
)

// A preparer takes one file from shared storage to its item. Both its steps
// return bad input as cause, and any other failure as err.
type preparer struct {
	rt     *rank.Runtime
	stager *stager
	kernel *engine.Kernel
	memory int64 // for each call to Prepare
}

func (p *Pipeline) preparer(k *engine.Kernel) preparer {
	return preparer{p.rt, p.stager, k, p.budget.Prepare}
}

func (p preparer) stage(ctx context.Context, f *catalog.File, fetch bool) (c localCopy, cause string, err error) {
	c, err = p.stager.stage(ctx, f, fetch)
	if source, bad := errors.AsType[*stage.SourceError](err); bad {
		return c, source.Error(), nil
	}
	return c, "", err
}

func (p preparer) prepare(ctx context.Context, f *catalog.File, c localCopy, item io.Writer) (cause string, err error) {
	failure := p.kernel.Prepare(ctx, &engine.Input{Label: f.Label, Path: c.path, Scratch: p.rt.Scratch, Memory: p.memory}, item)
	if err := cmp.Or(context.Cause(ctx), p.stager.finish(ctx, f, c)); err != nil || failure == nil {
		return "", err
	}
	if exit.HasStatus(failure) && exit.Status(failure) != exit.Refused {
		return "", failure // as from spmd.MachineError
	}
	return cmp.Or(failure.Error(), "cannot be prepared"), nil
}
