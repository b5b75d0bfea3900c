package pipeline

import (
	"context"
	"slices"
	"time"

	"allpairs/internal/engine/schedule"
	"allpairs/internal/engine/tally"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/mounts"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
	"allpairs/spmd/comm"
)

// rounds is the main goroutine's part in a call to Run.
type rounds struct {
	rt      *rank.Runtime
	work    Work
	folders Folders
	tally   *tally.Tally
	state   *schedule.State

	workers   *workers
	loader    *loader
	exchanger *exchanger
	comparer  *comparer

	// These are nil without slices.
	outbox *outbox
	team   *team

	stealer *stealer // nil with a static schedule
}

// A status is all that a rank tells the others in a round.
type status struct {
	schedule.Status
	Unstaged         []mounts.Failure // the bad outcomes that may be a host's fault
	Saved            int64            // values
	Stopping, Urgent bool

	Outbox outboxStatus
	Sums   sumStatus
}

// run keeps the ranks in step until all have finished.
func (r *rounds) run(ctx context.Context) error {
	for began := time.Now(); ; {
		if err := r.pause(time.Since(began)); exit.Status(err) == exit.Stopped {
			r.work.Store.Flush() // the launcher may not wait for the next round
		} else if err != nil {
			return err
		}
		statuses, err := r.shareStatus(time.Since(began))
		if err != nil {
			return err
		}
		if slices.ContainsFunc(statuses, func(s status) bool { return s.Stopping }) {
			return r.stop(statuses)
		}
		if err := r.keepTeamInStep(statuses); err != nil {
			return err
		}
		actions, err := r.decide(ctx, statuses)
		if err != nil || actions.Done {
			return err
		}
		if err := r.act(actions); err != nil {
			return err
		}
		if r.stealer != nil {
			r.stealer.act(actions.Kind)
		}
	}
}

// pause lets the workers have the CPUs between rounds. A rank with nothing
// running goes straight on, and waits in the next round for those that have.
func (r *rounds) pause(elapsed time.Duration) error {
	wait := r.state.Pause(elapsed)
	if r.stealer != nil {
		wait = r.stealer.state.Pause(elapsed)
	}
	if wait > 0 && (r.loader.busy() && !r.outbox.full() || r.comparer.running()) {
		select {
		case <-r.workers.ctx.Done():
		case <-r.workers.idle:
		case <-time.After(wait):
		}
	}
	return context.Cause(r.workers.ctx)
}

func (r *rounds) shareStatus(elapsed time.Duration) ([]status, error) {
	mine, files := r.loader.takeStatus()
	if err := r.exchanger.add(files, &mine); err != nil {
		return nil, err
	}
	mine.Elapsed, mine.Moving, mine.AllReady = elapsed, r.exchanger.moving, r.state.AllReady()
	mine.Comparing, mine.Compared = r.comparer.busy(), r.comparer.compared.Load()
	mine.Saved, mine.Sums = r.comparer.saved.Load(), r.team.status()

	// Read last, as a rank that skipped work because of a stop must not look finished.
	mine.Stopping, mine.Urgent = r.workers.ctx.Err() != nil, r.workers.urgent.Err() != nil

	// Most of this call is waiting while the workers run, so only its CPU time counts.
	before := r.rt.CommCPU()
	defer func() { r.rt.Clock.Charge(record.Exchange, r.rt.CommCPU()-before) }()
	if r.stealer != nil {
		return r.stealer.share(mine)
	}
	return comm.Pool(r.rt, mine)
}

// keepTeamInStep does what a round's statuses mean for a sliced job.
func (r *rounds) keepTeamInStep(statuses []status) error {
	if r.team == nil {
		return nil
	}
	r.outbox.deal(statuses)
	sums := make([]sumStatus, len(statuses))
	for rank, s := range statuses {
		sums[rank] = s.Sums
	}
	return r.team.addUp(sums)
}

// decide gives a round's statuses to the schedule and the tally.
func (r *rounds) decide(ctx context.Context, statuses []status) (schedule.Actions, error) {
	var forSchedule []schedule.Status
	var unstaged []mounts.Failure
	var compared, saved int64
	for _, s := range statuses {
		forSchedule, unstaged = append(forSchedule, s.Status), append(unstaged, s.Unstaged...)
		compared, saved = compared+s.Compared, saved+s.Saved
	}
	step, stealing := r.state.Step, false
	if r.stealer != nil {
		step, stealing = r.stealer.step, r.stealer.state.Begun()
	}
	if unstaged != nil && !stealing { // a job can do without a thief's copy
		// A stop waits for the next round, which deals with the running blocks.
		if err := mounts.Check(context.WithoutCancel(ctx), r.rt, unstaged); err != nil {
			return schedule.Actions{}, err
		}
	}
	actions, err := step(forSchedule)
	prepared, toPrepare := r.state.Preparing()
	if r.tally.Progress(prepared, toPrepare, compared); actions.Done {
		r.tally.End(saved)
	}
	return actions, err
}

func (r *rounds) act(a schedule.Actions) error {
	if a.Accepted != nil && r.work.Kernel.Replicate == 0 {
		if skipped := a.Accepted.Skipped; len(skipped) > 0 {
			r.rt.Warn("continuing, though " + badfiles.Describe(skipped))
		}
		if err := r.folders.Accept(*a.Accepted); err != nil {
			return err
		}
	}
	if a.SlowNetwork {
		r.rt.Note("the network is slower than preparing files, so each host now prepares its own")
	}
	r.loader.add(a.Stage)
	if err := r.exchanger.move(a.Moves); err != nil {
		return err
	}
	if r.outbox != nil {
		r.outbox.release(a.Gone)
	}
	if a.Record == nil && a.Compare == nil {
		return nil
	}

	series := r.work.Kernel.Series(a.Kind)
	records := make([]journal.File, len(a.Record))
	for i, f := range a.Record {
		f.Series = series
		records[i] = f.Record(r.work.Files.Listed)
	}
	if err := r.work.Store.PutFiles(records); err != nil {
		return err
	}
	if a.Compare != nil {
		r.comparer.add(*a.Compare, series, r.exchanger.items, r.outbox.own())
	}
	return nil
}
