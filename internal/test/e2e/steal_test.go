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
	"time"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

// withRanks prepares a run under Open MPI whose commands find their rank in $RANK.
func withRanks(t testing.TB, ranks int, args ...string) *exec.Cmd {
	return testbed.MPIRun(t, testbed.OpenMPI, ranks, "sh", append([]string{"-c", `RANK=$OMPI_COMM_WORLD_RANK exec "$@"`, "-", testbed.Binary(t)}, args...)...)
}

// A stuckJob's command logs its calls. On rank 1, it then waits until $UNTIL different calls
// are logged or the job is released, so that rank's other pairs must be stolen.
type stuckJob struct {
	t                   *testing.T
	inputs, out, folder string
	args                []string
}

const stuckFiles, stuckPairs = 10, 45

func newStuckJob(t *testing.T, value string, args ...string) stuckJob {
	files := map[string]string{}
	for i := range stuckFiles {
		files["f"+strconv.Itoa(i)] = fmt.Sprintln(10 + i)
	}
	command := `read a <{a}; read b <{b}; echo $RANK $a $b >>"$FOLDER/calls"
		while [ "$RANK" = 1 ] && [ $(sort -u "$FOLDER/calls" | wc -l) -lt $UNTIL ] && [ ! -e "$FOLDER/released" ]; do sleep 0.1; done; ` + value
	j := stuckJob{t, filepath.Join(inputFolder(t, files), "in"), t.TempDir(), t.TempDir(), append([]string{"--exec", command, "--threads", "1", "--scratch", t.TempDir()}, args...)}
	runInto(t, j.out, append(filesIn(t, j.inputs)[:2], "--exec", "echo 0")...)
	return j
}

// stealing prepares a run that replaces the folder's results. It therefore prepares all
// files before it compares any, and rank 1 cannot get stuck with some still to prepare.
func (j stuckJob) stealing(ranks, until int) *exec.Cmd {
	return j.command(ranks, until, "--schedule", "steal", "--overwrite")
}

func (j stuckJob) command(ranks, until int, args ...string) *exec.Cmd {
	return j.withLog(withRanks(j.t, ranks, j.arguments(args...)...), until)
}

// unstuck prepares a run in which no rank waits. That needs no $RANK, so the ranks share a process.
func (j stuckJob) unstuck(ranks int, args ...string) *exec.Cmd {
	return j.withLog(testbed.Allpairs(j.t, j.arguments(append(args, "--ranks", strconv.Itoa(ranks))...)...), 0)
}

func (j stuckJob) arguments(more ...string) []string {
	return slices.Concat([]string{"run", j.inputs, "-o", j.out}, j.args, more)
}

func (j stuckJob) withLog(cmd *exec.Cmd, until int) *exec.Cmd {
	os.Remove(filepath.Join(j.folder, "calls"))
	cmd.Env = append(cmd.Environ(), "FOLDER="+j.folder, "UNTIL="+strconv.Itoa(until))
	return cmd
}

// calls returns the rank and the two numbers of each call so far.
func (j stuckJob) calls() (calls [][]string) {
	text, _ := os.ReadFile(filepath.Join(j.folder, "calls"))
	for line := range strings.Lines(string(text)) {
		calls = append(calls, strings.Fields(line))
	}
	return calls
}

func (j stuckJob) checkProducts() {
	j.t.Helper()
	cells := readCells(j.t, j.out, "matrix.tsv")
	for a := range stuckFiles {
		for b := range a {
			if got, _ := strconv.ParseFloat(cells[[2]string{"f" + strconv.Itoa(a), "f" + strconv.Itoa(b)}], 64); got != float64((10+a)*(10+b)) {
				j.t.Fatalf("f%d and f%d have %v", a, b, got)
			}
		}
	}
}

func TestIdleRanksTakeTheStuckRanksPairs(t *testing.T) {
	for name, c := range map[string]struct {
		args         []string
		calls, stuck int // in all, and in the stuck block
		fetches      bool
	}{
		"on hosts of their own": {[]string{"--separate-hosts"}, stuckPairs, 1, true},
		"on one host":           {nil, stuckPairs, 1, false},
		"ordered and prepared":  {[]string{"--separate-hosts", "--ordered", "--prepare", "sed s/^/7/ {in} >{out}"}, 2 * stuckPairs, 2, true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// The value shows which way round the command got its files.
			j := newStuckJob(t, "echo $a.$b", c.args...)
			testbed.Succeed(t, j.unstuck(4, "--overwrite"))
			want, static := readText(t, j.out, "matrix.tsv"), readRecord(t, j.out)

			testbed.Succeed(t, j.stealing(4, c.calls-c.stuck+1))
			run := readRecord(t, j.out)
			if readText(t, j.out, "matrix.tsv") != want || len(j.calls()) != c.calls || run.Schedule != "steal" || static.Schedule != "" {
				t.Fatalf("the matrix differs, or there were %d calls, or the schedules are %q and %q", len(j.calls()), static.Schedule, run.Schedule)
			}
			checkMoves(t, static, run, j.calls(), c.fetches)
			if run.Ranks[1].Pairs > int64(c.stuck) {
				t.Errorf("the stuck rank computed %d pairs", run.Ranks[1].Pairs)
			}
		})
	}
}

