// Package testbed gives tests the built program and the tools around it.
package testbed

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// hangTimeout ends a wait just before go test would, so that the failure says what hung.
const hangTimeout = 8 * time.Minute

// Lacks ends a test that cannot run here: it skips on a user's machine, and
// fails where CI=true, so that nothing goes untested unnoticed.
func Lacks(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") == "true" {
		t.Fatalf("this test needs %s", what)
	}
	t.Skipf("this test needs %s", what)
}

// Need returns the path of a program that the test cannot do without.
func Need(t testing.TB, program string) string {
	t.Helper()
	path, err := exec.LookPath(program)
	if err != nil {
		Lacks(t, program)
	}
	return path
}

// Python returns an interpreter that has NumPy and SciPy.
func Python(t testing.TB) string {
	t.Helper()
	for _, python := range []string{"/usr/bin/python3", "python3"} {
		if exec.Command(python, "-c", "import numpy, scipy").Run() == nil {
			return python
		}
	}
	Lacks(t, "python3 with NumPy and SciPy")
	return ""
}

// ReferenceData returns a path in the folder of real genomes and expected matrices.
func ReferenceData(t testing.TB, path ...string) string {
	dir := os.Getenv("ALLPAIRS_REFERENCE_DATA")
	if dir == "" {
		t.Skip("ALLPAIRS_REFERENCE_DATA is not set")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(t), dir)
	}
	return filepath.Join(append([]string{dir}, path...)...)
}

// Root returns the project's top folder.
func Root(t testing.TB) string { return must(t, root) }

// Binary returns the path of allpairs, freshly built.
func Binary(t testing.TB) string { return must(t, build) }

func must(t testing.TB, find func() (string, error)) string {
	path, err := find()
	if err != nil {
		t.Fatal(err)
	}
	return path
}

var root = sync.OnceValues(func() (string, error) {
	out, err := exec.Command("go", "list", "-m", "-f", "{{.Dir}}").Output()
	return strings.TrimSpace(string(out)), err
})

var build = sync.OnceValues(func() (string, error) {
	dir, err := root()
	if err != nil {
		return "", err
	}
	// Listing the sources makes go test forget a cached result when one changes.
	if err := filepath.WalkDir(dir, skipHidden); err != nil {
		return "", err
	}
	// Test packages run side by side, and share one build.
	lock, err := os.Open(filepath.Join(dir, "main.go"))
	if err == nil {
		defer lock.Close()
		err = syscall.Flock(int(lock.Fd()), syscall.LOCK_EX)
	}
	if err != nil {
		return "", err
	}
	path := filepath.Join(dir, ".build", "allpairs")
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, ".")
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "CGO_ENABLED=0")
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", fmt.Errorf("building allpairs: %w\n%s", err, out)
	}
	return path, nil
})

func skipHidden(_ string, entry fs.DirEntry, err error) error {
	if err == nil && entry.IsDir() && strings.HasPrefix(entry.Name(), ".") {
		return fs.SkipDir
	}
	return err
}

// Result is a program's exit status and output.
type Result struct {
	Status         int
	Stdout, Stderr string
}

// Command prepares a program that is stopped if it outlives the test or hangs.
func Command(t testing.TB, program string, args ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Cancel = func() error { return cmd.Process.Signal(syscall.SIGTERM) }
	cmd.WaitDelay = 10 * time.Second
	return cmd
}

// Run runs a command to its end.
func Run(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	err := cmd.Run()
	if _, exited := errors.AsType[*exec.ExitError](err); err != nil && !exited {
		t.Fatalf("%v: %v\n%s", cmd, err, &stderr)
	}
	return Result{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

// Succeed runs a command that must end with status 0.
func Succeed(t testing.TB, cmd *exec.Cmd) Result {
	t.Helper()
	r := Run(t, cmd)
	if r.Status != 0 {
		t.Fatalf("%v: status %d\n%s%s", cmd, r.Status, r.Stdout, r.Stderr)
	}
	return r
}

// Allpairs prepares a run of the built program, with no launcher.
func Allpairs(t testing.TB, args ...string) *exec.Cmd {
	return Command(t, Binary(t), args...)
}

// Await polls until an event has happened.
func Await(t testing.TB, what string, happened func() bool) {
	t.Helper()
	for start := time.Now(); !happened(); time.Sleep(min(time.Since(start)/4+10*time.Millisecond, time.Second)) {
		if time.Since(start) > hangTimeout {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// Exited reports whether all of a process's threads have ended, and so released its locks.
func Exited(pid int) bool {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	return err != nil || bytes.Contains(status, []byte("(zombie)")) && bytes.Contains(status, []byte("Threads:\t1\n"))
}
