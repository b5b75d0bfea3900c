package schedule

import (
	"slices"
	"time"

	"allpairs/internal/engine/schedule/route"
	"allpairs/placement"
)

// mostWindows is the most windows that a State gives out.
const mostWindows = 17

// readiness decides when a rank starts on its pairs, and on how many. With slices,
// the ranks of a team must decide alike, so each follows the items of all.
type readiness struct {
	needs []int              // the files that the rank's pairs name, in order
	team  []int              // the ranks that have those pairs
	items map[int]*itemState // by file, for those in needs

	arrived int // the needs up to here are on all ranks of the team, or bad
	started int // the pairs among those up to here are in earlier windows

	allowed bool   // to start at all
	last    Status // at the last window, or when one was first allowed
}

type itemState struct {
	size    int64
	holders int // in the team
}

func newReadiness(needs, team []int) readiness {
	r := readiness{needs: needs, team: team, items: make(map[int]*itemState, len(needs))}
	for _, file := range needs {
		r.items[file] = new(itemState)
	}
	return r
}

func (r *readiness) prepared(rank int, o Outcome) {
	if item := r.items[o.File]; item != nil {
		if item.size = o.Size; slices.Contains(r.team, rank) {
			item.holders++
		}
	}
}

// receive notes the items that are complete on the team's ranks once some moves are made.
func (r *readiness) receive(moves []route.Move) {
	for _, m := range moves {
		if item := r.items[m.File]; item != nil && m.Off+m.Len == m.Size {
			for _, to := range m.To {
				if slices.Contains(r.team, int(to)) {
					item.holders++
				}
			}
		}
	}
}

// next returns the pairs whose files have arrived, or nil if they should wait.
func (r *readiness) next(c Config, statuses []Status, isBad func(file int) bool) *Window {
	now := statuses[r.team[0]] // it speaks for the team
	if !r.allowed {
		r.allowed, r.last.Elapsed = true, now.Elapsed
	}
	for r.arrived < len(r.needs) && (r.items[r.needs[r.arrived]].holders >= len(r.team) || isBad(r.needs[r.arrived])) {
		r.arrived++
	}
	if r.arrived == r.started || r.arrived < len(r.needs) && !r.worthStartingEarly(c, now) {
		return nil
	}
	w := &Window{Span: placement.Span{Lo: r.started, Hi: r.arrived}}
	for at, file := range r.needs[:r.arrived] {
		if w.Sizes = append(w.Sizes, r.items[file].size); isBad(file) {
			w.Bad = append(w.Bad, at)
		}
	}
	r.started, r.last = r.arrived, now
	return w
}

// worthStartingEarly reports whether the rank's CPUs are waiting on storage or
// the network. A kernel pays for each file of each block, so while they are
// busy preparing, one large block later beats several small ones now.
func (r *readiness) worthStartingEarly(c Config, now Status) bool {
	waited := now.Elapsed - r.last.Elapsed
	starved := !now.Saturated && now.Preparing-r.last.Preparing < waited*time.Duration(now.Preparers)/2
	return starved && !now.Comparing && waited > min(200*time.Millisecond, c.Checkpoint) &&
		(r.arrived-r.started)*(mostWindows-1) > len(r.needs)
}
