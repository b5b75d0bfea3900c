package results

import (
	"context"
	"fmt"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results/sparse"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
	"allpairs/io/matrix"
	"allpairs/placement"
)

func sparseMatrix(k *engine.Kernel, c catalog.Catalog, only matrix.Closest) *sparse.Matrix {
	m := &sparse.Matrix{
		Rule:   sparse.Rule{Limit: only.Limit, Count: only.Count},
		Series: k.Series(c.Kind()), Position: positions(c.Files), Rows: c.Queries(), Ordered: k.Ordered,
	}
	for _, f := range c.Files {
		m.Files = append(m.Files, f.ID)
	}
	if k.Distance {
		m.Similarity = k.Similarity
	}
	if only.Similar && k.Distance {
		m.Order = sparse.MostSimilar
	} else if only.Similar {
		m.Order = sparse.Largest // values that are not distances are their own similarities
	}
	return m
}

// missingSparse is Missing for a sparse job. It gets the rank ready for Put.
func (s *Store) missingSparse(ctx context.Context, k *engine.Kernel, c catalog.Catalog) (Missing, error) {
	m := sparseMatrix(k, c, s.sparse.only)
	from, err := s.savedSoFar(m.Series)
	if err != nil {
		return Missing{}, err
	}
	var cutoffs sparse.Cutoffs
	if m.Count > 0 {
		if cutoffs, err = s.gatherClosest(ctx, record.Plan, m, from, func(int, []sparse.Neighbour) error { return nil }); err != nil {
			return Missing{}, err
		}
	}
	stale, err := s.staleRows(ctx, m, from, cutoffs)
	if err != nil {
		return Missing{}, err
	}
	s.sparse.begin(m, cutoffs)
	s.sparse.coarse = stale.Scattered()
	return s.missingGiven(ctx, k, c, m, from, stale)
}

// missingGiven returns, on rank 0, the pairs that are neither saved nor known to be unwanted.
func (s *Store) missingGiven(ctx context.Context, k *engine.Kernel, c catalog.Catalog, m *sparse.Matrix, from saved, stale sparse.Stale) (Missing, error) {
	if s.sparse.coarse {
		stale.SpreadToEarlierRuns()
	}
	return s.missing(ctx, k, c, from, placement.Done{}, func(done []placement.Done, payload []byte, run int) ([]placement.Done, error) {
		r, err := m.Read(payload)
		if err != nil {
			return nil, err
		}
		return r.AppendDone(done, stale[run]), nil
	})
}

// staleRows returns the same on all ranks.
func (s *Store) staleRows(ctx context.Context, m *sparse.Matrix, from saved, cutoffs sparse.Cutoffs) (sparse.Stale, error) {
	stale := make(sparse.Stale, s.sparse.run+1)
	for run := range stale {
		stale[run] = make([]bool, m.Rows)
	}
	mine := make([][]int32, len(stale))
	err := s.rt.OnAll(ctx, record.Plan, func(ctx context.Context) error {
		var reader journal.Reader
		defer reader.Close()
		for _, e := range from.sparse {
			payload, err := reader.Payload(e.Entry)
			if err != nil || ctx.Err() != nil {
				return err
			}
			r, err := m.Read(payload)
			if err != nil {
				return err
			}
			r.MarkStale(stale[e.run], cutoffs)
		}
		for run := range stale {
			for row, isStale := range stale[run] {
				if isStale {
					mine[run] = append(mine[run], int32(row))
				}
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	byRank, err := rank.Gather(s.rt, record.Plan, mine)
	if err != nil {
		return nil, err
	}
	for _, byRun := range byRank {
		for run, rows := range byRun {
			for _, row := range rows {
				stale[run][row] = true
			}
		}
	}
	return rank.Broadcast(s.rt, record.Plan, stale)
}

// Unfinished reports, on all ranks, whether a sparse job has more to compute now
// that it has skipped some files: their pairs may have pushed others out of a list.
func (s *Store) Unfinished(ctx context.Context, k *engine.Kernel, c catalog.Catalog) (bool, error) {
	if s.sparse == nil || s.sparse.only.Count == 0 || len(c.Files) == len(s.sparse.matrix.Files) {
		return false, nil
	}
	missing, err := s.missingSparse(ctx, k, c)
	if err != nil {
		return false, err
	}
	failures, err := s.Failures(k, c)
	if err != nil {
		return false, err
	}
	unfinished, err := rank.Broadcast(s.rt, record.Plan, missing.Values > failures.Count)
	if err != nil || !unfinished {
		return false, err
	}
	s.failures, s.unlisted = nil, 0 // they are missing too, and so are tried again
	return true, s.startNextRun()
}

// startNextRun gives the values to come a journal of their own. A row is stale for
// a whole run, so in this one's they would count for nothing.
func (s *Store) startNextRun() error {
	if err := s.Sync(); err != nil {
		return err
	}
	tiles, _ := s.writer.Flush() // Sync has returned any error
	s.savedTiles = append(s.savedTiles, tiles...)
	err := s.writer.Close()
	s.journals.Run += ".2"
	s.writer = journal.NewWriter(s.journals.Dir, s.journals.Run, s.rt.Rank())
	s.sparse.journal, s.sparse.run = s.writer, s.sparse.run+1
	return err
}

// Pairs gathers a sparse job's closest pairs, and gives them to rank 0's write in the
// order of pairs.tsv. It then makes sure that no dropped pair should have been among them.
func (s *Store) Pairs(ctx context.Context, k *engine.Kernel, c catalog.Catalog, failures Failures, write func(row, col int, value float64) error) error {
	m := sparseMatrix(k, c, s.sparse.only)
	from, err := s.savedSoFar(m.Series)
	if err != nil {
		return err
	}
	firstColumn := c.Queries() % len(c.Files)
	cutoffs, err := s.gatherClosest(ctx, record.Gather, m, from, func(row int, pairs []sparse.Neighbour) error {
		s.rt.Progress.Show("rows written", int64(row), int64(m.Rows), 0)
		for _, n := range pairs {
			if err := write(row, int(n.Col)-firstColumn, n.Value); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	stale, err := s.staleRows(ctx, m, from, cutoffs)
	if err != nil {
		return err
	}
	missing, err := s.missingGiven(ctx, k, c, m, from, stale)
	if err != nil {
		return err
	}
	return s.rt.OnRoot(ctx, record.Gather, func(context.Context) error {
		if missing.Values > failures.Count {
			return fmt.Errorf("the journals lack %d results; run the same command again", missing.Values-failures.Count)
		}
		return nil
	})
}
