// Package spmd compares every pair of a set of files, on one machine or under
// mpirun or srun. Implement [Kernel] and call [Run]. It is the supported API of
// this module.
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

// ExitStatus is the status that a program should exit with after Run: 0 for
// success, 1 if some pairs or the machine failed, 2 for bad input, and 75 if
// the job was stopped and can be resumed.
func ExitStatus(err error) int { return exit.Status(err) }

// onEveryRank starts the ranks and calls body on each. They start even if the
// options are wrong, so that the error is printed once.
func onEveryRank(ctx context.Context, o Options, kernels []Kernel, body func(context.Context, *rank.Runtime, config) error) error {
	job, invalid := newConfig(o, kernels)
	start := rank.Options{
		Ranks: o.Ranks, Threads: o.Threads, Memory: o.Memory, Scratch: o.Scratch, Library: o.MPILibrary,
		SeparateHosts: o.SeparateHosts, Log: cmp.Or[io.Writer](o.Log, os.Stderr), Quiet: o.Quiet,
	}
	return exit.Report(start.Log, rank.Run(ctx, start, func(ctx context.Context, rt *rank.Runtime) error {
		if invalid != nil {
			return exit.Refuse(invalid)
		}
		return body(ctx, rt, job)
	}))
}
