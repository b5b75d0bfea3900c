package spmd_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/inputs/evolve"
	"allpairs/internal/kernel/cv"
	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
	"allpairs/spmd"
)

// watched is the CVTree kernel, which calls a function before it sums a slice of a block.
type watched struct {
	*cv.Kernel
	beforeSum func() error
}

func (k watched) Slicer() engine.Slicer { return watchedSlicer{k.Kernel.Slicer(), k.beforeSum} }

type watchedSlicer struct {
	engine.Slicer
	before func() error
}

func (s watchedSlicer) Sum(ctx context.Context, b *engine.Block, slice []int) error {
	if err := s.before(); err != nil {
		return err
	}
	return s.Slicer.Sum(ctx, b, slice)
}

func proteinKernel(t *testing.T) *cv.Kernel {
	k, err := cv.New(cv.Options{Options: cvtree.Options{K: 5}})
	if err != nil {
		t.Fatal(err)
	}
	return k
}

// mixedProteomes has vectors on both sides of the size from which they are cut.
func mixedProteomes(t *testing.T, count int) []string {
	return []string{testbed.Generate(t, evolve.Set{Count: count, Size: 20_000, Spread: 0.8, Divergence: 0.06, Seed: 1})}
}

// matrixOf runs a job that must succeed, and returns its matrix at full precision.
func matrixOf(t *testing.T, o spmd.Options, k spmd.Kernel) (string, *record.Run) {
	t.Helper()
	o.Format, o.NoReport, o.Log = "npy", true, io.Discard
	if err := spmd.Run(t.Context(), o, k); err != nil {
		t.Fatalf("%+v: %v", o, err)
	}
	run, err := record.Read(o.Output)
	if err != nil {
		t.Fatal(err)
	}
	return read(t, o.Output, "matrix.npy"), run
}

func TestAnySlicesGiveTheSameBits(t *testing.T) {
	const files = 14
	inputs, k := mixedProteomes(t, files), proteinKernel(t)
	put(t, filepath.Join(inputs[0], "s07b.faa"), ">a\nMKL\n")
	put(t, filepath.Join(inputs[0], "s07c.faa"), "<html>\n")
	want, _ := matrixOf(t, spmd.Options{Inputs: inputs, Output: t.TempDir(), SkipBad: true}, k)
	random := rand.New(rand.NewPCG(7, 8))
	for range 16 {
		t.Setenv("ALLPAIRS_CHECKPOINT", []string{"45s", "300us"}[random.IntN(2)]) // one block, or many
		ranks, slices := 1+random.IntN(7), 2+random.IntN(5)
		o := spmd.Options{
			Inputs: inputs, Output: t.TempDir(), SkipBad: true, Ranks: ranks, Slices: strconv.Itoa(slices), Threads: 1 + random.IntN(2),
			SeparateHosts: random.IntN(4) > 0, Exchange: []string{"auto", "on", "off"}[random.IntN(3)],
			Placement: []string{"design", "design", "greedy", "everywhere"}[random.IntN(4)],
		}
		got, run := matrixOf(t, o, k)
		if got != want || max(run.Slices, 1) != min(slices, ranks) || len(run.Skipped) != 2 {
			t.Fatalf("%+v: the matrix differs, or the job had %d slices and skipped %v", o, run.Slices, run.Skipped)
		}
	}
}

func TestASlicedJobStopsPolitelyAndResumesWithOtherSlices(t *testing.T) {
	const files, pairs = 20, 190
	inputs, k := mixedProteomes(t, files), proteinKernel(t)
	want, _ := matrixOf(t, spmd.Options{Inputs: inputs, Output: t.TempDir()}, k)

	// The signal comes once both ranks are in their first block.
	t.Setenv("ALLPAIRS_CHECKPOINT", "20us")
	var log testbed.Log
	var sums atomic.Int64
	signal := sync.OnceFunc(func() { syscall.Kill(os.Getpid(), syscall.SIGUSR1) })
	o := spmd.Options{Inputs: inputs, Output: t.TempDir(), Ranks: 2, Threads: 1, Slices: "2", Log: &log}
	err := spmd.Run(t.Context(), o, watched{k, func() error {
		if sums.Add(1) == 2 {
			signal()
		}
		testbed.Await(t, "the signal", func() bool { return strings.Contains(log.String(), "pairs under way") })
		return nil
	}})

	t.Setenv("ALLPAIRS_CHECKPOINT", "45s")
	o.Ranks, o.Slices = 4, "3"
	got, run := matrixOf(t, o, k)
	if spmd.ExitStatus(err) != 75 || run.PairsReused == 0 || !strings.Contains(log.String(), fmt.Sprintf("\n%d of %d pairs are saved", run.PairsReused, pairs)) {
		t.Errorf("%d pairs were reused after %v\n%s", run.PairsReused, err, &log)
	}
	if got != want || run.PairsComputed == 0 || run.PairsComputed+run.PairsReused != pairs {
		t.Errorf("the matrix differs, or %d pairs were computed", run.PairsComputed)
	}
}

func TestOneFailingSliceEndsTheWholeJob(t *testing.T) {
	var sums atomic.Int64
	k := watched{proteinKernel(t), func() error {
		if sums.Add(1) == 3 {
			return errors.New("the disk has gone")
		}
		return nil
	}}
	o := spmd.Options{Inputs: mixedProteomes(t, 6), Output: t.TempDir(), Ranks: 3, Slices: "3"}
	if fail(t, t.Context(), o, k, 1, "the disk has gone"); exists(o.Output, "matrix.tsv") {
		t.Error("a failed job left a matrix")
	}
}

func TestAKernelWithoutSlicesRefusesANumberAndTakesAuto(t *testing.T) {
	o := spmd.Options{Inputs: numbered(t, 5), Output: t.TempDir(), Ranks: 2, SeparateHosts: true}
	for value, message := range map[string]string{"2": "--slices auto", "0": "from 1 to 256", "257": "from 1 to 256", "two": "from 1 to 256"} {
		o.Slices = value
		fail(t, t.Context(), o, new(toy), 2, message)
	}
	o.Slices = "auto"
	if run := succeed(t, o, new(toy)); run.Slices != 0 {
		t.Errorf("the job had %d slices", run.Slices)
	}
}
