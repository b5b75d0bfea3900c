package cluster

import (
	"bytes"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

func TestSlurm(t *testing.T) {
	t.Parallel()
	cluster := testbed.Slurm(t)
	// Requeuing spends a minute waiting for Slurm's timers, so the other tests run meanwhile.
	var requeuing sync.WaitGroup
	defer requeuing.Wait()
	requeuing.Go(func() { t.Run("requeued until complete", func(t *testing.T) { slurmRequeues(t, cluster) }) })
	for name, test := range map[string]func(*testing.T, *testbed.Cluster){
		"pmix on 8 nodes":            func(t *testing.T, c *testbed.Cluster) { slurmGivesTheSameMatrix(t, c, "pmix", 8, "Open MPI") },
		"pmi2 with MPICH":            func(t *testing.T, c *testbed.Cluster) { slurmGivesTheSameMatrix(t, c, "pmi2", 3, "MPICH") },
		"never separate copies":      slurmRefusesSeparateCopies,
		"map with awkward arguments": slurmKeepsArgumentsAsTyped,
		"cancelled and not requeued": slurmStaysCancelled,
		"a killed rank":              slurmEndsWhenARankIsKilled,
		"mpirun inside a job":        slurmLetsMPIRunLaunch,
		"submitted from a job":       slurmForgetsTheSubmittingJob,
		"inherited memory":           slurmForgetsInheritedMemory,
		"no pmix plugin":             slurmAvoidsAMissingPlugin,
		"Cray's plugin":              slurmIsRecognisedWithCraysPlugin,
		"Intel MPI":                  slurmNamesIntelsVariable,
		"a damaged message":          slurmFailsOnADamagedMessage,
		"memory for whole nodes":     slurmSizesWholeNodes,
		"bench scaling":              slurmRunsBenchScaling,
		"index and query":            slurmIndexesAndQueries,
	} {
		t.Run(name, func(t *testing.T) { test(t, cluster) })
	}
}

// slurmSubmit submits a job from dir, and returns its id.
func slurmSubmit(t *testing.T, c *testbed.Cluster, dir string, args ...string) string {
	t.Helper()
	cmd := c.Command(t, testbed.Binary(t), append([]string{"slurm", "--submit"}, args...)...)
	cmd.Dir = dir
	id := regexp.MustCompile(`\d+`).FindString(testbed.Succeed(t, cmd).Stdout)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("job %s said:\n%s", id, slurmLog(dir, id))
		}
	})
	return id
}

func slurmLog(dir, id string) string {
	log, _ := os.ReadFile(filepath.Join(dir, "slurm-"+id+".out"))
	return string(log)
}

func slurmCompletes(t *testing.T, c *testbed.Cluster, id string) {
	t.Helper()
	if state := c.Wait(t, id); state != "COMPLETED" {
		t.Fatalf("the job is %s", state)
	}
}

