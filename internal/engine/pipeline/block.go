package pipeline

import (
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/internal/engine/results"
	"allpairs/io/journal"
	"allpairs/placement"
)

// A window is the items that some pairs name, once they have arrived.
type window struct {
	files    []int // by position
	series   journal.Series
	blobs    []*blob.Blob // by position; nil for a bad file
	weights  cut.Weights  // of whole items, which all ranks know
	segments []int        // the rank's, in a sliced job
}

// A runningBlock is a region as the kernel sees it.
type runningBlock struct {
	*engine.Block
	*claim
	files []int     // behind each item
	sums  [][]int64 // in a sliced job: see partialBlock

	pairs   int64        // whose values this rank saves
	counted atomic.Int64 // the share of those that the progress meter has had
}

func (c *comparer) newBlock(claimed *claim) *runningBlock {
	b := &runningBlock{Block: &engine.Block{Memory: c.limits.Memory, Threads: c.limits.Threads}, claim: claimed}
	w, region := b.window, b.region
	var positions []int
	for _, s := range region.Spans() {
		for at := s.Lo; at < s.Hi; at++ {
			if file := w.files[at]; w.blobs[at] != nil {
				positions, b.files = append(positions, at), append(b.files, file)
				b.Items = append(b.Items, engine.Item{Label: c.files[file].Label, Blob: w.blobs[at]})
			}
		}
	}
	toItems := func(s placement.Span) placement.Span {
		lo, _ := slices.BinarySearch(positions, s.Lo)
		hi, _ := slices.BinarySearch(positions, s.Hi)
		return placement.Span{Lo: lo, Hi: hi}
	}
	var good cut.Region // over the items
	for _, t := range region {
		if t.Rows, t.Cols = toItems(t.Rows), toItems(t.Cols); t.Pairs() > 0 {
			good = append(good, t)
		}
	}
	if c.team != nil {
		b.sums = c.team.divide(b.Block, good)
		b.pairs = int64(len(b.sums[c.team.self]))
		return b
	}
	for _, t := range good {
		if c.kernel.Ordered {
			b.Tiles = c.appendDirections(b.Tiles, t, b.files)
		} else {
			b.Tiles = append(b.Tiles, engine.NewTile(t))
		}
	}
	for _, t := range b.Tiles {
		b.pairs += t.Pairs()
	}
	return b
}

// appendDirections appends rectangles for the directions of t that the matrix lacks.
func (c *comparer) appendDirections(tiles []*engine.Tile, t placement.Tile, files []int) []*engine.Tile {
	if t.Triangle {
		for row := t.Rows.Lo; row < t.Rows.Hi-1; row++ {
			tiles = c.appendDirections(tiles, placement.Tile{Rows: only(row), Cols: placement.Span{Lo: row + 1, Hi: t.Rows.Hi}}, files)
		}
		return tiles
	}
	for _, t := range []placement.Tile{t, {Rows: t.Cols, Cols: t.Rows}} {
		if c.files[files[t.Rows.Lo]].Reference {
			continue
		}
		if len(c.oneWay) == 0 {
			tiles = append(tiles, engine.NewTile(t))
			continue
		}
		for row, col := range engine.EachPair(t) {
			if !c.oneWay[results.Pair{Row: files[row], Col: files[col]}] {
				tiles = append(tiles, engine.NewTile(placement.Tile{Rows: only(row), Cols: only(col)}))
			}
		}
	}
	return tiles
}

func only(at int) placement.Span { return placement.Span{Lo: at, Hi: at + 1} }

// saveBlock puts a finished block in the store, and learns from its time how large to make the next.
func (c *comparer) saveBlock(ctx context.Context, b *runningBlock, seconds float64) error {
	c.compared.Add(b.pairs - b.counted.Load())
	c.speed.Store(b.weight / seconds)
	for _, t := range b.Tiles {
		if err := c.save(ctx, b.window.series, t, b.files); err != nil {
			return err
		}
	}
	if c.workers.ctx.Err() != nil {
		return c.store.Flush() // keepSaving has ended
	}
	return nil
}

// save puts a tile in the store: whole, or pair by pair if some pairs have no value.
func (c *comparer) save(ctx context.Context, series journal.Series, t *engine.Tile, files []int) error {
	ids := func(s placement.Span) []journal.ID {
		ids := make([]journal.ID, s.Len())
		for i := range ids {
			ids[i] = c.files[files[s.Lo+i]].ID
		}
		return ids
	}
	if t.Failures == nil && !slices.ContainsFunc(t.Values, engine.IsUnset) {
		whole := journal.Tile{Series: series, Rows: ids(t.Rows)}
		if !t.Triangle {
			whole.Cols = ids(t.Cols)
		}
		return c.put(whole, t.Values)
	}
	at := 0
	for row, col := range engine.EachPair(t.Tile) {
		a, b := &c.files[files[row]], &c.files[files[col]]
		switch cause, failed := t.Failures[at]; {
		case failed:
			c.store.Fail(a, b, cause)
		case engine.IsUnset(t.Values[at]) && ctx.Err() != nil:
			return context.Cause(ctx)
		case engine.IsUnset(t.Values[at]):
			return fmt.Errorf("the %s kernel neither set nor failed the pair %s, %s", c.kernel.Name, a.Label, b.Label)
		default:
			if err := c.put(journal.Tile{Series: series, Rows: ids(only(row)), Cols: ids(only(col))}, t.Values[at:at+1]); err != nil {
				return err
			}
		}
		at++
	}
	return nil
}

func (c *comparer) put(t journal.Tile, values []float64) error {
	c.saved.Add(int64(len(values)))
	return c.store.Put(t, values)
}
