package comm

import (
	"errors"
	"fmt"
	"slices"

	"allpairs/internal/sys/exit"
)

// Agree gives every rank the error of the lowest rank that has one, or nil. A
// failure comes before a request to stop. Only the message and the exit status
// travel, so ranks that must act alike look at nothing else.
func Agree(c Comm, local error) error {
	outcomes, err := Pool(c, outcomeOf(local))
	if err != nil {
		return err
	}
	worst := slices.MaxFunc(outcomes, func(a, b outcome) int { return int(a.Severity - b.Severity) })
	if worst.Severity == fine {
		return nil
	}
	rank := slices.Index(outcomes, worst)
	if rank != c.Rank() {
		local = exit.With(worst.Status, errors.New(worst.Message))
	}
	// Whoever has to fix a machine needs to know which.
	if worst.Status == exit.Failed && rank != 0 {
		return fmt.Errorf("rank %d: %w", rank, local)
	}
	return local
}

type outcome struct {
	Severity severity
	Status   int
	Message  string
}

type severity int

const (
	fine      severity = iota
	outOfStep          // only ever the effect of another rank's error
	stopped
	failed
)

func outcomeOf(err error) outcome {
	if err == nil {
		return outcome{}
	}
	o := outcome{failed, exit.Status(err), err.Error()}
	if errors.Is(err, ErrOutOfStep) {
		o.Severity = outOfStep
	} else if o.Status == exit.Stopped {
		o.Severity = stopped
	}
	return o
}
