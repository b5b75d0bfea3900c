package schedule

import (
	"slices"
	"time"

	"allpairs/internal/engine/schedule/route"
	"allpairs/internal/rank/budget"
)

// Exchange says whether items, the prepared files, are sent between hosts.
type Exchange int

// The ranks of one host always share their items.
const (
	WithinHosts Exchange = iota // each host prepares all that it needs
	Always                      // one rank prepares each file for all hosts
	WhileFaster                 // the same, until the network proves slower than preparing
)

// exchange decides which items move in each round.
type exchange struct {
	mode     Exchange
	routes   *route.Routes
	queue    *route.Queue
	fallback []Task
	slices   int

	prepared, crossed int64 // bytes, of all ranks: made, and sent to another host
}

func newExchange(c Config, routes *route.Routes, fallback []Task) exchange {
	quota := make([]int64, len(c.Cluster.Members))
	for r, m := range c.Cluster.Members {
		quota[r] = budget.Transit(m.Memory)
	}
	return exchange{mode: c.Exchange, routes: routes, queue: routes.NewQueue(quota, c.Exchange != WithinHosts), fallback: fallback, slices: c.Plan.Teams.Slices}
}

func (e *exchange) add(from int, o Outcome) {
	if o.Slices == nil {
		e.queue.Add(from, o.File, o.Size)
	} else {
		e.queue.AddSlices(from, o.File, o.Slices)
	}
	e.prepared += o.Size
}

func (e *exchange) next() []route.Move {
	moves := e.queue.Next()
	for _, m := range moves {
		for _, to := range m.To {
			if e.routes.Host[to] != e.routes.Host[m.From] {
				e.crossed += m.Len
			}
		}
	}
	return moves
}

// tooSlow compares the speeds measured so far. A file that c hosts need is
// either sent c-1 times, whole or as a slice, which overlaps with preparing it, or
// prepared c times.
func (e *exchange) tooSlow(statuses []Status) bool {
	const enoughToJudge = 500 * time.Millisecond // on each rank
	var loading, moving time.Duration
	for _, s := range statuses {
		loading, moving = loading+s.Loading, moving+s.Moving
	}
	if e.mode != WhileFaster || !e.queue.Across() || e.queue.Empty() || e.crossed == 0 || moving < enoughToJudge*time.Duration(len(statuses)) {
		return false
	}
	c := e.routes.HostCopies()
	return (c-1)/float64(e.slices)*moving.Seconds()/float64(e.crossed) > c*loading.Seconds()/float64(e.prepared)
}

// fallBack ends the traffic between hosts, and returns the files that this rank
// must now prepare for its own.
func (e *exchange) fallBack() []Task {
	e.queue.StayOnHosts()
	return slices.DeleteFunc(e.fallback, func(t Task) bool { return e.queue.Crossed(t.File) })
}
