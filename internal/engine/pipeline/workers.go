package pipeline

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/schedule"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/rank/clock"
	"allpairs/internal/result/record"
)

// workers are the goroutines of one call to Run.
type workers struct {
	// ctx is cancelled by the first error, or by any request to stop. No work starts after that.
	ctx          context.Context
	stopStarting context.CancelCauseFunc

	// urgent is rank.Urgent, and blocks ends with it. See blockContext.
	urgent, blocks context.Context
	abandonBlocks  context.CancelFunc

	stoppedAt func() time.Time // when ctx was cancelled, once it has been

	group   *errgroup.Group
	threads int                 // the size of cpus
	cpus    *semaphore.Weighted // one is held for each call to Prepare, and for each block that has one thread
	idle    chan struct{}       // signalled when the loader or the comparer runs out of work
}

func newWorkers(ctx context.Context, cpus int) *workers {
	w := &workers{urgent: rank.Urgent(ctx), threads: cpus, cpus: semaphore.NewWeighted(int64(cpus)), idle: make(chan struct{}, 1)}
	w.blocks, w.abandonBlocks = context.WithCancel(w.urgent)
	ctx, w.stopStarting = context.WithCancelCause(ctx)
	w.group, w.ctx = errgroup.WithContext(ctx)
	w.stoppedAt = sync.OnceValue(time.Now)
	context.AfterFunc(w.ctx, func() { w.stoppedAt() })
	return w
}

func (w *workers) start(work func() error) {
	w.group.Go(func() error { return rank.CatchPanic(work) })
}

func (w *workers) signalIdle() { wake(w.idle) }

// wake signals a channel with room for one signal, unless it has one already.
func wake(waiting chan<- struct{}) {
	select {
	case waiting <- struct{}{}:
	default:
	}
}

// serve starts a worker that takes what comes from a channel, until the work ends.
func serve[T any](w *workers, queue <-chan T, do func(T) error) {
	w.start(func() error {
		for w.ctx.Err() == nil {
			select {
			case <-w.ctx.Done():
			case next := <-queue:
				if err := do(next); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

var errOver = errors.New("the work is over")

// runWorkers starts the workers, runs the rounds, and stops the workers again.
func (p *Pipeline) runWorkers(ctx context.Context, w Work, state *schedule.State, stealing *schedule.Stealing, tasks []schedule.Task) error {
	arena := blob.NewArena(p.rt.Scratch, p.budget.Items).LimitSpill(p.spillLimit)
	defer arena.Close()
	p.rt.LimitHeap(p.budget.Total - p.budget.Items)
	defer p.rt.LimitHeap(p.budget.Total)

	r := &rounds{rt: p.rt, work: w, folders: p.folders, tally: p.tally, state: state}
	limits := newBlockLimits(w.Kernel, p.budget, p.options.Checkpoint)
	limits.Stealing = stealing != nil
	if w.Plan.Teams.Sliced() {
		var err error
		r.team = newTeam(p.rt, w.Plan.Teams, &p.stats.Counts)
		if limits, err = r.team.shareLimits(limits); err != nil {
			return err
		}
	}

	pool := newWorkers(ctx, p.budget.Workers)
	children := clock.ChildrenCPU()
	if r.workers = pool; r.team != nil {
		r.outbox = newOutbox(pool.ctx, w, p.rt.Rank(), budget.Unsent(p.rt.Self().Memory))
	}
	r.loader = startLoader(pool, p.preparer(w.Kernel), w.Files.Files, arena, p.budget.Preparers, r.outbox)
	r.exchanger = newExchanger(p.rt, arena, r.outbox, &p.stats.Counts)
	r.comparer = startComparer(pool, w, p.rt, limits, r.team)
	if stealing != nil {
		r.stealer = &stealer{rt: p.rt, work: w, state: stealing, stager: p.stager, loader: r.loader, comparer: r.comparer, exchanger: r.exchanger, stats: &p.stats}
	}
	r.loader.add(tasks)
	keepSaving(pool, w.Store, p.options.Checkpoint)
	err := rank.CatchPanic(func() error { return r.run(ctx) })

	// A launcher may allow less time than the workers take to stop.
	pool.stopStarting(errOver)
	pool.abandonBlocks()
	w.Store.Flush()
	pool.group.Wait() // a worker's error has reached the rounds through ctx
	if own := r.outbox.own(); own != nil && w.Kernel.Replicate == 0 {
		p.stats.Counts.KmerShare = float64(len(own)) / engine.Segments
	}
	if p.rt.Launched || p.rt.Size() == 1 {
		p.rt.Clock.Charge(record.Compare, clock.ChildrenCPU()-children)
	}
	if err != nil {
		return cmp.Or(w.Store.Sync(), err)
	}
	return nil
}

// keepSaving bounds how long results wait in the journal's buffer.
func keepSaving(w *workers, store *results.Store, checkpoint time.Duration) {
	const flushesPerSync = 10
	ticks := 0
	serve(w, time.Tick(max(min(time.Second, checkpoint/flushesPerSync), time.Millisecond)), func(time.Time) error {
		if ticks++; ticks%flushesPerSync == 0 {
			return store.Sync()
		}
		return store.Flush()
	})
}
