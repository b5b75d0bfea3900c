package e2e

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"allpairs/internal/tasks"
	"allpairs/internal/test/testbed"
)

// mapOnHosts prepares `allpairs map -o out` in dir, under Open MPI, on ranks
// that each count as a host with one slot. Commands find their rank in $RANK.
func mapOnHosts(t testing.TB, hosts int, dir string, args ...string) *exec.Cmd {
	cmd := testbed.MPIRun(t, testbed.OpenMPI, hosts, "sh", append([]string{"-c", `RANK=$OMPI_COMM_WORLD_RANK exec "$0" "$@"`,
		testbed.Binary(t), "map", "-o", "out", "-j", "1", "--scratch", "scratch", "--separate-hosts"}, args...)...)
	cmd.Dir = dir
	return cmd
}

// racing is a command whose task 0 starts on rank 0 and cannot end before its
// second copy has begun on rank 1. Each output says which rank made it.
func racing(first, second string) string {
	return `await() { until test -s {cwd}/$1; do sleep 0.01; done; }
		hang() { sleep 600 & echo $PPID $! > {cwd}/hung$RANK; wait; }
		echo $RANK; for i in 1 2 3; do echo $RANK > {out}/$i; done; touch {out}/only$RANK
		if test {label} = 0 -a ! -e {cwd}/go; then
			echo begun > {cwd}/begun$RANK; await begun1
			if test $RANK = 0; then ` + first + `; else ` + second + `; fi
		fi`
}

// expectOutputsOf checks that task 0 has the outputs of one rank and nothing else, and that tasks.tsv names that rank.
func expectOutputsOf(t *testing.T, dir string, rank int) {
	t.Helper()
	files, _ := filepath.Glob(filepath.Join(dir, "out", "0", "*"))
	texts := readText(t, dir, "out", "0.out")
	for _, file := range files {
		texts += filepath.Base(file) + ":" + readText(t, file)
	}
	if want := strings.ReplaceAll("R\n1:R\n2:R\n3:R\nonlyR:", "R", strconv.Itoa(rank)); texts != want {
		t.Errorf("the outputs are %q, want %q", texts, want)
	}
	lines := strings.Split(readText(t, dir, "out", "tasks.tsv"), "\n")
	if row := strings.Split(lines[1], "\t"); len(row) != 9 || row[1] != "done" || row[3] != strconv.Itoa(rank) || row[4] != "1" {
		t.Errorf("tasks.tsv has %q", row)
	}
	if hidden, _ := os.ReadDir(filepath.Join(dir, "out", ".tasks")); len(hidden) != 1 {
		t.Errorf("the hidden folder has %v", hidden)
	}
}

// awaitHung returns the processes of a rank and of the child on which its command hangs.
func awaitHung(t *testing.T, dir string, rank int) (process, child int) {
	testbed.Await(t, "a copy to hang", func() bool {
		text, _ := os.ReadFile(filepath.Join(dir, fmt.Sprint("hung", rank)))
		_, err := fmt.Sscanf(string(text), "%d %d\n", &process, &child)
		return err == nil
	})
	return process, child
}

// raceFiles returns a folder with the inputs 0 and 1, and the result of task 1.
// Its time lets task 0 become overdue, and task 1 can then get no copy of its own.
func raceFiles(t *testing.T, command string) string {
	dir := mapFiles(t, 2, strconv.Itoa)
	first := testbed.Allpairs(t, "map", "in/1", "-o", "out", "--exec", command)
	first.Dir = dir
	testbed.Succeed(t, first)
	return dir
}

func TestMapSpeculates(t *testing.T) {
	// A rank removes a task's scratch folder just before it reports the result.
	const failNow, afterFailure = "echo $PWD > {cwd}/failed; exit 3", `await failed; while test -e "$(< {cwd}/failed)"; do sleep 0.01; done`
	for name, c := range map[string]struct {
		first, second string
		winners       []tasks.Winner
	}{
		"the first hangs":      {"hang", "await hung0", []tasks.Winner{tasks.Second}},
		"the second hangs":     {"await hung1", "hang", []tasks.Winner{tasks.First}},
		"the first fails":      {failNow, afterFailure, []tasks.Winner{tasks.Second}},
		"both finish together": {"true", "true", []tasks.Winner{tasks.First, tasks.Second}},
	} {
		t.Run(name, func(t *testing.T) {
			command := racing(c.first, c.second)
			dir := raceFiles(t, command)
			log := testbed.Succeed(t, mapOnHosts(t, 2, dir, "in", "--speculate", "--exec", command)).Stderr
			r := mapRecord(t, dir)
			if len(r.SecondCopies) != 1 || r.TasksRun != 1 || !strings.Contains(log, "started 1 second copy") {
				t.Fatalf("got %+v\n%s", r, log)
			}
			got := r.SecondCopies[0]
			if got.Label != "0" || got.FirstHost == got.SecondHost || !slices.Contains(c.winners, got.Winner) {
				t.Errorf("got %+v", got)
			}
			expectOutputsOf(t, dir, map[tasks.Winner]int{tasks.First: 0, tasks.Second: 1}[got.Winner])
			if loser := slices.Index([]string{c.first, c.second}, "hang"); loser >= 0 {
				_, child := awaitHung(t, dir, loser)
				testbed.Await(t, "the loser's child to end", func() bool { return testbed.Exited(child) })
			}
		})
	}
}

