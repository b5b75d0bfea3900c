package spmd

import (
	"context"
	"fmt"
	"math"
	"slices"

	"allpairs/internal/engine/cut"
	"allpairs/io/journal"
	"allpairs/placement"
)

// unset fills a tile until the kernel does. It is a NaN that no arithmetic gives.
const unset = 0x7ff8_0000_756e_7374

// newBlock returns a region as the kernel sees it, and the file behind each item.
func (c *comparer) newBlock(w *window, region cut.Region) (b *Block, files []int) {
	b = &Block{Memory: c.memory, Threads: c.width}
	var positions []int
	for _, s := range region.Spans() {
		for at := s.Lo; at < s.Hi; at++ {
			if file := c.index[at]; w.blobs[at] != nil {
				positions, files = append(positions, at), append(files, file)
				b.Items = append(b.Items, newItem(c.files[file].Label, w.blobs[at]))
			}
		}
	}
	toItems := func(s Span) Span {
		lo, _ := slices.BinarySearch(positions, s.Lo)
		hi, _ := slices.BinarySearch(positions, s.Hi)
		return Span{Lo: lo, Hi: hi}
	}
	for _, t := range region {
		if t.Rows, t.Cols = toItems(t.Rows), toItems(t.Cols); t.Pairs() == 0 {
			continue
		}
		if c.method.Ordered {
			c.addDirections(b, t, files)
		} else {
			b.add(t)
		}
	}
	return b, files
}

func (b *Block) add(t placement.Tile) {
	values := slices.Repeat([]float64{math.Float64frombits(unset)}, int(t.Pairs()))
	b.Tiles = append(b.Tiles, &Tile{Rows: t.Rows, Cols: t.Cols, Triangle: t.Triangle, values: values})
}

// addDirections adds rectangles for the directions of t that the matrix lacks.
func (c *comparer) addDirections(b *Block, t placement.Tile, files []int) {
	if t.Triangle {
		for row := t.Rows.Lo; row < t.Rows.Hi-1; row++ {
			c.addDirections(b, placement.Tile{Rows: only(row), Cols: Span{Lo: row + 1, Hi: t.Rows.Hi}}, files)
		}
		return
	}
	for _, t := range []placement.Tile{t, {Rows: t.Cols, Cols: t.Rows}} {
		if c.files[files[t.Rows.Lo]].Reference {
			continue
		}
		if len(c.half) == 0 {
			b.add(t)
			continue
		}
		for row, col := range (&Tile{Rows: t.Rows, Cols: t.Cols}).Pairs() {
			if !c.half[pair{files[row], files[col]}] {
				b.add(placement.Tile{Rows: only(row), Cols: only(col)})
			}
		}
	}
}

func only(at int) Span { return Span{Lo: at, Hi: at + 1} }

// save journals a tile's values. A failed pair is left out, and so stays missing.
func (c *comparer) save(ctx context.Context, series journal.Series, t *Tile, files []int) error {
	ids := func(s Span) []journal.ID {
		ids := make([]journal.ID, s.Len())
		for i := range ids {
			ids[i] = c.files[files[s.Lo+i]].ID
		}
		return ids
	}
	if t.failures.causes == nil && !slices.ContainsFunc(t.values, isUnset) {
		saved := journal.Tile{Series: series, Rows: ids(t.Rows)}
		if !t.Triangle {
			saved.Cols = ids(t.Cols)
		}
		c.account.computed.Add(int64(len(t.values)))
		return c.journal.AddTile(saved, t.values)
	}
	for row, col := range t.Pairs() {
		at := t.index(row, col)
		a, b := &c.files[files[row]], &c.files[files[col]]
		cause, failed := t.failures.causes[at]
		switch {
		case failed:
			c.account.fail(a, b, cause)
		case isUnset(t.values[at]) && ctx.Err() != nil:
			return context.Cause(ctx)
		case isUnset(t.values[at]):
			return fmt.Errorf("the %s kernel neither set nor failed the pair %s, %s", c.method.Name, a.Label, b.Label)
		default:
			c.account.computed.Add(1)
			if err := c.journal.AddTile(journal.Tile{Series: series, Rows: ids(only(row)), Cols: ids(only(col))}, t.values[at:at+1]); err != nil {
				return err
			}
		}
	}
	return nil
}

func isUnset(value float64) bool { return math.Float64bits(value) == unset }
