// Package cluster tests the built program under mpirun and Slurm.
package cluster

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"allpairs/internal/test/testbed"
)

// runToTheEnd runs a shell command on ranks, with $0 allpairs, and lets none exit
// until all have finished. Otherwise, on a busy machine, the launcher could
// kill the rank that prints an error because another had already failed.
func runToTheEnd(t *testing.T, family testbed.MPI, ranks int, command string, args ...string) testbed.Result {
	script := command + fmt.Sprintf(`; status=$?; touch "$FINISHED/$$"
		until [ "$(ls "$FINISHED" | wc -l)" = %d ]; do sleep 0.1; done; exit $status`, ranks)
	cmd := testbed.MPIRun(t, family, ranks, "sh", append([]string{"-c", script, testbed.Binary(t)}, args...)...)
	cmd.Env = append(cmd.Env, "FINISHED="+t.TempDir())
	return testbed.Run(t, cmd)
}

func TestLauncherMismatchesAreRefusedOnce(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		family      testbed.MPI
		flag, cause string
	}{
		{testbed.OpenMPI, "--mpi-library=libmpich.so.12", "libmpich.so.12 is MPICH"},
		{testbed.MPICH, "--mpi-library=libmpi.so.40", "libmpi.so.40 is Open MPI"},
		{testbed.MPICH, "--mpi-library=/missing/libmpi.so", "cannot load the MPI library: /missing/libmpi.so"},
		{testbed.OpenMPI, "--mpi-library=libc.so.6", "not a library of Open MPI or of the MPICH family"},
		{testbed.MPICH, "--ranks=2", "--ranks is for runs without a launcher"},
	} {
		t.Run(c.flag, func(t *testing.T) {
			t.Parallel()
			for _, family := range testbed.MPIFamilies() {
				testbed.Launcher(t, family)
			}
			j := newHeldJob(t)
			j.release()
			r := runToTheEnd(t, c.family, 2, `"$0" "$@"`, append(j.args(), c.flag)...)
			remedy, _, _ := strings.Cut(c.flag, "=")
			if r.Status != 2 || strings.Count(r.Stderr, c.cause) != 1 || !strings.Contains(r.Stderr, remedy) {
				t.Errorf("%+v", r)
			}
			if _, err := os.Stat(j.path("out")); err == nil {
				t.Error("a rank ran the job alone")
			}
		})
	}
}

func TestLauncherReportsABadCommandLineOnce(t *testing.T) {
	forEachMPI(t, func(t *testing.T, family testbed.MPI, _ heldJob) {
		for line, cause := range map[string]string{
			"run in -o out --fast":                              "not defined: -fast",
			"in -o out":                                         `no command "in"`,
			"map in --fast --mpi-library /missing":              "not defined: -fast",
			"doctor -j $((2 - $PMI_RANK$OMPI_COMM_WORLD_RANK))": "--threads must be", // on the last rank alone
		} {
			r := runToTheEnd(t, family, 3, `"$0" `+line)
			if r.Status != 2 || strings.Count(r.Stderr, "allpairs: ") != 1 || !strings.Contains(r.Stderr, cause) {
				t.Errorf("%s: %+v", line, r)
			}
		}
	})
}

func TestLauncherCanBeIgnored(t *testing.T) {
	t.Parallel()
	// Each process writes its own file, because the launcher interleaves their output.
	dir := t.TempDir()
	testbed.Succeed(t, testbed.MPIRun(t, testbed.MPICH, 2, "sh", "-c", `exec "$0" doctor --mpi-library none >"$1/$PMI_RANK"`, testbed.Binary(t), dir))
	for _, rank := range []string{"0", "1"} {
		if output, err := os.ReadFile(filepath.Join(dir, rank)); !regexp.MustCompile(`(?m)^ranks +1$`).Match(output) {
			t.Errorf("process %s did not run alone (error %v):\n%s", rank, err, output)
		}
	}
}

// A heldJob compares four files with a command that waits until it is released.
type heldJob struct{ dir string }

const heldMatrix = "\ta\tb\tc\td\n" +
	"a\tNA\t3\t4\t5\n" +
	"b\t3\tNA\t5\t6\n" +
	"c\t4\t5\tNA\t7\n" +
	"d\t5\t6\t7\tNA\n"