func slurmGivesTheSameMatrix(t *testing.T, c *testbed.Cluster, plugin string, nodes int, library string) {
	inputs, dir := testbed.Proteomes(t, 16, 3000), t.TempDir()
	slurmCompletes(t, c, slurmSubmit(t, c, dir, "--nodes", strconv.Itoa(nodes), "--cpus", "1", "--mpi", plugin, "--", "run", inputs, "-o", "out"))
	testbed.Succeed(t, testbed.Allpairs(t, "run", inputs, "-o", filepath.Join(dir, "alone")))
	got, _ := os.ReadFile(filepath.Join(dir, "out/matrix.tsv"))
	want, _ := os.ReadFile(filepath.Join(dir, "alone/matrix.tsv"))
	if len(want) == 0 || !bytes.Equal(got, want) {
		t.Errorf("the matrix is\n%s\nand not\n%s", got, want)
	}

	run, err := record.Read(filepath.Join(dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	hosts := map[string]bool{}
	for _, rank := range run.Ranks {
		if hosts[rank.Host] = true; rank.Pairs != 120/int64(nodes) || rank.Threads != 1 {
			t.Errorf("%s compared %d pairs on %d threads", rank.Host, rank.Pairs, rank.Threads)
		}
	}
	if len(hosts) != nodes || !strings.HasPrefix(run.Transport, library) {
		t.Errorf("it ran on %v through %s", hosts, run.Transport)
	}
}

func slurmRefusesSeparateCopies(t *testing.T, c *testbed.Cluster) {
	for cause, args := range map[string][]string{
		"with no MPI plugin":          {"--mpi=none", testbed.Binary(t), "doctor"},
		"run them as separate copies": {"--mpi=pmix", testbed.Binary(t), "doctor", "--mpi-library=libmpich.so.12"},
	} {
		r := testbed.Run(t, c.Command(t, "srun", append([]string{"-N2"}, args...)...))
		if r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, cause) || !strings.Contains(r.Stderr, "--mpi=pmix") {
			t.Errorf("%v: %+v", args, r)
		}
	}
}

// With no --cpus, this job takes whole nodes.
func slurmKeepsArgumentsAsTyped(t *testing.T, c *testbed.Cluster) {
	const awkward = `it's "$HOME" 100%j #1 \n é`
	dir := filepath.Join(t.TempDir(), strings.ReplaceAll(awkward, `\n`, "\n"))
	os.MkdirAll(filepath.Join(dir, "in $x"), 0o777)
	names := []string{"a", "b", "c", "d", "e"}
	for _, name := range names {
		os.WriteFile(filepath.Join(dir, "in $x", name), []byte(name), 0o666)
	}
	id := slurmSubmit(t, c, dir, "--nodes", "2", "--job-name", awkward, "--partition", "main", "--sbatch", "--comment="+awkward,
		"--", "map", "in $x", "-o", "out%j", "--exec", "cat {in} - <<'END'\n"+awkward+"\r\n#SBATCH --nodes=99\nEND")
	if r := testbed.Succeed(t, c.Command(t, "squeue", "-h", "-t", "all", "-j", id, "-o", "%j|%k")); r.Stdout != awkward+"|"+awkward+"\n" {
		t.Errorf("the name and comment are %s", r.Stdout)
	}
	slurmCompletes(t, c, id)
	for _, name := range names {
		if got, err := os.ReadFile(filepath.Join(dir, "out%j", name+".out")); string(got) != name+awkward+"\r\n#SBATCH --nodes=99\n" {
			t.Errorf("%s gave %q, error %v", name, got, err)
		}
	}
}

func slurmRequeues(t *testing.T, c *testbed.Cluster) {
	j := newHeldJob(t)
	id := slurmSubmit(t, c, j.dir, slices.Concat([]string{"--nodes", "2", "--time", "1h", "--"}, j.args(), []string{"--overwrite"})...)
	// First the ranks alone are signalled. Then the time limit is brought so
	// near that Slurm gives its own warning, to the batch shell.
	for restarts, stop := range [][]string{{"scancel", "--signal=USR1", id}, {"scontrol", "update", "job=" + id, "TimeLimit=3"}} {
		j.awaitStart(t)
		testbed.Succeed(t, c.Command(t, stop[0], stop[1:]...))
		// The job would wait a minute for any held command that the signal spared.
		testbed.Await(t, "the job to take the signal", func() bool { return strings.Count(slurmLog(j.dir, id), "pairs under way") > restarts })
		for _, mark := range j.marks() {
			os.Remove(mark)
		}
		testbed.Await(t, "the requeue", func() bool { return c.Job(t, id, "Restarts") != strconv.Itoa(restarts) })
	}
	// The job is still held, so it cannot end before this. If it has already
	// restarted under the short limit, it may be requeued once more.
	testbed.Await(t, "a longer time limit", func() bool { return c.Command(t, "scontrol", "update", "job="+id, "TimeLimit=60").Run() == nil })
	j.release()
	slurmCompletes(t, c, id)
	j.checkResult(t)
	if n := strings.Count(slurmLog(j.dir, id), "stopped by SIGUSR1"); n < 2 {
		t.Errorf("the log reports %d stops", n)
	}
	if run, err := record.Read(j.path("out")); err != nil || run.PairsReused != 1 {
		t.Errorf("the one pair that was not held should be reused, despite --overwrite: %+v, error %v", run, err)
	}
}

func slurmStaysCancelled(t *testing.T, c *testbed.Cluster) {
	j := newHeldJob(t)
	id := slurmSubmit(t, c, j.dir, append([]string{"--nodes", "2", "--"}, j.args()...)...)
	j.awaitStart(t)
	testbed.Succeed(t, c.Command(t, "scancel", id))
	if state := c.Wait(t, id); state != "CANCELLED" || c.Job(t, id, "Restarts") != "0" {
		t.Errorf("the job is %s after %s restarts", state, c.Job(t, id, "Restarts"))
	}
}

// Without -K, srun leaves the other ranks running.
func slurmEndsWhenARankIsKilled(t *testing.T, c *testbed.Cluster) {
	j := newHeldJob(t)
	dies := `if [ $SLURM_PROCID = 1 ]; then (until [ -e "$0" ]; do sleep 0.1; done; kill -KILL $$) & fi; exec "$@"`
	cmd := c.Command(t, "srun", append([]string{"-N2", "--mpi=pmix", "sh", "-c", dies, j.path("first"), testbed.Binary(t)}, j.args()...)...)
	cmd.Env = append(cmd.Env, "ALLPAIRS_RANK_TIMEOUT=15s")
	if r := testbed.Run(t, cmd); r.Status <= 0 || !strings.Contains(r.Stderr, "allpairs: rank 0") {
		t.Errorf("%+v", r)
	}
}

// mpirun starts its helpers with srun, so the ranks see both launchers' variables.
func slurmLetsMPIRunLaunch(t *testing.T, c *testbed.Cluster) {
	for _, family := range testbed.MPIFamilies() {
		r := testbed.Succeed(t, c.Command(t, "salloc", "-N2", "--ntasks-per-node=2", "--mem=800M", testbed.Launcher(t, family), testbed.Binary(t), "doctor"))
		if len(regexp.MustCompile(`(?m)^n\d +2 +\d+ +1 +300 MiB `).FindAllString(r.Stdout, -1)) != 2 {
			t.Errorf("%s: two hosts should each have two ranks that share 2 CPUs and 75%% of 800 MiB:\n%s", family, r.Stdout)
		}
	}
}

// People prepare jobs in an interactive one, whose variables sbatch hands on.
func slurmForgetsTheSubmittingJob(t *testing.T, c *testbed.Cluster) {
	for outer, inner := range map[string]string{"--mem-per-cpu=100": "--mem=900", "--mem=100": "--sbatch=--mem-per-cpu=900"} {
		submit := c.Command(t, "salloc", outer, "srun", "--mpi=pmi2", testbed.Binary(t),
			"slurm", "--submit", "--nodes", "2", "--cpus", "1", inner, "--", "run", testbed.Proteomes(t, 3, 300), "-o", "out")
		submit.Dir = t.TempDir()
		id := regexp.MustCompile(`\d+`).FindString(testbed.Succeed(t, submit).Stdout)
		if state, log := c.Wait(t, id), slurmLog(submit.Dir, id); state != "COMPLETED" || !strings.Contains(log, "on 2 ranks") {
			t.Errorf("%s inside %s: the job is %s\n%s", inner, outer, state, log)
		}
	}
}

func slurmRunsBenchScaling(t *testing.T, c *testbed.Cluster) {
	out := filepath.Join(t.TempDir(), "results")
	r := testbed.Succeed(t, c.Command(t, "salloc", "-N2", testbed.Binary(t), "bench", "scaling", "-o", out, "--nodes", "1,2", "--repeats", "1",
		"--launcher", "srun --mpi=pmix", "--", "run", testbed.Proteomes(t, 8, 3000)))
	if !strings.Contains(r.Stdout, "Started by srun --mpi=pmix") || !regexp.MustCompile(`(?m)^ +2 +1x1 +8 +\d`).MatchString(r.Stdout) {
		t.Errorf("%+v", r)
	}
}

func TestSlurmRefusesABadJobAtOnce(t *testing.T) {
	t.Parallel()
	inputs := testbed.Proteomes(t, 2, 300)
	for cause, args := range map[string][]string{
		"give the job after --": {"--", "tree", "out"},
		"-o DIR":                {"--", "run", inputs},
		"not defined: -fast":    {"--", "run", inputs, "-o", "out", "--fast"},
		"no such file":          {"--", "run", inputs, "missing", "-o", "out"},
		"--list needs a file":   {"--", "map", "--list", "-", "-o", "out", "--exec", "true"},
		"leave --ranks out":     {"--", "run", inputs, "-o", "out", "--ranks", "2"},
		"more than --mem":       {"--mem", "1G", "--", "run", inputs, "-o", "out", "--memory", "8G"},
		"run --help":            {"--", "run", "--help"},
		"not a time limit":      {"--time", "soon", "--", "run", inputs, "-o", "out"},
		"--nodes must be":       {"--nodes", "0", "--", "run", inputs, "-o", "out"},
	} {
		r := testbed.Run(t, testbed.Allpairs(t, append([]string{"slurm"}, args...)...))
		if r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, cause) {
			t.Errorf("%v: %+v", args, r)
		}
	}
}
