// Package job starts programs as a user would, and times them.
//
// Every job gets a fresh output folder, so nothing is ever resumed, and the
// folder is gone when the job's outcome is returned. Job and Layout are public
// through aliases in package bench, so their names must stay.
package job

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"allpairs/internal/sys/exit"
)

// gracePeriod is how long an interrupted program has to clean its scratch.
const gracePeriod = 30 * time.Second

// Command prepares a program that is asked to stop when ctx ends.
func Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, args[0], args[1:]...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = gracePeriod
	return cmd
}

// Time runs cmd and returns the seconds that it took by the clock. An error
// holds the end of what the program wrote to standard error.
func Time(ctx context.Context, cmd *exec.Cmd) (seconds float64, err error) {
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	start := time.Now()
	err = cmd.Run()
	seconds = time.Since(start).Seconds()
	if ctx.Err() != nil {
		return 0, context.Cause(ctx)
	}
	if err == nil {
		return seconds, nil
	}
	status := exit.Failed
	if ended, ran := errors.AsType[*exec.ExitError](err); !ran || ended.ExitCode() == exit.Refused {
		status = exit.Refused
	}
	tail := stderr.Bytes()[max(0, stderr.Len()-4096):]
	return 0, exit.With(status, errors.New(strings.TrimSpace(fmt.Sprintf("%v: %v\n%s", cmd, err, tail))))
}

// Output runs a program and returns what it wrote to standard output.
func Output(ctx context.Context, args ...string) (string, error) {
	var stdout strings.Builder
	cmd := Command(ctx, args...)
	cmd.Stdout = &stdout
	_, err := Time(ctx, cmd)
	return stdout.String(), err
}
