package schedule

import (
	"slices"
	"time"

	"allpairs/internal/engine/schedule/route"
	"allpairs/placement"
)

// MostWindows is the most windows that a State gives out.
const MostWindows = 17

// readiness decides when a rank starts on its pairs, and on how many.
type readiness struct {
	needs   []int        // the files that the rank's pairs name, in order
	present map[int]bool // by file: whether the rank has its item

	arrived int // the needs up to here are present, or bad
	started int // the pairs among those up to here are in earlier windows

	allowed bool   // to start at all
	last    Status // the rank's own, at its last window, or when it was first allowed one
}

// receive notes the items that are whole on a rank once some moves are made.
func (r *readiness) receive(rank int, moves []route.Move) {
	for _, m := range moves {
		if m.Off+m.Len == m.Size && slices.Contains(m.To, int32(rank)) {
			r.present[m.File] = true
		}
	}
}

// next returns the pairs whose files have arrived, or nil if they should wait.
func (r *readiness) next(c Config, now Status, isBad func(file int) bool) *Window {
	if !r.allowed {
		r.allowed, r.last.Elapsed = true, now.Elapsed
	}
	for r.arrived < len(r.needs) && (r.present[r.needs[r.arrived]] || isBad(r.needs[r.arrived])) {
		r.arrived++
	}
	if r.arrived == r.started || r.arrived < len(r.needs) && !r.worthStartingEarly(c, now) {
		return nil
	}
	w := &Window{Span: placement.Span{Lo: r.started, Hi: r.arrived}}
	for at, file := range r.needs[:r.arrived] {
		if isBad(file) {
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
	starved := !now.Saturated && now.Preparing-r.last.Preparing < waited*time.Duration(c.Preparers)/2
	return starved && !now.Comparing && waited > min(200*time.Millisecond, c.Checkpoint) &&
		(r.arrived-r.started)*(MostWindows-1) > len(r.needs)
}
