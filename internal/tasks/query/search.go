package query

import (
	"context"
	"fmt"
	"math"
	"slices"
	"sort"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/inputs/index"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/hugepage"
	"allpairs/placement"
)

// A search compares one rank's queries with every reference.
type search struct {
	Job
	rt         *rank.Runtime
	memory     budget.Budget
	references []index.Genome
	vectors    index.Reader

	queries []engine.Item
	answers []answer // beside queries
}

func (s *search) run(ctx context.Context) error {
	if len(s.queries) == 0 {
		return nil
	}
	defer s.vectors.Close()
	room, err := s.roomForBatch()
	for first := 0; first < len(s.references) && err == nil; {
		batch := s.layOutBatch(first, room)
		err = s.split(len(batch), func(_, i int) error {
			return s.vectors.Read(ctx, batch[i].Blob.Data, s.Dir, s.references[first+i].Vector)
		})
		for lo, step := 0, engine.MostBlockPairs/len(batch); lo < len(s.queries) && err == nil; lo += step {
			err = s.compare(ctx, lo, min(lo+step, len(s.queries)), first, batch)
		}
		first += len(batch)
		s.rt.Progress.Update("references", int64(first), int64(len(s.references)))
	}
	return err
}

// batchSize is how many references are worth comparing at once. The kernel takes
// 64 vectors at a time, and reads the queries again for each batch.
func (s *search) batchSize() int { return min(max(63, len(s.queries)), 1024) }

// roomForBatch returns the memory into which each batch is read.
func (s *search) roomForBatch() ([]byte, error) {
	const usual = 200 << 20 // 31 exact vectors of bacteria, past which more gain little
	var queries, total, largest int64
	for _, q := range s.queries {
		queries += q.Size()
	}
	for i := range s.references {
		total, largest = total+s.references[i].Vector.Bytes, max(largest, s.references[i].Vector.Bytes)
	}
	most := s.memory.Items / 2
	if largest > most {
		return nil, exit.Refuse(fmt.Errorf("%s has a vector of %s, too large for a rank with %s of memory; raise --memory",
			s.Dir, budget.Text(largest), budget.Text(s.memory.Total)))
	}
	wanted := min(total/int64(len(s.references))*int64(s.batchSize()), total, max(usual, queries), most)
	return hugepage.Make[byte](max(wanted, largest)), nil
}

// layOutBatch gives the next references their places in room.
func (s *search) layOutBatch(first int, room []byte) (batch []engine.Item) {
	const alignment = 64 // of a blob
	for _, g := range s.references[first:min(first+s.batchSize(), len(s.references))] {
		size := g.Vector.Bytes
		if size > int64(len(room)) {
			break
		}
		batch = append(batch, engine.Item{Label: g.Label, Blob: &blob.Blob{Size: size, Data: room[:size:size]}})
		room = room[min((size+alignment-1)/alignment*alignment, int64(len(room))):]
	}
	return batch
}

// compare adds a batch's hits to the answers of the queries from lo up to hi.
func (s *search) compare(ctx context.Context, lo, hi, first int, batch []engine.Item) error {
	// The later vector of a pair costs the kernel more, so the queries come last.
	items := slices.Concat(batch, s.queries[lo:hi])
	tile := engine.NewTile(placement.Tile{Rows: placement.Span{Lo: len(batch), Hi: len(items)}, Cols: placement.Span{Lo: 0, Hi: len(batch)}})
	err := s.Kernel.Compare(ctx, &engine.Block{Items: items, Tiles: []*engine.Tile{tile}, Memory: s.memory.Compare, Threads: s.memory.Threads, Split: s.split})
	for i := 0; i < len(tile.Values) && err == nil; i++ {
		s.answers[lo+i/len(batch)].offer(hit{first + i%len(batch), tile.Values[i]}, s.Top)
	}
	return err
}

// offer keeps a hit if it is among the closest so far. Of equal ones, the earlier stays ahead.
func (a *answer) offer(h hit, most int) {
	at := sort.Search(len(a.Hits), func(i int) bool { return a.Hits[i].Distance > h.Distance })
	if at < most && !math.IsNaN(h.Distance) {
		a.Hits = slices.Insert(a.Hits[:min(len(a.Hits), most-1)], at, h)
	}
}

// split is an engine.Block's Split, on the rank's threads.
func (s *search) split(parts int, do func(thread, part int) error) error {
	var threads errgroup.Group
	var next atomic.Int64
	for thread := range min(parts, s.memory.Threads) {
		threads.Go(func() error {
			return rank.CatchPanic(func() (err error) {
				for part := int(next.Add(1)) - 1; part < parts && err == nil; part = int(next.Add(1)) - 1 {
					err = do(thread, part)
				}
				return err
			})
		})
	}
	return threads.Wait()
}
