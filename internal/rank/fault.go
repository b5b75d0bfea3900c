package rank

import (
	"errors"
	"syscall"

	"allpairs/internal/sys/exit"
	"allpairs/spmd/comm"
)

// A hostError says where it happened, because whoever has to fix a machine needs to know which.
type hostError struct {
	host string
	err  error
}

func (e hostError) Error() string { return "on " + e.host + ": " + e.err.Error() }
func (e hostError) Unwrap() error { return e.err }

// OnThisHost puts the name of this rank's host before an error.
func (rt *Runtime) OnThisHost(err error) error { return hostError{rt.Self().Host, err} }

// Agree is comm.Agree, which also names the host of a failure. Of rank 0's
// failures only the system's are a host's: the rest are verdicts on the whole job.
func (rt *Runtime) Agree(local error) error {
	_, named := errors.AsType[hostError](local)
	_, fromSystem := errors.AsType[syscall.Errno](local)
	if exit.Status(local) == exit.Failed && !named && len(rt.Hosts) > 1 && (fromSystem || !rt.IsRoot()) {
		local = rt.OnThisHost(local)
	}
	return comm.Agree(rt, local)
}
