package spmd

import (
	"context"
	"fmt"
	"runtime/debug"

	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

// These are the steps that ranks take together, with their time accounted for.

// onAll runs work on every rank. If it fails on one, it is cancelled on all.
func (j *job) onAll(ctx context.Context, phase record.Phase, work func(context.Context) error) error {
	return j.world.Supervise(ctx, func(ctx context.Context) error {
		defer j.clock.Track(phase)()
		return work(ctx)
	})
}

// onRoot runs work on rank 0, while the others wait and watch for signals.
func (j *job) onRoot(ctx context.Context, phase record.Phase, work func(context.Context) error) error {
	if j.isRoot() {
		return j.onAll(ctx, phase, work)
	}
	return j.world.Supervise(ctx, func(context.Context) error { return nil })
}

// share broadcasts part of the plan from rank 0.
func share[T any](j *job, v T) (T, error) {
	defer j.talk(record.Plan)()
	return comm.Share(j.world, 0, v)
}

// collect gathers part of the plan to rank 0.
func collect[T any](j *job, v T) ([]T, error) {
	defer j.talk(record.Plan)()
	return comm.Collect(j.world, 0, v)
}

// talk charges a collective call to a phase, with the CPU time of MPI's own thread.
func (j *job) talk(phase record.Phase) (stop func()) {
	before, stopClock := j.world.CommCPU(), j.clock.Track(phase)
	return func() {
		stopClock()
		j.clock.Charge(phase, j.world.CommCPU()-before)
	}
}

// chat charges a phase with the CPU time of a call that mostly waits for other
// ranks, while the workers get on with theirs.
func (j *job) chat(phase record.Phase) (stop func()) {
	before := j.world.CommCPU()
	return func() { j.clock.Charge(phase, j.world.CommCPU()-before) }
}

// guarded turns a panic in a kernel into an error, so that the job still saves
// its work and cleans its scratch.
func guarded(work func() error) func() error {
	return func() (err error) {
		defer func() {
			if r := recover(); r != nil {
				err = fmt.Errorf("panic: %v\n%s", r, debug.Stack())
			}
		}()
		return work()
	}
}
