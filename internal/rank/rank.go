// Package rank starts the ranks of a job, under MPI or in this process, gives
// each its share of its machine, and ends them together.
//
// Every rank ends with the same error, which is printed once. No rank waits
// for ever on one that has failed, and scratch is removed on every exit that
// the program controls.
package rank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"time"

	"allpairs/internal/rank/clock"
	"allpairs/internal/rank/progress"
	"allpairs/internal/sys/exit"
	"allpairs/spmd/comm"
	"allpairs/spmd/mpi"
)

// Options are the user's choices. A zero value asks for the default.
type Options struct {
	Ranks, Threads   int
	Memory           int64
	Scratch, Library string
	SeparateHosts    bool
	Log              io.Writer
	Quiet            bool // show no progress

	// KeepWarnings leaves Runtime.Warnings for the body to print.
	KeepWarnings bool
}

// A Body is the program of one rank.
type Body = func(ctx context.Context, rt *Runtime) error

// Run calls body once on each rank. Its ctx is cancelled by SIGUSR1, SIGTERM,
// SIGINT or SIGHUP, with an exit.Stopped error as the cause.
//
// Bodies normally return together. When one returns or panics alone, the
// others' collective calls fail with comm.ErrOutOfStep. Either way, rank 0
// prints the most serious error, and all ranks return it marked as reported.
func Run(ctx context.Context, o Options, body Body) error {
	return (&process{Options: o, body: body}).run(ctx)
}

// Decline stands in for Run on a rank that met an error before it could call
// Run. The rank still joins its job, so that the error is printed once, and so
// that ranks that met none do not wait for it.
func Decline(ctx context.Context, o Options, err error) error {
	return (&process{Options: o, declined: err}).run(ctx)
}

func (p *process) run(ctx context.Context) error {
	p.Log = cmp.Or(p.Log, io.Discard)
	ctx, release := stopOnSignal(ctx, p.removeScratch)
	defer release()
	defer p.heap.restore()
	if launch, ok := mpi.Detect(); ok && p.MPILibrary() != NoLibrary {
		return p.runLaunched(ctx, launch)
	}
	return p.runInProcess(ctx)
}

// A process is what the ranks in one program share.
type process struct {
	Options
	body     Body
	declined error     // in place of a body
	mpi      *mpi.Comm // nil without a launcher
	members  []Member  // under a launcher, once the ranks have met
	heap     heapLimit
	aborted  atomic.Bool

	memoryShares atomic.Pointer[[]int64] // by rank: its budget, had the user chosen none

	mu      sync.Mutex
	scratch []*scratch
}

// A transport is a Comm with a call that no body can make.
type transport interface {
	comm.Comm
	Barrier() error
}

func (p *process) runInProcess(ctx context.Context) error {
	ranks := comm.InProcess(max(p.Ranks, 1))
	errs := make([]error, len(ranks))
	var running sync.WaitGroup
	for rank, c := range ranks {
		running.Go(func() { errs[rank] = p.runRank(ctx, c) })
	}
	running.Wait()
	return errs[0]
}

// runRank takes one rank from its first collective call to its last.
func (p *process) runRank(ctx context.Context, c transport) error {
	rt := &Runtime{Comm: c, Transport: "in-process", Log: io.Discard, Info: io.Discard, process: p}
	if p.mpi != nil {
		rt.Launched, rt.Transport = true, p.mpi.Version()
	}
	if c.Rank() == 0 {
		rt.Log = p.Log
	}
	if !p.Quiet {
		rt.Info = rt.Log
	}
	err := CatchPanic(func() error {
		if err := rt.setUp(); err != nil {
			return err
		}
		if rt.Launched {
			p.members = rt.Members
			// With no spare, each MPI call would queue behind the workers for
			// milliseconds. With many, the collector would take other ranks' CPUs.
			defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(rt.Self().Threads + 1))
		}
		rt.Clock, rt.Progress = clock.New(), progress.New(rt.Info)
		defer rt.Progress.Close()
		return causeOf(ctx, p.body(ctx, rt))
	})

	lost := awaitAll(c)
	p.removeScratch()
	if lost != nil {
		return p.abort(c, cmp.Or(err, lost))
	}
	return exit.Report(rt.Log, p.nameHosts(rt.Agree(err)))
}

// abort ends a job whose ranks can no longer talk.
func (p *process) abort(c transport, err error) error {
	log := p.Log
	if p.aborted.Swap(true) {
		log = io.Discard
	}
	err = exit.Report(log, fmt.Errorf("rank %d: %w", c.Rank(), p.nameHosts(err)))
	if p.mpi != nil {
		time.Sleep(lastWords)
	}
	c.Abort(exit.Status(err))
	return err
}

// awaitAll returns when every rank's body has returned. Until then it answers
// each of the others' collective calls with comm.ErrOutOfStep.
func awaitAll(c transport) error {
	for {
		if err := c.Barrier(); !errors.Is(err, comm.ErrOutOfStep) {
			return err
		}
	}
}

// CatchPanic turns a panic in f into an error, so that a job with a faulty
// kernel still saves its work and cleans its scratch.
func CatchPanic(f func() error) (err error) {
	defer func() {
		if r := recover(); r != nil {
			err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
		}
	}()
	return f()
}

// causeOf replaces a bare cancellation with the reason for it.
func causeOf(ctx context.Context, err error) error {
	if ctx.Err() != nil && errors.Is(err, ctx.Err()) && exit.Status(err) != exit.Stopped {
		return context.Cause(ctx)
	}
	return err
}
