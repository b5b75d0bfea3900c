// Package spmd compares every pair of a set of files, on one machine or under
// mpirun or srun. Implement [Kernel] and call [Run].
//
// Every rank runs the same program. Rank 0 lists the inputs and places the
// pairs that no journal has yet. Each rank stages and prepares its files,
// exchanges them with the others, compares its pairs and saves them as it
// goes. The matrix is then gathered to rank 0, one band of rows at a time.
//
// The bytes of the matrix do not depend on the number of ranks or threads, on
// memory, or on where an earlier run was interrupted.
package spmd

import (
	"cmp"
	"context"
	"io"
	"os"

	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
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
	o.Log = cmp.Or[io.Writer](o.Log, os.Stderr)
	r, invalid := newRequest(o, kernels)
	return exit.Report(o.Log, rank.Run(ctx, o.world(), func(ctx context.Context, w *rank.Runtime) error {
		if invalid != nil {
			return exit.Refuse(invalid)
		}
		return runJob(ctx, w, r)
	}))
}

// ExitStatus is the status that a program should exit with after Run: 0 for
// success, 1 if some pairs or the machine failed, 2 for bad input, and 75 if
// the job was stopped and can be resumed.
func ExitStatus(err error) int { return exit.Status(err) }
