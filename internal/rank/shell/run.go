package shell

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// epilogue returns what follows a script. It keeps the shell alive, to die of a
// signal that the program itself might answer with status 0. Like any shell, it
// gives a pipeline the status of its last program, so that `diff | wc` succeeds;
// but not when another was missing or killed, other than by a closed pipe.
func epilogue(script string) string {
	if !strings.Contains(script, "|") {
		return "\n\nexit" // the loop below is a measurable part of the shell's cost
	}
	return `

set -- $? "${PIPESTATUS[@]}"; for s; do if ((s >= 126 && s != 141)); then exit $s; fi; done; exit $1`
}

// A Runner runs commands, any number at once.
type Runner struct {
	bash    string
	env     []string
	timeout time.Duration
	guard   func() (*guard, error)
	turns   chan struct{}

	outputGrace time.Duration // how long output may stay open once the shell has ended
	signalGrace time.Duration // how long a job's stop signal may reach us after reaching a command
}

// NewRunner returns a runner for commands that may each use so many threads,
// and take so long. A timeout of zero is none.
func NewRunner(threads int, timeout time.Duration) (*Runner, error) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		return nil, fmt.Errorf("commands are run by bash: %w", err)
	}
	// Of two settings the later counts, so the user's own wins.
	env := append([]string{"OMP_NUM_THREADS=" + strconv.Itoa(threads)}, childEnv()...)
	return &Runner{
		bash: bash, env: env, timeout: timeout, outputGrace: 2 * time.Second, signalGrace: 2 * time.Second,
		guard: sync.OnceValues(func() (*guard, error) { return startGuard(bash) }),
		turns: make(chan struct{}, mostAtOnce()),
	}, nil
}

// childEnv returns the environment without the launcher's variables. With
// them, a child that uses MPI would try to join this job, and fail or hang.
func childEnv() []string {
	prefixes := []string{"OMPI_", "PMIX_", "PMI_", "PRTE_", "HYDRA_", "HYDI_", "MPI_LOCAL", "MV2_COMM_WORLD_", "MVP_COMM_WORLD_", "PALS_", "SLURM_"}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(variable, p) })
	})
}

// Turn waits until the limit on open files has room for one more command, and
// for the few files that its caller needs. The result gives that room back.
func (r *Runner) Turn() (end func()) {
	r.turns <- struct{}{}
	return func() { <-r.turns }
}

func mostAtOnce() uint64 {
	const reserved, each, plenty = 32, 10, 1 << 20
	var limit unix.Rlimit
	if unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) != nil {
		return plenty
	}
	return min((max(limit.Cur, reserved+each)-reserved)/each, plenty)
}

// A Call is one use of a template.
type Call struct {
	Template *Template
	Values   Values    // "tmp" is also the command's TMPDIR
	Dir      string    // "" is this process's working folder
	Stdout   io.Writer // nil discards

	// Accept, if not nil, checks what a command that succeeded has made. Its
	// error becomes the cause of a Failure.
	Accept func() error

	CPU *time.Duration // if not nil, receives the processor time that the command used
}

// Run runs a command to its end. The error is a *Failure if the command is at
// fault, and ctx's cause if the job is being stopped.
func (r *Runner) Run(ctx context.Context, call Call) error {
	cmd, err := r.command(call)
	if err != nil {
		return err
	}
	var stderr tail
	end, err := r.supervise(ctx, cmd, cmp.Or(call.Stdout, io.Discard), &stderr)
	if err != nil {
		return err
	}

	if call.CPU != nil {
		*call.CPU = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	}
	status := cmd.ProcessState.Sys().(syscall.WaitStatus)
	if isStopSignal(signalOf(status)) {
		select {
		case <-ctx.Done():
		case <-time.After(r.signalGrace):
		}
	}
	cause := describe(status)
	switch {
	case ctx.Err() != nil:
		return context.Cause(ctx)
	case end.writeErr != nil:
		return fmt.Errorf("saving the command's output: %w", end.writeErr)
	case cmd.ProcessState.Success() && end.early:
		// Its result was probably still to come, and must not pass for an empty one.
		cause = "it ended before a program that it put in the background; add wait to the command"
	case cmd.ProcessState.Success() && call.Accept == nil:
		return nil
	case cmd.ProcessState.Success():
		if err = call.Accept(); err == nil {
			return nil
		}
		cause = err.Error()
	case end.timedOut:
		cause = fmt.Sprintf("timed out after %v", r.timeout)
	}
	return &Failure{Cause: cause, Stderr: stderr.String(), OfHost: isHostsFault(status) && !end.timedOut, TimedOut: end.timedOut}
}

func (r *Runner) command(call Call) (*exec.Cmd, error) {
	script, err := call.Template.script(call.Values)
	if err != nil {
		return nil, err
	}
	// Without --norc, bash reads ~/.bashrc on hosts that were reached by ssh.
	cmd := exec.Command(r.bash, "--norc", "-c", script+epilogue(script), "bash")
	cmd.Dir, cmd.Env = call.Dir, slices.Clone(r.env)
	for name, value := range call.Values {
		cmd.Env = append(cmd.Env, variable(name)+"="+value)
	}
	if tmp, ok := call.Values["tmp"]; ok {
		cmd.Env = append(cmd.Env, "TMPDIR="+tmp)
	}
	// Pdeathsig covers the moment before the guard has heard of the group.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGKILL}
	return cmd, nil
}

// An outcome is what a command's exit status does not tell.
type outcome struct {
	timedOut bool
	early    bool  // it printed nothing, and a program that it started was still running
	writeErr error // from writing its standard output
}

// supervise runs cmd, and ends its process group when it exits, times out or is cancelled.
func (r *Runner) supervise(ctx context.Context, cmd *exec.Cmd, stdout, stderr io.Writer) (outcome, error) {
	if ctx.Err() != nil {
		return outcome{}, context.Cause(ctx)
	}
	guard, err := r.guard()
	if err != nil {
		return outcome{}, err
	}
	out, err := newPipe(stdout)
	if err != nil {
		return outcome{}, err
	}
	defer out.w.Close()
	log, err := newPipe(stderr)
	if err != nil {
		return outcome{}, err
	}
	defer log.w.Close()
	cmd.Stdout, cmd.Stderr = out.w, log.w

	// Pdeathsig fires when the starting thread ends, so keep that thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	if err := start(cmd); err != nil {
		return outcome{}, err
	}
	group := cmd.Process.Pid
	forget := guard.watch(group)
	defer forget()
	kill := func() { unix.Kill(-group, unix.SIGKILL) }
	defer kill()

	if r.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.timeout)
		defer cancel()
	}
	cancelKill := context.AfterFunc(ctx, kill)
	err = cmd.Wait()
	deadline := time.Now().Add(r.outputGrace)
	out.finish(deadline)
	log.finish(deadline)
	killed := !cancelKill()
	if cmd.ProcessState == nil {
		return outcome{}, err
	}
	return outcome{
		timedOut: killed && errors.Is(ctx.Err(), context.DeadlineExceeded),
		early:    out.bytes == 0 && (out.held || log.held),
		writeErr: out.err,
	}, nil
}

// start starts cmd with no open files but its own three. Launchers and MPI
// libraries open theirs to be inherited, and do so at any time.
func start(cmd *exec.Cmd) error {
	open, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		return err
	}
	for _, entry := range open {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			unix.CloseOnExec(fd)
		}
	}
	return cmd.Start()
}
