// Package unpaired starts a job that prepares its files as spmd.Run would, but plans
// no pairs among them: making an index, or querying one.
package unpaired

import (
	"context"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
)

// A Request says which files to prepare, and how.
type Request struct {
	Inputs   catalog.Inputs
	Download download.Options
	Kernel   *engine.Kernel
}

// A Job is one rank's means of preparing the files, with Pipeline.PrepareAll.
type Job struct {
	Files    catalog.Catalog
	Kernel   *engine.Kernel // with its k chosen
	Memory   budget.Budget
	Pipeline *pipeline.Pipeline
}

// Start lists the files. It is collective.
func (r Request) Start(ctx context.Context, rt *rank.Runtime) (j Job, err error) {
	r.Inputs.Unpaired = true
	if j.Files, err = catalog.List(ctx, rt, r.Inputs); err != nil {
		return j, err
	}
	downloads, err := download.NewStore(rt, r.Download, j.Files.Sources)
	if err != nil {
		return j, err
	}
	options := pipeline.Options{SkipBad: r.Inputs.SkipBad}
	if j.Kernel, err = pipeline.ChooseK(ctx, rt, options, downloads, r.Kernel, j.Files, ""); err != nil {
		return j, err
	}
	j.Memory = budget.New(rt.Self().Memory, rt.Self().Threads, len(j.Files.Files), j.Files.Demand(1, j.Kernel))
	j.Pipeline = pipeline.New(rt, options, j.Memory, nil, nil)
	j.Pipeline.DownloadWith(downloads)
	return j, rt.Agree(catalog.CheckIndexes(j.Files.Sources, j.Kernel))
}
