package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"allpairs/internal/test/testbed"
)

func newRunner(t *testing.T, timeout time.Duration) *Runner {
	t.Helper()
	r, err := NewRunner(1, timeout)
	if err != nil {
		t.Fatal(err)
	}
	// No test may depend on how quickly the machine gets to a process.
	r.outputGrace, r.signalGrace = time.Hour, time.Hour
	return r
}

// impatientRunner does not wait for output that a background program holds open.
func impatientRunner(t *testing.T) *Runner {
	r := newRunner(t, 0)
	r.outputGrace = 0
	return r
}

func failureOf(t *testing.T, err error) *Failure {
	t.Helper()
	failure, ok := errors.AsType[*Failure](err)
	if !ok {
		t.Fatalf("got %v, want a Failure", err)
	}
	return failure
}

// pidIn waits for a command to write a process id to a file.
func pidIn(t *testing.T, path string) (pid int) {
	t.Helper()
	testbed.Await(t, "the command starts", func() bool {
		text, _ := os.ReadFile(path)
		_, err := fmt.Sscanf(string(text), "%d\n", &pid)
		return err == nil
	})
	return pid
}

func awaitDeath(t *testing.T, pid int) {
	t.Helper()
	testbed.Await(t, fmt.Sprintf("process %d ends", pid), func() bool {
		stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
		return err != nil || strings.Contains(string(stat), ") Z ")
	})
}

func TestStatus(t *testing.T) {
	r := newRunner(t, 0)
	for command, want := range map[string]string{
		"echo oops >&2; exit 3":         "exit status 3; stderr: oops",
		"true | false":                  "exit status 1",
		"false | cat":                   "",
		"yes | head -1":                 "",
		"no-such-program || true":       "",
		"no-such-program | cat":         "exit status 127",
		`sh -c 'kill -9 $$' | cat`:      "exit status 137 (SIGKILL)",
		"kill -9 $$":                    "killed by SIGKILL",
		"set -o pipefail; false | cat":  "exit status 1",
		"cat # the input must be empty": "",
	} {
		_, err := printed(t, r, "", command, nil)
		if want == "" && err != nil || want != "" && !strings.HasPrefix(failureOf(t, err).Error(), want) {
			t.Errorf("%s: got %v, want %q", command, err, want)
		}
	}
}

func TestOnlyTheEndOfStderrIsKept(t *testing.T) {
	_, err := printed(t, newRunner(t, 0), "", "seq 500000 >&2; false", nil)
	if got := failureOf(t, err).Stderr; len(got) > tailBytes+3 || !strings.HasSuffix(got, "499999\n500000") {
		t.Errorf("got %d bytes: %q", len(got), got)
	}
}

func TestTimeoutEndsTheWholeGroup(t *testing.T) {
	t.Parallel()
	// On a busy machine a short timeout may come before the command has started its child.
	for timeout := 100 * time.Millisecond; timeout < 3*time.Minute; timeout *= 2 {
		dir := t.TempDir()
		_, err := printed(t, newRunner(t, timeout), dir, "trap '' TERM; sleep 600 & echo $! > pid; echo slow >&2; wait", nil)
		failure := failureOf(t, err)
		if failure.Cause != fmt.Sprint("timed out after ", timeout) {
			t.Fatalf("got %+v", *failure)
		}
		if failure.Stderr == "slow" {
			awaitDeath(t, pidIn(t, filepath.Join(dir, "pid")))
			return
		}
	}
	t.Error("the command's standard error was never kept")
}

func TestAGrandchildCannotHoldThePipeOpen(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	if got, err := printed(t, impatientRunner(t), dir, "sleep 600 & echo $! > pid; echo 7", nil); err != nil || got != "7\n" {
		t.Errorf("got %q, %v", got, err)
	}
	awaitDeath(t, pidIn(t, filepath.Join(dir, "pid")))
}

func TestWorkLeftInTheBackgroundIsNotAnEmptyResult(t *testing.T) {
	t.Parallel()
	_, err := printed(t, impatientRunner(t), "", "echo 7 > >(sleep 600; cat)", nil)
	if got := failureOf(t, err).Cause; !strings.Contains(got, "background") {
		t.Errorf("got %q", got)
	}
}

