package comm

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"allpairs/internal/sys/exit"
)

// The contract of Comm is tested in package mpi, for both implementations.

func TestAgreeChoosesTheMostSevereError(t *testing.T) {
	stop, bad := exit.With(exit.Stopped, errors.New("stopped")), exit.Refuse(errors.New("bad file"))
	full := errors.New("disk full")
	for want, locals := range map[string][]error{
		"0 <nil>":             {nil, nil, nil},
		"75 stopped":          {ErrOutOfStep, nil, stop},
		"2 bad file":          {stop, bad, full},
		"1 disk full":         {full, bad, full},
		"1 rank 2: disk full": {stop, nil, full},
	} {
		var running sync.WaitGroup
		for rank, c := range InProcess(len(locals)) {
			running.Go(func() {
				// Agreeing again must change nothing.
				err := Agree(c, Agree(c, locals[rank]))
				if got := fmt.Sprint(exit.Status(err), " ", err); got != want {
					t.Errorf("rank %d of %v got %q, want %q", rank, locals, got, want)
				}
			})
		}
		running.Wait()
	}
}
