package rank

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"golang.org/x/sys/unix"

	"allpairs/internal/sys/exit"
	"allpairs/spmd/comm"
)

// run runs body on three ranks, and checks that they leave no scratch.
func run(t *testing.T, ctx context.Context, body Body) (log string, err error) {
	t.Helper()
	var out bytes.Buffer
	scratch := t.TempDir()
	err = Run(ctx, Options{Ranks: 3, Scratch: scratch, Log: &out}, body)
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("scratch still holds %v", left)
	}
	exit.Report(&out, err) // as main does, which must add nothing
	return out.String(), err
}

func TestARankThatEndsAloneEndsTheJob(t *testing.T) {
	for name, c := range map[string]struct {
		end    func(*Runtime) error
		status int
		log    string
	}{
		"refusal": {func(*Runtime) error { return exit.Refuse(errors.New("bad file")) }, exit.Refused, "allpairs: bad file\n"},
		"failure": {func(*Runtime) error { return errors.New("disk full") }, exit.Failed, "allpairs: rank 2: disk full\n"},
		"panic":   {func(*Runtime) error { panic("bug") }, exit.Failed, "allpairs: rank 2: panic: bug\n"},
		"success": {func(*Runtime) error { return nil }, exit.Failed, "allpairs: the ranks are out of step\n"},
		"abort":   {func(rt *Runtime) error { rt.Abort(1); return nil }, exit.Failed, "allpairs: rank "},
	} {
		log, err := run(t, t.Context(), func(ctx context.Context, rt *Runtime) error {
			if rt.Rank() == 2 {
				return c.end(rt)
			}
			return rt.Supervise(ctx, func(ctx context.Context) error { <-ctx.Done(); return ctx.Err() })
		})
		if exit.Status(err) != c.status || !strings.HasPrefix(log, c.log) || strings.Count(log, "allpairs: ") != 1 {
			t.Errorf("%s: status %d and log %q", name, exit.Status(err), log)
		}
	}
}

func TestSuperviseCancelsAllAndWaitsForAll(t *testing.T) {
	var returned atomic.Int32
	run(t, t.Context(), func(ctx context.Context, rt *Runtime) error {
		err := rt.Supervise(ctx, func(ctx context.Context) error {
			defer returned.Add(1)
			if rt.Rank() == 1 {
				return exit.Refuse(errors.New("bad file"))
			}
			<-ctx.Done()
			return errors.New("a mere consequence")
		})
		if exit.Status(err) != exit.Refused || err.Error() != "bad file" || returned.Load() != 3 {
			t.Errorf("rank %d got %v after %d had returned", rt.Rank(), err, returned.Load())
		}
		return err
	})
}

func TestStoppingGivesStatus75(t *testing.T) {
	for _, cause := range []string{"stopped by SIGUSR1", "stopped by SIGTERM", "stopped by SIGINT", "stopped: context canceled"} {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		log, err := run(t, ctx, func(ctx context.Context, rt *Runtime) error {
			return rt.Supervise(ctx, func(ctx context.Context) error {
				if signal := unix.SignalNum(strings.TrimPrefix(cause, "stopped by ")); rt.Rank() == 0 && signal != 0 {
					unix.Kill(os.Getpid(), signal)
				} else if rt.Rank() == 0 {
					cancel()
				}
				<-ctx.Done()
				return nil // work that was cut short must not pass for finished
			})
		})
		if exit.Status(err) != exit.Stopped || !strings.Contains(log, cause+"; run the same command again") {
			t.Errorf("%s: status %d and log %q", cause, exit.Status(err), log)
		}
	}
}

