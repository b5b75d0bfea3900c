package rank

import (
	"context"
	"slices"
	"time"

	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

// This file has the steps that all ranks take together. Each is collective, and
// counts its time towards a phase of the clock.

// OnAll runs work on every rank, under the rules of Supervise.
func (rt *Runtime) OnAll(ctx context.Context, phase record.Phase, work func(context.Context) error) error {
	return rt.Supervise(ctx, func(ctx context.Context) error {
		defer rt.Clock.Track(phase)()
		return work(ctx)
	})
}

// OnRoot runs work on rank 0, while the others wait and watch for signals.
func (rt *Runtime) OnRoot(ctx context.Context, phase record.Phase, work func(context.Context) error) error {
	if rt.IsRoot() {
		return rt.OnAll(ctx, phase, work)
	}
	return rt.Supervise(ctx, func(context.Context) error { return nil })
}

// FromRoot runs work on rank 0, and returns its result on every rank.
func FromRoot[T any](ctx context.Context, rt *Runtime, phase record.Phase, work func(context.Context) (T, error)) (v T, err error) {
	err = rt.OnRoot(ctx, phase, func(ctx context.Context) (err error) {
		v, err = work(ctx)
		return err
	})
	if err != nil {
		return v, err
	}
	return Broadcast(rt, phase, v)
}

// Spread has the ranks call work for their share of some items, which all of
// them have. It returns the results on rank 0, in the order of the items.
func Spread[T, R any](ctx context.Context, rt *Runtime, phase record.Phase, items []T, work func(context.Context, T) (R, error)) ([]R, error) {
	var mine []R
	err := rt.OnAll(ctx, phase, func(ctx context.Context) error {
		for i := rt.Rank(); i < len(items) && ctx.Err() == nil; i += rt.Size() {
			result, err := work(ctx, items[i])
			if err != nil {
				return err
			}
			mine = append(mine, result)
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return nil, err
	}
	byRank, err := Gather(rt, record.Plan, mine)
	if byRank == nil {
		return nil, err
	}
	results := make([]R, len(items))
	for i := range results {
		results[i] = byRank[i%rt.Size()][i/rt.Size()]
	}
	return results, nil
}

// Broadcast returns rank 0's v on every rank.
func Broadcast[T any](rt *Runtime, phase record.Phase, v T) (T, error) {
	defer rt.TrackCollective(phase)()
	return comm.Share(rt, 0, v)
}

// Gather returns each rank's v on rank 0, and nil elsewhere.
func Gather[T any](rt *Runtime, phase record.Phase, v T) ([]T, error) {
	defer rt.TrackCollective(phase)()
	return comm.Collect(rt, 0, v)
}

// AllGather returns each rank's v on every rank.
func AllGather[T any](rt *Runtime, phase record.Phase, v T) ([]T, error) {
	defer rt.TrackCollective(phase)()
	return comm.Pool(rt, v)
}

// TrackCollective is Clock.Track for a collective call, whose CPU time is
// partly that of MPI's own thread.
func (rt *Runtime) TrackCollective(phase record.Phase) (stop func()) {
	before, stopClock := rt.CommCPU(), rt.Clock.Track(phase)
	return func() {
		stopClock()
		rt.Clock.Charge(phase, rt.CommCPU()-before)
	}
}

// heartbeat is how often ranks under Supervise get in touch.
const heartbeat = 200 * time.Millisecond

// Supervise runs work, which must not use the Comm, on every rank, and keeps the
// ranks in touch meanwhile. If work fails or ctx is cancelled on any rank, it
// is cancelled on all, and all return the same error once it has returned.
func (rt *Runtime) Supervise(ctx context.Context, work func(context.Context) error) error {
	workCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var result error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result = CatchPanic(func() error { return work(workCtx) })
	}()

	type status struct{ Done, Failed bool }
	var agreed error
	for {
		var mine status
		select {
		case <-done:
			mine.Done = true
		case <-time.After(heartbeat):
		}
		local := context.Cause(ctx)
		if mine.Done && result != nil {
			local = causeOf(ctx, result)
		}
		mine.Failed = local != nil
		all, err := comm.Pool(rt, mine)
		if err != nil {
			cancel(err)
			<-done
			return err
		}
		if agreed == nil && slices.ContainsFunc(all, func(s status) bool { return s.Failed }) {
			agreed = rt.Agree(local)
			cancel(agreed)
		}
		if !slices.ContainsFunc(all, func(s status) bool { return !s.Done }) {
			return agreed
		}
	}
}
