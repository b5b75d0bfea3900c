package steal

import "time"

// A Load is how a rank's comparing stands. Work is in the units of cut.Weights.
type Load struct {
	Waiting      float64 // in no block yet, so that it can be given away
	WaitingPairs int64
	Running      float64 // the blocks under way, whole
	RunningPairs int64
	Age          time.Duration // of the youngest of them
	Unfinished   float64       // the part of Running that is yet to be done

	Done   float64 // so far, with the rest of Running
	Blocks int64   // finished so far

	Slots     int // how many blocks it runs at once
	FreeSlots int
	Busy      time.Duration // in blocks, summed over them and divided by Slots
}

// A pace is a rank's latest load, and what its loads so far say of its speed.
type pace struct {
	Load
	rate float64 // work a second, with all its slots in use

	// The rate is measured from older, which moves up now and then, so that a
	// rank is not judged by a speed that it has lost or by pairs of another sort.
	older, newer Load
	overdue      bool          // its blocks have taken longer than the rate had promised
	progressed   time.Duration // Busy, when Done last rose

	lastRefused time.Duration // as a thief
	restsUntil  time.Duration // as a victim that had nothing worth giving
	beyondHelp  bool          // that was so when it was last asked
}

// measure brings the rates up to date.
func (s *State) measure(elapsed time.Duration, statuses []Status) {
	const memory = 10 // seconds, in which a long gap is mostly forgotten
	since := (elapsed - s.elapsed).Seconds()
	s.elapsed, s.gap = elapsed, max(since, s.gap*memory/(memory+since))

	// A rate is measured over some time, and over some blocks in each slot unless they report their progress.
	span, blocks := max(1, 2*s.gap), int64(4)
	if s.config.LargeBlocks {
		span, blocks = max(2*span, elapsed.Seconds()/8), 0
	}
	var measured, guessed struct{ rate, threads float64 }
	for rank, status := range statuses {
		p, sum := &s.paces[rank], &guessed
		if p.update(status.Load, span, blocks); p.Done > 0 {
			sum = &measured
		}
		if p.rate > 0 {
			sum.rate, sum.threads = sum.rate+p.rate, sum.threads+float64(s.config.Ranks[rank].Threads)
		}
	}
	if measured.threads == 0 {
		measured = guessed
	}
	// A rank that has finished nothing is taken to be like the others, until it is plainly slower.
	for rank := range s.paces {
		if p := &s.paces[rank]; p.Done == 0 || p.rate == 0 {
			usual := max(1, measured.rate/max(1, measured.threads)*float64(s.config.Ranks[rank].Threads))
			if p.rate == 0 || p.rate > usual {
				p.rate = usual
			}
		}
	}
}

// update leaves a rate of 0 if there is nothing to measure yet.
func (p *pace) update(now Load, span float64, blocks int64) {
	if now.Done > p.Done {
		p.progressed = now.Busy
	}
	if (now.Busy-p.newer.Busy).Seconds() >= span && now.Blocks-p.newer.Blocks >= blocks*int64(now.Slots) {
		p.older, p.newer = p.newer, now
	}
	p.Load, p.rate, p.overdue = now, 0, false
	if busy := now.Busy - p.older.Busy; busy > 0 {
		p.rate = (now.Done - p.older.Done) / busy.Seconds()
	}
	// A rank that is stuck is no faster than if its blocks ended now.
	if stuck := now.Busy - p.progressed; stuck > 0 && now.Running > 0 {
		if most := now.Running / stuck.Seconds(); p.rate == 0 || p.rate > most {
			p.rate, p.overdue = most, true
		}
	}
}

// add counts pairs that a rank gets, or with negative numbers loses, before its next status.
func (p *pace) add(work float64, pairs int64) {
	p.Waiting, p.WaitingPairs = p.Waiting+work, p.WaitingPairs+pairs
}

// finish is the seconds until the rank would finish, if it had more pairs or, with negative numbers, fewer.
func (p *pace) finish(work float64, pairs int64) float64 {
	work, pairs = p.Waiting+work, p.WaitingPairs+pairs
	if pairs <= 0 {
		return p.Unfinished / p.rate
	}
	// A pair runs in one slot, so a few take as long as one for each slot.
	return (p.Unfinished + work*max(1, float64(p.Slots)/float64(pairs))) / p.rate
}

// forecast finds when the job would end, if its work could be shared at no cost.
func (s *State) forecast() {
	var work, rate float64
	for i := range s.paces {
		p := &s.paces[i]
		work, rate = work+p.Waiting+p.Unfinished, rate+p.rate
	}
	for _, o := range s.supply.orders {
		work += o.work
	}
	s.rate, s.horizon = rate, work/rate
}

// margin is the seconds by which ranks may differ and still count as even.
func margin(elapsed time.Duration) float64 { return max(0.1, elapsed.Seconds()/50) }

func (s *State) margin() float64 { return margin(s.elapsed) }

// notice is the seconds before it runs out at which a rank asks for more. A rank
// that is suspended holds up the rounds, so the others must ask earlier.
func (s *State) notice() float64 { return max(0.3, 2*s.gap) }
