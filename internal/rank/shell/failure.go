package shell

import (
	"fmt"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Failure says how a command went wrong.
type Failure struct {
	Cause  string // "exit status 3"
	Stderr string // its end

	// OfHost says that a program is missing, or was killed as for want of memory.
	OfHost bool

	TimedOut bool
}

func (f *Failure) Error() string {
	if f.Stderr == "" {
		return f.Cause
	}
	return f.Cause + "; stderr: " + f.Stderr
}

func describe(status syscall.WaitStatus) string {
	if status.Signaled() {
		return "killed by " + unix.SignalName(status.Signal())
	}
	text := fmt.Sprintf("exit status %d", status.ExitStatus())
	if name := unix.SignalName(signalOf(status)); name != "" {
		text += " (" + name + ")"
	}
	return text
}

// signalOf returns the signal that ended the shell, or the program that it ran, or 0.
func signalOf(status syscall.WaitStatus) syscall.Signal {
	if status.Signaled() {
		return status.Signal()
	}
	return syscall.Signal(max(status.ExitStatus()-128, 0))
}

// isHostsFault knows that a shell gives 126 or 127 for a program that it cannot start.
func isHostsFault(status syscall.WaitStatus) bool {
	return status.ExitStatus() == 126 || status.ExitStatus() == 127 || signalOf(status) == syscall.SIGKILL
}

// isStopSignal reports whether Slurm may have sent s to every process of the job.
func isStopSignal(s syscall.Signal) bool {
	return s == syscall.SIGTERM || s == syscall.SIGUSR1 || s == syscall.SIGINT || s == syscall.SIGHUP
}

const tailBytes = 2000

// A tail keeps the end of what is written to it.
type tail struct {
	data []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.data = append(t.data, p...)
	if extra := len(t.data) - tailBytes; extra > 0 {
		t.data, t.cut = t.data[:copy(t.data, t.data[extra:])], true
	}
	return len(p), nil
}

func (t *tail) String() string {
	text := strings.TrimSpace(strings.ToValidUTF8(string(t.data), "?"))
	if t.cut {
		return "..." + text
	}
	return text
}
