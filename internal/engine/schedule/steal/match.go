package steal

import (
	"cmp"
	"container/heap"
	"slices"
	"time"
)

// A request asks a victim for about so much work, and at least one pair.
type request struct {
	victim, thief int
	work          float64
}

// match gives each rank that is running out to the one that is then furthest behind.
func (s *State) match() (requests []request) {
	thieves, behind := s.thieves(), s.victims()
	s.hungry = len(thieves) > 0 && len(behind) > 0
	robbed := map[int]bool{}
	for _, thief := range thieves {
		if len(behind) == 0 {
			break
		}
		v, t := behind[0], &s.paces[thief]
		pair := v.Waiting / float64(v.WaitingPairs)
		if robbed[thief] || t.finish(pair, 1)+s.margin() >= v.left {
			continue
		}
		work := max(pair, s.share(v, t))
		requests, robbed[v.rank] = append(requests, request{v.rank, thief, work}), true

		v.add(-work, -int64(work/pair+0.5))
		if v.left = v.finish(0, 0); v.WaitingPairs > 0 && v.Waiting > 0 {
			heap.Fix(&behind, 0)
		} else {
			heap.Pop(&behind)
		}
	}
	return requests
}

// share is how much of a victim's work a thief should take.
func (s *State) share(v *victim, t *pace) float64 {
	own := t.finish(0, 0)
	toFinishTogether := (v.left - own) / (1/t.rate + 1/v.rate)
	toFinishWithAll := min(t.rate*(s.horizon-own), v.rate*(v.left-s.horizon))

	// Less than it can do before it must ask again would not be worth its files.
	work := min(toFinishTogether, max(toFinishWithAll, t.rate*s.notice()))
	if s.config.LargeBlocks {
		return min(work, v.Waiting)
	}
	return min(work, v.Waiting/2) // the victim may seem slow only because its pairs are hard
}

// thieves lists the ranks that are running out, the most urgent first. Those
// that have been refused go last, so that ranks with other files get a turn.
func (s *State) thieves() (ranks []int) {
	left := make([]float64, len(s.paces))
	for rank := range s.paces {
		p := &s.paces[rank]
		runningOut := p.WaitingPairs == 0 || p.Done > 0 && p.Waiting/p.rate < s.notice()
		mayBeStuck := p.FreeSlots == 0 && p.overdue
		if runningOut && !mayBeStuck && len(s.supply.coming[rank]) == 0 {
			ranks, left[rank] = append(ranks, rank), p.finish(0, 0)
		}
	}
	slices.SortFunc(ranks, func(a, b int) int {
		return cmp.Or(cmp.Compare(s.paces[a].lastRefused, s.paces[b].lastRefused), cmp.Compare(left[a], left[b]), a-b)
	})
	return ranks
}

// victims returns the ranks that have pairs to give, and would finish after the rest.
func (s *State) victims() (behind victimHeap) {
	for rank := range s.paces {
		p := &s.paces[rank]
		if left := p.finish(0, 0); p.WaitingPairs > 0 && left > s.horizon+s.margin()/2 && s.elapsed >= p.restsUntil {
			behind = append(behind, &victim{*p, rank, left})
		}
	}
	heap.Init(&behind)
	return behind
}

// noteRefusals keeps a victim that cannot be helped from taking up every thief in every round.
func (s *State) noteRefusals(statuses []Status) {
	const rest = 250 * time.Millisecond
	for _, r := range s.requests {
		grants := statuses[r.victim].Grants
		if v := &s.paces[r.victim]; len(grants) > 0 {
			v.beyondHelp = false
		} else if v.WaitingPairs > 0 {
			v.beyondHelp, v.restsUntil = true, s.elapsed+rest
		}
		if !slices.ContainsFunc(grants, func(g Grant) bool { return g.To == r.thief }) {
			s.paces[r.thief].lastRefused = s.elapsed
		}
	}
}

// A victim has its own copy of a pace, less the work that has been asked of it.
type victim struct {
	pace
	rank int
	left float64 // seconds
}

// A victimHeap has the rank that is furthest behind on top.
type victimHeap []*victim

func (h victimHeap) Len() int      { return len(h) }
func (h victimHeap) Swap(i, j int) { h[i], h[j] = h[j], h[i] }
func (h victimHeap) Less(i, j int) bool {
	return cmp.Or(cmp.Compare(h[j].left, h[i].left), h[i].rank-h[j].rank) < 0
}
func (h *victimHeap) Push(v any) { *h = append(*h, v.(*victim)) }
func (h *victimHeap) Pop() any {
	last := (*h)[len(*h)-1]
	*h = (*h)[:len(*h)-1]
	return last
}
