package spmd

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"allpairs/internal/engine/cut"
	"allpairs/internal/engine/store"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
)

// A window is pairs whose files have arrived.
type window struct {
	region cut.Region
	series journal.Series
	blobs  []*store.Blob // by position in the rank's index; nil for a bad file
	before []int64       // the weight of the items before each position
}

// A comparer cuts windows into blocks, and has the kernel compare them.
type comparer struct {
	*pass
	windows chan window
	half    map[pair]bool

	// Either one block has all the threads, or each thread has a block.
	slots   *semaphore.Weighted
	width   int
	memory  int64
	seconds float64 // that a block should take

	speed    atomic.Uint64 // the bits of a float64: weight compared in a second, by the last block
	pending  atomic.Int64  // windows and blocks
	progress atomic.Int64  // pairs
}

func (p *pass) startComparer(ctx context.Context) *comparer {
	c := &comparer{pass: p, windows: make(chan window, mostWindows+1), half: map[pair]bool{}}
	for _, done := range p.plan.Half {
		c.half[done] = true
	}
	if p.method.Edge == 0 {
		c.slots, c.width, c.memory, c.seconds = semaphore.NewWeighted(1), p.budget.Threads, p.budget.Compare, p.checkpoint.Seconds()
	} else {
		// Short blocks keep every thread busy to the end.
		c.slots, c.width, c.memory, c.seconds = p.threads, 1, p.budget.Compare/int64(p.budget.Workers), min(0.1, p.checkpoint.Seconds())
	}
	c.speed.Store(math.Float64bits(p.method.Speed * float64(c.width)))
	p.workers.Go(guarded(func() error {
		return serve(ctx, c.windows, func(w window) error { return c.deal(ctx, &w) })
	}))
	return c
}

func (c *comparer) add(w window) {
	c.pending.Add(1)
	c.windows <- w
}

func (c *comparer) idle() bool { return c.pending.Load() == 0 }

func (c *comparer) done() {
	if c.pending.Add(-1) == 0 {
		c.wakeUp()
	}
}

func (c *comparer) deal(ctx context.Context, w *window) error {
	const leastWeight = 64 // a pair of empty items takes time too
	w.before = make([]int64, len(w.blobs)+1)
	for i, blob := range w.blobs {
		if w.before[i+1] = w.before[i] + leastWeight; blob != nil {
			w.before[i+1] += blob.Size
		}
	}
	for dealer := cut.NewDealer(w.region, c.method.Edge); !dealer.Empty(); {
		if c.slots.Acquire(ctx, 1) != nil {
			return nil
		}
		region := dealer.Next(func(r cut.Region) bool { return c.fits(w, r) })
		c.pending.Add(1)
		c.workers.Go(guarded(func() error {
			defer c.slots.Release(1)
			if err := c.compare(ctx, w, region); err != nil {
				return err // still pending, so that the pass cannot look finished
			}
			c.done()
			return nil
		}))
	}
	c.done()
	return nil
}

// weight is the bytes of both items, summed over the pairs of r.
func (w *window) weight(r cut.Region) (sum float64) {
	for _, t := range r {
		rows, cols := float64(w.before[t.Rows.Hi]-w.before[t.Rows.Lo]), float64(w.before[t.Cols.Hi]-w.before[t.Cols.Lo])
		if t.Triangle {
			sum += rows * float64(t.Rows.Len()-1)
		} else {
			sum += rows*float64(t.Cols.Len()) + cols*float64(t.Rows.Len())
		}
	}
	return sum
}

func (c *comparer) fits(w *window, r cut.Region) bool {
	const mostPairs = 1 << 21 // larger blocks are no faster
	var items int64
	for _, s := range r.Spans() {
		items += int64(s.Len())
	}
	pairs := r.Pairs()
	return pairs <= min(mostPairs, c.budget.Results/8) &&
		pairs*c.method.PairMemory+items*c.method.ItemMemory <= c.memory/2 &&
		w.weight(r) <= c.seconds*math.Float64frombits(c.speed.Load())
}

func (c *comparer) compare(ctx context.Context, w *window, region cut.Region) error {
	defer c.clock.Track(record.Compare)()
	began := time.Now()
	block, files := c.newBlock(w, region)
	var pairs int64
	for _, t := range block.Tiles {
		pairs += int64(len(t.values))
	}
	if pairs == 0 {
		return nil
	}

	var partway atomic.Int64
	block.split = func(parts int, do func(thread, part int) error) error {
		return c.split(ctx, parts, do, func(done int) {
			now := pairs * int64(done) / int64(parts+1)
			if was := partway.Load(); now > was && partway.CompareAndSwap(was, now) {
				c.progress.Add(now - was)
			}
		})
	}
	if err := c.method.kernel.Compare(ctx, block); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	c.progress.Add(pairs - partway.Load())
	c.speed.Store(math.Float64bits(w.weight(region) / time.Since(began).Seconds()))
	for _, t := range block.Tiles {
		if err := c.save(ctx, w.series, t, files); err != nil {
			return err
		}
	}
	return nil
}

// split is Block.Split. The caller's thread is thread 0, and is on the clock already.
func (c *comparer) split(ctx context.Context, parts int, do func(thread, part int) error, report func(done int)) error {
	var next, done atomic.Int64
	work := func(thread int) error {
		for part := int(next.Add(1)) - 1; part < parts; part = int(next.Add(1)) - 1 {
			if err := cmp.Or(do(thread, part), context.Cause(ctx)); err != nil {
				next.Store(int64(parts))
				return err
			}
			report(int(done.Add(1)))
		}
		return nil
	}
	var others errgroup.Group
	for thread := 1; thread < min(c.width, parts); thread++ {
		others.Go(guarded(func() error {
			defer c.clock.Track(record.Compare)()
			return work(thread)
		}))
	}
	return cmp.Or(guarded(func() error { return work(0) })(), others.Wait())
}
