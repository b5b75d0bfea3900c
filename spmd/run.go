package spmd

import (
	"context"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/output"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/engine/plan"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/tally"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
)

// Run does a whole job, and must be called by every rank with the same
// arguments. Under a launcher it starts and ends MPI, so a process can call it
// only once. Several kernels share one staging of the files, and each gets a
// sub-folder of the output.
//
// Run handles SIGINT, SIGTERM and SIGUSR1 by saving the work; after SIGUSR1 it
// first finishes any block that has under a minute left. It prints any error to
// Options.Log, once for the whole job, and returns it on every rank.
//
// In two cases it ends the process with MPI_Abort instead, with the status of
// [ExitStatus], and deferred calls do not run: when a rank is lost, and when a
// signal stops a job under MPICH's mpiexec, which might otherwise report success.
func Run(ctx context.Context, o Options, kernels ...Kernel) error {
	return onEveryRank(ctx, o, kernels, func(ctx context.Context, rt *rank.Runtime, job config) error {
		files, err := catalog.List(ctx, rt, job.inputs)
		var downloads *download.Store
		if err == nil {
			downloads, err = download.NewStore(rt, job.download, files.Sources)
		}
		if err == nil {
			job.kernels, err = kernelsFor(ctx, rt, job, files, downloads)
		}
		count := tally.New(rt.Progress, job.kernels, rt.Threads())
		if err != nil {
			return count.Explain(err)
		}
		demand := files.Demand(job.placement.Slices.FewestTeams(rt.Size()), job.kernels...)
		memory := budget.New(rt.Self().Memory, rt.Self().Threads, len(files.Files), demand)
		if only := job.output.Only; only != nil {
			memory = memory.WithNearest(files.Queries(), min(only.Count, len(files.Files)))
		}
		folders, err := output.Claim(ctx, rt, job.output, memory, job.kernels, files)
		pipe := pipeline.New(rt, job.pipeline, memory, folders, count)
		pipe.DownloadWith(downloads)
		if err == nil {
			err = folders.CheckEarlierMatrices(ctx, files, pipe.Hash)
		}
		for i := 0; i < len(job.kernels) && err == nil; i++ {
			err = runKernel(ctx, rt, job, job.kernels[i], files, memory, pipe, folders.Each[i])
			rt.Clock.Restart() // each folder has its own times
		}
		return folders.Close(count.Explain(err))
	})
}

// kernelsFor returns the kernels as this rank will run them on the files. It is collective.
func kernelsFor(ctx context.Context, rt *rank.Runtime, job config, files catalog.Catalog, downloads *download.Store) (kernels []*engine.Kernel, err error) {
	resumed := job.output.Dir
	if job.output.Overwrite {
		resumed = ""
	}
	for _, k := range job.kernels {
		if k, err = pipeline.ChooseK(ctx, rt, job.pipeline, downloads, k, files, resumed); err != nil {
			return nil, err
		}
		if job.output.Only != nil && k.NoValue != "" {
			k = k.CountingNoValues()
		}
		kernels = append(kernels, k)
	}
	return kernels, rt.Agree(catalog.CheckIndexes(files.Sources, kernels...))
}

// runKernel fills one output folder.
func runKernel(ctx context.Context, rt *rank.Runtime, job config, k *engine.Kernel, files catalog.Catalog,
	memory budget.Budget, pipe *pipeline.Pipeline, folder *output.Folder) error {
	// Resume: read the journals, and recognise the files that they have results for.
	store, err := results.Open(ctx, rt, memory, folder.Journals)
	if err != nil {
		return err
	}
	defer store.Close() // for a job that ends early
	saved := store.TakeFiles(k)
	if files, err = catalog.Identify(ctx, rt, files, saved, k.ByName, pipe.Hash); err != nil {
		return err
	}
	if err := folder.CheckEarlierMatrix(ctx, files, saved, store, pipe.Hash); err != nil {
		return err
	}
	if files, err = pipe.DropBadFiles(ctx, k, files); err != nil {
		return err
	}

	// Plan and compute the missing pairs. Each replicate of a bootstrap does this
	// again, and gets the same files back.
	compute := func(k *engine.Kernel) error {
		todo, err := plan.Make(ctx, rt, job.placement, k, files, store, folder.CheckSpace)
		if err == nil {
			files, err = pipe.Run(ctx, pipeline.Work{Kernel: k, Files: files, Plan: todo, Store: store})
		}
		return err
	}
	for unfinished := true; unfinished; {
		if err := compute(k); err != nil {
			return err
		}
		if unfinished, err = store.Unfinished(ctx, k, files); err != nil {
			return err
		}
	}
	if err := folder.NoteNoValues(store); err != nil {
		return err
	}
	if err := folder.MeasureError(ctx, files, pipe); err != nil {
		return err
	}

	// Gather and write.
	distances, err := folder.WriteMatrix(ctx, files, store)
	if err != nil {
		return err
	}
	if err := folder.WriteTree(ctx, files, distances, store, compute); err != nil {
		return err
	}
	if err := store.Close(); err != nil {
		return err
	}
	folder.Recommend(files)
	return folder.Finish(ctx, files, store, pipe.TakeStats(), job.placement.Method)
}