func TestMapKeepsOneCopyWhenARankIsStopped(t *testing.T) {
	// Rank 1 is stopped with its copy's outputs made, and continues once rank 0 has written its own.
	command := racing("await hung1", "kill -STOP $PPID; echo $PPID $$ > {cwd}/hung1")
	dir := raceFiles(t, command)
	job := mapOnHosts(t, 2, dir, "in", "--speculate", "--exec", command)
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	stopped, _ := awaitHung(t, dir, 1)
	testbed.Await(t, "the first copy's outputs", func() bool {
		incoming, _ := os.ReadDir(filepath.Join(dir, "out", ".tasks", "incoming"))
		_, err := os.Stat(filepath.Join(dir, "out", "0.out"))
		return len(incoming) == 2 || err == nil
	})
	syscall.Kill(stopped, syscall.SIGCONT)
	if err := job.Wait(); err != nil {
		t.Fatal(err)
	}
	expectOutputsOf(t, dir, map[tasks.Winner]int{tasks.First: 0, tasks.Second: 1}[mapRecord(t, dir).SecondCopies[0].Winner])
}

func TestMapResumesAfterAKillBetweenTwoCopies(t *testing.T) {
	// Stopping rank 0, which alone publishes, holds the second copy's outputs on their way in.
	command := racing("hang", "await hung0; await stopped")
	dir := raceFiles(t, command)
	job := mapOnHosts(t, 2, dir, "in", "--speculate", "--exec", command)
	if err := job.Start(); err != nil {
		t.Fatal(err)
	}
	root, child := awaitHung(t, dir, 0)
	syscall.Kill(root, syscall.SIGSTOP)
	testbed.Await(t, "rank 0 to stop", func() bool {
		return strings.Contains(readText(t, "/proc", strconv.Itoa(root), "status"), "(stopped)")
	})
	touch := func(name string) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("x"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	touch("stopped")
	testbed.Await(t, "the second copy's outputs", func() bool {
		incoming, _ := os.ReadDir(filepath.Join(dir, "out", ".tasks", "incoming"))
		return len(incoming) == 2
	})
	syscall.Kill(root, syscall.SIGKILL)
	job.Wait()
	testbed.Await(t, "rank 0 and its task to end", func() bool { return testbed.Exited(root) && testbed.Exited(child) })
	if left, _ := filepath.Glob(filepath.Join(dir, "out", "0*")); len(left) > 0 {
		t.Errorf("an unfinished task left %q", left)
	}

	touch("go")
	testbed.Succeed(t, mapOnHosts(t, 2, dir, "in", "--exec", command))
	expectOutputsOf(t, dir, 0)
}

// BenchmarkMapSpeculate runs sleeping tasks on four hosts, with and without
// --speculate. The ideal is the total of the sleeps over the hosts' total speed.
func BenchmarkMapSpeculate(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 1))
	hundredfold := func() float64 { return 0.03 * math.Pow(100, random.Float64()) }
	for _, c := range []struct {
		name      string
		count     int
		seconds   func() float64
		sizeTells bool
	}{
		{"equal", 28, func() float64 { return 1 }, true},
		{"hundredfold-by-size", 48, hundredfold, true},
		{"hundredfold-unforeseen", 80, hundredfold, false},
	} {
		total := 0.0
		dir := mapFiles(b, c.count, func(int) string {
			seconds := c.seconds()
			total += seconds
			text := fmt.Sprintf("%07.3f %07.3f\n", seconds, 4*seconds)
			if c.sizeTells {
				text += strings.Repeat("x", int(1e4*seconds))
			}
			return text
		})
		for _, hosts := range []struct {
			name, slowRank string
			speed          float64
		}{{"one-slow", "1", 3.25}, {"even", "none", 4}} {
			b.Run(c.name+"/"+hosts.name, func(b *testing.B) {
				command := `read fast slow < {in}; if test $RANK = ` + hosts.slowRank + `; then sleep $slow; else sleep $fast; fi`
				seconds := map[bool]float64{}
				for b.Loop() {
					for _, speculate := range []bool{false, true} {
						testbed.Succeed(b, mapOnHosts(b, 4, dir, "in", "--overwrite", fmt.Sprint("--speculate=", speculate), "--exec", command))
						seconds[speculate] += mapRecord(b, dir).WallSeconds
					}
				}
				b.ReportMetric(seconds[true]/float64(b.N)/(total/hosts.speed), "speculate/ideal")
				b.ReportMetric(seconds[true]/seconds[false], "speculate/plain")
			})
		}
	}
}
