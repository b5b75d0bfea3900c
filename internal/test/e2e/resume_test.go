package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"allpairs/internal/test/testbed"
	"allpairs/io/journal"
)

// savedPairs counts the pairs in a folder's journals.
func savedPairs(t *testing.T, out string) (pairs int64) {
	paths, _ := journal.List(out)
	for _, path := range paths {
		c, _ := journal.Scan(t.Context(), path)
		for _, tile := range c.Tiles {
			pairs += int64(tile.Pairs())
		}
	}
	return pairs
}

// slowInputs returns proteomes that startSlowJob cannot finish: the last is
// padded with blank lines, which take over ten minutes to read at its limit.
func slowInputs(t *testing.T, count int) string {
	dir := testbed.Proteomes(t, count, 2000)
	last := filesIn(t, dir)[count-1]
	writeText(t, last, readText(t, last)+strings.Repeat("\n", 13<<20))
	return dir
}

// startSlowJob returns once a job on slowInputs has checkpointed some pairs.
func startSlowJob(t *testing.T, cmd *exec.Cmd, out string) (stderr *strings.Builder) {
	t.Helper()
	stderr = new(strings.Builder)
	cmd.Args = append(cmd.Args, "--read-limit", "20K", "--exchange", "off")
	cmd.Env, cmd.Stderr = append(cmd.Environ(), "ALLPAIRS_CHECKPOINT=20ms"), stderr
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	testbed.Await(t, "a checkpoint", func() bool { return savedPairs(t, out) > 0 || testbed.Exited(cmd.Process.Pid) })
	if testbed.Exited(cmd.Process.Pid) {
		t.Fatalf("the job ended by itself: %v\n%s", cmd.Wait(), stderr)
	}
	return stderr
}

// ranksUnder returns the processes of allpairs that descend from one of ours.
func ranksUnder(pid int) (ranks []int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		b, _ := os.ReadFile(list)
		for _, field := range strings.Fields(string(b)) {
			child, _ := strconv.Atoi(field)
			if name, _ := os.ReadFile("/proc/" + field + "/comm"); string(name) == "allpairs\n" {
				ranks = append(ranks, child)
			}
			ranks = append(ranks, ranksUnder(child)...)
		}
	}
	slices.Sort(ranks)
	return ranks
}

func TestInterruptedJobsEndWithTheSameBytes(t *testing.T) {
	const files, pairs = 60, 60 * 59 / 2
	inputs := slowInputs(t, files)
	want := readText(t, runInto(t, t.TempDir(), inputs), "matrix.tsv")
	for name, c := range map[string]struct {
		family  testbed.MPI // none: the signal goes to the one process
		targets []int       // which of its three ranks get the signal
		signal  syscall.Signal
	}{
		"Ctrl-C":           {"", nil, syscall.SIGINT},
		"SIGTERM":          {"", nil, syscall.SIGTERM},
		"kill -9":          {"", nil, syscall.SIGKILL},
		"SIGUSR1 to one":   {testbed.OpenMPI, []int{1}, syscall.SIGUSR1},
		"SIGUSR1 to all":   {testbed.MPICH, []int{0, 1, 2}, syscall.SIGUSR1},
		"kill -9 of first": {testbed.MPICH, []int{0}, syscall.SIGKILL},
		"kill -9 of last":  {testbed.OpenMPI, []int{2}, syscall.SIGKILL},
		"kill -9 of all":   {testbed.OpenMPI, []int{0, 1, 2}, syscall.SIGKILL},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			out, scratch := t.TempDir(), t.TempDir()
			args := []string{"run", inputs, "-o", out, "--scratch", scratch, "--separate-hosts"}
			cmd := testbed.Allpairs(t, args...)
			if c.family != "" {
				cmd = testbed.MPIRun(t, c.family, 3, testbed.Binary(t), args...)
			}
			stderr := startSlowJob(t, cmd, out)
			if r := testbed.Run(t, testbed.Allpairs(t, args...)); r.Status != 2 || !strings.Contains(r.Stderr, "in use") {
				t.Errorf("a second job on the folder: %+v", r)
			}
			ranks := ranksUnder(cmd.Process.Pid)
			if c.family == "" {
				cmd.Process.Signal(c.signal)
			} else {
				for _, target := range c.targets {
					syscall.Kill(ranks[target], c.signal)
				}
			}
			if cmd.Wait() == nil || slices.Contains(filesIn(t, out), filepath.Join(out, "matrix.tsv")) {
				t.Fatal("the job looks finished")
			}
			if c.signal != syscall.SIGKILL && (cmd.ProcessState.ExitCode() != 75 || filesIn(t, scratch) != nil || strings.Count(stderr.String(), "same command") != 1) {
				t.Errorf("status %d, scratch %v, and\n%s", cmd.ProcessState.ExitCode(), filesIn(t, scratch), stderr)
			}

			// A launcher may exit before the ranks that it has killed.
			for _, pid := range ranks {
				testbed.Await(t, "the ranks to end", func() bool { return testbed.Exited(pid) })
			}
			saved := savedPairs(t, out)
			run := readRecord(t, runInto(t, out, inputs, "--ranks", "2", "--scratch", scratch))
			if readText(t, out, "matrix.tsv") != want || run.PairsReused+run.PairsComputed != pairs || filesIn(t, scratch) != nil {
				t.Errorf("the matrix differs, %d and %d pairs are not all, or scratch holds %v", run.PairsReused, run.PairsComputed, filesIn(t, scratch))
			}
			if run.PairsReused != saved {
				t.Errorf("%d pairs were saved, and %d reused", saved, run.PairsReused)
			}
		})
	}
}

