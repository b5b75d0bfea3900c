package rank

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"allpairs/internal/sys/exit"
	"allpairs/spmd/comm"
	"allpairs/spmd/mpi"
)

// NoLibrary, as the MPI library, makes a process work alone whatever started it.
const NoLibrary = "none"

// MPILibrary returns the library that the user has named, if any.
func (o Options) MPILibrary() string { return cmp.Or(o.Library, os.Getenv("ALLPAIRS_MPI_LIBRARY")) }

func (p *process) runLaunched(ctx context.Context, launch mpi.Launch) error {
	c, err := p.join(launch)
	if err != nil {
		return p.reportOncePerNode(launch, cmp.Or(p.declined, err))
	}
	p.mpi = c
	err = p.runRank(ctx, c)
	if p.aborted.Load() {
		return err
	}
	if err != nil && launch.DropsStatusAfterSignal() {
		abortIfSignalled(ctx, c, exit.Status(err))
	}
	return cmp.Or(err, exit.Report(p.Log, p.nameHosts(c.Close())))
}

// nameHosts adds the hosts to the error of a damaged message, since MPI knows only ranks.
func (p *process) nameHosts(err error) error {
	damage, ok := errors.AsType[interface {
		error
		Ranks() (from, to int)
	}](err)
	if !ok {
		return err
	}
	from, to := damage.Ranks()
	if min(from, to) < 0 || max(from, to) >= len(p.members) {
		return err
	}
	return fmt.Errorf("between %s and %s: %w", p.members[from].Host, p.members[to].Host, err)
}

// lastWords is how long a launcher gets to pass on a message before Abort.
const lastWords = 200 * time.Millisecond

// abortIfSignalled keeps a job that a signal cut short from passing for a success.
func abortIfSignalled(ctx context.Context, c *mpi.Comm, status int) {
	mine := errors.Is(context.Cause(ctx), errSignal)
	signalled, err := comm.Collect(c, 0, mine)
	if slices.Contains(signalled, true) || err != nil && mine {
		time.Sleep(lastWords)
		c.Abort(status)
	}
}

func (p *process) join(launch mpi.Launch) (*mpi.Comm, error) {
	if p.Ranks != 0 {
		return nil, exit.Refuse(fmt.Errorf("--ranks is for runs without a launcher, and %s started this one; "+
			"leave it out, and give the launcher -n", launch.Name))
	}
	o := mpi.Options{Library: p.MPILibrary(), Log: p.Log}
	if p.declined != nil {
		o.Patience = time.Minute // printing once is not worth a long wait
	}
	if text := os.Getenv("ALLPAIRS_RANK_TIMEOUT"); text != "" {
		var err error
		if o.Patience, err = time.ParseDuration(text); err != nil || o.Patience < time.Second {
			return nil, exit.Refuse(fmt.Errorf("ALLPAIRS_RANK_TIMEOUT is %q; write a second or more, like 90s or 30m", text))
		}
	}
	return mpi.Open(launch, o)
}

// reportOncePerNode prints an error that came before the ranks could talk. All
// ranks of a node meet the same one, though other nodes may not.
func (p *process) reportOncePerNode(launch mpi.Launch, err error) error {
	if launch.LocalRank == 0 {
		return exit.Report(p.Log, err)
	}
	time.Sleep(time.Second) // the launcher may kill the rank that prints as soon as this one exits
	return exit.Report(io.Discard, err)
}
