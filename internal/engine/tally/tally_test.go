package tally

import (
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank/progress"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
)

const files, pairs = 100, 100 * 99 / 2

func catalogOf(known int) (c catalog.Catalog) {
	for i := range files {
		c.Files = append(c.Files, catalog.File{File: journal.File{Size: 1000}})
		if i < known {
			c.Files[i].Hash = "known"
		}
	}
	return c
}

// kernel guesses that a pair takes 0.02 s for each unit of expansion, on two threads.
func kernel(variant string, expansion float64, replicates int) *engine.Kernel {
	k := &engine.Kernel{Hints: engine.Hints{Variant: variant, Expansion: expansion, Speed: 50_000}}
	for i := range replicates {
		k.Replicates = append(k.Replicates, &engine.Kernel{Hints: k.Hints, Replicate: i + 1})
	}
	return k
}

func TestTheTimeLeftIsTheWholeJobs(t *testing.T) {
	for name, c := range map[string]struct {
		kernels              []*engine.Kernel
		known                int
		missing, thenMissing int64
	}{
		"one matrix":     {[]*engine.Kernel{kernel("k6", 5, 0)}, 0, pairs, pairs},
		"k, replicates":  {[]*engine.Kernel{kernel("k5", 3, 4), kernel("k7", 9, 4)}, 0, pairs, pairs},
		"after a stop":   {[]*engine.Kernel{kernel("k6", 5, 9)}, files, 500, pairs},
		"one file added": {[]*engine.Kernel{kernel("k6", 5, 9)}, files - 1, 99, 99},
	} {
		synctest.Test(t, func(t *testing.T) {
			tally := New(progress.New(io.Discard), c.kernels, 2)
			predicted := map[time.Time]time.Duration{}
			step := func(seconds float64, prepared int, compared int64) {
				time.Sleep(time.Duration(seconds * float64(time.Second)))
				predicted[time.Now()] = tally.forecast.update(prepared, files-prepared, compared)
			}
			for i, k := range tally.kernels {
				missing := map[bool]int64{true: c.missing, false: c.thenMissing}[i == 0]
				tally.Begin(k, catalogOf(c.known), missing)
				for prepared := 10; prepared <= files; prepared += 10 {
					step(3*k.Expansion, prepared, 0)
				}
				for tenth := range int64(10) { // a quarter slower than the guess
					step(0.025*k.Expansion*float64(missing)/10, files, missing*(tenth+1)/10)
				}
			}
			for when, left := range predicted {
				if actual := time.Since(when); (left - actual).Abs() > actual/4 {
					t.Errorf("%s: %v were said to be left, and it took %v", name, left, actual)
				}
			}
		})
	}
}

func TestNoTimeIsGivenBeforeACommandHasRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log strings.Builder
		k := new(engine.Kernel)
		tally := New(progress.New(&log), []*engine.Kernel{k}, 1)
		tally.Begin(k, catalogOf(0), pairs)
		for _, at := range [][2]int{{50, 0}, {100, 0}, {100, pairs / 10}} {
			time.Sleep(10 * time.Second)
			tally.Progress(at[0], files-at[0], int64(at[1]))
		}
		const want = "[0:00:10] 50 of 100 files prepared (50%)\n[0:00:20] 0 of 4,950 pairs (0%)\n[0:00:30] 495 of 4,950 pairs (10%), about 0:01:30 left\n"
		if log.String() != want {
			t.Errorf("got\n%s", &log)
		}
	})
}

func TestAStopNamesItsMatrix(t *testing.T) {
	kernels := []*engine.Kernel{kernel("k5", 3, 0), kernel("k6", 5, 3)}
	tally := New(progress.New(io.Discard), kernels, 1)
	tally.Begin(kernels[1].Replicates[1], catalogOf(files), pairs-1000)
	tally.End(234)
	err := tally.Explain(exit.With(exit.Stopped, errors.New("stopped")))
	if exit.Status(err) != exit.Stopped || err.Error() != "stopped\n1,234 of 4,950 pairs are saved for k6, replicate 2, and so is all earlier work" {
		t.Errorf("got %v", err)
	}
}
