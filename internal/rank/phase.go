package rank

import (
	"context"
	"slices"
	"time"

	"allpairs/spmd/comm"
)

// heartbeat is how often ranks that are at work in a Phase get in touch.
const heartbeat = 200 * time.Millisecond

// A pulse is what a rank tells the others at each heartbeat.
type pulse struct{ Done, Failed bool }

// Phase runs work, which must not use the Comm, on every rank, and keeps the
// ranks in touch meanwhile. If work fails or ctx is cancelled on any rank, it
// is cancelled on all, and all return the same error once it has returned.
func (w *Runtime) Phase(ctx context.Context, work func(context.Context) error) error {
	workCtx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	var result error
	done := make(chan struct{})
	go func() {
		defer close(done)
		result = catchPanic(func() error { return work(workCtx) })
	}()

	var verdict error
	for {
		var mine pulse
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
		pulses, err := comm.Pool(w, mine)
		if err != nil {
			cancel(err)
			<-done
			return err
		}
		if verdict == nil && slices.ContainsFunc(pulses, func(p pulse) bool { return p.Failed }) {
			verdict = comm.Agree(w, local)
			cancel(verdict)
		}
		if !slices.ContainsFunc(pulses, func(p pulse) bool { return !p.Done }) {
			return verdict
		}
	}
}
