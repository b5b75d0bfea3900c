package spmd_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"allpairs/spmd"
)

func TestOnlyMissingPairsAreComputed(t *testing.T) {
	all := numbered(t, 12)
	random := rand.New(rand.NewPCG(3, 4))
	for range 12 {
		k, out := &toy{ordered: random.IntN(2) == 0}, t.TempDir()
		done := map[[2]string]bool{}
		for range 5 {
			random.Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
			n := 2 + random.IntN(8)
			o := randomLayout(random, spmd.Options{Inputs: slices.Clone(all[:n]), Output: out})
			cols := o.Inputs
			if random.IntN(3) == 0 {
				o.Against = slices.Clone(all[n:])
				cols = o.Against
			}
			wanted, missing := map[[2]string]bool{}, 0
			for _, a := range o.Inputs {
				for _, b := range cols {
					p := [2]string{a, b}
					if !k.ordered {
						slices.Sort(p[:])
					}
					if a != b {
						wanted[p] = true
					}
				}
			}
			for p := range wanted {
				if !done[p] {
					missing++
				}
				done[p] = true
			}
			run := succeed(t, o, k)
			if calls := k.calls(t); calls != missing || run.PairsComputed != int64(missing) || run.PairsReused != int64(len(wanted)-missing) {
				t.Fatalf("%+v: %d calls, %d computed and %d reused, when %d of %d were missing", o, calls, run.PairsComputed, run.PairsReused, missing, len(wanted))
			}
		}
	}
}

func TestChangedFiles(t *testing.T) {
	inputs, k := numbered(t, 6), new(toy)
	o := spmd.Options{Inputs: inputs[:4], Output: t.TempDir(), Ranks: 2}
	expect := func(what string, computed, bytesRead int64) {
		t.Helper()
		run := succeed(t, o, k)
		if got := run.Ranks[0].BytesRead + run.Ranks[1].BytesRead; run.PairsComputed != computed || got != bytesRead {
			t.Errorf("%s: computed %d pairs and read %d bytes, want %d and %d", what, run.PairsComputed, got, computed, bytesRead)
		}
	}
	expect("at first", 6, 16)
	o.Inputs = inputs
	expect("two more", 9, 24)
	expect("again", 0, 0)

	os.Chtimes(inputs[1], time.Time{}, time.Unix(1000, 0))
	expect("touched", 0, 4)
	expect("again", 0, 0)

	put(t, inputs[1], " 77\n")
	os.Chtimes(inputs[1], time.Time{}, time.Unix(1000, 0))
	expect("same size and modification time", 5, 4+24)

	a, b := read(t, inputs[2]), read(t, inputs[3])
	put(t, inputs[2], b)
	put(t, inputs[3], a)
	expect("two swapped", 9, 8+24)

	moved := filepath.Join(t.TempDir(), "moved")
	if err := os.Rename(filepath.Dir(inputs[0]), moved); err != nil {
		t.Fatal(err)
	}
	for i, path := range inputs {
		inputs[i] = filepath.Join(moved, filepath.Base(path))
	}
	expect("moved", 0, 24)
}

// heeding is the toy, but once its caller has cancelled the job, it ends no block until
// the job has heard. A job this small could otherwise finish first.
type heeding struct {
	*toy
	caller context.Context
}

func (k heeding) Compare(ctx context.Context, b *spmd.Block) error {
	err := k.toy.Compare(ctx, b)
	if k.caller.Err() != nil {
		<-ctx.Done()
	}
	return err
}

