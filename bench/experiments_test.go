package bench_test

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// finish runs an experiment into a new folder, checks the files that it leaves
// there, and decodes its results.
func finish[Results any](t *testing.T, cmd *exec.Cmd, name string, charts ...string) (results Results, table string) {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "my results")
	at := slices.Index(cmd.Args, "bench") + 2
	cmd.Args = slices.Insert(cmd.Args, at, "-o", dir)
	table = testbed.Succeed(t, cmd).Stdout

	want := []string{name + ".json", name + ".txt"}
	for _, chart := range charts {
		want = append(want, name+"-"+chart+".svg")
		if err := xml.Unmarshal([]byte(read(t, dir, want[len(want)-1])), new(struct{})); err != nil {
			t.Errorf("chart %s: %v", chart, err)
		}
	}
	if slices.Sort(want); !slices.Equal(names(t, dir), want) {
		t.Errorf("left %q, want %q", names(t, dir), want)
	}
	if read(t, dir, name+".txt") != table {
		t.Error("the saved table is not the printed one")
	}
	return decode[Results](t, dir, name+".json"), table
}

func decode[Results any](t *testing.T, path ...string) Results {
	t.Helper()
	var document struct{ Results Results }
	if err := json.Unmarshal([]byte(read(t, path...)), &document); err != nil {
		t.Fatal(err)
	}
	return document.Results
}

type figures struct {
	Distribution float64 `json:"t_distribution"`
	Comparison   float64 `json:"t_comparison"`
	Output       float64 `json:"t_output"`
	Total        float64 `json:"t_total"`
	SpeedUp      float64 `json:"speed_up"`
	Billed       float64 `json:"cost_billed"`
}

func (f figures) sound() bool {
	return f.Distribution >= 0 && f.Comparison > 0 && f.Output >= 0 && math.Abs(f.Distribution+f.Comparison+f.Output-f.Total) < 1e-9
}

type scalingResults struct {
	Launcher struct {
		Family   string
		Imitated bool `json:"imitated_nodes"`
	}
	Layouts []struct {
		Nodes, Files, Work int
		Crowded            bool
		Measured           figures
		Projected          []figures
		Ranks              []struct{ Host string }
	}
}

func scale(t *testing.T, cmd *exec.Cmd, name string) (scalingResults, string) {
	t.Helper()
	results, table := finish[scalingResults](t, cmd, name, "speed-up", "time", "ranks")
	for _, l := range results.Layouts {
		if !l.Measured.sound() || len(l.Projected) != 2 || !l.Projected[0].sound() || l.Projected[1].Total < l.Projected[0].Total {
			t.Errorf("unsound figures: %+v", l)
		}
	}
	return results, table
}

// shape lists each layout's ranks, files and work.
func (r scalingResults) shape() (shape string) {
	for _, l := range r.Layouts {
		shape += fmt.Sprintf("[%d %d %d]", len(l.Ranks), l.Files, l.Work)
	}
	return shape
}

func TestStrongScalingProjectsWhatIsCrowded(t *testing.T) {
	t.Parallel()
	cmd := testbed.Allpairs(t, "bench", "scaling", "--nodes", "4,1", "--repeats", "2", "--price", "0.5", "--", "run", testbed.Proteomes(t, 10, 5000), "-k", "5")
	cmd.Env = append(os.Environ(), "GOMAXPROCS=2")
	r, table := scale(t, cmd, "scaling")
	if got, want := r.shape(), "[1 10 45][4 10 45]"; got != want {
		t.Fatalf("got %s, want %s", got, want)
	}
	if one := r.Layouts[0]; one.Crowded || one.Measured.SpeedUp != 1 || one.Measured.Billed != 0.5 {
		t.Errorf("one node: %+v", one)
	}
	if four := r.Layouts[1]; !four.Crowded || four.Measured.SpeedUp != 0 || four.Projected[0].SpeedUp == 0 || four.Projected[0].Billed != 2 {
		t.Errorf("four nodes: %+v", four)
	}
	for _, words := range []string{"crowded", "projected, 25 Gbit/s", "projected, 1 Gbit/s", "against the clock", "same matrix"} {
		if !strings.Contains(table, words) {
			t.Errorf("the table lacks %q:\n%s", words, table)
		}
	}
}

