// Package clock measures a rank's time, phase by phase.
//
// Phases overlap, and ranks may share a process, so CPU time is read from the
// thread that does the work and not from the process.
package clock

import (
	"runtime"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"allpairs/internal/result/record"
)

// A Clock is safe for concurrent use.
type Clock struct {
	start time.Time

	mu     sync.Mutex
	phases map[record.Phase]*phaseTimer
}

type phaseTimer struct {
	record.Timing
	threads int     // how many are in the phase now
	since   float64 // when that last rose from none
}

// New starts a clock.
func New() *Clock { return &Clock{start: time.Now(), phases: map[record.Phase]*phaseTimer{}} }

// Restart forgets all times. Nothing else may be using the clock.
func (c *Clock) Restart() { c.start, c.phases = time.Now(), map[record.Phase]*phaseTimer{} }

// Started is when the clock began.
func (c *Clock) Started() time.Time { return c.start }

// Seconds is the time since then.
func (c *Clock) Seconds() float64 { return time.Since(c.start).Seconds() }

// Track charges the calling goroutine's time to a phase, until it calls stop.
func (c *Clock) Track(phase record.Phase) (stop func()) {
	runtime.LockOSThread()
	began := threadCPU()
	c.update(phase, func(a *phaseTimer, now float64) {
		if a.threads++; a.threads == 1 {
			a.since = now
		}
	})
	return func() {
		spent := threadCPU() - began
		runtime.UnlockOSThread()
		c.update(phase, func(a *phaseTimer, now float64) {
			a.CPU, a.End = a.CPU+spent.Seconds(), now
			if a.threads--; a.threads == 0 {
				a.Wall += now - a.since
			}
		})
	}
}

// Charge adds CPU time that was spent for a phase by another thread or process.
func (c *Clock) Charge(phase record.Phase, cpu time.Duration) {
	if cpu > 0 {
		c.update(phase, func(a *phaseTimer, _ float64) { a.CPU += cpu.Seconds() })
	}
}

func (c *Clock) update(phase record.Phase, change func(a *phaseTimer, now float64)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := c.Seconds()
	if c.phases[phase] == nil {
		c.phases[phase] = &phaseTimer{Timing: record.Timing{Start: now, End: now}}
	}
	change(c.phases[phase], now)
}

// Timings returns the times so far, of the phases that occurred and of any that are given.
func (c *Clock) Timings(always ...record.Phase) map[record.Phase]record.Timing {
	c.mu.Lock()
	defer c.mu.Unlock()
	timings := map[record.Phase]record.Timing{}
	for _, phase := range always {
		timings[phase] = record.Timing{}
	}
	for phase, a := range c.phases {
		timings[phase] = a.Timing
	}
	return timings
}

func threadCPU() time.Duration {
	var t unix.Timespec
	unix.ClockGettime(unix.CLOCK_THREAD_CPUTIME_ID, &t) // cannot fail for this clock
	return time.Duration(t.Nano())
}

// ChildrenCPU is the CPU time of the programs that this process has run.
func ChildrenCPU() time.Duration {
	u := usage(unix.RUSAGE_CHILDREN)
	return time.Duration(u.Utime.Nano() + u.Stime.Nano())
}

// PeakMemory is the most bytes that this process has had resident.
func PeakMemory() int64 { return usage(unix.RUSAGE_SELF).Maxrss << 10 }

func usage(who int) (u unix.Rusage) {
	unix.Getrusage(who, &u) // cannot fail for these callers
	return u
}