func TestStopAndResume(t *testing.T) {
	inputs := numbered(t, 20)
	random := rand.New(rand.NewPCG(5, 6))
	for _, stopAt := range []int64{1, 50, 150} {
		ctx, stop := context.WithCancel(t.Context())
		var calls atomic.Int64
		k := &toy{onPair: func(int, int) error {
			if calls.Add(1) == stopAt {
				stop()
			}
			return nil
		}}
		o := spmd.Options{Inputs: inputs, Output: t.TempDir(), Overwrite: true}
		log := fail(t, ctx, randomLayout(random, o), heeding{k, ctx}, 75, "run the same command again", "without --overwrite")
		if exists(o.Output, "matrix.tsv") {
			t.Error("a stopped job left a matrix")
		}
		o.Overwrite = false
		run := succeed(t, randomLayout(random, o), k)
		if run.PairsReused < stopAt || k.calls(t) != 190 || !strings.Contains(log, fmt.Sprintf("\n%d of 190 pairs are saved", run.PairsReused)) {
			t.Errorf("stopped at pair %d, and reused %d after\n%s", stopAt, run.PairsReused, log)
		}
		stop()
	}
}

func TestDamagedJournals(t *testing.T) {
	inputs := numbered(t, 20)
	for name, damage := range map[string]func([]byte) []byte{
		"torn":          func(b []byte) []byte { return b[:len(b)-5] },
		"emptied":       func(b []byte) []byte { return nil },
		"head zeroed":   func(b []byte) []byte { clear(b[:100]); return b },
		"value flipped": func(b []byte) []byte { b[len(b)-2] ^= 4; return b },
	} {
		o := spmd.Options{Inputs: inputs, Output: t.TempDir(), Ranks: 3}
		succeed(t, o, new(toy))
		journals, _ := filepath.Glob(filepath.Join(o.Output, "journal", "*"))
		// Rank 0's journal starts with files, which rank 2's has too. Rank 1's holds only values.
		victim := journals[0]
		if name == "torn" || name == "value flipped" {
			victim = journals[1]
		}
		put(t, victim, string(damage([]byte(read(t, victim)))))
		o.Ranks = 2
		if run := succeed(t, o, new(toy)); run.PairsComputed > 64 || (run.PairsComputed == 0) != (name == "head zeroed") {
			t.Errorf("%s: computed %d pairs again", name, run.PairsComputed)
		}
	}
}

func TestOnlyFailedPairsAreRetried(t *testing.T) {
	for _, ordered := range []bool{false, true} {
		k := &toy{ordered: ordered}
		o := spmd.Options{Inputs: numbered(t, 9), Output: t.TempDir(), Ranks: 3}
		all := o.Inputs
		o.Inputs = all[:3]
		succeed(t, o, k)
		k.onPair = func(a, b int) error {
			if k.value(a, b) == k.value(2, 7) {
				return errors.New("out of\tluck")
			}
			return nil
		}
		o.Inputs = all
		fail(t, t.Context(), o, k, 1, "f002 and f007: out of", "failures.tsv")
		if got := read(t, o.Output, "failures.tsv"); got != "a\tb\tcause\nf002\tf007\tout of luck\n" {
			t.Errorf("failures.tsv is %q", got)
		}
		if exists(o.Output, "matrix.tsv") || exists(o.Output, "tree.nwk") || !strings.Contains(read(t, o.Output, "matrix.partial.tsv"), "FAILED") {
			t.Error("the folder does not show that it is unfinished")
		}
		k.calls(t)
		k.onPair = nil
		succeed(t, o, k)
		if calls := k.calls(t); calls != 1 || exists(o.Output, "failures.tsv") || exists(o.Output, "matrix.partial.tsv") {
			t.Errorf("the retry took %d calls, or left signs of failure", calls)
		}
	}
}

