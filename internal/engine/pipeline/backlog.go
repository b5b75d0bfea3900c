package pipeline

import (
	"errors"
	"math"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"allpairs/internal/engine/pipeline/cut"
	"allpairs/internal/engine/schedule/steal"
)

// A backlog holds a rank's pairs from when they are ready until they are saved. A
// pair leaves its windows once, under the lock: for a block, or for another rank.
type backlog struct {
	edge, slots int // see cut.New and steal.Load

	rejoin bool // what is left of a window becomes one block if it can, however it was cut before

	mu      sync.Mutex
	windows []openWindow
	running map[*claim]bool

	// These are of the finished blocks.
	blocks int64
	weight float64
	time   time.Duration
}

type openWindow struct {
	window
	rest *cut.Cutter
}

// A claim is the pairs that one block has taken from the backlog.
type claim struct {
	window window
	region cut.Region
	weight float64
	began  time.Time
	done   atomicFloat // the share of it, as far as the kernel tells

	abandoned atomic.Bool // it should end, with errAbandoned
}

var errAbandoned = errors.New("the block was abandoned")

func (b *backlog) add(w window, pairs cut.Region) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(pairs) > 0 {
		b.windows = append(b.windows, openWindow{w, cut.New(pairs, b.edge)})
	}
}

// waiting reports whether some pairs are in no block yet.
func (b *backlog) waiting() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.windows) > 0
}

// busy reports whether some pairs are not saved yet.
func (b *backlog) busy() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.windows)+len(b.running) > 0
}

// claim returns the next block, or nil if no pairs wait.
func (b *backlog) claim(fits func(window, cut.Region) bool) *claim {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.windows) == 0 {
		return nil
	}
	w := b.windows[0]
	var region cut.Region
	whole := b.rejoin && fits(w.window, w.rest.Rest())
	if whole {
		region = w.rest.Rest()
	} else {
		region = w.rest.Next(func(r cut.Region) bool { return fits(w.window, r) })
	}
	if whole || w.rest.Empty() {
		b.windows = b.windows[1:]
	}
	c := &claim{window: w.window, region: region, weight: w.weights.Of(region), began: time.Now()}
	b.running[c] = true
	return c
}

func (b *backlog) finish(c *claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.running, c)
	b.blocks, b.weight, b.time = b.blocks+1, b.weight+c.weight, b.time+time.Since(c.began)
}

// abandon asks the blocks that began before some time to end. Later ones have not been judged.
func (b *backlog) abandon(before time.Time) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for c := range b.running {
		if c.began.Before(before) {
			c.abandoned.Store(true)
		}
	}
}

// putBack has the pairs of an abandoned block wait again. Its work still tells of the rank's speed.
func (b *backlog) putBack(c *claim) {
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.running, c)
	b.weight, b.time = b.weight+c.weight*c.done.Load(), b.time+time.Since(c.began)
	b.windows = slices.Insert(b.windows, 0, openWindow{c.window, cut.New(c.region, b.edge)})
}

func (b *backlog) load() steal.Load {
	b.mu.Lock()
	defer b.mu.Unlock()
	l := steal.Load{Done: b.weight, Blocks: b.blocks, Slots: b.slots, FreeSlots: b.slots - len(b.running), Busy: b.time}
	for _, w := range b.windows {
		rest := w.rest.Rest()
		l.Waiting, l.WaitingPairs = l.Waiting+w.weights.Of(rest), l.WaitingPairs+rest.Pairs()
	}
	for c := range b.running {
		done, age := c.weight*c.done.Load(), time.Since(c.began)
		if l.RunningPairs == 0 || age < l.Age {
			l.Age = age
		}
		l.Running, l.RunningPairs, l.Unfinished = l.Running+c.weight, l.RunningPairs+c.region.Pairs(), l.Unfinished+c.weight-done
		l.Done, l.Busy = l.Done+done, l.Busy+age
	}
	l.Busy /= time.Duration(b.slots)
	return l
}

// give offers the pairs that wait to choose, which is steal.State.Give, and keeps what that leaves.
func (b *backlog) give(choose func([]steal.Batch) ([]steal.Grant, []cut.Region)) []steal.Grant {
	b.mu.Lock()
	defer b.mu.Unlock()
	waiting := make([]steal.Batch, len(b.windows))
	for i, w := range b.windows {
		waiting[i] = steal.Batch{Files: w.files, Tiles: w.rest.Rest()}
	}
	grants, left := choose(waiting)
	if len(grants) > 0 {
		for i := range b.windows {
			b.windows[i].rest = cut.New(left[i], b.edge)
		}
		b.windows = slices.DeleteFunc(b.windows, func(w openWindow) bool { return w.rest.Empty() })
	}
	return grants
}

type atomicFloat struct{ bits atomic.Uint64 }

func (f *atomicFloat) Load() float64   { return math.Float64frombits(f.bits.Load()) }
func (f *atomicFloat) Store(v float64) { f.bits.Store(math.Float64bits(v)) }