func newHeldJob(t *testing.T) heldJob {
	j := heldJob{t.TempDir()}
	for name, text := range map[string]string{"in/a": "1", "in/b": "2", "in/c": "3", "in/d": "4", "hold": ""} {
		os.MkdirAll(filepath.Dir(j.path(name)), 0o777)
		if err := os.WriteFile(j.path(name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return j
}

func (j heldJob) path(name string) string { return filepath.Join(j.dir, name) }

// args is the job's command line. Whichever pair comes first is not held. A held
// command fails if its mark is removed.
func (j heldJob) args() []string {
	return []string{"run", j.path("in"), "-o", j.path("out"), "--scratch", j.path("scratch"), "--threads", "1", "--exec",
		fmt.Sprintf(`cd %q; if ! mkdir first; then mark=$(mktemp waiting.XXXXXX); while [ -e hold ]; do ls $mark >&2 || exit; sleep 0.1; done; fi
			echo $(( $(cat {a}) + $(cat {b}) ))`, j.dir)}
}

// awaitStart returns when two ranks have each come to a pair that is held.
func (j heldJob) awaitStart(t *testing.T) {
	testbed.Await(t, "the ranks to compare", func() bool { return len(j.marks()) >= 2 })
}

// marks lists the files that held commands have left.
func (j heldJob) marks() []string {
	marks, _ := filepath.Glob(j.path("waiting.*"))
	return marks
}

func (j heldJob) release() { os.Remove(j.path("hold")) }

func (j heldJob) scratch() []os.DirEntry {
	left, _ := os.ReadDir(j.path("scratch"))
	return left
}

func (j heldJob) checkResult(t *testing.T) {
	t.Helper()
	got, _ := os.ReadFile(j.path("out/matrix.tsv"))
	if strings.ReplaceAll(string(got), ".0000000000", "") != heldMatrix || len(j.scratch()) > 0 {
		t.Errorf("scratch holds %v, and the matrix is\n%s", j.scratch(), got)
	}
}

// launch starts the job on two ranks, and returns when they are comparing.
func (j heldJob) launch(t *testing.T, family testbed.MPI, env ...string) (cmd *exec.Cmd, pids [2]int, log *testbed.Log) {
	note := `echo $$ > "$0$PMI_RANK$OMPI_COMM_WORLD_RANK"; exec "$@"`
	cmd = testbed.MPIRun(t, family, 2, "sh", append([]string{"-c", note, j.path("pid"), testbed.Binary(t)}, j.args()...)...)
	log = new(testbed.Log)
	cmd.Env, cmd.Stdout, cmd.Stderr = append(cmd.Env, env...), log, log
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	j.awaitStart(t)
	for rank := range pids {
		text, _ := os.ReadFile(j.path(fmt.Sprint("pid", rank)))
		if pids[rank], _ = strconv.Atoi(strings.TrimSpace(string(text))); pids[rank] <= 0 {
			t.Fatalf("rank %d gave %q for its process", rank, text)
		}
	}
	return cmd, pids, log
}

// resume checks that the same command finishes the job, and clears its scratch.
func (j heldJob) resume(t *testing.T, pids [2]int) {
	t.Helper()
	j.release()
	testbed.Await(t, "the old ranks to end", func() bool { return testbed.Exited(pids[0]) && testbed.Exited(pids[1]) })
	testbed.Succeed(t, testbed.Allpairs(t, j.args()...))
	j.checkResult(t)
}

func forEachMPI(t *testing.T, test func(t *testing.T, family testbed.MPI, j heldJob)) {
	t.Parallel()
	for _, family := range testbed.MPIFamilies() {
		t.Run(string(family), func(t *testing.T) {
			t.Parallel()
			test(t, family, newHeldJob(t))
		})
	}
}

func TestLauncherPassesOnSIGUSR1(t *testing.T) {
	forEachMPI(t, func(t *testing.T, family testbed.MPI, j heldJob) {
		cmd, pids, log := j.launch(t, family)
		cmd.Process.Signal(unix.SIGUSR1)
		testbed.Await(t, "the job to take the signal", func() bool { return strings.Contains(log.String(), "pairs under way") })
		time.Sleep(300 * time.Millisecond) // a command that ends with the signal is not trusted
		j.release()
		cmd.Wait()
		// The two held pairs are finished, and no other is begun.
		said := func(text string) bool { return strings.Count(log.String(), text) == 1 }
		if cmd.ProcessState.ExitCode() != 75 || !said("stopped by SIGUSR1") || !said("3 of 6 pairs are saved") || len(j.scratch()) > 0 {
			t.Errorf("%v, scratch %v\n%s", cmd.ProcessState, j.scratch(), log)
		}
		j.resume(t, pids)
	})
}

func TestLauncherEndsWhenARankIsKilled(t *testing.T) {
	forEachMPI(t, func(t *testing.T, family testbed.MPI, j heldJob) {
		cmd, pids, log := j.launch(t, family)
		unix.Kill(pids[1], unix.SIGKILL)
		if cmd.Wait() == nil || len(j.scratch()) == 0 {
			t.Errorf("%v, scratch %v\n%s", cmd.ProcessState, j.scratch(), log)
		}
		j.resume(t, pids)
	})
}

// A stopped process imitates a lost node: it does not answer, and does not exit.
func TestLauncherEndsWhenARankFallsSilent(t *testing.T) {
	forEachMPI(t, func(t *testing.T, family testbed.MPI, j heldJob) {
		cmd, pids, log := j.launch(t, family, "ALLPAIRS_RANK_TIMEOUT=10s")
		unix.Kill(pids[0], unix.SIGSTOP)
		if cmd.Wait() == nil || !regexp.MustCompile(`rank 1\b.* no answer .* 10s`).MatchString(log.String()) {
			t.Errorf("%v\n%s", cmd.ProcessState, log)
		}
		j.resume(t, pids)
	})
}

func TestLauncherRankEndsOnASecondSignal(t *testing.T) {
	t.Parallel()
	j := newHeldJob(t)
	cmd, pids, _ := j.launch(t, testbed.MPICH)
	unix.Kill(pids[0], unix.SIGSTOP) // so that the first signal cannot end the job
	// Signals in quick succession count as one, so repeat it until the rank exits.
	testbed.Await(t, "rank 1 to end", func() bool {
		unix.Kill(pids[1], unix.SIGINT)
		return testbed.Exited(pids[1])
	})
	cmd.Wait()
	if len(j.scratch()) != 1 {
		t.Errorf("only the stopped rank should leave its scratch: %v", j.scratch())
	}
	j.resume(t, pids)
}

func TestDoctor(t *testing.T) {
	t.Parallel()
	shows := func(cmd *exec.Cmd, patterns ...string) {
		t.Helper()
		r := testbed.Succeed(t, cmd)
		for _, pattern := range patterns {
			if !regexp.MustCompile("(?m)" + pattern).MatchString(r.Stdout) {
				t.Errorf("no %s in\n%s", pattern, r.Stdout)
			}
		}
	}
	shows(testbed.MPIRun(t, testbed.MPICH, 3, testbed.Binary(t), "doctor", "-j", "5", "--memory", "3G"),
		`^MPI library +MPICH \d`, `^ranks +3$`, `^hosts +1$`, `^network +\d`, `^\S+ +3 +\d+ +5 +3.0 GiB +(avx|portable)`)
	testbed.Launcher(t, testbed.OpenMPI)
	shows(testbed.Allpairs(t, "doctor", "--scratch", "/dev/shm", "--memory", "100M"),
		`^launcher +none`, `^MPI library +Open MPI v\d.*, MPICH \d`, `^problem: .* held in memory.* --scratch`, `^problem: .* 100 MiB.* --memory`)

	var cpus unix.CPUSet
	if unix.SchedGetaffinity(0, &cpus); runtime.NumCPU() > 1 && cpus.IsSet(0) {
		shows(testbed.MPIRun(t, testbed.OpenMPI, 2, testbed.Need(t, "taskset"), "-c", "0", testbed.Binary(t), "doctor"),
			`^MPI library +Open MPI v\d`, `^problem: rank 0 is bound to 1 of the \d+ CPUs .* --bind-to none`)
	}
}
