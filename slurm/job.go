// Package slurm reads what a Slurm job has been given, and writes the batch
// scripts that ask for it. It starts no program and talks to no daemon.
package slurm

import (
	"os"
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
	return Allocation{Node: os.Getenv("SLURMD_NODENAME"), CPUs: cpus, Memory: int64(mebibytes) << 20}
}

// ScratchFolders lists where sites put node-local storage, best first. Any of
// them may be missing or closed to the user.
func ScratchFolders() []string {
	var folders []string
	for _, name := range []string{"SLURM_TMPDIR", "LOCAL_SCRATCH"} {
		if dir := os.Getenv(name); dir != "" {
			folders = append(folders, dir)
		}
	}
	if job := os.Getenv("SLURM_JOB_ID"); job != "" {
		folders = append(folders, "/lscratch/"+job)
	}
	if dir := os.Getenv("TMPDIR"); dir != "" {
		folders = append(folders, dir)
	}
	return append(folders, "/tmp")
}

func number(variable string) int {
	n, _ := strconv.Atoi(os.Getenv(variable))
	return max(n, 0)
}
