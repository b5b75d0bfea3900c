package mpi

import (
	"fmt"
	"runtime"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A request is an operation that the library has begun. It keeps the Go memory
// that the library uses pinned until it is released.
type request struct {
	handle uintptr // MPICH uses the low half
	done   int32
	status status
	pins   runtime.Pinner
	types  []uintptr // to free on release
}

// A status has room for the MPI_Status of either family.
type status [8]int32

// pin returns the address of s, which stays valid as long as the request.
func pin[T any](r *request, s []T) uintptr {
	if len(s) == 0 {
		s = make([]T, 1) // libraries reject a null buffer, and two at one address
	}
	r.pins.Pin(&s[0])
	return uintptr(unsafe.Pointer(&s[0]))
}

// begin calls a non-blocking function, which takes the request as its last argument.
func (c *Comm) begin(r *request, name string, args ...uintptr) error {
	r.pins.Pin(r)
	return c.lib.call(name, append(args, uintptr(unsafe.Pointer(&r.handle)))...)
}

// complete begins an operation, waits for it and releases it.
func (c *Comm) complete(r *request, longest time.Duration, name string, args ...uintptr) error {
	defer c.release(r)
	if err := c.begin(r, name, args...); err != nil {
		return err
	}
	return c.await(longest, func() (bool, error) { return c.test(r) })
}

// test lets the library work, and says whether r has finished.
func (c *Comm) test(r *request) (bool, error) {
	if r.done != 0 {
		return true, nil
	}
	err := c.lib.call("Test", uintptr(unsafe.Pointer(&r.handle)), uintptr(unsafe.Pointer(&r.done)), uintptr(unsafe.Pointer(&r.status)))
	return r.done != 0, err
}

func (c *Comm) release(r *request) {
	if r.handle != 0 && r.done == 0 {
		// A slow peer may yet write to its buffers, so Go must never reuse them.
		c.abandoned = append(c.abandoned, r)
		return
	}
	for i := range r.types {
		c.lib.call("Type_free", uintptr(unsafe.Pointer(&r.types[i])))
	}
	r.pins.Unpin()
}

// MPI's own waits burn a core. Ours poll a few times, and then sleep for
// half of the time waited so far: quick answers come quickly, and long waits
// cost next to nothing.
const (
	polls         = 4 // an operation may need several calls to get through its steps
	minSleep      = 20 * time.Microsecond
	transferSleep = 500 * time.Microsecond // the longest while data flow, so that buffers do not stay full
	maxSleep      = 10 * time.Millisecond  // the longest while other ranks are at work

	// A poll that takes this long has moved data, and there may be more.
	busyPoll = 15 * time.Microsecond
)

// await calls finished until it says yes, with sleeps no longer than longest.
func (c *Comm) await(longest time.Duration, finished func() (bool, error)) error {
	var waited, idle time.Duration
	for waited < c.patience {
		start := time.Now()
		for poll := 0; poll < polls; poll++ {
			before := time.Now()
			if done, err := finished(); done || err != nil {
				return err
			}
			if longest == transferSleep && time.Since(before) > busyPoll && time.Since(start) < time.Second {
				poll, idle = -1, 0
			}
		}
		// Go's own timers would round this up to a millisecond.
		pause := unix.NsecToTimespec(int64(min(max(idle/2, minSleep), longest)))
		asleep := time.Now()
		unix.Nanosleep(&pause, nil)
		idle += time.Since(asleep)
		waited += min(time.Since(start), time.Second) // a job that was suspended has not been waiting
	}
	return fmt.Errorf("no answer from the other ranks for %v: one has probably died, or its node has; "+
		"run the same command again to resume", c.patience)
}
