// Package slurm reads what a Slurm job has been given, and writes the batch
// scripts that ask for it. It starts no program and talks to no daemon.
//
// It is exported for allpairs's own use and keeps working, but package spmd is
// the supported API.
package slurm

import (
	"math"
	"os"
	"slices"
	"strconv"
)

// An Allocation is what Slurm gave the job on this node, for all of its ranks
// there. Zero means that Slurm does not say.
type Allocation struct {
	Node   string
	CPUs   int
	Memory int64
}

// NodeAllocation reads the allocation from the environment.
func NodeAllocation() Allocation {
	cpus := number("SLURM_CPUS_ON_NODE")
	mebibytes := number("SLURM_MEM_PER_NODE")
	if mebibytes == 0 {
		mebibytes = number("SLURM_MEM_PER_CPU") * cpus
	}
	return Allocation{Node: os.Getenv("SLURMD_NODENAME"), CPUs: cpus, Memory: int64(min(mebibytes, math.MaxInt64>>20)) << 20}
}

// ScratchFolders lists where sites put node-local storage, best first. Any of
// them may be missing or closed to the user.
func ScratchFolders() []string {
	byJob := ""
	if job := os.Getenv("SLURM_JOB_ID"); job != "" {
		byJob = "/lscratch/" + job
	}
	folders := []string{os.Getenv("SLURM_TMPDIR"), os.Getenv("LOCAL_SCRATCH"), byJob, os.Getenv("TMPDIR"), "/tmp", "/var/tmp"}
	return slices.DeleteFunc(folders, func(dir string) bool { return dir == "" })
}

func number(variable string) int {
	n, _ := strconv.Atoi(os.Getenv(variable))
	return min(max(n, 0), math.MaxInt32) // so that a product cannot overflow
}
