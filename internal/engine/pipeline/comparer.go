package pipeline

import (
	"cmp"
	"context"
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

	windows chan window
	slots   *semaphore.Weighted // one is held for each block under way
	limits  blockLimits

	speed    atomic.Uint64 // the bits of a float64: the weight a second of the last block
	pending  atomic.Int64  // windows and blocks
	compared atomic.Int64  // pairs, with a share of the blocks under way
	saved    atomic.Int64  // values
}

// blockLimits is what one block may take.
type blockLimits struct {
	Threads       int
	Memory, Pairs int64
	Time          time.Duration
	Speed         float64 // a first guess at the weight a second
}

func newBlockLimits(k *engine.Kernel, b budget.Budget, checkpoint time.Duration) blockLimits {
	pairs := min(engine.MostBlockPairs, b.Results/8)
	if k.TileSize == 0 { // one block at a time has all the threads
		return blockLimits{b.Threads, b.Compare, pairs, checkpoint, k.Speed * float64(b.Threads)}
	}
	// Each thread has a block of its own, and short ones keep all busy to the end.
	return blockLimits{1, b.Compare / int64(b.Workers), pairs, min(100*time.Millisecond, checkpoint), k.Speed}
}

// startComparer takes a nil team for a job without slices.
func startComparer(pool *workers, w Work, rt *rank.Runtime, limits blockLimits, t *team) *comparer {
	c := &comparer{
		workers: pool, kernel: w.Kernel, store: w.Store, clock: rt.Clock, team: t,
		files: w.Files.Files, needs: w.Plan.Files(rt.Rank()), tiles: w.Plan.Tiles(rt.Rank()), oneWay: map[results.Pair]bool{},
		windows: make(chan window, schedule.MostWindows), slots: pool.cpus, limits: limits,
	}
	for _, saved := range w.Plan.OneWay {
		c.oneWay[saved] = true
	}
	if w.Kernel.TileSize == 0 {
		c.slots = semaphore.NewWeighted(1)
	}
	c.speed.Store(math.Float64bits(limits.Speed))
	serve(pool, c.windows, c.startBlocks)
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
	c.pending.Add(1)
	c.windows <- window{cut.Window(c.tiles, ready.Span), series, blobs, weights(ready.Sizes), segments}
}

func (c *comparer) busy() bool { return c.pending.Load() > 0 }

// running reports whether it has a use for the CPUs, and is not just waiting for its team.
func (c *comparer) running() bool { return c.busy() && !c.team.status().waits() }

func (c *comparer) finishOne() {
	if c.pending.Add(-1) == 0 {
		c.workers.signalIdle()
	}
}

func (c *comparer) startBlocks(w window) error {
	for blocks := cut.New(w.region, c.kernel.TileSize); !blocks.Empty(); {
		if c.slots.Acquire(c.workers.ctx, 1) != nil {
			return nil
		}
		region := blocks.Next(func(r cut.Region) bool { return c.fits(w, r) })
		c.pending.Add(1)
		c.workers.start(func() error {
			defer c.slots.Release(1)
			if err := c.compare(w, region); err != nil {
				return err // still pending, so that the rank cannot look finished
			}
			c.finishOne()
			return nil
		})
	}
	c.finishOne()
	return nil
}

func (c *comparer) fits(w window, r cut.Region) bool {
	var items int64
	for _, s := range r.Spans() {
		items += int64(s.Len())
	}
	pairs := r.Pairs()
	return pairs <= c.limits.Pairs &&
		pairs*c.kernel.PairMemory+items*c.kernel.ItemMemory <= c.limits.Memory/2 &&
		w.weight(r) <= c.limits.Time.Seconds()*math.Float64frombits(c.speed.Load())
}

// compare computes and saves the values of one block.
func (c *comparer) compare(w window, region cut.Region) error {
	defer c.clock.Track(record.Compare)()
	b := c.newBlock(w, region)
	if len(b.Tiles) == 0 {
		return nil
	}

	var done atomic.Uint64 // the bits of a float64: the share of the block
	expected := b.weight / math.Float64frombits(c.speed.Load())
	ctx, release := c.workers.blockContext(func() (time.Duration, bool) {
		return timeLeft(time.Since(b.began), math.Float64frombits(done.Load()), expected)
	})
	defer release()
	b.Split = func(parts int, do func(thread, part int) error) error {
		return c.split(ctx, parts, do, func(finished int) {
			done.Store(math.Float64bits(float64(finished) / float64(parts+1)))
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
