package steal

import (
	"slices"
	"time"
)

// No pair can move until every file is prepared, so a slow rank would still hold
// the job up with its share of those. It therefore hands files to idle ranks
// that need them anyway, which costs no memory and no more sending.

// A Loader is how a rank's staging and preparing stands.
type Loader struct {
	Tasks, Done int           // files
	Busy        time.Duration // while it had any
	Scratch     int64         // the bytes that it can spare
}

// A Chore is a file that a rank is to stage and prepare, and has not begun.
type Chore struct {
	File    int
	Scratch int64 // as in File
	Others  []int // the ranks that could do it instead
}

// Loaders are all the ranks', as of one round.
type Loaders struct {
	ranks   []Loader
	perFile []float64 // seconds, by rank
	margin  float64
}

// NewLoaders takes the loaders by rank, and the time of the round.
func NewLoaders(ranks []Loader, elapsed time.Duration) Loaders {
	var all Loader
	for _, r := range ranks {
		all.Done, all.Busy = all.Done+r.Done, all.Busy+r.Busy
	}
	l := Loaders{ranks: ranks, margin: margin(elapsed)}
	for _, r := range ranks {
		if r.Done+r.Tasks == 0 {
			r = all // it has had nothing to measure
		}
		l.perFile = append(l.perFile, r.Busy.Seconds()/float64(max(r.Done, 1)))
	}
	return l
}

func (l Loaders) left(rank int) float64 { return float64(l.ranks[rank].Tasks) * l.perFile[rank] }

// Behind reports whether some rank is idle, and this one is among the few that have longest to go.
func (l Loaders) Behind(rank int) bool {
	const few = 8 // as they do not know of each other's choices, and might all pick one rank
	ahead := 0
	for other := range l.ranks {
		if l.left(other) > l.left(rank) {
			ahead++
		}
	}
	return ahead < few && l.left(rank) > l.margin && slices.ContainsFunc(l.ranks, func(r Loader) bool { return r.Tasks == 0 })
}

// HandOver picks, from the last of a rank's chores, those that an idle rank would finish sooner.
func (l Loaders) HandOver(rank int, chores []Chore) (tasks []Task) {
	type promise struct {
		seconds float64
		scratch int64
	}
	left, promised := l.left(rank), map[int]promise{}
	for _, c := range slices.Backward(chores) {
		best, soonest := -1, left-l.margin
		for _, other := range c.Others {
			p, r := promised[other], l.ranks[other]
			if finish := p.seconds + l.perFile[other]; r.Tasks == 0 && finish < soonest && p.scratch+c.Scratch <= r.Scratch {
				best, soonest = other, finish
			}
		}
		if best >= 0 {
			tasks, promised[best] = append(tasks, Task{best, c.File}), promise{soonest, promised[best].scratch + c.Scratch}
			left -= l.perFile[rank]
		}
	}
	return tasks
}
