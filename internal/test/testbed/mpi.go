package testbed

import (
	"crypto/rand"
	_ "embed"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// MPI is a family of MPI libraries, under the name that Debian gives it.
type MPI string

// The families that allpairs can load.
const (
	OpenMPI MPI = "openmpi"
	MPICH   MPI = "mpich"
)

// MPIFamilies lists them.
func MPIFamilies() []MPI { return []MPI{OpenMPI, MPICH} }

// MPIRun prepares a run of a program on ranks of this machine, however few
// cores it has. The ranks talk through shared memory and loopback only.
func MPIRun(t testing.TB, family MPI, ranks int, program string, args ...string) *exec.Cmd {
	t.Helper()
	options := []string{"-n", strconv.Itoa(ranks)}
	if family == MPICH {
		options = append(options, "-launcher", "fork", "-hosts", "127.0.0.1", "-localhost", "127.0.0.1")
	}
	cmd := Command(t, Launcher(t, family), slices.Concat(options, []string{program}, args)...)
	cmd.Env = append(os.Environ(), MPIEnv()...)
	return cmd
}

// MPIRerun prepares a run of the calling test itself on ranks.
func MPIRerun(t testing.TB, family MPI, ranks int) *exec.Cmd {
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	return MPIRun(t, family, ranks, os.Args[0], "-test.v", "-test.run", only)
}

// MPIEnv returns the variables that make either launcher behave as MPIRun's does. Each call
// names a new session folder, because Open MPI removes a shared one while other jobs are starting in it.
func MPIEnv() []string {
	return append(slices.Clip(mpiSettings), "OMPI_MCA_orte_top_session_dir=/tmp/ompi."+rand.Text())
}

var mpiSettings = []string{
	"OMPI_ALLOW_RUN_AS_ROOT=1", "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1",
	"OMPI_MCA_rmaps_base_oversubscribe=1", "PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe",
	"OMPI_MCA_hwloc_base_binding_policy=none", "PRTE_MCA_hwloc_default_binding_policy=none",
	"OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader", "OMPI_MCA_oob_tcp_if_include=lo", "UCX_TLS=self,sm",
}

//go:embed testdata/shim.c
var shim string

// MPIShim builds a library that wraps a family's real one, to damage messages and
// to imitate other libraries. testdata/shim.c lists the variables that direct it.
func MPIShim(t testing.TB, family MPI) string {
	t.Helper()
	Launcher(t, family)
	path, wrapped := filepath.Join(t.TempDir(), "libshim.so"), map[MPI]string{OpenMPI: "libmpi.so.40", MPICH: "libmpich.so.12"}[family]
	gcc := Command(t, Need(t, "gcc"), "-shared", "-fPIC", "-o", path, "-xc", "-", "-l:"+wrapped)
	gcc.Stdin = strings.NewReader(shim)
	Succeed(t, gcc)
	return path
}

// Launcher returns the path of a family's mpirun.
func Launcher(t testing.TB, family MPI) string {
	t.Helper()
	if path, err := exec.LookPath("mpirun." + string(family)); err == nil {
		return path
	}
	version, _ := exec.Command("mpirun", "--version").Output()
	if strings.Contains(string(version), map[MPI]string{OpenMPI: "Open MPI", MPICH: "HYDRA"}[family]) {
		return Need(t, "mpirun")
	}
	Lacks(t, "the mpirun of "+string(family))
	return ""
}
