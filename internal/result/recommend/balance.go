package recommend

import (
	"fmt"

	"allpairs/internal/result/record"
)

// ForBalance recommends --schedule steal to a static job that took so many seconds,
// if even shares would have saved enough of them to matter. Otherwise it returns nil.
func ForBalance(ranks []record.Rank, jobSeconds float64) *record.Imbalance {
	const (
		worstBalance = 0.75 // the mean time comparing over the longest
		leastSeconds = 3
		leastShare   = 0.15 // of the whole job
	)
	var worst record.Imbalance
	var lastEnd float64
	for i, r := range ranks {
		seconds := r.Phases[record.Compare].Wall
		lastEnd = max(lastEnd, r.Phases[record.Compare].End)
		if worst.MeanSeconds += seconds / float64(len(ranks)); seconds > worst.Seconds {
			worst.Rank, worst.Host, worst.Seconds = i, r.Host, seconds
		}
	}
	if lost := worst.Seconds - worst.MeanSeconds; lost < max(leastSeconds, leastShare*jobSeconds) || worst.MeanSeconds > worstBalance*worst.Seconds {
		return nil
	}
	if slow := ranks[worst.Rank]; slow.Pairs <= 2*int64(slow.Threads) {
		return nil // it had hardly a pair waiting for others to take
	} else if slow.Phases[record.Compare].End < lastEnd-leastSeconds {
		return nil // the job waited for another rank, which began late
	}
	worst.Recommendation = fmt.Sprintf("rank %d, on %s, took %.0f s over its pairs, and the ranks %.0f s on average; with --schedule steal, those that finish early take over some of them",
		worst.Rank, worst.Host, worst.Seconds, worst.MeanSeconds)
	return &worst
}
