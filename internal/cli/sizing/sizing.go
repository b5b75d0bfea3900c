// Package sizing estimates what a job needs of each node, and how long it takes,
// before it is queued. The commands plan and slurm both go by it.
//
// It places the inputs as a fresh job would, and tries the job's own kernels on
// a sample of them. It never runs a command of the user's.
package sizing

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/io/input"
	"allpairs/placement"
	"allpairs/spmd"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30
)

// A Job is an all-pairs job, with what a sample of its files has shown.
type Job struct {
	options spmd.Options
	files   []input.File // the queries, and then any references
	queries int
	kernels []*engine.Kernel
	costs   []costs // by kernel

	// Notes say why the sample may mislead, or that there is none.
	Notes []string
}

// NewJob tries the kernels on a sample of the files, of which the first so many are
// queries. Time needs a job that is timed, which takes about a second more for each kernel.
func NewJob(ctx context.Context, o spmd.Options, kernels []spmd.Kernel, files []input.File, queries int, timed bool) *Job {
	j := &Job{options: o, files: files, queries: queries}
	for _, k := range kernels {
		kernel := engine.Adapt(k)
		if kernel.AutoK != nil {
			kernel = j.chooseK(ctx, kernel)
		}
		c, notes := newSample(files, kernel.Expansion).try(ctx, kernel, timed)
		j.kernels, j.costs = append(j.kernels, kernel), append(j.costs, c)
		for _, note := range notes {
			if !slices.Contains(j.Notes, note) {
				j.Notes = append(j.Notes, note)
			}
		}
	}
	return j
}

// Sampled is the fewest files that any kernel was tried on.
func (j *Job) Sampled() int {
	return slices.MinFunc(j.costs, func(a, b costs) int { return a.sampled - b.sampled }).sampled
}

// RunsCommand reports whether the job's kernel is a command of the user's.
func (j *Job) RunsCommand() bool { return j.kernels[0].Local }

func (j *Job) makesTree() bool {
	return j.kernels[0].Distance && !j.options.NoTree && !j.isSparse() && j.queries == len(j.files)
}

// keepsCopies reports whether the user asked for files to be on certain nodes.
func keepsCopies(r placement.Request) bool { return r.Replicas > 1 || r.Method != placement.Method{} }

// Run lists and places the inputs of an all-pairs job, and returns its Needs.
func Run(ctx context.Context, o spmd.Options, kernels []spmd.Kernel, n Nodes) (Needs, error) {
	hints := engine.Adapt(kernels[0]).Hints
	request := input.Request{Paths: o.Inputs, List: o.List, ListDir: o.ListDir, Extensions: hints.Extensions, Only: o.Extension, Omit: o.Exclude, Exclude: o.Output}
	request.Download = o.Download != ""
	if reader, ok := kernels[0].(catalog.SequenceReader); ok {
		request.OtherExtensions = reader.OtherExtensions()
	}
	files, err := listUsable(ctx, request, kernels[0], o)
	if err != nil {
		return Needs{}, err
	}
	assumed := AssumeSizes(files)
	queries, work := len(files), placement.Triangle(len(files))
	if o.Against != nil {
		request.Paths, request.List, request.ListDir = o.Against, "", ""
		references, err := listUsable(ctx, request, kernels[0], o)
		if err != nil {
			return Needs{}, err
		}
		work, files = placement.Rectangle(queries, len(references)), append(files, references...)
	}
	if work.Pairs() == 0 {
		return Needs{}, errors.New("comparing takes two files or more")
	}
	method, err := placement.ParseMethod(cmp.Or(o.Placement, placement.Method{}.String()))
	if err != nil {
		return Needs{}, err
	}
	threads, known := n.CPUs, true
	if !hints.Local {
		threads, known = n.threads(ctx)
	}
	node := slices.Repeat([]int{max(threads, 1)}, n.ranksEach())
	r := placement.Request{Work: work, Sizes: weights(files), Cost: hints.Cost, Hosts: slices.Repeat([][]int{node}, n.Count), Method: method, Replicas: o.Replicas}
	l, err := Place(r, CountSlices(o, kernels[0], r))
	if err != nil {
		return Needs{}, err
	}

	job := NewJob(ctx, o, kernels, files, queries, false)
	needs := job.Needs(l)
	needs.Notes = slices.Concat(job.Notes, needs.Notes, job.AdviseSlices(l, Assumptions{}))
	if assumed != "" {
		needs.Notes = append(needs.Notes, assumed)
	}
	switch {
	case o.Memory > 0:
	case job.RunsCommand() && n.CPUs == 0:
		needs.Memory = 0
	case !known:
		needs.Notes = append(needs.Notes, fmt.Sprintf("sinfo does not say how many CPUs a node has, so it is taken to be like this machine, with %d for each rank; with more, give --cpus, or prepared files may spill to scratch", threads))
	}
	return needs, nil
}

func list(r input.Request, skipBad bool) ([]input.File, error) {
	found, err := badfiles.Find(r, skipBad, badfiles.FixOrSkip, io.Discard)
	return found.Files, err
}

// listUsable lists the files that the job will compare, and refuses those that it would refuse.
func listUsable(ctx context.Context, r input.Request, kernel spmd.Kernel, o spmd.Options) ([]input.File, error) {
	found, err := badfiles.FindWith(catalog.Finder(ctx, o.PerRecord), r, o.SkipBad, badfiles.FixOrSkip, io.Discard)
	if err != nil {
		return nil, err
	}
	return Usable(kernel, found.Files, o.SkipBad)
}

// weights returns about how large each file is when unpacked.
func weights(files []input.File) []int64 {
	sizes := make([]int64, len(files))
	for i, f := range files {
		sizes[i] = f.Weight()
	}
	return sizes
}

// sum adds up the values of some files.
func sum[T int64 | float64](byFile []T, files []int) (total T) {
	for _, file := range files {
		total += byFile[file]
	}
	return total
}