func TestScratchLastsUntilAllRanksHaveReturned(t *testing.T) {
	left := make(chan string, 2)
	_, err := run(t, t.Context(), func(_ context.Context, rt *Runtime) error {
		if rt.Rank() > 0 {
			defer func() { left <- rt.Scratch }()
			return os.MkdirAll(filepath.Join(rt.Scratch, "read-only"), 0o500)
		}
		// This returns once both are waiting for the end.
		if _, err := rt.Bcast(0, nil); !errors.Is(err, comm.ErrOutOfStep) {
			return fmt.Errorf("Bcast gave %v", err)
		}
		_, first := os.Stat(filepath.Join(<-left, "read-only"))
		_, second := os.Stat(filepath.Join(<-left, "read-only"))
		return errors.Join(first, second)
	})
	if err != nil {
		t.Error(err)
	}
}

func TestSweepRemovesOnlyDeadJobsScratch(t *testing.T) {
	place, kernel := t.TempDir(), kernelID()
	live, _ := makeScratch(place, kernel)
	defer live.remove()
	dead, _ := makeScratch(place, kernel)
	os.WriteFile(filepath.Join(dead.path, "vector"), nil, 0o666)
	dead.lock.Close()
	own, link := filepath.Join(place, "allpairs-results.scratch"), filepath.Join(place, "allpairs-"+hostID()+"-"+kernel+"-1.scratch")
	os.Mkdir(own, 0o777)
	os.Symlink(own, link)
	// This one's owner mounts the disk from here, and holds a lock that only it can see.
	remote := filepath.Join(place, "allpairs-"+shortHash("client")+"-"+shortHash("its kernel")+"-1.scratch")
	os.Mkdir(remote, 0o777)
	if OnLocalDisk(place) {
		os.Mkdir(filepath.Join(place, "allpairs-"+hostID()+"-"+shortHash("before the restart")+"-1.scratch"), 0o777)
	}

	sweep(place, kernel)
	left, _ := filepath.Glob(filepath.Join(place, "*"))
	if want := slices.Sorted(slices.Values([]string{live.path, own, link, remote})); !slices.Equal(left, want) {
		t.Errorf("left %v, want %v", left, want)
	}
}

func TestScratchChoice(t *testing.T) {
	site, file := t.TempDir(), filepath.Join(t.TempDir(), "file")
	os.WriteFile(file, nil, 0o666)
	t.Setenv("SLURM_TMPDIR", filepath.Join(site, "missing"))
	t.Setenv("LOCAL_SCRATCH", site)
	chosen := func(flag string) (place string, err error) {
		err = Run(t.Context(), Options{Scratch: flag}, func(_ context.Context, rt *Runtime) error {
			place = filepath.Dir(rt.Scratch)
			return nil
		})
		return place, err
	}
	for flag, want := range map[string]string{"": site, site + "/new/folder": site + "/new/folder"} {
		if got, err := chosen(flag); got != want || err != nil {
			t.Errorf("--scratch %q chose %q, error %v", flag, got, err)
		}
	}
	if _, err := chosen(file); exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), "--scratch") {
		t.Errorf("a file as scratch gave %v", err)
	}
}

func TestHeapLimitsAddUpAndEndWithTheJob(t *testing.T) {
	before := debug.SetMemoryLimit(-1)
	run(t, t.Context(), func(_ context.Context, rt *Runtime) error {
		rt.LimitHeap(1 << 30)
		err := comm.Agree(rt, nil)
		if limit := debug.SetMemoryLimit(-1); limit != min(3<<30, before) {
			t.Errorf("the limit is %d", limit)
		}
		return err
	})
	if after := debug.SetMemoryLimit(-1); after != before {
		t.Errorf("the limit is left at %d", after)
	}
}

func TestSlurmLimitsAreShared(t *testing.T) {
	t.Setenv("SLURM_CPUS_ON_NODE", "1")
	t.Setenv("SLURM_MEM_PER_CPU", "300")
	for ranks, want := range map[int]int64{1: 225 << 20, 3: 75 << 20} {
		err := Run(t.Context(), Options{Ranks: ranks}, func(_ context.Context, rt *Runtime) error {
			if got := rt.Members[rt.Rank()]; got.Memory != want {
				return fmt.Errorf("one of %d ranks has %+v", ranks, got)
			}
			return nil
		})
		if err != nil {
			t.Error(err)
		}
	}
}