func TestOtherSettingsNeedOverwrite(t *testing.T) {
	inputs := numbered(t, 4)
	o := spmd.Options{Inputs: inputs, Output: t.TempDir(), Format: "tsv,npy"}
	succeed(t, o, &toy{setting: "old"})
	mine := []string{put(t, o.Output+"/pairs.tsv", "mine"), put(t, o.Output+"/journal/notes", "mine")}
	o.Format = ""
	fail(t, t.Context(), o, &toy{setting: "new"}, 2, "mode was old and is now new", "--overwrite")

	o.Overwrite, o.Inputs = true, append(inputs, put(t, inputs[0]+"x", "bad"))
	fail(t, t.Context(), o, &toy{setting: "new"}, 2, "holds no number")
	o.Overwrite, o.Inputs, o.Format = false, inputs, "tsv,npy"
	if run := succeed(t, o, &toy{setting: "old"}); run.PairsReused != 6 {
		t.Error("a refused job lost the old results")
	}

	o.Overwrite, o.Format = true, ""
	for _, c := range []struct {
		job, restarts string
		reused        int64
	}{{"", "", 0}, {"7", "", 0}, {"7", "1", 6}, {"8", "1", 0}} {
		t.Setenv("SLURM_JOB_ID", c.job)
		t.Setenv("SLURM_RESTART_COUNT", c.restarts)
		if run := succeed(t, o, &toy{setting: "new"}); run.PairsReused != c.reused {
			t.Errorf("after %q restarts, --overwrite reused %d pairs", c.restarts, run.PairsReused)
		}
	}
	if exists(o.Output, "matrix.npy") || !exists(mine[0]) || !exists(mine[1]) {
		t.Error("--overwrite removed the wrong files")
	}
}

func TestAUsersFileIsNotReplaced(t *testing.T) {
	o := spmd.Options{Inputs: numbered(t, 3), Output: t.TempDir(), Format: "tsv,npy"}
	put(t, o.Output+"/labels.txt", "mine")
	fail(t, t.Context(), o, new(toy), 2, "labels.txt is there already")
	o.Format = ""
	succeed(t, o, new(toy))
	o.Format, o.Overwrite = "tsv,npy", true
	fail(t, t.Context(), o, new(toy), 2, "labels.txt is there already")

	o = spmd.Options{Inputs: o.Inputs, Output: t.TempDir(), NoReport: true}
	page := put(t, o.Output+"/report.html", "<html>mine</html>")
	if succeed(t, o, new(toy)); !exists(page) {
		t.Error("the user's page was removed")
	}
}

func TestAFileThatChangesWhileItIsRead(t *testing.T) {
	o := spmd.Options{Inputs: numbered(t, 3), Output: t.TempDir()}
	original := read(t, o.Inputs[1])
	fail(t, t.Context(), o, &toy{beforeReading: func(path string) {
		if path == o.Inputs[1] {
			os.WriteFile(path, []byte(" 99\n"), 0o666)
			os.Chtimes(path, time.Time{}, time.Now().Add(time.Hour))
		}
	}}, 2, "f002 changed during the job")
	put(t, o.Inputs[1], original)
	succeed(t, o, new(toy))
}

func TestSkippedFilesDoNotCauseWorkAgain(t *testing.T) {
	good := numbered(t, 8)
	o := spmd.Options{Inputs: append([]string{put(t, good[0]+"x", "bad")}, good...), Output: t.TempDir(), SkipBad: true, Ranks: 2}
	succeed(t, o, new(toy), good...)
	k := new(toy)
	if run := succeed(t, o, k, good...); k.prepared != nil || len(run.Skipped) != 1 {
		t.Errorf("prepared %v, and skipped %v", k.prepared, run.Skipped)
	}
	put(t, o.Inputs[0], "50")
	if run := succeed(t, o, k); run.PairsComputed != 8 {
		t.Errorf("the fixed file took %d pairs", run.PairsComputed)
	}
}

func TestASecondJobIsRefused(t *testing.T) {
	o := spmd.Options{Inputs: numbered(t, 2), Output: t.TempDir()}
	second := make(chan error, 1)
	succeed(t, o, &toy{onPair: func(int, int) error {
		o := o
		o.Log = new(strings.Builder)
		second <- spmd.Run(t.Context(), o, new(toy))
		return nil
	}})
	if err := <-second; spmd.ExitStatus(err) != 2 || !strings.Contains(err.Error(), "in use") {
		t.Errorf("got %v", err)
	}
}
