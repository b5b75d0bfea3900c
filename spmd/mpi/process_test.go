package mpi

import (
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"strings"
	"testing"
	"time"
	"weak"

	"golang.org/x/sys/unix"
)

func TestGoAndTheLibraryLeaveEachOtherAlone(t *testing.T) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, unix.SIGUSR1)
	defer signal.Stop(signals)
	onRanks(t, 2, func(t testing.TB, c *Comm) {
		// A foreign handler is fatal when it interrupts Go code.
		unix.Kill(os.Getpid(), unix.SIGUSR1)
		for len(signals) == 0 {
			runtime.Gosched()
		}
		if !recovers(func() { _ = *nowhere() }) {
			t.Error("a nil pointer did not panic")
		}
		out, err := exec.Command("ls", "-l", "/proc/self/fd").Output()
		if err != nil || strings.Contains(string(out), "socket:") {
			t.Errorf("a child has these descriptors, error %v:\n%s", err, out)
		}
		if launch, _ := Detect(); c.Rank() == 0 {
			if _, err := Open(launch, Options{}); err == nil || !strings.Contains(err.Error(), "only once") {
				t.Errorf("opening again gave %v", err)
			}
		}
		if c.Barrier() != nil || c.CPU() <= 0 {
			t.Errorf("the MPI thread has used %v", c.CPU())
		}
	})
}

func TestBuffersOutliveAWaitThatWasGivenUp(t *testing.T) {
	onRanks(t, 1, func(t testing.TB, c *Comm) {
		patience, r, buffer := c.patience, new(request), make([]byte, 100)
		address, alive := pin(r, buffer), weak.Make(&buffer[0])
		c.within(patience, func() error {
			c.patience = time.Millisecond
			defer func() { c.patience = patience }()
			return c.complete(r, transferSleep, "Irecv", address, 100, c.lib.byteType, 0, uintptr(tagFor(len("late")+checksumSize)), c.lib.world)
		})
		runtime.GC()
		if alive.Value() == nil {
			t.Fatal("the buffer was freed while the library could write to it")
		}
		if err := c.Send(0, []byte("late")); err != nil {
			t.Error(err)
		}
	})
}

//go:noinline
func nowhere() *int { return nil }

func recovers(f func()) (panicked bool) {
	defer func() { panicked = recover() != nil }()
	f()
	return false
}
