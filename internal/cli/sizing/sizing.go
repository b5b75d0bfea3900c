// Package sizing estimates what a job needs of each node, before it is queued.
// It lists the inputs and places them as the job will, and reads no contents.
package sizing

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/tasks"
	"allpairs/io/input"
	"allpairs/placement"
	"allpairs/spmd"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30

	leastMemory = 768 * mebibyte

	// mostMemory is what nearly any node has. A job that could use more streams
	// from scratch, which is better than one that Slurm can never start.
	mostMemory = 48 * gibibyte

	// These stand in for what cannot be known beforehand.
	programMemory = 512 * mebibyte // of one run of the user's command
	wholeNodeCPUs = 64
)

// Nodes are what a job will run on, with one rank on each.
type Nodes struct {
	Count int
	CPUs  int // zero for whole nodes
}

// Needs are those of the fullest node.
type Needs struct {
	Memory  int64 // the rank's budget; zero for all that the node has
	Scratch int64
	Notes   []string
}

// Run estimates an all-pairs job.
func Run(o spmd.Options, kernels []spmd.Kernel, n Nodes) (Needs, error) {
	hints := hintsOf(kernels)
	request := input.Request{Paths: o.Inputs, List: o.List, ListDir: o.ListDir, Extensions: hints.Extensions, Only: o.Extension, Omit: o.Exclude, Exclude: o.Output}
	sizes, err := weights(request, o.SkipBad)
	if err != nil {
		return Needs{}, err
	}
	work := placement.Triangle(len(sizes))
	if o.Against != nil {
		references, err := weights(input.Request{Paths: o.Against, Extensions: hints.Extensions, Only: o.Extension, Omit: o.Exclude, Exclude: o.Output}, o.SkipBad)
		if err != nil {
			return Needs{}, err
		}
		work, sizes = placement.Rectangle(len(sizes), len(references)), append(sizes, references...)
	}
	if work.Pairs() == 0 {
		return Needs{}, errors.New("comparing takes two files or more")
	}
	method, err := placement.ParseMethod(cmp.Or(o.Placement, placement.Method{}.String()))
	if err != nil {
		return Needs{}, err
	}
	r := placement.Request{Work: work, Sizes: sizes, Cost: hints.Cost, Hosts: slices.Repeat([][]int{{1}}, n.Count), Method: method, Replicas: o.Replicas}
	plan, err := placement.New(r)
	if err != nil {
		return Needs{}, err
	}
	held := plan.Summary(r).MaxBytes
	if hints.Local { // the unpacked copies, and as much again for what --prepare makes
		return Needs{Memory: n.forPrograms(1, 0), Scratch: 2 * held}, nil
	}

	items, threads := int64(float64(held)*hints.Expansion), cmp.Or(n.CPUs, wholeNodeCPUs)
	memory := min(max(budget.ToStore(items, threads, len(sizes)), budget.Least(len(sizes)), leastMemory), mostMemory)
	var notes []string
	if spec := kernels[0].Spec(); spec.Distance && !o.NoTree && o.Against == nil {
		if need := budget.ForTree(len(sizes)); need <= mostMemory {
			memory = max(memory, need)
		} else {
			notes = append(notes, fmt.Sprintf("the tree will be left out unless --mem is about %dG", rank.MemoryFor(need)/gibibyte+1))
		}
	}
	inMemory := budget.New(cmp.Or(o.Memory, memory), threads, len(sizes)).Items
	return Needs{memory, held + max(items-inMemory, 0), notes}, nil
}

// hintsOf returns the hints of the kernel whose items are largest.
func hintsOf(kernels []spmd.Kernel) (largest engine.Hints) {
	for _, k := range kernels {
		if k, ok := k.(interface{ Hints() engine.Hints }); ok && k.Hints().Expansion >= largest.Expansion {
			largest = k.Hints()
		}
	}
	return largest
}

// Map estimates a job of one task for each file. A task's outputs are taken to
// be as large as its input.
func Map(o tasks.Options, n Nodes) (Needs, error) {
	o.Inputs.Exclude = o.Output
	sizes, err := weights(o.Inputs, o.SkipBad)
	if err != nil {
		return Needs{}, err
	}
	var preloaded int64
	if o.Preload != "" {
		if preloaded, err = treeWeight(o.Preload); err != nil {
			return Needs{}, fmt.Errorf("--preload: %w", err)
		}
	}
	needs := Needs{Memory: n.forPrograms(o.ThreadsPerTask, preloaded), Scratch: preloaded}
	atOnce := max(cmp.Or(n.CPUs, wholeNodeCPUs)/o.ThreadsPerTask, 1)
	slices.Sort(sizes)
	for _, size := range sizes[max(len(sizes)-atOnce, 0):] {
		needs.Scratch += 2 * size
	}
	return needs, nil
}

// forPrograms is the memory for running the user's command, which could need
// any amount: all of a whole node, or else a guess.
func (n Nodes) forPrograms(threadsEach int, shared int64) int64 {
	if n.CPUs == 0 {
		return 0
	}
	return leastMemory + int64(max(n.CPUs/threadsEach, 1))*programMemory + min(shared, mostMemory)
}

// weights lists the inputs, and returns about how large each is when unpacked.
func weights(r input.Request, skipBad bool) ([]int64, error) {
	found, err := badfiles.Find(r, skipBad, badfiles.FixOrSkip, io.Discard)
	sizes := make([]int64, len(found.Files))
	for i, f := range found.Files {
		sizes[i] = f.Weight()
	}
	return sizes, err
}

func treeWeight(root string) (total int64, err error) {
	if root, err = filepath.EvalSymlinks(root); err != nil {
		return 0, err
	}
	err = filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if info, err := os.Stat(path); err == nil {
			total += input.File{Path: path, Size: info.Size()}.Weight()
		}
		return nil
	})
	return total, err
}