func TestASlowDiskLosesNoOutput(t *testing.T) {
	const size = 60000 // more than one read, and less than a pipe holds
	disk, stalled := io.Pipe()
	p, err := newPipe(stalled)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := p.w.Write(make([]byte, size)); err != nil {
		t.Fatal(err)
	}
	// The disk takes nothing until the deadline has passed.
	p.r.SetReadDeadline(time.Now().Add(-time.Second))
	p.w.Close()
	go func() {
		<-p.done
		stalled.Close()
	}()
	if got, _ := io.ReadAll(disk); len(got) != size || p.err != nil {
		t.Errorf("got %d bytes, %v", len(got), p.err)
	}
}

func TestCommandsDieWhenWeAreKilled(t *testing.T) {
	const victim = "ALLPAIRS_TEST_VICTIM"
	if dir := os.Getenv(victim); dir != "" {
		// The command waits until the guard's list has it.
		printed(t, newRunner(t, 0), dir, `for list in /proc/$PPID/fd/*; do [[ $(readlink $list) = *allpairs-guard* ]] && break; done
			until grep -qe "-$$ " $list; do sleep 0.01; done; sleep 600 & echo $! > pid; wait`, nil)
		return
	}
	dir := t.TempDir()
	parent := testbed.Command(t, os.Args[0], "-test.run=^"+t.Name()+"$")
	parent.Env = append(os.Environ(), victim+"="+dir)
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	pid := pidIn(t, filepath.Join(dir, "pid"))
	parent.Process.Kill()
	parent.Wait()
	awaitDeath(t, pid)
}

// Slurm signals every process of a job, and may reach the command first.
func TestAStoppedCommandNeitherFailsNorSucceeds(t *testing.T) {
	dir, stopped := t.TempDir(), errors.New("stopped")
	template, err := Parse(`sh -c 'trap "exit 0" TERM; echo $PPID > pid; while :; do sleep 0.05; done'`)
	if err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancelCause(t.Context())
	r, result := newRunner(t, 0), make(chan error)
	go func() { result <- r.Run(ctx, Call{Template: template, Dir: dir}) }()
	shell := pidIn(t, filepath.Join(dir, "pid"))
	syscall.Kill(-shell, syscall.SIGTERM)
	guard, err := r.guard()
	if err != nil {
		t.Fatal(err)
	}
	awaitDeath(t, shell)
	testbed.Await(t, "the runner to see the command end", func() bool {
		guard.mu.Lock()
		defer guard.mu.Unlock()
		return len(guard.groups) == 0
	})
	stop(stopped)
	if err := <-result; err != stopped {
		t.Errorf("got %v", err)
	}
}

func TestNothingOfTheLauncherIsInherited(t *testing.T) {
	fd, err := syscall.Open(os.Args[0], syscall.O_RDONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer syscall.Close(fd)
	for _, name := range []string{"PMIX_RANK", "OMPI_COMM_WORLD_SIZE", "PMI_FD", "MY_SETTING"} {
		t.Setenv(name, "x")
	}
	command := fmt.Sprintf("test ! -e /proc/$$/fd/%d && echo $PMIX_RANK$OMPI_COMM_WORLD_SIZE$PMI_FD-$MY_SETTING", fd)
	if got, err := printed(t, newRunner(t, 0), "", command, nil); err != nil || got != "-x\n" {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestAFullDiskIsNotTheCommandsFault(t *testing.T) {
	full, err := os.OpenFile("/dev/full", os.O_WRONLY, 0)
	if err != nil {
		t.Fatal(err)
	}
	defer full.Close()
	template, err := Parse("echo 1")
	if err != nil {
		t.Fatal(err)
	}
	if err := newRunner(t, 0).Run(t.Context(), Call{Template: template, Stdout: full}); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
}

func TestChildEnvLacksTheLaunchersVariables(t *testing.T) {
	t.Setenv("PMIX_NAMESPACE", "job")
	t.Setenv("SLURM_PROCID", "3")
	t.Setenv("BLASTDB", "SLURM_db")
	env := childEnv()
	if slices.Contains(env, "PMIX_NAMESPACE=job") || slices.Contains(env, "SLURM_PROCID=3") || !slices.Contains(env, "BLASTDB=SLURM_db") {
		t.Error("the wrong variables were kept")
	}
}
