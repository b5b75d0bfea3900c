package cluster

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// These tests imitate the MPI libraries and launchers that cannot be installed.

func TestVariablesForMPIInitDoNotReachCommands(t *testing.T) {
	t.Parallel()
	j := newHeldJob(t)
	cmd := testbed.MPIRun(t, testbed.MPICH, 1, testbed.Binary(t), "map", j.path("in/a"), "-o", j.path("out"), "--exec", "env",
		"--mpi-library", testbed.MPIShim(t, testbed.MPICH))
	cmd.Env = append(cmd.Env, "SHIM_ENVIRONMENT="+j.path("init"), "MPICH_GPU_SUPPORT_ENABLED=1", "FI_MR_CACHE_MAX_COUNT=7", "MV2_COMM_WORLD_SIZE=1")
	testbed.Succeed(t, cmd)
	ours := regexp.MustCompile(`(?m)^(MPICH_GPU|FI_(EFA|OPX|MR)|UCX_KNEM|MV2_(ENABLE|COMM))_.*`)
	for file, want := range map[string]string{
		"init": "FI_EFA_MR_CACHE_ENABLE=0 FI_MR_CACHE_MAX_COUNT=7 FI_OPX_TID_DISABLE=1 MPICH_GPU_SUPPORT_ENABLED=0 " +
			"MV2_COMM_WORLD_SIZE=1 MV2_ENABLE_AFFINITY=0 UCX_KNEM_RCACHE=n",
		"out/a.out": "FI_MR_CACHE_MAX_COUNT=7 MPICH_GPU_SUPPORT_ENABLED=1",
	} {
		text, _ := os.ReadFile(j.path(file))
		if got := strings.Join(slices.Sorted(slices.Values(ours.FindAllString(string(text), -1))), " "); got != want {
			t.Errorf("%s has %s, want %s", file, got, want)
		}
	}
}

func TestMVAPICHBindsOnlyIfTheUserSaysSo(t *testing.T) {
	t.Parallel()
	if runtime.NumCPU() < 2 {
		t.Skip("one CPU leaves nothing to lose")
	}
	shim := testbed.MPIShim(t, testbed.MPICH)
	for _, binds := range []bool{false, true} {
		cmd := testbed.MPIRun(t, testbed.MPICH, 1, testbed.Binary(t), "doctor", "-j", "2", "--mpi-library", shim)
		if binds {
			cmd.Env = append(cmd.Env, "MV2_ENABLE_AFFINITY=1")
		}
		out := testbed.Succeed(t, cmd).Stdout
		if strings.Contains(out, "is bound to 1 of") != binds || strings.Contains(out, "unset MV2_ENABLE_AFFINITY") != binds {
			t.Errorf("with binding %t:\n%s", binds, out)
		}
	}
}

func TestMPIRunRSHNeverRunsSeparateCopies(t *testing.T) {
	t.Parallel()
	testbed.Launcher(t, testbed.MPICH)
	cmd := testbed.Allpairs(t, "doctor")
	cmd.Env = slices.Concat(os.Environ(), testbed.MPIEnv(), []string{"MV2_COMM_WORLD_SIZE=2", "MV2_COMM_WORLD_RANK=0"})
	if r := testbed.Run(t, cmd); r.Status != 2 || !strings.Contains(r.Stderr, "cannot join the ranks that MVAPICH's mpirun_rsh started") {
		t.Errorf("%+v", r)
	}
}

func TestOpenMPICanJoinAnotherPMILauncher(t *testing.T) {
	t.Parallel()
	disguise := `PMI_SIZE=2 PMI_RANK=$OMPI_COMM_WORLD_RANK exec env -u OMPI_COMM_WORLD_SIZE "$0" doctor --mpi-library libmpi.so.40`
	r := testbed.Succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 2, "sh", "-c", disguise, testbed.Binary(t)))
	if !regexp.MustCompile(`launcher +a PMI launcher\nMPI library +Open MPI.*\nranks +2\n`).MatchString(r.Stdout) {
		t.Errorf("%+v", r)
	}
}

// The stand-in has the symbols of MPICH, as MPICH's own libmpi_abi may.
func TestTheStandardABIIsRefused(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "libmpi_abi.so.0")
	if err := os.Rename(testbed.MPIShim(t, testbed.MPICH), path); err != nil {
		t.Fatal(err)
	}
	r := testbed.Run(t, testbed.MPIRun(t, testbed.MPICH, 1, testbed.Binary(t), "doctor", "--mpi-library", path))
	if r.Status != 2 || !strings.Contains(r.Stderr, "standard interface of MPI 5") {
		t.Errorf("%+v", r)
	}
}

// MPICH cannot join through this plugin, as only Cray's build can, but the refusal shows what was detected.
func slurmIsRecognisedWithCraysPlugin(t *testing.T, c *testbed.Cluster) {
	for tasks, want := range map[int]string{1: "launcher     none", 2: "the ranks that srun --mpi=cray_shasta started"} {
		r := testbed.Run(t, c.Command(t, "srun", fmt.Sprint("-N", tasks), "--mpi=cray_shasta", testbed.Binary(t), "doctor"))
		if r.Status != 2*(tasks-1) || !strings.Contains(r.Stdout+r.Stderr, want) {
			t.Errorf("%d tasks: %+v", tasks, r)
		}
	}
}

// Like Intel MPI without that variable, MPICH under pmix starts each process alone.
func slurmNamesIntelsVariable(t *testing.T, c *testbed.Cluster) {
	cmd := c.Command(t, "srun", "-N2", "--mpi=pmix", testbed.Binary(t), "doctor", "--mpi-library", testbed.MPIShim(t, testbed.MPICH))
	cmd.Env = append(cmd.Env, "SHIM_VERSION=Intel(R) MPI Library 2021.12 for Linux* OS")
	if r := testbed.Run(t, cmd); r.Status != 2 || !strings.Contains(r.Stderr, "I_MPI_PMI_LIBRARY") {
		t.Errorf("%+v", r)
	}
}