// checkMoves holds a record to the commands' own log, and to the record of the static plan.
func checkMoves(t *testing.T, static, run *record.Run, calls [][]string, fetches bool) {
	t.Helper()
	net, fetched := make([]record.Move, len(run.Ranks)), 0
	for _, m := range run.Moves {
		net[m.To].Add(m)
		net[m.From].Pairs -= m.Pairs
		net[m.From].Prepared -= m.Prepared
		fetched += m.Files
	}
	if fetches != (fetched > 0) {
		t.Errorf("%d files were fetched: %+v", fetched, run.Moves)
	}
	for i, r := range run.Ranks {
		own := slices.DeleteFunc(slices.Clone(calls), func(call []string) bool { return call[0] != strconv.Itoa(i) })
		planned := static.Ranks[i]
		if r.Pairs != int64(len(own)) || r.Pairs != planned.Pairs+net[i].Pairs ||
			r.FilesRead != planned.FilesRead+net[i].Files+net[i].Prepared || r.HostFiles != planned.HostFiles+net[i].Files || r.BytesFetched != net[i].Bytes {
			t.Errorf("rank %d made %d calls and gained %+v; its record is\n%+v, and without stealing\n%+v", i, len(own), net[i], r, planned)
		}
		for _, call := range own {
			for _, number := range call[1:] {
				file := int(number[len(number)-1] - '0')
				if !slices.ContainsFunc(r.Held, func(span [2]int) bool { return span[0] <= file && file < span[1] }) {
					t.Errorf("rank %d compared f%d, but held only %v", i, file, r.Held)
				}
			}
		}
	}
}

func TestStolenPairsFailAndAreRetriedLikeOthers(t *testing.T) {
	j := newStuckJob(t, `[ $((a + b)) != 29 ] || [ "$RANK" = 1 ] || [ $UNTIL = 0 ] && echo $((a * b))`, "--separate-hosts", "--retries", "1")
	r := testbed.Run(t, j.stealing(3, stuckPairs))
	failed := int64(len(j.calls()) - stuckPairs) // as each was tried twice
	if run := readRecord(t, j.out); r.Status == 0 || failed < 4 || run.PairsFailed != failed || run.PairsComputed != stuckPairs-failed {
		t.Fatalf("status %d, with %d calls, %d failed pairs and %d computed\n%s", r.Status, len(j.calls()), run.PairsFailed, run.PairsComputed, r.Stderr)
	}
	testbed.Succeed(t, j.unstuck(2))
	if j.checkProducts(); int64(len(j.calls())) != failed {
		t.Errorf("%d calls made up for %d failed pairs", len(j.calls()), failed)
	}
}

func TestTheJournalSurvivesSignalsDuringSteals(t *testing.T) {
	for name, c := range map[string]struct {
		signal   syscall.Signal
		targets  []int
		after    int // calls; past 35, some are of stolen pairs
		ranks    int // that resume it
		schedule string
	}{
		"kill -9 of all":        {syscall.SIGKILL, []int{0, 1, 2, 3}, 38, 3, "steal"},
		"kill -9 of the victim": {syscall.SIGKILL, []int{1}, 33, 5, "static"},
		"SIGTERM to a thief":    {syscall.SIGTERM, []int{2}, 36, 1, "steal"},
		"SIGUSR1 to all":        {syscall.SIGUSR1, []int{0, 1, 2, 3}, 41, 2, "static"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			j, log := newStuckJob(t, "echo $((a * b))", "--separate-hosts"), new(testbed.Log)
			cmd := j.stealing(4, stuckPairs+1)
			cmd.Env, cmd.Stderr = append(cmd.Env, "ALLPAIRS_CHECKPOINT=20ms"), log
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			ended := func() bool { return testbed.Exited(cmd.Process.Pid) }
			testbed.Await(t, "the calls", func() bool { return len(j.calls()) >= c.after && j.isStuck() || ended() })
			var targets []*os.Process
			for _, rank := range c.targets {
				targets = append(targets, processOfRank(t, cmd.Process.Pid, rank))
			}
			ranks := ranksUnder(cmd.Process.Pid)
			for _, target := range targets {
				target.Signal(c.signal)
			}
			if c.signal == syscall.SIGUSR1 {
				testbed.Await(t, "the stop", func() bool { return strings.Contains(log.String(), "pairs under way") || ended() })
				writeText(t, filepath.Join(j.folder, "released"), "")
			}
			if cmd.Wait() == nil {
				t.Fatalf("the job succeeded:\n%s", log)
			}
			testbed.Await(t, "the ranks to end", func() bool { return !slices.ContainsFunc(ranks, func(pid int) bool { return !testbed.Exited(pid) }) })

			saved := savedPairs(t, j.out)
			if c.signal != syscall.SIGKILL && !strings.Contains(log.String(), fmt.Sprintf("%d of %d pairs are saved", saved, stuckPairs)) {
				t.Errorf("the journals have %d pairs, after\n%s", saved, log)
			}
			j.folder = t.TempDir()
			testbed.Succeed(t, j.unstuck(c.ranks, "--schedule", c.schedule))
			if run := readRecord(t, j.out); run.PairsReused != saved || saved+int64(len(j.calls())) != stuckPairs {
				t.Errorf("%d pairs were saved, %d reused and %d computed", saved, run.PairsReused, len(j.calls()))
			}
			j.checkProducts()
		})
	}
}

