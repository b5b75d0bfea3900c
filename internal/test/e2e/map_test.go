package e2e

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"allpairs/internal/tasks"
	"allpairs/internal/test/testbed"
)

// mapFiles returns a folder whose in/ has files 0, 1... that hold text(0), text(1)...
func mapFiles(t testing.TB, count int, text func(int) string) string {
	files := map[string]string{}
	for i := range count {
		files[strconv.Itoa(i)] = text(i)
	}
	return inputFolder(t, files)
}

// mapJob prepares `allpairs map in -o out` in dir: on two real ranks, or with no family on two in one process.
func mapJob(t testing.TB, family testbed.MPI, dir string, args ...string) *exec.Cmd {
	args = append([]string{"map", "in", "-o", "out", "-j", "1", "--scratch", "scratch"}, args...)
	cmd := testbed.Allpairs(t, append(args, "--ranks", "2")...)
	if family != "" {
		cmd = testbed.MPIRun(t, family, 2, testbed.Binary(t), args...)
	}
	cmd.Dir = dir
	return cmd
}

func mapRecord(t testing.TB, dir string) *tasks.Record {
	t.Helper()
	r, err := tasks.ReadRecord(filepath.Join(dir, "out"))
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func TestMapOnRealRanks(t *testing.T) {
	for _, family := range testbed.MPIFamilies() {
		t.Run(string(family), func(t *testing.T) {
			dir := mapFiles(t, 12, strconv.Itoa)
			const command = `test -z "$OMPI_COMM_WORLD_RANK$PMI_RANK" && test $(ls /proc/self/fd | wc -l) = 4 &&
				if test {label} = 7; then seq 9999 >&2; false; else cat {in} {preload}/3; fi`
			r := testbed.Run(t, mapJob(t, family, dir, "--preload", "in", "--retries", "1", "--exec", command))
			if r.Status != 1 || !strings.Contains(r.Stderr, "1 of 12 tasks failed") || strings.Count(r.Stderr, "9999") != 1 {
				t.Fatalf("status %d\n%s", r.Status, r.Stderr)
			}
			if got := mapRecord(t, dir); got.TasksRun != 11 || got.Ranks[0].Tasks == 0 || got.Ranks[1].Tasks == 0 || readText(t, dir, "out", "10.out") != "103" {
				t.Errorf("got %+v", got)
			}
		})
	}
}

func TestMapResumes(t *testing.T) {
	// Files 8 and 9 are the smallest, so they come last, and then hold one rank each.
	const command = `cat {in}; cp {in} {out}/f; if test {label} -ge 8 -a ! -e {cwd}/go; then
		sleep 600 & echo $PPID $! > {cwd}/stuck{label}; wait; fi`
	for _, c := range []struct {
		family testbed.MPI
		signal syscall.Signal
		status int // 0 for any but success
	}{
		{"", syscall.SIGINT, 75}, {"", syscall.SIGKILL, 0},
		{testbed.OpenMPI, syscall.SIGUSR1, 75}, {testbed.MPICH, syscall.SIGKILL, 0},
	} {
		t.Run(fmt.Sprint(c.family, " ", c.signal), func(t *testing.T) {
			content := func(i int) string { return strings.Repeat("x", 10-i) }
			dir := mapFiles(t, 10, content)
			job := mapJob(t, c.family, dir, "--overwrite", "--exec", command)
			var log bytes.Buffer
			job.Stderr = &log
			if err := job.Start(); err != nil {
				t.Fatal(err)
			}
			var ranks, sleepers [2]int
			for i := range 2 {
				testbed.Await(t, "both ranks to be held", func() bool {
					text, _ := os.ReadFile(filepath.Join(dir, fmt.Sprint("stuck", 8+i)))
					_, err := fmt.Sscanf(string(text), "%d %d\n", &ranks[i], &sleepers[i])
					return err == nil
				})
			}
			if r := testbed.Run(t, mapJob(t, "", dir, "--exec", command)); r.Status != 2 || !strings.Contains(r.Stderr, "in use") {
				t.Errorf("a second job: status %d\n%s", r.Status, r.Stderr)
			}

			syscall.Kill(ranks[0], c.signal)
			job.Wait()
			if got := job.ProcessState.ExitCode(); got == 0 || c.status != 0 && got != c.status {
				t.Fatalf("status %d\n%s", got, &log)
			}
			if c.status != 0 {
				table := readText(t, dir, "out", "tasks.tsv")
				left, _ := os.ReadDir(filepath.Join(dir, "scratch"))
				if strings.Count(table, "\tpending\t") != 2 || len(left) > 0 || !strings.Contains(log.String(), "without --overwrite") {
					t.Errorf("scratch has %v\n%s\n%s", left, table, &log)
				}
			}
			for _, pid := range append(sleepers[:], ranks[:]...) {
				testbed.Await(t, "the ranks and their tasks to end", func() bool { return testbed.Exited(pid) })
			}
			if left, _ := filepath.Glob(filepath.Join(dir, "out", "[89r]*")); len(left) > 0 {
				t.Errorf("an unfinished job left %q", left)
			}

			if err := os.WriteFile(filepath.Join(dir, "go"), nil, 0o666); err != nil {
				t.Fatal(err)
			}
			testbed.Succeed(t, mapJob(t, "", dir, "--exec", command))
			if r := mapRecord(t, dir); r.TasksRun != 2 || r.TasksReused != 8 {
				t.Errorf("%d run and %d reused, want 2 and 8", r.TasksRun, r.TasksReused)
			}
			for i := range 10 {
				if got := readText(t, dir, "out", fmt.Sprint(i, ".out")) + readText(t, dir, "out", fmt.Sprint(i), "f"); got != content(i)+content(i) {
					t.Errorf("task %d made %q", i, got)
				}
			}
		})
	}
}

func TestMapWithFewOpenFiles(t *testing.T) {
	dir := mapFiles(t, 40, strconv.Itoa)
	cmd := testbed.Command(t, "sh", "-c", `ulimit -n 64 && exec "$0" map in -o out -j 40 --exec 'sleep 0.02; cat {in}'`, testbed.Binary(t))
	cmd.Dir = dir
	testbed.Succeed(t, cmd)
	if r := mapRecord(t, dir); r.TasksRun != 40 {
		t.Errorf("got %+v", r)
	}
}

// BenchmarkMapEfficiency sets 20 tasks of one second on two real ranks against
// a shell's loop. The second figure counts mpirun's start-up too.
func BenchmarkMapEfficiency(b *testing.B) {
	const count = 20
	dir := mapFiles(b, count, strconv.Itoa)
	testbed.Binary(b)
	var alone, job, whole float64
	for b.Loop() {
		start := time.Now()
		testbed.Succeed(b, testbed.Command(b, "sh", "-c", `for f in "$0"/in/*; do sleep 1; done`, dir))
		alone += time.Since(start).Seconds()
		start = time.Now()
		testbed.Succeed(b, mapJob(b, testbed.OpenMPI, dir, "--overwrite", "--exec", "sleep 1"))
		whole += time.Since(start).Seconds()
		job += mapRecord(b, dir).WallSeconds
	}
	b.ReportMetric(100*alone/(2*job), "%-efficiency")
	b.ReportMetric(100*alone/(2*whole), "%-with-mpirun")
}

// BenchmarkMapSchedules runs, on two real ranks, ten sets of 16 tasks whose
// times are log-normal and cannot be told from the sizes of their files.
func BenchmarkMapSchedules(b *testing.B) {
	seconds := map[tasks.Schedule]float64{}
	for b.Loop() {
		random := rand.New(rand.NewPCG(1, 1))
		for range 10 {
			dir := mapFiles(b, 16, func(int) string { return fmt.Sprintf("%07.3f", 0.1*math.Exp(random.NormFloat64())) })
			for _, schedule := range []tasks.Schedule{tasks.Queue, tasks.Static} {
				testbed.Succeed(b, mapJob(b, testbed.OpenMPI, dir, "--overwrite", "--schedule", string(schedule), "--exec", "sleep $(< {in})"))
				seconds[schedule] += mapRecord(b, dir).WallSeconds
			}
		}
	}
	b.ReportMetric(seconds[tasks.Static]/seconds[tasks.Queue], "static/queue")
}

// BenchmarkMapManyTasks shows whether the cost of a task, or of reusing one, grows with their number.
func BenchmarkMapManyTasks(b *testing.B) {
	for _, count := range []int{2000, 100000} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			dir := mapFiles(b, count, strconv.Itoa)
			for b.Loop() {
				testbed.Succeed(b, mapJob(b, "", dir, "--overwrite", "--exec", "true"))
				b.ReportMetric(1000*mapRecord(b, dir).WallSeconds/float64(count), "ms/task")
				testbed.Succeed(b, mapJob(b, "", dir, "--exec", "true"))
				b.ReportMetric(1000*mapRecord(b, dir).WallSeconds/float64(count), "ms/reuse")
			}
		})
	}
}
