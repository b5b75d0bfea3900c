// Package mpi is a comm.Comm on the site's MPI library, which it loads at run
// time: one binary serves Open MPI and the MPICH family, with no C compiler.
//
// Every foreign call is made on one OS thread. Between MPI_Init and
// MPI_Finalize none of them blocks, so that waiting can sleep and give up. No
// message is longer than 256 MiB, because counts have 32 bits and overflow
// silently. Every message is verified against an XXH3 checksum, in the buffer from
// which it will be used, and a rank that finds damage tells the others in their
// next collective call.
//
// The existing Go binding, gompi, is not used: it is not available to our builds,
// and it has no gather. Another binding would have to replace most of this package,
// because Comm also promises messages of any length, waiting that does not spin,
// and an error instead of a hang when ranks are out of step or lost.
//
// It is exported for allpairs's own use and keeps working, but package spmd is
// the supported API.
package mpi

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"allpairs/internal/sys/exit"
	"allpairs/spmd/comm"
)

// Options adjust Open. A zero value asks for the default.
type Options struct {
	// Library is the file to load, in place of the launcher's usual one.
	Library string

	// Patience is how long a call waits for the other ranks before it takes
	// one for lost. The default is ten minutes.
	Patience time.Duration

	// Log takes advice that cannot wait for an error. Nil drops it.
	Log io.Writer
}

const (
	maxMessage = 256 << 20

	// exitTimeout bounds MPI_Finalize and MPI_Abort, which are known to hang.
	exitTimeout = 10 * time.Second
)

// Comm is this process's place in MPI_COMM_WORLD.
type Comm struct {
	lib        *library
	rank, size int
	patience   time.Duration
	maxMessage int
	thread     int // the MPI thread's id

	work      chan func() // for the MPI thread, which alone touches what follows
	broken    error
	outbox    []*request
	abandoned []*request // unfinished when the job broke

	// These count calls, and messages by peer, for their checksums.
	entered, alltoalls uint64
	sent, received     map[int]uint64

	found  *damageError // by this rank
	damage error        // that all ranks know of
}

// Open joins the job that launch describes. A process can do so only once.
func Open(launch Launch, o Options) (*Comm, error) {
	c := &Comm{patience: cmp.Or(o.Patience, 10*time.Minute), maxMessage: maxMessage, work: make(chan func()),
		sent: map[int]uint64{}, received: map[int]uint64{}}
	go c.serve()
	err := c.within(c.patience, func() error { return c.start(launch, o) })
	if errors.Is(err, errTimeout) {
		err = fmt.Errorf("MPI did not start within %v: another rank has probably failed", c.patience)
	}
	if err != nil {
		close(c.work)
		return nil, err
	}
	return c, nil
}

func (c *Comm) start(launch Launch, o Options) (err error) {
	c.thread = unix.Gettid()
	defer saveSignalHandlers()()
	defer setLibraryVariables()()
	defer hideDescriptors()
	refuse := func(err error) error { return exit.Refuse(fmt.Errorf("%w; %s", err, launch.remedy(c.lib))) }

	if c.lib, err = findLibrary(launch, o.Library); err != nil {
		return refuse(err)
	}
	if err := c.lib.checkBefore(launch); err != nil {
		return refuse(err)
	}
	if launch.slurm && c.lib.family == openMPI && !slices.Contains(launch.families, openMPI) && launch.rank == 0 && o.Log != nil {
		// Few builds can do this, and the rest end the process inside MPI_Init.
		fmt.Fprintln(o.Log, "warning: if Open MPI fails to start, use srun --mpi=pmix")
	}
	var started, threading, rank, size int32
	if err := c.lib.call("Initialized", uintptr(unsafe.Pointer(&started))); err != nil || started != 0 {
		return cmp.Or(err, errors.New("MPI starts only once in a process, so a launched program can run only one job"))
	}
	const threadFunneled = 1
	if err := c.lib.call("Init_thread", 0, 0, threadFunneled, uintptr(unsafe.Pointer(&threading))); err != nil {
		return refuse(err)
	}
	if err := errors.Join(
		c.lib.call("Comm_set_errhandler", c.lib.world, c.lib.errorsReturn),
		c.lib.call("Comm_rank", c.lib.world, uintptr(unsafe.Pointer(&rank))),
		c.lib.call("Comm_size", c.lib.world, uintptr(unsafe.Pointer(&size))),
	); err != nil {
		return err
	}
	if c.rank, c.size = int(rank), int(size); !launch.fits(c.size) {
		c.lib.call("Finalize")
		return refuse(fmt.Errorf("%s (%s) cannot join the ranks that %s started, and would run them as separate copies",
			c.lib.version, c.lib.path, launch.Name))
	}
	return nil
}