func (j stuckJob) isStuck() bool {
	return slices.ContainsFunc(j.calls(), func(call []string) bool { return call[0] == "1" })
}

// processOfRank finds a rank of a job from withRanks.
func processOfRank(t testing.TB, launcher, rank int) *os.Process {
	t.Helper()
	var found int
	testbed.Await(t, "the rank", func() bool {
		for _, found = range ranksUnder(launcher) {
			if env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", found)); slices.Contains(strings.Split(string(env), "\x00"), "RANK="+strconv.Itoa(rank)) {
				return true
			}
		}
		found = 0
		return testbed.Exited(launcher)
	})
	if found == 0 {
		t.Fatalf("the job ended before rank %d was found", rank)
	}
	process, _ := os.FindProcess(found) // cannot fail on Linux
	return process
}

func TestAStaticJobNamesItsSlowHost(t *testing.T) {
	t.Parallel()
	// Rank 1 waits for the others, and then for longer than they took.
	j := newStuckJob(t, `if [ "$RANK" = 1 ] && mkdir "$FOLDER/once"; then sleep $((5 + $(date +%s) - BEGAN)); fi; echo 1`, "--separate-hosts")
	cmd := j.command(4, stuckPairs-stuckPairs/4-1, "--overwrite")
	cmd.Env = append(cmd.Env, "BEGAN="+strconv.FormatInt(time.Now().Unix(), 10))
	r := testbed.Succeed(t, cmd)
	run := readRecord(t, j.out)
	if found := run.Imbalance; found == nil || found.Rank != 1 || found.Host != run.Ranks[1].Host || !strings.Contains(found.Recommendation, "--schedule steal") ||
		strings.Count(r.Stderr, "Recommendation: rank 1, on "+found.Host) != 1 {
		t.Errorf("the record has %+v, after\n%s", found, r.Stderr)
	}
}

func TestAThiefThatCannotPrepareAFileLeavesItsPairs(t *testing.T) {
	t.Parallel()
	// Once comparing has begun no file can be prepared, and a failure releases rank 1.
	j := newStuckJob(t, "echo $((a * b))", "--separate-hosts", "--prepare",
		`if [ -e "$FOLDER/calls" ]; then touch "$FOLDER/released"; exit 1; fi; cp {in} {out}`)
	r := testbed.Succeed(t, j.stealing(4, stuckPairs+1))
	if j.checkProducts(); len(j.calls()) != stuckPairs || !strings.Contains(r.Stderr, "stayed where they were") {
		t.Errorf("%d calls, and\n%s", len(j.calls()), r.Stderr)
	}
}

func TestAThiefDownloadsTheFilesThatItLacks(t *testing.T) {
	t.Parallel()
	j := newStuckJob(t, "echo $((a * b))", "--separate-hosts", "--download", testbed.Curl(t))
	server, list := testbed.Serve(t, j.inputs), ""
	for i := range stuckFiles {
		list += fmt.Sprintf("%s/f%d\n", server.URL, i)
	}
	j.inputs = "--list=" + writeText(t, filepath.Join(t.TempDir(), "urls.txt"), list)
	testbed.Succeed(t, j.stealing(4, stuckPairs))
	j.checkProducts()
	if run := readRecord(t, j.out); len(j.calls()) != stuckPairs || !slices.ContainsFunc(run.Moves, func(m record.Move) bool { return m.Files > 0 }) {
		t.Errorf("%d calls, and the moves %+v", len(j.calls()), run.Moves)
	}
}

func TestStealingRefusesSlices(t *testing.T) {
	inputs := testbed.Proteomes(t, 3, 500)
	for _, count := range []string{"2", "auto"} {
		wantMessage(t, 2, "cannot go with --slices "+count, "run", inputs, "-o", t.TempDir(), "--schedule", "steal", "--slices", count)
	}
	wantMessage(t, 2, "static or steal", "run", inputs, "-o", t.TempDir(), "--schedule", "dynamic")
	if run := readRecord(t, runInto(t, t.TempDir(), inputs, "--schedule", "steal", "--slices", "1")); run.Schedule != "steal" || run.Moves != nil {
		t.Errorf("a lone rank's record has %+v", run.Balance)
	}
}

func TestStealingIsNotAdvisedToUseSlices(t *testing.T) {
	job := []string{"slurm", "--nodes", "2", "--cpus", "1", "--", "run", testbed.Proteomes(t, 8, 300_000), "-o", t.TempDir()}
	wantMessage(t, 0, "--slices 2", job...)
	if r := wantMessage(t, 0, "", append(job, "--schedule", "steal")...); strings.Contains(r.Stderr, "--slices") {
		t.Error(r.Stderr)
	}
}
