package mpi

import (
	"os"
	"strconv"
)

// A Launch is what a launcher has told this process through its environment.
type Launch struct {
	// Name is the launcher as a user would call it.
	Name string

	// LocalRank counts within this node.
	LocalRank int

	rank     int
	size     int      // zero if the launcher does not say
	families []family // that suit it, best first
	slurm    bool
}

// Detect says whether a launcher started this process as a rank of a job.
func Detect() (Launch, bool) { return detect(os.Getenv) }

func detect(getenv func(string) string) (Launch, bool) {
	has := func(name string) bool { return getenv(name) != "" }
	number := func(names ...string) int {
		for _, name := range names {
			if n, err := strconv.Atoi(getenv(name)); err == nil {
				return n
			}
		}
		return 0
	}
	// SLURM_NTASKS would prove nothing: the batch shell has it too.
	tasks := number("SLURM_STEP_NUM_TASKS")
	srun := func(name string, families ...family) (Launch, bool) {
		// A lone task, such as an interactive shell, has nobody to join.
		return Launch{Name: name, families: families, size: tasks, slurm: true,
			rank: number("SLURM_PROCID"), LocalRank: number("SLURM_LOCALID")}, tasks > 1
	}

	// Inside a Slurm job mpirun starts its helpers with srun, so it comes first.
	switch {
	case has("OMPI_COMM_WORLD_SIZE"):
		return Launch{Name: "Open MPI's mpirun", families: []family{openMPI}, size: number("OMPI_COMM_WORLD_SIZE"),
			rank: number("OMPI_COMM_WORLD_RANK"), LocalRank: number("OMPI_COMM_WORLD_LOCAL_RANK")}, true
	case has("MPI_LOCALNRANKS"), has("PALS_RANKID"), has("PMI_SIZE") && number("PMI_SIZE") != tasks:
		return Launch{Name: hydra, families: []family{mpich}, size: number("PMI_SIZE"),
			rank: number("PMI_RANK", "PMI_ID", "PALS_RANKID"), LocalRank: number("MPI_LOCALRANKID", "PALS_LOCAL_RANKID")}, true
	case has("PMI_SIZE"):
		return srun("srun --mpi=pmi2", mpich)
	case has("PMIX_RANK") && tasks > 0:
		return srun("srun --mpi=pmix", openMPI, mpich)
	case has("PMIX_RANK"):
		return Launch{Name: "a PMIx launcher", families: []family{openMPI, mpich}, rank: number("PMIX_RANK")}, true
	}
	return srun("srun")
}

// DropsStatusAfterSignal says whether, once it has passed on a signal, the
// launcher may end with 0 whatever its ranks end with. It still heeds Abort.
func (l Launch) DropsStatusAfterSignal() bool { return l.Name == hydra }

const hydra = "MPICH's mpiexec"

// fits says whether a library that reports this size has joined the launcher's
// job. One that cannot makes each process rank 0 of 1, and reports no error.
func (l Launch) fits(size int) bool {
	return size == l.size || l.size == 0 && l.rank < size
}

// remedy says how to get a library and a launcher that suit each other.
func (l Launch) remedy() string {
	if l.slurm {
		return "load your MPI module, and use srun --mpi=pmix for Open MPI or srun --mpi=pmi2 for MPICH and Intel MPI; " +
			"--mpi-library FILE names a library that is not found, and --mpi-library none works alone, as in an interactive shell"
	}
	return "load the MPI module that this launcher belongs to on every node, or name its library with --mpi-library FILE"
}
