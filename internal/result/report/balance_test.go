package report

import (
	"testing"

	"allpairs/internal/result/record"
)

func TestTheJobSectionShowsWhatMoved(t *testing.T) {
	t.Parallel()
	b, f := newBrowser(t), distances(numbered("s", 8))
	b.open(f.page(t, func(run *record.Run) {
		run.Schedule, run.Moves = "steal", []record.Move{{From: 0, To: 1, Pairs: 2, Prepared: 5}, {From: 1, To: 2, Pairs: 1500, Files: 3, Bytes: 2048}}
		for to := range mostMoves {
			run.Moves = append(run.Moves, record.Move{From: 0, To: 3 + to, Pairs: 1})
		}
	}))
	contains(t, b.texts("#totals div"), "1,522pairs moved between ranks, with 3 files (2 KiB)")
	contains(t, b.texts("#facts"), "SchedulestealRank 1 to 21,500 pairs, with 3 files (2 KiB)Rank 0 to 12 pairs; 5 files handed over", "2 smaller moves")
	contains(t, b.point(".lines", 0.5, 0.5), "Took 2 pairs", "Gave 1,500 pairs")

	b.open(f.page(t, func(run *record.Run) {
		run.Imbalance = &record.Imbalance{Recommendation: "rank 1, on <b>n2</b>, was slow"}
	}))
	contains(t, b.texts("#facts"), "RecommendationRank 1, on <b>n2</b>, was slow.")
}