func TestScalingLayoutsAndJobs(t *testing.T) {
	t.Parallel()
	data := testbed.Proteomes(t, 9, 2000)
	for _, c := range []struct{ name, args, want string }{
		{"scaling", "--nodes 1 --per-node 1x2,2x1 -- run DATA", "[1 9 36][2 9 36]"},
		{"weak-scaling", "--nodes 1,2,6 --weak -- run -k=4 DATA", "[1 4 6][2 5 10][6 9 36]"},
		{"weak-scaling", "--nodes 1,3 --weak -- run DATA --against " + testbed.Proteomes(t, 2, 3000), "[1 3 6][3 9 18]"},
		{"weak-scaling", "--nodes 1,3 --weak -- map DATA --exec cksum<{in}", "[1 3 3][3 9 9]"},
	} {
		args := strings.Fields("bench scaling --repeats 1 " + strings.ReplaceAll(c.args, "DATA", data))
		if r, _ := scale(t, testbed.Allpairs(t, args...), c.name); r.shape() != c.want {
			t.Errorf("%s: got %s, want %s", c.args, r.shape(), c.want)
		}
	}
}

func TestScalingUnderMPI(t *testing.T) {
	t.Parallel()
	for family, want := range map[testbed.MPI]string{testbed.OpenMPI: "Open MPI", testbed.MPICH: "MPICH"} {
		t.Run(string(family), func(t *testing.T) {
			launcher := testbed.Launcher(t, family)
			if family == testbed.MPICH {
				launcher += " -launcher fork -hosts 127.0.0.1 -localhost 127.0.0.1"
			}
			cmd := testbed.Allpairs(t, "bench", "scaling", "--nodes", "1,3", "--repeats", "1", "--launcher", launcher, "--", "run", testbed.Proteomes(t, 6, 2000))
			cmd.Env = append(os.Environ(), testbed.MPIEnv()...)
			if r, _ := scale(t, cmd, "scaling"); r.shape() != "[1 6 15][3 6 15]" || r.Launcher.Family != want || !r.Launcher.Imitated {
				t.Errorf("got %s under %+v", r.shape(), r.Launcher)
			}
		})
	}
}

func TestTheSbatchExampleOnSlurm(t *testing.T) {
	t.Parallel()
	cluster, dir := testbed.Slurm(t), t.TempDir()
	script := filepath.Join(testbed.Root(t), "examples", "scaling.sbatch")
	// Each repeat starts 30 ranks, so have the script ask for only one.
	once := write(t, strings.Replace(read(t, script), "bench scaling", "bench scaling --repeats 1", 1), t.TempDir(), "once.sbatch")
	cmd := cluster.Command(t, "sbatch", "--parsable", "--output", "log", once, testbed.Proteomes(t, 16, 1000))
	cmd.Dir = dir
	cmd.Env = append(cmd.Env, "PATH="+filepath.Dir(testbed.Binary(t))+":"+os.Getenv("PATH"))
	id := strings.TrimSpace(testbed.Succeed(t, cmd).Stdout)
	if state := cluster.Wait(t, id); state != "COMPLETED" {
		t.Fatalf("%s:\n%s", state, read(t, dir, "log"))
	}
	for name, want := range map[string]string{
		"scaling.json":      "[1 16 120][2 16 120][4 16 120][8 16 120]",
		"weak-scaling.json": "[1 6 15][2 8 28][4 11 55][8 16 120]",
	} {
		r := decode[scalingResults](t, dir, "scaling-"+id, name)
		if r.shape() != want || r.Launcher.Family != "Slurm" || r.Launcher.Imitated || r.Layouts[3].Ranks[7].Host != "n8" {
			t.Errorf("%s: got %+v, want %s on real nodes", name, r, want)
		}
	}
}

func TestScalingNoticesAnotherMatrix(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	r := testbed.Run(t, testbed.Allpairs(t, "bench", "scaling", "-o", dir, "--nodes", "1,2", "--", "run", testbed.Proteomes(t, 2, 100), "--exec", ": {a} {b}; echo $$"))
	if r.Status != 1 || !strings.Contains(r.Stderr, "the matrix from 1 node of 1x1 differs") || len(names(t, dir)) > 0 {
		t.Errorf("status %d, %q, and the files %q", r.Status, r.Stderr, names(t, dir))
	}
}