// onSmallDisk runs a script with $DISK a file system of 2 MiB, and $0 allpairs.
func onSmallDisk(t *testing.T, script string, args ...string) testbed.Result {
	if exec.Command("unshare", "-rm", "mount", "-t", "tmpfs", "small", t.TempDir()).Run() != nil {
		testbed.Lacks(t, "the right to mount a tmpfs in a namespace of its own")
	}
	script = `mount -t tmpfs -o size=2m small "$DISK"; ` + script
	cmd := testbed.Command(t, "unshare", append([]string{"-rm", "sh", "-ec", script, testbed.Binary(t)}, args...)...)
	cmd.Env = append(cmd.Environ(), "DISK="+t.TempDir(), "ALLPAIRS_CHECKPOINT=20ms")
	return testbed.Succeed(t, cmd)
}

func TestADiskThatFillsMidway(t *testing.T) {
	inputs := testbed.Proteomes(t, 8, 300)
	const compare = "cat {a} {b} | wc -c"
	want := readText(t, runInto(t, t.TempDir(), inputs, "--exec", compare), "matrix.tsv")
	r := onSmallDisk(t, `
		job() { "$0" run "$1" -o "$DISK/out" --ranks 2 --exec "$2"; }
		FILL=yes job "$@" || echo "status $?" >&2
		test ! -e "$DISK/out/run.json"
		rm "$DISK/filler"
		job "$@"
		cat "$DISK/out/matrix.tsv"`,
		inputs, `test -z "$FILL" || { sleep 0.02; ! test -e "$DISK/out/settings.json" || cat /dev/zero >>"$DISK/filler" 2>&-; }; `+compare)
	if r.Stdout != want || !strings.Contains(r.Stderr, "no space left") || !strings.Contains(r.Stderr, "status 1") {
		t.Errorf("the matrix differs, or the first run did not fail clearly:\n%s", r.Stderr)
	}
}

func TestTooLittleSpaceIsRefusedBeforeTheWork(t *testing.T) {
	r := onSmallDisk(t, `
		"$0" run "$1" -o "$DISK/out" || echo "status $?"
		"$0" run "$2" -o "$3" --scratch "$DISK" || echo "status $?"`,
		testbed.Proteomes(t, 500, 100), testbed.Proteomes(t, 3, 1_000_000), t.TempDir())
	if r.Stdout != "status 2\nstatus 2\n" || !strings.Contains(r.Stderr, "results need about 4.") || !strings.Contains(r.Stderr, "MiB of scratch") {
		t.Errorf("%+v", r)
	}
}

func TestATreeTooLargeForMemoryIsSkipped(t *testing.T) {
	out := runInto(t, t.TempDir(), testbed.Proteomes(t, 4000, 40), "-k", "3", "--metric", "jaccard", "--memory", "70M", "--format", "npy")
	run := readRecord(t, out)
	if slices.Contains(run.Outputs, "tree.nwk") || !slices.Contains(run.Outputs, "matrix.npy") || !strings.Contains(strings.Join(run.Notes, ""), "no tree") {
		t.Errorf("outputs %v, and notes %v", run.Outputs, run.Notes)
	}
}
