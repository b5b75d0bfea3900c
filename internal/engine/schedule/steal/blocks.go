package steal

import (
	"slices"
	"sync"
	"time"
)

// Nobody can take the pairs of a running block, so a rank must not lock too many into one.
//
// Most kernels just get short blocks. CVTree pays for each file of each block, and
// in short blocks can take twice as long. So its ranks start on blocks as large as a
// static job's, and one that proves far too slow abandons its block, which has
// only partial sums so far, and starts on a smaller one.

// ShortestBlock is the least time that a rank needs to cut its blocks down to.
const ShortestBlock = 150 * time.Millisecond

// BlockWeight is the most that a rank should put in its next block, or 0 if there is no telling yet.
func (s *State) BlockWeight(rank int) float64 {
	p := &s.paces[rank]
	switch {
	case p.Done == 0 || s.config.LargeBlocks && p.beyondHelp:
		return 0
	case s.config.LargeBlocks:
		return p.rate * max(1.2*s.horizon, s.margin()) // all that is left, on a rank that is about even
	}
	return p.rate * max(s.horizon/3, s.margin())
}

// overlong lists the ranks whose blocks would end so late that it pays to begin their pairs again.
func (s *State) overlong() (ranks []int) {
	if !s.config.LargeBlocks {
		return nil
	}
	const (
		slowdown   = 1.5 // from smaller blocks
		leastPairs = 16  // to be worth dividing
	)
	enoughToJudge, thieves := max(1, 2*s.gap), sync.OnceValue(s.thieves)
	for rank := range s.paces {
		p := &s.paces[rank]
		if p.beyondHelp || p.RunningPairs < leastPairs || p.Age.Seconds() < enoughToJudge || p.Unfinished == p.Running {
			continue
		}
		afresh := slowdown * (s.horizon + (p.Running-p.Unfinished)/s.rate)
		if gain := p.Unfinished/p.rate - afresh - enoughToJudge; gain > 0 && s.canFetchFrom(rank, thieves(), gain) {
			ranks = append(ranks, rank)
		}
	}
	return ranks
}

// canFetchFrom reports whether a likely thief could get half of those of a rank's files that it lacks, within some seconds.
func (s *State) canFetchFrom(victim int, thieves []int, seconds float64) bool {
	const likely = 4
	return slices.ContainsFunc(thieves[:min(likely, len(thieves))], func(thief int) bool {
		var all cost
		for _, item := range s.config.Ranks[victim].Holds {
			all.add(s.supply.cost(thief, item.File))
		}
		all.item, all.scratch = all.item/2, all.scratch/2
		return thief != victim && all.seconds/2 < seconds && s.supply.affords(thief, all)
	})
}