func TestAnInterruptedExperimentLeavesNothing(t *testing.T) {
	t.Parallel()
	dir, scratch, begun := t.TempDir(), t.TempDir(), filepath.Join(t.TempDir(), "begun")
	cmd := testbed.Allpairs(t, "bench", "scaling", "-o", dir, "--nodes", "1", "--",
		"map", testbed.Proteomes(t, 1, 100), "--scratch", scratch, "--exec", "cp {in} '"+begun+"'; sleep 600")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	testbed.Await(t, "the task", func() bool { _, err := os.Stat(begun); return err == nil })
	cmd.Process.Signal(os.Interrupt)
	if err := cmd.Wait(); err == nil || len(names(t, dir))+len(names(t, scratch)) > 0 {
		t.Errorf("ended with %v, and left %q and %q", err, names(t, dir), names(t, scratch))
	}
}

func TestExperimentsRefuse(t *testing.T) {
	t.Parallel()
	data, earlier := testbed.Proteomes(t, 3, 500), t.TempDir()
	write(t, "mine", earlier, "scaling.json")
	for args, why := range map[string]string{
		"scaling DATA":                             "give the job after --",
		"scaling --nodes 1,two -- run DATA":        "--nodes takes numbers",
		"scaling --per-node 4 -- run DATA":         "--per-node takes",
		"scaling --per-node 2x1 -- run DATA":       "each rank stands for a node",
		"scaling --repeats 0 -- run DATA":          "at least one repeat",
		"scaling --price -1 -- run DATA":           "the price",
		"scaling --launcher nowhere -- run DATA":   "launcher does not run",
		"scaling --launcher env -- run DATA":       "is not srun",
		"scaling -- run DATA -j 2":                 "leave -j out",
		"scaling -- run DATA -k 5,6":               "one k-mer length",
		"scaling -- run --list -":                  "needs a file",
		"scaling -- run DATA/absent.faa":           "absent.faa",
		"scaling -o " + earlier + " -- run DATA":   "--overwrite",
		"scaling --weak --nodes 1,16 -- run DATA":  "too few",
		"placement DATA":                           "takes 124 files, and there are 3",
		"placement --read-limit fast":              "is not a rate",
		"peers":                                    "--data",
		"peers --data DATA":                        "holds none of",
		"peers --data DATA --rows viruses":         "needs --cvtree",
		"peers --data DATA --rows virus":           "there is no row",
		"peers --data DATA --mash DATA/not-a-mash": "not-a-mash",
	} {
		words := strings.Fields(strings.ReplaceAll(args, "DATA", data))
		if !slices.Contains(words, "-o") {
			words = slices.Insert(words, 1, "-o", t.TempDir())
		}
		refused(t, why, append([]string{"bench"}, words...)...)
	}
	if read(t, earlier, "scaling.json") != "mine" {
		t.Error("earlier results were replaced")
	}
}

func TestPlacementHoldsEveryMethodToTheReadLimit(t *testing.T) {
	t.Parallel()
	const limit = 200_000
	r, _ := finish[struct {
		Jobs []struct {
			Placement           string
			Files               int
			MaxFiles            int `json:"max_files"`
			Locality            float64
			Read                float64 `json:"max_bytes_read"`
			Fetched             float64 `json:"max_bytes_fetched"`
			Measured, Projected figures
		}
	}](t, testbed.Allpairs(t, "bench", "placement", testbed.Proteomes(t, 30, 4000), "--files", "28", "--nodes", "7", "--repeats", "1",
		"--read-limit", fmt.Sprint(limit)), "placement", "storage", "time")
	if len(r.Jobs) != 4 {
		t.Fatalf("got %+v", r.Jobs)
	}
	for _, j := range r.Jobs {
		least := j.Read / limit
		if j.Files != 28 || j.Read < float64(4000*j.MaxFiles) || j.Measured.Total < least/2 || j.Projected.Total < least {
			t.Errorf("faster than its reads allow: %+v", j)
		}
		if hadoop := j.Placement == "hadoop:3"; hadoop != (j.Locality < 1) || hadoop != (j.Fetched > 0) {
			t.Errorf("only hadoop should fetch: %+v", j)
		}
	}
	if design, everywhere := r.Jobs[0], r.Jobs[2]; design.MaxFiles != 12 || everywhere.MaxFiles != 28 {
		t.Errorf("design stores %d files and everywhere %d, want 12 and 28", design.MaxFiles, everywhere.MaxFiles)
	}
}
