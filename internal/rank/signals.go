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

type urgentKey struct{}

// Urgent returns a context that is cancelled with a body's ctx, except by SIGUSR1.
// That signal warns of a time limit, and so leaves a little time to finish work.
func Urgent(ctx context.Context) context.Context {
	if urgent, ok := ctx.Value(urgentKey{}).(context.Context); ok {
		return urgent
	}
	return ctx
}

// stopOnSignal returns a context that the first signal cancels, with an
// exit.Stopped cause. A second signal, not counting SIGUSR1, calls cleanUp and
// ends the process.
func stopOnSignal(parent context.Context, cleanUp func()) (_ context.Context, release func()) {
	urgent, cancelUrgent := context.WithCancelCause(context.WithoutCancel(parent))
	ctx, cancel := context.WithCancelCause(context.WithValue(urgent, urgentKey{}, urgent))
	stopped := func(reason error) error {
		return exit.With(exit.Stopped, fmt.Errorf("%w; run the same command again to resume", reason))
	}
	stopWithParent := func() { cancelUrgent(stopped(fmt.Errorf("stopped: %w", context.Cause(parent)))) }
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
			s := s.(syscall.Signal)
			switch reason := stopped(fmt.Errorf("%w %s", errSignal, unix.SignalName(s))); {
			case s == unix.SIGPIPE:
			case s == unix.SIGUSR1:
				cancel(reason)
			case first.IsZero():
				first = time.Now()
				cancelUrgent(reason)
			case time.Since(first) > repeatWindow:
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
		cancelUrgent(nil)
	}
}
