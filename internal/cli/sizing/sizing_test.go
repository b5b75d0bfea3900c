package sizing

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/inputs/evolve"
	"allpairs/internal/kernel/cv"
	"allpairs/internal/rank/budget"
	"allpairs/internal/tasks"
	"allpairs/internal/test/testbed"
	"allpairs/io/input"
	"allpairs/placement"
	"allpairs/spmd"
)

// sparseFiles makes a folder of files that have a size and take no room.
func sparseFiles(t *testing.T, count int, size int64) string {
	dir := t.TempDir()
	for i := range count {
		path := filepath.Join(dir, fmt.Sprint(i))
		if err := errors.Join(os.WriteFile(path, nil, 0o666), os.Truncate(path, size)); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// eightfold is a kernel whose items are 8 times the size of their files. It prepares
// nothing, so that its hints are all that an estimate has.
type eightfold struct{ spmd.Kernel }

func (eightfold) Spec() spmd.Spec { return spmd.Spec{Distance: true} }
func (eightfold) Prepare(context.Context, *spmd.Input, io.Writer) error {
	return errors.New("it is all zeros")
}

func (eightfold) Hints() engine.Hints {
	return engine.Hints{
		Expansion: 8, LargestItem: func(string) float64 { return 1e12 },
		PrepareMemory: func(input.File) int64 { return mebibyte }, CompareMemory: func(int) int64 { return mebibyte },
	}
}

func TestRun(t *testing.T) {
	six, kernels := []string{sparseFiles(t, 6, gibibyte)}, []spmd.Kernel{eightfold{}}
	for name, c := range map[string]struct {
		o               spmd.Options
		nodes           int
		memory, scratch int64 // in whole gibibytes
		note            string
	}{
		// Four nodes hold 4 of the 6 files each: 32 of items, 8 to move one in and 1.3 to work in, and a third more.
		"in memory":          {spmd.Options{Inputs: six}, 4, 55, 4, "only a guess"},
		"more than any node": {spmd.Options{Inputs: six}, 1, 64, 4 + 9, "it would take --mem 78G"},
		"the user's budget":  {spmd.Options{Inputs: six, Memory: 9 * gibibyte}, 4, 12, 4 + 31, "it is all zeros"},
		"against":            {spmd.Options{Inputs: []string{sparseFiles(t, 1, gibibyte)}, Against: six}, 6, 33, 2, "only a guess"},
	} {
		got, err := Run(t.Context(), c.o, kernels, Nodes{Count: c.nodes, CPUs: 1})
		if err != nil || got.Memory/gibibyte != c.memory || got.Scratch/gibibyte != c.scratch || !strings.Contains(fmt.Sprint(got.Notes), c.note) {
			t.Errorf("%s: %+v, error %v", name, got, err)
		}
	}

	o := spmd.Options{Inputs: []string{sparseFiles(t, 2, 9), "/no/such/file"}}
	if _, err := Run(t.Context(), o, kernels, Nodes{Count: 1, CPUs: 1}); err == nil || !strings.Contains(err.Error(), "/no/such/file") {
		t.Errorf("a missing file gives %v", err)
	}
	o.SkipBad = true
	if _, err := Run(t.Context(), o, kernels, Nodes{Count: 1, CPUs: 1}); err != nil {
		t.Errorf("a skipped file gives %v", err)
	}
}

// Each rank's items, as the real job makes them, must fit in the budget that it gets.
func TestItemsAreCoveredClosely(t *testing.T) {
	for name, c := range map[string]struct {
		set evolve.Set
		k   int
	}{
		"proteomes":     {evolve.Set{Count: 400, Size: 8000, Spread: 0.2}, 6},
		"saturated DNA": {evolve.Set{Count: 400, Size: 8000, Spread: 1, DNA: true}, 7},
		"equal sizes":   {evolve.Set{Count: 300, Size: 3000, DNA: true}, 16},
	} {
		c.set.Seed, c.set.Divergence = 1, 0.06
		o := spmd.Options{Inputs: []string{testbed.Generate(t, c.set)}}
		kernel, _ := cv.New(cv.Options{Options: cvtree.Options{K: c.k}})
		files, err := list(input.Request{Paths: o.Inputs}, false)
		if err != nil {
			t.Fatal(err)
		}
		actual := make([]int64, len(files))
		for i, f := range files {
			var item bytes.Buffer
			if err := kernel.Prepare(t.Context(), &spmd.Input{Path: f.Path, Memory: gibibyte}, &item); err != nil {
				t.Fatal(err)
			}
			actual[i] = int64(item.Len())
		}
		job := NewJob(t.Context(), o, []spmd.Kernel{kernel}, files, len(files), false)
		if job.Sampled() >= len(files) || job.Notes != nil {
			t.Fatalf("%s: %d files were tried: %v", name, job.Sampled(), job.Notes)
		}
		for _, nodes := range []int{1, 8} {
			l := place(t, files, nodes, 1, 2)
			granted := job.Needs(l).Memory / 4 * 3
			b := budget.New(granted, 2, len(files), engine.Demand(job.kernels, slices.Values(files), nodes))
			for share := range nodes {
				room, largest := job.items(l, share, 2)
				estimate, real := room-largest-3*hugePage, sum(actual, l.Files(share))
				if estimate < real || estimate > real*11/10 || b.Items < room {
					t.Errorf("%s, node %d of %d: %d bytes are estimated as %d, and get %d", name, share, nodes, real, estimate, b.Items)
				}
			}
		}
	}
}

func place(t *testing.T, files []input.File, nodes, count, threads int) Layout {
	r := placement.Request{Work: placement.Triangle(len(files)), Sizes: weights(files), Hosts: slices.Repeat([][]int{{threads}}, nodes)}
	l, err := Place(r, count)
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func TestTheSampleIsBoundedAndSpread(t *testing.T) {
	files := slices.Repeat([]input.File{{Size: 1000}}, 5000)
	files[77].Size = 100 * mebibyte
	if s := newSample(files, 5); len(s.chosen) != mostSampled || s.chosen[len(s.chosen)-1] != 77 {
		t.Errorf("one file has most of the bytes, and the sample is %v", s.chosen)
	}
	if s := newSample(slices.Repeat([]input.File{{Size: gibibyte}}, 5000), 5); len(s.chosen) != leastSampled {
		t.Errorf("of large files the sample is %v", s.chosen)
	}
	if s := newSample(slices.Repeat([]input.File{{Size: mebibyte}}, 5000), 32); len(s.chosen)*32*mebibyte != sampleMemory {
		t.Errorf("of files with large items the sample is %v", s.chosen)
	}
	if s := newSample(make([]input.File, 40), 0); len(s.chosen) != 40 {
		t.Errorf("of a few empty files the sample is %v", s.chosen)
	}
}

// With made-up speeds, the times can be worked out by hand.
func TestTime(t *testing.T) {
	// Each of 30 files takes 1 s to stage and 2 s to prepare, and each pair 1 s.
	files := slices.Repeat([]input.File{{Size: 100}}, 30)
	v := &speed{stage: slices.Repeat([]float64{1}, 30), prepare: slices.Repeat([]float64{2}, 30), perPair: 0.0005, item: slices.Repeat([]int64{1000}, 30)}
	plain, resampled := &engine.Kernel{}, &engine.Kernel{Replicates: make([]*engine.Kernel, 9)}
	command := &engine.Kernel{Ordered: true, Hints: engine.Hints{Local: true}}
	const fast = 1e9
	for name, c := range map[string]struct {
		o                spmd.Options
		kernels          []*engine.Kernel
		nodes, threads   int
		network          int64
		prepare, compare float64
	}{
		"one thread":              {spmd.Options{}, []*engine.Kernel{plain}, 1, 1, fast, 90, 435},
		"more threads than files": {spmd.Options{}, []*engine.Kernel{plain}, 1, 435, fast, 2, 1},
		"two k, staged once":      {spmd.Options{}, []*engine.Kernel{plain, plain}, 1, 1, fast, 90 + 60, 870},
		"replicates":              {spmd.Options{}, []*engine.Kernel{resampled}, 1, 1, fast, 90 + 9*60, 4350},
		"a read limit":            {spmd.Options{ReadLimit: 10}, []*engine.Kernel{plain}, 1, 1, fast, 300, 435},

		// Each of 3 nodes holds 20 files. It prepares them all, or 10 and receives the rest.
		"exchange":                {spmd.Options{}, []*engine.Kernel{plain}, 3, 1, 1000, 30 + 10, 145},
		"no exchange":             {spmd.Options{Exchange: "off"}, []*engine.Kernel{plain}, 3, 1, fast, 60, 145},
		"a slow network":          {spmd.Options{}, []*engine.Kernel{plain}, 3, 1, 100, 60, 145},
		"exchange, though slower": {spmd.Options{Exchange: "on"}, []*engine.Kernel{plain}, 3, 1, 100, 30 + 100, 145},
		"slices of small items":   {spmd.Options{Slices: "3", Exchange: "on"}, []*engine.Kernel{plain}, 3, 1, 1000, 30 + 20, 145 + 435*8*2./3/1000},
		"a command, both ways":    {spmd.Options{}, []*engine.Kernel{command}, 3, 4, 1000, 2, 73 * 60},
	} {
		job := &Job{options: c.o, files: files, queries: len(files), kernels: c.kernels}
		for _, k := range c.kernels {
			job.costs = append(job.costs, costs{own: v})
			if k == resampled {
				job.costs[0].replicate = v
			}
		}
		count, _ := strconv.Atoi(c.o.Slices)
		got := job.Time(place(t, files, c.nodes, count, c.threads), Assumptions{c.network, time.Minute})
		if math.Abs(got.Prepare-c.prepare) > 1e-3 || math.Abs(got.Compare-c.compare) > 1e-3 || got.Output <= 0 || got.Total != got.Prepare+got.Compare+got.Output {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func FuzzMostCPUs(f *testing.F) {
	const table = "main* 32\nmain* 48\nbig 128\ngpu 16\n"
	for partitions, want := range map[string]int{"": 48, "main": 48, "gpu": 16, "gpu,big": 128, "other": 0} {
		if got := mostCPUs(table, partitions); got != want {
			f.Errorf("%q has %d CPUs, not %d", partitions, got, want)
		}
		f.Add(table, partitions)
	}
	f.Fuzz(func(t *testing.T, table, partitions string) {
		if got := mostCPUs(table, partitions); got < 0 || got > math.MaxUint16 {
			t.Errorf("got %d CPUs, which no plan takes", got)
		}
	})
}

func TestMap(t *testing.T) {
	o := tasks.Options{Inputs: input.Request{Paths: []string{sparseFiles(t, 9, gibibyte)}}, Preload: sparseFiles(t, 2, 5*gibibyte), ThreadsPerTask: 2}
	if got, err := Map(o, Nodes{Count: 3, CPUs: 4}); err != nil || got.Scratch != (10+2*2)*gibibyte || got.Memory <= 11*gibibyte {
		t.Errorf("two tasks at once: %+v, error %v", got, err)
	}
	if got, err := Map(o, Nodes{Count: 3}); err != nil || got.Memory != 0 {
		t.Errorf("whole nodes: %+v, error %v", got, err)
	}
}

func TestEachRankOfANodeGetsItsMemory(t *testing.T) {
	o := spmd.Options{Inputs: []string{sparseFiles(t, 6, 9)}, Memory: 3 * gibibyte}
	for options, ranks := range map[string]int64{
		"--qos=long":                              1,
		"--ntasks-per-node=2":                     2,
		"--ntasks-per-node=2,--tasks-per-node 3":  3,
		"--comment=no--ntasks-per-node=2,--qos=x": 1,
	} {
		nodes := Nodes{Count: 2, CPUs: 1, Options: strings.Split(options, ",")}
		ofRun, err := Run(t.Context(), o, []spmd.Kernel{eightfold{}}, nodes)
		if err != nil || ofRun.Memory/gibibyte != ranks*4 {
			t.Errorf("run with %s: %+v, error %v", options, ofRun, err)
		}
		ofMap, err := Map(tasks.Options{Inputs: input.Request{Paths: o.Inputs}, ThreadsPerTask: 1}, nodes)
		if want := ranks * request(forCommands(1), 2); err != nil || ofMap.Memory != want {
			t.Errorf("map with %s: %+v, error %v", options, ofMap, err)
		}
	}
}
