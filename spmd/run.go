package spmd

import (
	"context"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/output"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/engine/plan"
	"allpairs/internal/engine/results"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
)

// Run does a whole job, and must be called by every rank with the same
// arguments. Under a launcher it starts and ends MPI, so a process can call it
// only once. Several kernels share one staging of the files, and each gets a
// sub-folder of the output.
//
// Run handles SIGINT, SIGTERM and SIGUSR1 by saving the work. It prints any
// error to Options.Log, once for the whole job, and returns it on every rank.
//
// In two cases it ends the process with MPI_Abort instead, with the status of
// [ExitStatus], and deferred calls do not run: when a rank is lost, and when a
// signal stops a job under MPICH's mpiexec, which might otherwise report success.
func Run(ctx context.Context, o Options, kernels ...Kernel) error {
	return onEveryRank(ctx, o, kernels, func(ctx context.Context, rt *rank.Runtime, job config) error {
		files, err := catalog.List(ctx, rt, job.inputs)
		if err != nil {
			return err
		}
		memory := budget.New(rt.Self().Memory, rt.Self().Threads, len(files.Files))
		folders, err := output.Claim(ctx, rt, job.output, memory, job.kernels, files)
		workers := pipeline.New(rt, job.pipeline, memory, folders)
		for i := 0; i < len(job.kernels) && err == nil; i++ {
			err = runKernel(ctx, rt, job, job.kernels[i], files, memory, workers, folders.Each[i])
		}
		return folders.Close(err)
	})
}

// runKernel fills one output folder.
func runKernel(ctx context.Context, rt *rank.Runtime, job config, k *engine.Kernel, files catalog.Catalog,
	memory budget.Budget, workers *pipeline.Pipeline, folder *output.Folder) error {
	// Resume: read the journals, and recognise the files that they have results for.
	store, err := results.Open(ctx, rt, memory, folder.Journals)
	if err != nil {
		return err
	}
	defer store.Close()
	if files, err = catalog.Identify(ctx, rt, files, store.TakeFiles(k), k.ByName, workers.Hash); err != nil {
		return err
	}
	if files, err = workers.DropBadFiles(ctx, k, files); err != nil {
		return err
	}

	// Plan and compute the missing pairs. Each replicate of a bootstrap does this again.
	compute := func(k *engine.Kernel) error {
		todo, err := plan.Make(ctx, rt, job.placement, k, files, store, folder.CheckSpace)
		if err == nil {
			files, err = workers.Run(ctx, pipeline.Work{Kernel: k, Files: files, Plan: todo, Store: store})
		}
		return err
	}
	if err := compute(k); err != nil {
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
	return folder.Finish(ctx, files, store, workers.TakeStats(), job.placement.Method)
}
