package pipeline

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/schedule"
	"allpairs/internal/engine/schedule/steal"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/rank/clock"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
	"allpairs/placement"
)

// A comparer cuts the pairs that are ready into blocks, has the kernel
// compare each block, and puts the values in the store.
type comparer struct {
	workers *workers
	kernel  *engine.Kernel
	store   *results.Store
	clock   *clock.Clock
	team    *team

	files  []catalog.File
	needs  []int            // the files that this rank's pairs name
	tiles  []placement.Tile // its pairs, over positions in needs
	oneWay map[results.Pair]bool

	backlog backlog
	added   chan struct{}       // signalled when the backlog gets pairs
	slots   *semaphore.Weighted // one is held for each block under way
	limits  blockLimits

	speed       atomicFloat // the weight a second of the last block
	blockWeight atomicFloat // see steal.State.BlockWeight

	compared atomic.Int64 // pairs, with a share of the blocks under way
	saved    atomic.Int64 // values
}

// blockLimits is what one block may take.
type blockLimits struct {
	Threads       int
	Memory, Pairs int64
	Time          time.Duration
	Speed         float64 // a first guess at the weight a second
	Stealing      bool    // other ranks may take the pairs that are in no block
}

func newBlockLimits(k *engine.Kernel, b budget.Budget, checkpoint time.Duration) blockLimits {
	pairs := min(engine.MostBlockPairs, b.Results/8)
	if k.TileSize == 0 { // one block at a time has all the threads
		return blockLimits{Threads: b.Threads, Memory: b.Compare, Pairs: pairs, Time: checkpoint, Speed: k.Speed * float64(b.Threads)}
	}
	// Each thread has a block of its own, and short ones keep all busy to the end.
	return blockLimits{Threads: 1, Memory: b.Compare / int64(b.Workers), Pairs: pairs, Time: min(100*time.Millisecond, checkpoint), Speed: k.Speed}
}

// startComparer takes a nil team for a job without slices.
func startComparer(pool *workers, w Work, rt *rank.Runtime, limits blockLimits, t *team) *comparer {
	c := &comparer{
		workers: pool, kernel: w.Kernel, store: w.Store, clock: rt.Clock, team: t,
		files: w.Files.Files, needs: w.Plan.Files(rt.Rank()), tiles: w.Plan.Tiles(rt.Rank()), oneWay: map[results.Pair]bool{},
		backlog: backlog{edge: w.Kernel.TileSize, slots: pool.threads, running: map[*claim]bool{}, rejoin: limits.Stealing && wantsLargeBlocks(w.Kernel)},
		added:   make(chan struct{}, 1), slots: pool.cpus, limits: limits,
	}
	for _, saved := range w.Plan.OneWay {
		c.oneWay[saved] = true
	}
	if w.Kernel.TileSize == 0 {
		c.slots, c.backlog.slots = semaphore.NewWeighted(1), 1
	}
	c.speed.Store(limits.Speed)
	serve(pool, c.added, func(struct{}) error { return c.startBlocks() })
	return c
}

// add queues the pairs of a window. It keeps its own list of the items.
func (c *comparer) add(ready schedule.Window, series journal.Series, items map[int]*blob.Blob, segments []int) {
	blobs := make([]*blob.Blob, ready.Span.Hi)
	for at := range blobs {
		blobs[at] = items[c.needs[at]]
	}
	for _, at := range ready.Bad {
		blobs[at] = nil
	}
	c.queue(window{c.needs[:ready.Span.Hi], series, blobs, cut.NewWeights(ready.Sizes), segments}, cut.Window(c.tiles, ready.Span))
}

func (c *comparer) queue(w window, pairs cut.Region) {
	c.backlog.add(w, pairs)
	wake(c.added)
}

func (c *comparer) busy() bool { return c.backlog.busy() }

// running reports whether it has a use for the CPUs, and is not just waiting for its team.
func (c *comparer) running() bool { return c.busy() && !c.team.status().waits() }

func (c *comparer) startBlocks() error {
	for c.backlog.waiting() && c.slots.Acquire(c.workers.ctx, 1) == nil {
		most := c.mostWeight()
		claimed := c.backlog.claim(func(w window, r cut.Region) bool { return c.fits(r) && w.weights.Of(r) <= most })
		if claimed == nil { // another rank has taken the rest
			c.slots.Release(1)
			break
		}
		c.workers.start(func() error {
			defer c.slots.Release(1)
			return c.runBlock(claimed)
		})
	}
	return nil
}

func (c *comparer) runBlock(claimed *claim) error {
	switch err := c.compare(claimed); {
	case errors.Is(err, errAbandoned):
		c.speed.Store(claimed.weight * claimed.done.Load() / time.Since(claimed.began).Seconds())
		c.backlog.putBack(claimed)
		wake(c.added)
	case err != nil:
		return err // still in the backlog, so that the rank cannot look finished
	default:
		if c.backlog.finish(claimed); !c.busy() {
			c.workers.signalIdle()
		}
	}
	return nil
}

