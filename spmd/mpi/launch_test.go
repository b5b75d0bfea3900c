package mpi

import (
	"fmt"
	"net/url"
	"strings"
	"testing"
)

func TestDetect(t *testing.T) {
	for env, want := range map[string]string{
		"":                                   "",
		"SLURM_NTASKS=8 SLURM_PROCID=0":      "", // a batch script
		"SLURM_STEP_NUM_TASKS=1 PMIX_RANK=0": "", // an interactive shell
		"SLURM_STEP_NUM_TASKS=1 PMI_SIZE=1":  "",
		"OMPI_COMM_WORLD_SIZE=4 OMPI_COMM_WORLD_RANK=3 PMIX_RANK=3 SLURM_STEP_NUM_TASKS=1": "Open MPI's mpirun, 3 of 4, [Open MPI]",
		"PMI_SIZE=4 PMI_RANK=1 MPI_LOCALNRANKS=1 SLURM_STEP_NUM_TASKS=4":                   "MPICH's mpiexec, 1 of 4, [MPICH]",
		"PMI_SIZE=4 PMI_RANK=1":                                                               "a PMI launcher, 1 of 4, [MPICH Open MPI]",
		"MV2_COMM_WORLD_SIZE=4 MV2_COMM_WORLD_RANK=3 PMI_ID=3":                                "MVAPICH's mpirun_rsh, 3 of 4, [MPICH]",
		"MVP_COMM_WORLD_SIZE=4 MVP_COMM_WORLD_RANK=3":                                         "MVAPICH's mpirun_rsh, 3 of 4, [MPICH]",
		"PALS_RANKID=1 PMI_SIZE=4":                                                            "Cray's mpiexec, 1 of 4, [MPICH]",
		"PALS_RANKID=1 PALS_APID=7.2 SLURM_PROCID=1 SLURM_STEP_ID=2 SLURM_STEP_NUM_TASKS=4":   "srun --mpi=cray_shasta, 1 of 4, [MPICH]",
		"PALS_RANKID=0 PALS_APID=7.2 SLURM_PROCID=0 SLURM_STEP_ID=2 SLURM_STEP_NUM_TASKS=1":   "",
		"PALS_RANKID=0 PALS_APID=9f-3a SLURM_PROCID=0 SLURM_STEP_ID=2 SLURM_STEP_NUM_TASKS=1": "Cray's mpiexec, 0 of 0, [MPICH]",
		"PMI_SIZE=4 SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=4":                                    "srun --mpi=pmi2, 2 of 4, [MPICH]",
		"PMIX_RANK=2 SLURM_PROCID=2 SLURM_STEP_NUM_TASKS=4":                                   "srun --mpi=pmix, 2 of 4, [Open MPI MPICH]",
		"SLURM_STEP_NUM_TASKS=4":                                                              "srun, 0 of 4, []",
		"PMIX_RANK=2":                                                                         "a PMIx launcher, 2 of 0, [Open MPI MPICH]",
	} {
		variables, _ := url.ParseQuery(strings.ReplaceAll(env, " ", "&"))
		got := ""
		if l, ok := detect(variables.Get); ok {
			got = fmt.Sprintf("%s, %d of %d, %v", l.Name, l.rank, l.size, l.families)
		}
		if got != want {
			t.Errorf("%s gives %q, want %q", env, got, want)
		}
	}
}

func FuzzDetect(f *testing.F) {
	for _, env := range []string{
		"SLURM_NTASKS=8", "OMPI_COMM_WORLD_SIZE=4&OMPI_COMM_WORLD_RANK=3", "PMI_SIZE=4&PMI_RANK=x&PMI_ID=2", "PALS_RANKID=1",
		"PMI_SIZE=4&SLURM_STEP_NUM_TASKS=4", "PMIX_RANK=2&SLURM_STEP_NUM_TASKS=1", "SLURM_STEP_NUM_TASKS=-2", "PMIX_RANK=2",
	} {
		f.Add(env)
	}
	f.Fuzz(func(t *testing.T, env string) {
		variables, _ := url.ParseQuery(env)
		l, launched := detect(variables.Get)
		if variables.Get("OMPI_COMM_WORLD_SIZE") != "" && (!launched || l.slurm) {
			t.Errorf("mpirun was taken for %+v", l)
		}
		if launched && (l.Name == "" || l.slurm && l.size < 2 || !l.slurm && len(l.families) == 0) {
			t.Errorf("%+v is no job that a library could join", l)
		}
		if launched && l.size > 1 && l.fits(1) {
			t.Errorf("%+v would run as separate copies", l)
		}
	})
}
