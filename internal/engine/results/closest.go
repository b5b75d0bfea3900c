package results

import (
	"context"
	"slices"

	"allpairs/internal/engine/results/sparse"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
)

// gatherClosest brings each row's closest saved pairs to rank 0's visit, in order,
// and returns the rows' cutoffs on all ranks. A rank reads its journals once, or
// more often if the pairs that it finds do not fit in its memory.
func (s *Store) gatherClosest(ctx context.Context, phase record.Phase, m *sparse.Matrix, from saved, visit func(row int, pairs []sparse.Neighbour) error) (sparse.Cutoffs, error) {
	var cutoffs sparse.Cutoffs
	var lists *sparse.Lists
	for top := 0; top < m.Rows; {
		var mine [][]sparse.Neighbour
		err := s.rt.OnAll(ctx, phase, func(ctx context.Context) (err error) {
			if lists == nil || top == lists.End() {
				lists = sparse.NewLists(m, top, s.budget.Pending)
				err = from.fill(ctx, lists)
			}
			mine = s.nextRows(lists, top)
			return err
		})
		if err != nil {
			return nil, err
		}
		heights, err := rank.AllGather(s.rt, phase, len(mine))
		if err != nil {
			return nil, err
		}
		height := slices.Min(heights)
		byRank, err := rank.Gather(s.rt, phase, mine[:height])
		if err != nil {
			return nil, err
		}
		err = s.rt.OnRoot(ctx, phase, func(context.Context) error {
			for r := range height {
				var row []sparse.Neighbour
				for _, rows := range byRank {
					row = append(row, rows[r]...)
				}
				row = m.Closest(row)
				cutoffs = append(cutoffs, m.CutoffOf(row))
				if err := visit(top+r, row); err != nil {
					return err
				}
			}
			return nil
		})
		if top += height; err != nil {
			return nil, err
		}
	}
	return rank.Broadcast(s.rt, phase, cutoffs)
}

// nextRows returns at least one row, and as many as rank 0 can take from each rank at once.
func (s *Store) nextRows(lists *sparse.Lists, top int) (rows [][]sparse.Neighbour) {
	const bytesEach = 48 // a pair or a row, encoded and decoded
	for room := s.share() / bytesEach; room >= 0 && top+len(rows) < lists.End(); {
		row := lists.Row(top + len(rows))
		rows, room = append(rows, row), room-1-int64(len(row))
	}
	return rows
}

func (v saved) fill(ctx context.Context, lists *sparse.Lists) error {
	var reader journal.Reader
	defer reader.Close()
	for _, e := range v.sparse {
		payload, err := reader.Payload(e.Entry)
		if err == nil {
			err = lists.AddRecord(payload)
		}
		if err != nil || ctx.Err() != nil {
			return err
		}
	}
	for _, e := range v.tiles {
		if err := lists.AddTile(e.Tile, func() ([]byte, error) { return reader.Values(e) }); err != nil || ctx.Err() != nil {
			return err
		}
	}
	return nil
}
