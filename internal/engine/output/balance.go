package output

import (
	"cmp"
	"fmt"
	"slices"

	"allpairs/internal/engine/pipeline"
	"allpairs/internal/result/recommend"
	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

// collectMoves returns, on rank 0, what the ranks took from each other. It is collective.
func (f *Folder) collectMoves(stats pipeline.Stats) ([]record.Move, error) {
	if !stats.Steal {
		return nil, nil
	}
	byRank, err := comm.Collect(f.rt, 0, stats.Taken)
	moves := slices.Concat(byRank...)
	slices.SortFunc(moves, func(a, b record.Move) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	return moves, err
}

func (f *Folder) balance(stats pipeline.Stats, moves []record.Move, ranks []record.Rank) record.Balance {
	switch {
	case stats.Steal:
		return record.Balance{Schedule: "steal", Moves: moves}
	case stats.Slices > 0: // which cannot go with stealing
		return record.Balance{}
	}
	return record.Balance{Imbalance: recommend.ForBalance(ranks, f.rt.Clock.Seconds())}
}

// recommendStealing gives the log one line, however many folders the job has.
func (f *Folder) recommendStealing(found *record.Imbalance) {
	if found != nil && !f.job.recommendedStealing {
		f.job.recommendedStealing = true
		fmt.Fprintln(f.rt.Info, "Recommendation:", found.Recommendation)
	}
}
