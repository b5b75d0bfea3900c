// Package exit ties errors to exit statuses, and has each error printed once.
package exit

import (
	"errors"
	"fmt"
	"io"
)

// The exit statuses. Scripts depend on them.
const (
	OK      = 0
	Failed  = 1  // some pairs or tasks failed, or the machine did
	Refused = 2  // bad input or usage: running the same command again will not help
	Stopped = 75 // interrupted after a checkpoint: the same command resumes
)

type statusError struct {
	error
	status   int
	reported bool
}

func (e statusError) Unwrap() error { return e.error }

// With gives err an exit status. It returns nil for nil.
func With(status int, err error) error {
	if err == nil {
		return nil
	}
	return statusError{error: err, status: status}
}

// Refuse marks err as the user's to fix. It returns nil for nil.
func Refuse(err error) error { return With(Refused, err) }

// Status returns the exit status for err: Failed, unless err was given another.
func Status(err error) int {
	if err == nil {
		return OK
	}
	if e, ok := errors.AsType[statusError](err); ok {
		return e.status
	}
	return Failed
}

// HasStatus reports whether err was given a status.
func HasStatus(err error) bool {
	_, ok := errors.AsType[statusError](err)
	return ok
}

// Reported says whether Report has seen err.
func Reported(err error) bool {
	e, ok := errors.AsType[statusError](err)
	return ok && e.reported
}

// Report prints err unless it has been reported, and returns it marked as such.
func Report(w io.Writer, err error) error {
	if err == nil || Reported(err) {
		return err
	}
	fmt.Fprintln(w, "allpairs:", err)
	return statusError{error: err, status: Status(err), reported: true}
}
