package rank

import (
	"fmt"
	"io"
	"slices"
	"time"

	"allpairs/internal/rank/clock"
	"allpairs/internal/rank/progress"
	"allpairs/spmd/comm"
)

// A Runtime is one rank's view of the job. Only the rank's main goroutine may
// communicate, and only it or work under Supervise may make notes.
type Runtime struct {
	comm.Comm
	Cluster
	Launched  bool   // under mpirun or srun
	Transport string // the MPI library's version, or "in-process"

	// Scratch is this rank's own fresh local folder. The ranks of its host can
	// read it, and it lasts until the bodies of all ranks have returned.
	Scratch string

	Clock    *clock.Clock
	Log      io.Writer // Options.Log on rank 0, and io.Discard elsewhere
	Info     io.Writer // the same, unless Options.Quiet is set
	Progress *progress.Meter

	// Warnings, on rank 0, say what will slow the job down, and how to fix it. Run logs them.
	Warnings []string

	notes   []string
	process *process
}

// A Cluster says where the ranks of a job run. All ranks have the same one.
type Cluster struct {
	Members []Member // by rank
	Hosts   [][]int  // the ranks of each host, ascending; hosts are in order of first rank
}

// A Member is one rank's host and resources.
type Member struct {
	Host    string // unique to its host
	Threads int
	Memory  int64 // the rank's whole budget
}

// HostOf returns the position of a rank's host in Hosts.
func (c Cluster) HostOf(rank int) int {
	return slices.IndexFunc(c.Hosts, func(ranks []int) bool { return slices.Contains(ranks, rank) })
}

// Threads is the number of threads of all ranks together.
func (c Cluster) Threads() (n int) {
	for _, m := range c.Members {
		n += m.Threads
	}
	return n
}

// IsRoot reports whether this is rank 0.
func (rt *Runtime) IsRoot() bool { return rt.Rank() == 0 }

// Self describes this rank.
func (rt *Runtime) Self() Member { return rt.Members[rt.Rank()] }

// HostRanks lists the ranks on this rank's host.
func (rt *Runtime) HostRanks() []int { return rt.Hosts[rt.HostOf(rt.Rank())] }

// CommCPU returns the processor time that MPI has taken on this rank so far.
func (rt *Runtime) CommCPU() time.Duration {
	if !rt.Launched {
		return 0
	}
	return rt.process.mpi.CPU()
}

// Warn prints a message, once for the job, with the progress bar out of its way.
func (rt *Runtime) Warn(text string) {
	rt.Progress.Close()
	fmt.Fprintln(rt.Log, "allpairs:", text)
}

// Note is Warn for a message that belongs in run.json too.
func (rt *Runtime) Note(text string) {
	rt.notes = append(rt.notes, text)
	rt.Warn(text)
}

// TakeNotes returns the notes made since it was last called.
func (rt *Runtime) TakeNotes() (notes []string) {
	notes, rt.notes = rt.notes, nil
	return notes
}
