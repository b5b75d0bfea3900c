package pipeline

import (
	"context"
	"slices"
	"time"

	"allpairs/internal/sys/exit"
	"allpairs/spmd/comm"
)

// The pairs of a block finish together, so a job that stopped at once could lose
// most of its work. After SIGUSR1, which warns of a time limit, a block that
// seems to have under finishWithin left runs on, for at most that and overrun.
const (
	finishWithin = time.Minute
	overrun      = 15 * time.Second
)

// stop ends the rounds once any rank has been told to stop. It returns that
// rank's reason on all, when the blocks under way are saved or given up.
func (r *rounds) stop(statuses []status) error {
	reason := r.rt.Agree(context.Cause(r.workers.ctx))
	if exit.Status(reason) != exit.Stopped {
		return reason // a worker failed just before the round
	}
	r.workers.stopStarting(reason)
	urgent := slices.ContainsFunc(statuses, func(s status) bool { return s.Urgent })
	if !urgent && slices.ContainsFunc(statuses, func(s status) bool { return s.Comparing }) {
		r.rt.Warn("stopping once the pairs under way are saved, if that takes under a minute; SIGTERM stops at once")
	}
	// Its error can only be a more urgent stop, or one that the next call repeats.
	r.rt.Supervise(r.workers.urgent, func(urgent context.Context) error {
		defer context.AfterFunc(urgent, r.workers.abandonBlocks)()
		r.workers.group.Wait()
		return nil
	})
	if r.team != nil {
		sums, err := comm.Pool(r.rt, r.team.status())
		if err == nil {
			err = r.team.addUp(sums)
		}
		if err != nil {
			return err
		}
	}
	if err := r.work.Store.Sync(); err != nil {
		return err
	}
	byRank, err := comm.Pool(r.rt, r.comparer.saved.Load())
	if err != nil {
		return err
	}
	var saved int64
	for _, n := range byRank {
		saved += n
	}
	r.tally.End(saved)
	return reason
}

// justStopped reports whether a signal may still be on its way through a command.
// Slurm signals a job's processes one by one, and a shell that sees its program
// die may print a value before its own turn comes.
func (w *workers) justStopped() bool {
	return w.ctx.Err() != nil && time.Since(w.stoppedAt()) < 200*time.Millisecond
}

// An estimate returns how long a block has left, and whether that comes from the
// block's own progress. It is 0 if nothing is known.
type estimate func() (left time.Duration, measured bool)

// blockContext returns the context for one block. It outlasts w.ctx, as far as
// the block's estimate allows.
func (w *workers) blockContext(left estimate) (ctx context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(w.blocks)
	detach := context.AfterFunc(w.ctx, func() {
		awaitDeadline(ctx, left)
		cancel(context.Cause(w.ctx))
	})
	return ctx, func() { detach(); cancel(nil) }
}

// awaitDeadline returns when a block has ended, or is plainly going to be too late.
func awaitDeadline(block context.Context, estimate estimate) {
	began, allowed := time.Now(), finishWithin
	for {
		left, measured := estimate()
		if time.Since(began)+left > allowed || !measured && time.Since(began) >= finishWithin {
			return
		}
		allowed = finishWithin + overrun
		select {
		case <-block.Done():
			return
		case <-time.After(time.Second):
		}
	}
}
