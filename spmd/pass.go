package spmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"allpairs/internal/engine/route"
	"allpairs/internal/engine/store"
	"allpairs/internal/rank/clock"
	"allpairs/internal/result/record"
)

// A pass gets every missing pair of one kernel into the journals.
//
// Its workers stage, prepare and compare at the same time. They never use the
// Comm: the rank's main goroutine does that in rounds, and feeds them.
type pass struct {
	*target
	method    method
	replicate int // from 1, or 0 for the files as they are
	plan      plan

	host   int
	routes *route.Routes
	index  []int // the files that this rank's pairs name
	roster *roster
	store  *store.Store
	blobs  map[int]*store.Blob // by file: the items that are complete

	workers *errgroup.Group
	threads *semaphore.Weighted
	wake    chan struct{} // a worker has run out of work

	loader    *loader
	exchanger *exchanger
	comparer  *comparer
	gate      gate
}

func (t *target) runPass(ctx context.Context, m method, replicate int) (err error) {
	p := &pass{target: t, method: m, replicate: replicate, host: t.hostOf(t.world.Rank())}
	if p.plan, err = t.makePlan(ctx, m, replicate); err != nil {
		return err
	}
	first, fallback := p.layOut()
	if err := p.checkScratchSpace(first); err != nil {
		return err
	}
	p.store = store.New(t.world.Scratch, t.budget.Store)
	defer p.store.Close()
	t.world.LimitHeap(t.budget.Total - t.budget.Store)
	defer t.world.LimitHeap(t.budget.Total)

	if err := p.work(ctx, first, fallback); err != nil {
		return err
	}
	t.account.addPass(p)
	t.files = p.roster.good()
	return nil
}

// exchanges reports whether a pass starts out sending items between hosts.
func (p *pass) exchanges() bool {
	if p.Exchange == "auto" {
		return !p.method.Local && !p.keepsCopies() && !p.slowNetwork
	}
	return p.Exchange == "on"
}

// layOut returns this rank's duties, and those that it takes on if the ranks
// stop exchanging.
func (p *pass) layOut() (first, fallback []duty) {
	defer p.clock.Track(record.Plan)()
	rank := p.world.Rank()
	p.routes = route.New(p.routing(p.plan.Placement), p.exchanges())
	p.index, p.roster, p.blobs = p.routes.Needs[rank], newRoster(p.files), map[int]*store.Blob{}

	// Take out what this host's pairs name, and spare copies are left.
	spare := map[int]bool{}
	for _, f := range p.plan.Placement.Stored(p.host) {
		spare[f] = true
	}
	owned, rest := p.routes.Duties(rank)
	toDuties := func(files []int, prepare bool) (duties []duty) {
		for _, f := range files {
			duties = append(duties, duty{file: f, prepare: prepare, fetch: !spare[f]})
		}
		return duties
	}
	switch first = toDuties(owned, true); {
	case !p.exchanges():
		first = toDuties(rest, true)
	case p.keepsCopies():
		first = append(first, toDuties(rest, false)...)
	default:
		fallback = toDuties(rest, true)
	}
	neighbours := p.world.Hosts[p.host]
	for _, neighbour := range neighbours {
		for _, f := range p.routes.Needs[neighbour] {
			delete(spare, f)
		}
	}
	for i, f := range p.plan.Placement.Stored(p.host) {
		if spare[f] && neighbours[i%len(neighbours)] == rank {
			first = append(first, duty{file: f})
		}
	}
	late := slices.DeleteFunc(slices.Clone(first), func(d duty) bool { return !d.fetch })
	return append(slices.DeleteFunc(first, func(d duty) bool { return d.fetch }), late...), fallback
}

var errPassOver = errors.New("the pass is over")

func (p *pass) work(ctx context.Context, first, fallback []duty) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	p.workers, ctx = errgroup.WithContext(ctx)
	p.threads, p.wake = semaphore.NewWeighted(int64(p.budget.Workers)), make(chan struct{}, 1)
	children := clock.ChildrenCPU()

	p.exchanger = p.newExchanger(fallback)
	p.comparer = p.startComparer(ctx)
	p.loader = p.startLoader(ctx, len(first)+len(fallback))
	p.loader.add(first)
	p.workers.Go(func() error { return p.keepSaving(ctx) })
	err := guarded(func() error { return p.rounds(ctx) })()

	// A launcher may allow less time than the workers take to stop.
	end(errPassOver)
	p.journal.Flush()
	p.workers.Wait() // a worker's error has come through ctx already
	if p.world.Launched || p.world.Size() == 1 {
		p.clock.Charge(record.Compare, clock.ChildrenCPU()-children)
	}
	if err != nil {
		return cmp.Or(p.journal.Sync(), err)
	}
	return nil
}

// keepSaving bounds how long results wait in the journal's buffer.
func (p *pass) keepSaving(ctx context.Context) error {
	const flushesPerSync = 10
	tick := time.NewTicker(max(min(time.Second, p.checkpoint/flushesPerSync), time.Millisecond))
	defer tick.Stop()
	ticks := 0
	return serve(ctx, tick.C, func(time.Time) (err error) {
		if ticks++; ticks%flushesPerSync == 0 {
			return p.journal.Sync()
		}
		_, err = p.journal.Flush()
		return err
	})
}

func (p *pass) wakeUp() {
	select {
	case p.wake <- struct{}{}:
	default:
	}
}

// activity names what the pass counts, for the progress meter.
func (p *pass) activity(what string) string {
	if p.replicate > 0 {
		what = fmt.Sprintf("%s of replicate %d", what, p.replicate)
	}
	if len(p.methods) > 1 {
		what = fmt.Sprintf("%s (%s)", what, p.base.Variant)
	}
	return what
}

func (j *job) hostOf(rank int) int {
	return slices.IndexFunc(j.world.Hosts, func(ranks []int) bool { return slices.Contains(ranks, rank) })
}
