package pipeline

import (
	"context"
	"fmt"
	"time"

	"allpairs/internal/engine/schedule"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
	"allpairs/spmd/comm"
)

// rounds is the main goroutine's part in a call to Run.
type rounds struct {
	rt          *rank.Runtime
	work        Work
	folders     Folders
	state       *schedule.State
	showVariant bool

	workers   *workers
	loader    *loader
	exchanger *exchanger
	comparer  *comparer
}

// run keeps the ranks in step until all have finished.
func (r *rounds) run() error {
	for began := time.Now(); ; {
		if err := r.pause(time.Since(began)); err != nil {
			return err
		}
		statuses, err := r.shareStatus(time.Since(began))
		if err != nil {
			return err
		}
		actions, err := r.state.Step(statuses)
		if err != nil || actions.Done {
			return err
		}
		r.showProgress(statuses)
		if err := r.act(actions); err != nil {
			return err
		}
	}
}

// pause lets the workers have the CPUs between rounds. A rank with nothing
// running goes straight on, and waits in the next round for those that have.
func (r *rounds) pause(elapsed time.Duration) error {
	if wait := r.state.Pause(elapsed); wait > 0 && (r.loader.busy() || r.comparer.busy()) {
		select {
		case <-r.workers.ctx.Done():
		case <-r.workers.idle:
		case <-time.After(wait):
		}
	}
	return context.Cause(r.workers.ctx)
}

func (r *rounds) shareStatus(elapsed time.Duration) ([]schedule.Status, error) {
	mine, items := r.loader.takeStatus()
	r.exchanger.add(items)
	mine.Elapsed, mine.Moving, mine.AllReady = elapsed, r.exchanger.moving, r.state.AllReady()
	mine.Comparing, mine.Compared = r.comparer.busy(), r.comparer.compared.Load()

	// Most of this call is waiting while the workers run, so only its CPU time counts.
	before := r.rt.CommCPU()
	defer func() { r.rt.Clock.Charge(record.Exchange, r.rt.CommCPU()-before) }()
	return comm.Pool(r.rt, mine)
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
	if err := r.exchanger.move(a.Moves); err != nil || a.Record == nil && a.Compare == nil {
		return err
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
		r.comparer.add(*a.Compare, series, r.exchanger.items)
	}
	return nil
}

func (r *rounds) showProgress(statuses []schedule.Status) {
	what, done, total := "pairs", int64(0), r.work.Plan.Values
	for _, s := range statuses {
		done += s.Compared
	}
	if prepared, left := r.state.Preparing(); left > 0 {
		what, done, total = "files prepared", int64(prepared), int64(prepared+left)
	}
	if k := r.work.Kernel; k.Replicate > 0 {
		what = fmt.Sprintf("%s of replicate %d", what, k.Replicate)
	}
	if r.showVariant {
		what = fmt.Sprintf("%s (%s)", what, r.work.Kernel.Variant)
	}
	r.rt.Progress.Update(what, done, total)
}