// mostWeight bounds the next block by its time.
func (c *comparer) mostWeight() float64 {
	speed := c.speed.Load()
	most := c.limits.Time.Seconds() * speed
	if !c.limits.Stealing || c.limits.Time <= steal.ShortestBlock {
		return most
	}
	weight := c.blockWeight.Load()
	if weight == 0 && wantsLargeBlocks(c.kernel) {
		return most
	} else if weight == 0 {
		weight = c.backlog.load().Waiting / 8 // any rank may yet prove to be the slow one
	}
	return min(most, max(weight, steal.ShortestBlock.Seconds()*speed))
}

// fits reports whether a block is within the limits on memory.
func (c *comparer) fits(r cut.Region) bool {
	var items int64
	for _, s := range r.Spans() {
		items += int64(s.Len())
	}
	pairs := r.Pairs()
	return pairs <= c.limits.Pairs &&
		pairs*c.kernel.PairMemory+items*c.kernel.ItemMemory <= c.limits.Memory/2
}

// compare computes and saves the values of one block.
func (c *comparer) compare(claimed *claim) error {
	defer c.clock.Track(record.Compare)()
	b := c.newBlock(claimed)
	if len(b.Tiles) == 0 {
		return nil
	}

	expected := b.weight / c.speed.Load()
	ctx, release := c.workers.blockContext(func() (time.Duration, bool) {
		return timeLeft(time.Since(b.began), b.done.Load(), expected)
	})
	defer release()
	b.Split = func(parts int, do func(thread, part int) error) error {
		unlessAbandoned := func(thread, part int) error {
			if b.abandoned.Load() {
				return errAbandoned
			}
			return do(thread, part)
		}
		return c.split(ctx, parts, unlessAbandoned, func(finished int) {
			b.done.Store(float64(finished) / float64(parts+1))
			now := b.pairs * int64(finished) / int64(parts+1)
			if was := b.counted.Load(); now > was && b.counted.CompareAndSwap(was, now) {
				c.compared.Add(now - was)
			}
		})
	}
	if c.team != nil {
		return c.compareSlice(ctx, b)
	}
	if err := c.kernel.Compare(ctx, b.Block); err != nil {
		c.compared.Add(-b.counted.Load())
		return cmp.Or(context.Cause(ctx), err)
	}
	if c.kernel.Local && c.workers.justStopped() {
		return context.Cause(c.workers.ctx)
	}
	return c.saveBlock(ctx, b, time.Since(b.began).Seconds())
}

// compareSlice sums a block over this rank's slice, and waits while the team adds up its sums.
func (c *comparer) compareSlice(ctx context.Context, b *runningBlock) error {
	if err := c.kernel.Slicer.Sum(ctx, b.Block, b.window.segments); err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	partial := &partialBlock{parts: b.sums, sumStatus: sumStatus{Tiles: len(b.Tiles), First: b.Tiles[0].Tile, Weight: b.weight, Seconds: time.Since(b.began).Seconds()}}
	partial.finish = func(seconds float64) error {
		b.Tiles = slices.DeleteFunc(b.Tiles, func(t *engine.Tile) bool { return !t.Own })
		for _, t := range b.Tiles {
			t.Values = make([]float64, len(t.Sums))
		}
		if err := c.kernel.Slicer.Finish(b.Block); err != nil {
			return err
		}
		return c.saveBlock(ctx, b, seconds)
	}
	return c.team.await(c.workers.ctx, partial, c.workers.signalIdle)
}

// timeLeft is the estimate for a block: from the share of it that is done, or else
// from the seconds that earlier blocks suggest, which are infinite if there were none.
func timeLeft(elapsed time.Duration, done, expected float64) (left time.Duration, measured bool) {
	if measured = done > 0; measured {
		expected = elapsed.Seconds() / done
	} else if math.IsInf(expected, 1) {
		return 0, false
	}
	return max(0, time.Duration(min(expected, 1e9)*float64(time.Second))-elapsed), measured
}

// split is Block.Split. The caller's thread is thread 0, and is on the clock already.
func (c *comparer) split(ctx context.Context, parts int, do func(thread, part int) error, report func(done int)) error {
	var next, done atomic.Int64
	work := func(thread int) error {
		return rank.CatchPanic(func() error {
			for part := int(next.Add(1)) - 1; part < parts; part = int(next.Add(1)) - 1 {
				if err := cmp.Or(do(thread, part), context.Cause(ctx)); err != nil {
					next.Store(int64(parts))
					return err
				}
				report(int(done.Add(1)))
			}
			return nil
		})
	}
	var others errgroup.Group
	for thread := 1; thread < min(c.limits.Threads, parts); thread++ {
		others.Go(func() error {
			defer c.clock.Track(record.Compare)()
			return work(thread)
		})
	}
	return cmp.Or(work(0), others.Wait())
}
