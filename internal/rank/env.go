package rank

import (
	"os"
	"slices"
	"strings"
)

// ChildEnv returns the environment without the launcher's variables. With
// them, a child that uses MPI would try to join this job, and fail or hang.
func ChildEnv() []string {
	prefixes := []string{"OMPI_", "PMIX_", "PMI_", "PRTE_", "HYDRA_", "HYDI_", "MPI_LOCAL", "PALS_", "SLURM_"}
	return slices.DeleteFunc(os.Environ(), func(variable string) bool {
		return slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(variable, p) })
	})
}
