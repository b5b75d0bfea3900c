package job

import (
	"runtime"
	"time"

	"golang.org/x/sys/unix"
)

// inLongTurns calls run so that the programs it starts keep a core for as long at a
// time as Linux allows, instead of about 3 ms. Ranks that take turns on a core push
// each other out of its caches, and then spend CPU time that real nodes would not.
func inLongTurns(run func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // never unlocked, so that the thread ends, and its setting with it
		if now, err := unix.SchedGetAttr(0, 0); err == nil && now.Policy == unix.SCHED_NORMAL {
			// Before Linux 6.12 only the policy counts. If this fails, the projection errs towards slow.
			unix.SchedSetAttr(0, &unix.SchedAttr{Policy: unix.SCHED_BATCH, Nice: now.Nice, Runtime: uint64(100 * time.Millisecond)}, 0)
		}
		run()
	}()
	<-done
}
