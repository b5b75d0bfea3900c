package mpi

import (
	"os"
	"strconv"
	"strings"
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
	only     bool     // no library of another family can join, even if the user names it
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

	// Slurm's plugin for Cray's MPI sets the variables of Cray's launcher, PALS, and
	// names the application JOB.STEP. PALS itself may have been started inside a step.
	application := getenv("PALS_APID")
	shasta := has("PALS_RANKID") && tasks > 0 && number("PALS_RANKID") == number("SLURM_PROCID") &&
		(application == "" || strings.HasSuffix(application, "."+getenv("SLURM_STEP_ID")))

	// Inside a Slurm job mpirun starts its helpers with srun, so it comes first.
	switch {
	case has("OMPI_COMM_WORLD_SIZE"):
		return Launch{Name: "Open MPI's mpirun", families: []family{openMPI}, only: true, size: number("OMPI_COMM_WORLD_SIZE"),
			rank: number("OMPI_COMM_WORLD_RANK"), LocalRank: number("OMPI_COMM_WORLD_LOCAL_RANK")}, true
	case has("MPI_LOCALNRANKS"):
		return Launch{Name: hydra, families: []family{mpich}, only: true, size: number("PMI_SIZE"),
			rank: number("PMI_RANK", "PMI_ID"), LocalRank: number("MPI_LOCALRANKID")}, true
	case has("MV2_COMM_WORLD_SIZE"), has("MVP_COMM_WORLD_SIZE"):
		return Launch{Name: "MVAPICH's mpirun_rsh", families: []family{mpich}, size: number("MV2_COMM_WORLD_SIZE", "MVP_COMM_WORLD_SIZE"),
			rank:      number("MV2_COMM_WORLD_RANK", "MVP_COMM_WORLD_RANK"),
			LocalRank: number("MV2_COMM_WORLD_LOCAL_RANK", "MVP_COMM_WORLD_LOCAL_RANK")}, true
	case shasta:
		return srun("srun --mpi=cray_shasta", mpich)
	case has("PALS_RANKID"):
		return Launch{Name: "Cray's mpiexec", families: []family{mpich}, size: number("PMI_SIZE"),
			rank: number("PALS_RANKID"), LocalRank: number("PALS_LOCAL_RANKID")}, true
	case has("PMI_SIZE") && number("PMI_SIZE") != tasks:
		return Launch{Name: pmiLauncher, families: []family{mpich, openMPI}, size: number("PMI_SIZE"), rank: number("PMI_RANK", "PMI_ID")}, true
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
func (l Launch) DropsStatusAfterSignal() bool { return l.Name == hydra || l.Name == pmiLauncher }

const (
	hydra       = "MPICH's mpiexec"
	pmiLauncher = "a PMI launcher" // such as Flux, or a relative of MPICH's
)

// fits says whether a library that reports this size has joined the launcher's
// job. One that cannot makes each process rank 0 of 1, and reports no error.
func (l Launch) fits(size int) bool {
	return size == l.size || l.size == 0 && l.rank < size
}

// remedy says how to get a library and a launcher that suit each other.
// lib is nil if none was loaded.
func (l Launch) remedy(lib *library) string {
	if l.slurm && lib != nil && strings.HasPrefix(lib.version, "Intel") {
		return "use srun --mpi=pmi2, and set I_MPI_PMI_LIBRARY to the path of Slurm's libpmi2.so"
	}
	if l.slurm {
		return "load your MPI module, and use srun --mpi=pmix for Open MPI, --mpi=pmi2 for MPICH and Intel MPI, or --mpi=cray_shasta for Cray's; " +
			"--mpi-library FILE names a library that is not found, and --mpi-library none works alone, as in an interactive shell"
	}
	return "load the MPI module that this launcher belongs to on every node, or name its library with --mpi-library FILE"
}