// serve is the MPI thread.
func (c *Comm) serve() {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread() // or the thread would end, with the library's state on it
	for {
		// A message leaves only while the library is being called.
		var tick <-chan time.Time
		if len(c.outbox) > 0 && c.broken == nil {
			tick = time.After(maxSleep)
		}
		select {
		case f, open := <-c.work:
			if !open {
				return
			}
			f()
		case <-tick:
			c.broken = c.reap()
		}
	}
}

// do runs f on the MPI thread, unless an earlier call has failed.
func (c *Comm) do(f func() error) error {
	result := make(chan error)
	c.work <- func() {
		if c.broken == nil {
			c.broken = f()
		}
		err := c.broken
		if errors.Is(err, comm.ErrOutOfStep) || err == c.damage {
			c.broken = nil
		}
		result <- err
	}
	return <-result
}

// carry is do for a call that carries data, which fails once damage has been announced.
func (c *Comm) carry(f func() error) error {
	return c.do(func() error {
		if c.damage != nil {
			return c.damage
		}
		err := f()
		if err == nil || errors.Is(err, comm.ErrOutOfStep) {
			return cmp.Or(c.damage, err)
		}
		return err
	})
}

var errTimeout = errors.New("the MPI library did not return")

// within runs a blocking call on the MPI thread, and gives up on it after limit.
func (c *Comm) within(limit time.Duration, f func() error) error {
	result := make(chan error, 1)
	c.work <- func() { result <- f() }
	select {
	case err := <-result:
		return err
	case <-time.After(limit):
		return errTimeout
	}
}

func (c *Comm) Rank() int { return c.rank }
func (c *Comm) Size() int { return c.size }

// Version names the library, as in "Open MPI v4.1.4".
func (c *Comm) Version() string { return c.lib.version }

// CPU returns the processor time that communication has taken so far.
func (c *Comm) CPU() time.Duration {
	var used unix.Timespec
	unix.ClockGettime(int32(^c.thread<<3|6), &used) // the kernel's number for that thread's clock
	return time.Duration(used.Nano())
}

// Close leaves the job. It is collective, and drops messages that were not taken.
// A launcher may kill all ranks once one exits, so finish all output first.
func (c *Comm) Close() error {
	var lateDamage error
	if err := c.do(func() (err error) {
		if lateDamage, err = c.lastMeeting(); err != nil {
			return err
		}
		return c.drain()
	}); err != nil {
		return err
	}
	defer close(c.work)
	defer saveSignalHandlers()()
	// All ranks have finished, so a Finalize that hangs loses nothing.
	if err := c.within(exitTimeout, func() error { return c.lib.call("Finalize") }); !errors.Is(err, errTimeout) {
		return cmp.Or(lateDamage, err)
	}
	return lateDamage
}

// lastMeeting waits for all ranks to close, and returns any damage that comes to
// light only now. That of this very meeting is known only to the rank that found it.
func (c *Comm) lastMeeting() (damage, err error) {
	known := c.damage != nil
	for err = comm.ErrOutOfStep; errors.Is(err, comm.ErrOutOfStep); {
		_, err = c.enter(header{call: closing})
	}
	switch {
	case known:
	case c.damage != nil && c.rank != 0:
		damage = exit.Report(io.Discard, c.damage) // rank 0 prints it
	case c.damage != nil:
		damage = c.damage
	case c.found != nil:
		damage = c.found
	}
	return damage, err
}

// Abort asks the launcher to end every rank. It returns only if that fails.
func (c *Comm) Abort(status int) {
	c.within(exitTimeout, func() error { return c.lib.call("Abort", c.lib.world, uintptr(status)) })
}
