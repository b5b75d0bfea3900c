package results

import (
	"context"
	"slices"

	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
	"allpairs/placement"
)

// A doneSource gives the pairs among a job's files that one rank's journals hold, some at a time.
type doneSource struct {
	left       saved
	position   map[journal.ID]int32
	fromSparse sparseReader
	reader     journal.Reader
}

func (d *doneSource) empty() bool { return len(d.left.tiles)+len(d.left.sparse) == 0 }

// next returns about so many bytes of tiles, or one record's if that is more.
func (d *doneSource) next(bytes int64) (done []placement.Done, err error) {
	const bytesPerTile, bytesPerFile = 64, 12 // encoded and decoded
	for bytes >= 0 && !d.empty() {
		before := len(done)
		if done, err = d.appendNext(done); err != nil {
			return nil, err
		}
		for _, tile := range done[before:] {
			bytes -= int64(bytesPerTile + bytesPerFile*(len(tile.Rows)+len(tile.Cols)))
		}
	}
	return done, nil
}

func (d *doneSource) appendNext(done []placement.Done) ([]placement.Done, error) {
	if len(d.left.tiles) > 0 {
		e := d.left.tiles[0]
		d.left.tiles = d.left.tiles[1:]
		return append(done, placement.Done{Rows: d.present(e.Rows), Cols: d.present(e.Cols), Triangle: e.Cols == nil}), nil
	}
	e := d.left.sparse[0]
	d.left.sparse = d.left.sparse[1:]
	payload, err := d.reader.Payload(e.Entry)
	if err != nil {
		return done, err
	}
	return d.fromSparse(done, payload, e.run)
}

func (d *doneSource) present(ids []journal.ID) []int {
	files := make([]int, 0, len(ids))
	for _, id := range ids {
		if i, ok := d.position[id]; ok {
			files = append(files, int(i))
		}
	}
	return files
}

// gatherDone brings all ranks' tiles to rank 0's visit. It takes them in rounds,
// because their lists of files together grow with the number of pairs.
func (s *Store) gatherDone(ctx context.Context, source *doneSource, visit func(placement.Done)) error {
	for {
		more, err := rank.AllGather(s.rt, record.Plan, !source.empty())
		if err != nil || !slices.Contains(more, true) {
			return err
		}
		var mine []placement.Done
		err = s.rt.OnAll(ctx, record.Plan, func(context.Context) (err error) {
			mine, err = source.next(s.share())
			return err
		})
		if err != nil {
			return err
		}
		byRank, err := rank.Gather(s.rt, record.Plan, mine)
		if err != nil {
			return err
		}
		for _, tiles := range byRank {
			for _, tile := range tiles {
				visit(tile)
			}
		}
	}
}

// bandSize is the bytes of a band that the smallest rank can hold.
func (s *Store) bandSize() int64 {
	size := budget.Band(s.budget.Total)
	for _, m := range s.rt.Members {
		size = min(size, budget.Band(m.Memory))
	}
	return size
}

// share is the bytes that each rank may send to rank 0 at once.
func (s *Store) share() int64 { return s.bandSize() / int64(s.rt.Size()) }
