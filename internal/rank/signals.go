package rank

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"allpairs/internal/sys/exit"
)

// repeatWindow is how long after a signal another counts as a copy of it. Slurm
// sends SIGTERM twice, and Ctrl-C may come both directly and from the launcher.
const repeatWindow = time.Second

var errSignal = errors.New("stopped by")

// stopOnSignal returns a context that the first signal cancels, with an
// exit.Stopped cause. A second signal calls cleanUp and ends the process.
func stopOnSignal(parent context.Context, cleanUp func()) (_ context.Context, release func()) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(parent))
	stop := func(reason error) {
		cancel(exit.With(exit.Stopped, fmt.Errorf("%w; run the same command again to resume", reason)))
	}
	stopWithParent := func() { stop(fmt.Errorf("stopped: %w", context.Cause(parent))) }
	if parent.Err() != nil {
		stopWithParent()
	}
	detach := context.AfterFunc(parent, stopWithParent)

	signals := make(chan os.Signal, 4)
	// Taking SIGPIPE lets a job outlive the reader of its log.
	signal.Notify(signals, unix.SIGUSR1, unix.SIGTERM, unix.SIGINT, unix.SIGPIPE)
	if !signal.Ignored(unix.SIGHUP) { // as under nohup
		signal.Notify(signals, unix.SIGHUP)
	}
	go func() {
		var first time.Time
		for s := range signals {
			switch s := s.(syscall.Signal); {
			case s == unix.SIGPIPE:
			case first.IsZero():
				first = time.Now()
				stop(fmt.Errorf("%w %s", errSignal, unix.SignalName(s)))
			case s != unix.SIGUSR1 && time.Since(first) > repeatWindow:
				cleanUp()
				// Unlike SIGINT in a background job, this is never ignored.
				signal.Reset(unix.SIGTERM)
				unix.Kill(os.Getpid(), unix.SIGTERM)
			}
		}
	}()
	return ctx, func() {
		signal.Stop(signals)
		close(signals)
		detach()
		cancel(nil)
	}
}
