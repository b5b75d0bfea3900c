// Package straggler decides which running tasks get a second copy, and where.
// It has no I/O and no clock.
//
// The finished tasks give the usual time for an input of each size, and how
// much slower than usual each host is. A task is overdue once it has run half
// as long again as usual, or from its start if its host is twice as slow as
// usual. Until some task has finished, none is overdue.
//
// A task has only one second copy, which a slow or failing host would waste.
// Such a host gets only a task that has run far longer than any that finished.
package straggler

import (
	"cmp"
	"slices"
)

const (
	lateFactor = 1.5
	lateMargin = 0.1 // seconds; the times of very short tasks are mostly noise

	// On a host this slow, a task in its first half would lose to a fresh copy.
	slowFactor = 2

	// A host counts as fast below this. It is well under slowFactor, because a
	// few tasks of very different lengths can make a slow host look better.
	fastFactor = 1.2
)

// A Task is running, and has had no second copy.
type Task struct {
	ID, Host int
	Size     int64
	Seconds  float64 // so far
}

// An Idle rank has free slots, and no task left to take.
type Idle struct{ Rank, Host, Slots int }

// A Copy is a second copy to start.
type Copy struct{ Task, Rank int }

// A History is what the tasks that have ended say of those still running.
type History struct {
	all     times
	longest float64 // seconds, of this run's finished tasks
	hosts   []times
	failing []bool // by host: whether its latest task failed
}

// NewHistory returns the empty history of so many hosts.
func NewHistory(hosts int) *History {
	return &History{hosts: make([]times, hosts), failing: make([]bool, hosts)}
}

// FinishedEarlier adds a task of an earlier run, which says nothing of today's hosts.
func (h *History) FinishedEarlier(size int64, seconds float64) { h.all.add(size, seconds) }

// Finished adds a task that succeeded.
func (h *History) Finished(host int, size int64, seconds float64) {
	h.all.add(size, seconds)
	h.hosts[host].add(size, seconds)
	h.longest, h.failing[host] = max(h.longest, seconds), false
}

// Overtaken adds a task that lost to its second copy. A host that hangs
// finishes nothing, so only this shows that it is slow.
func (h *History) Overtaken(t Task) { h.hosts[t.Host].add(t.Size, t.Seconds) }

// Failed adds a task that failed. A broken host is always idle, and would
// otherwise get every second copy.
func (h *History) Failed(host int) { h.failing[host] = true }

// Choose gives the overdue tasks of the slowest hosts to the fastest idle ones.
// A copy never goes to the host of its task.
func (h *History) Choose(running []Task, idle []Idle) (copies []Copy) {
	if h.all.count == 0 {
		return nil
	}
	usual := h.all.fit()
	slowness := make([]float64, len(h.hosts))
	for host, t := range h.hosts {
		slowness[host] = usual.slowness(t)
	}
	idle = slices.Clone(idle)
	slices.SortStableFunc(idle, func(a, b Idle) int {
		if h.failing[a.Host] == h.failing[b.Host] {
			return cmp.Compare(slowness[a.Host], slowness[b.Host])
		} else if h.failing[a.Host] {
			return 1
		}
		return -1
	})
	for _, t := range h.findOverdue(running, usual, slowness) {
		stuck := t.late && t.Seconds > lateFactor*h.longest
		at := slices.IndexFunc(idle, func(i Idle) bool {
			return i.Host != t.Host && (stuck || slowness[i.Host] < fastFactor && !h.failing[i.Host])
		})
		if at < 0 {
			continue
		}
		copies = append(copies, Copy{t.ID, idle[at].Rank})
		if idle[at].Slots--; idle[at].Slots == 0 {
			idle = slices.Delete(idle, at, at+1)
		}
	}
	return copies
}

type overdueTask struct {
	Task
	late     bool    // by its own time, and not only by its host's
	slowness float64 // of its host, counting this task too if that makes it slower
}

// findOverdue returns first the tasks that a copy is most likely to overtake.
// A task that is late on a fast host is probably just a long one.
func (h *History) findOverdue(running []Task, usual powerLaw, slowness []float64) (overdue []overdueTask) {
	for _, t := range running {
		late := t.Seconds > lateFactor*usual.seconds(t.Size)+lateMargin
		if late || slowness[t.Host] >= slowFactor {
			withThis := h.hosts[t.Host]
			withThis.add(t.Size, t.Seconds)
			overdue = append(overdue, overdueTask{t, late, max(slowness[t.Host], usual.slowness(withThis))})
		}
	}
	slices.SortFunc(overdue, func(a, b overdueTask) int {
		return cmp.Or(cmp.Compare(b.slowness, a.slowness), cmp.Compare(a.ID, b.ID))
	})
	return overdue
}
