package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/sys/exit"
)

func runPlan(t *testing.T, line string) (string, error) {
	var out, log bytes.Buffer
	err := Run(t.Context(), append([]string{"allpairs", "plan"}, strings.Fields(line)...), &out, &log)
	return out.String(), err
}

// planFigures names the JSON fields again, since they are a promise.
type planFigures struct {
	Files         int                          `json:"files"`
	Nodes         int                          `json:"nodes"`
	MaxFiles      int                          `json:"max_files"`
	MaxBytes      int                          `json:"max_bytes"`
	LowerBound    int                          `json:"lower_bound"`
	MaxPairs      int                          `json:"max_pairs"`
	StorageSaving float64                      `json:"storage_saving"`
	Locality      float64                      `json:"locality"`
	MinCopies     int                          `json:"min_copies"`
	PerNode       []struct{ Files, Pairs int } `json:"per_node"`
}

func planJSON[T planFigures | []planFigures](t *testing.T, line string) (figures T) {
	t.Helper()
	out, err := runPlan(t, line+" --json")
	if err == nil {
		err = json.Unmarshal([]byte(out), &figures)
	}
	if err != nil {
		t.Fatalf("%s: %v", line, err)
	}
	return figures
}

// planInputs moves to a folder whose files hold 100 bytes that are not FASTA.
func planInputs(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, name := range []string{"new/a.faa", "new/b.FA", "new/c.faa.gz", "new/notes.txt", "old/d.faa", "old/e.faa", "text/f.txt"} {
		os.MkdirAll(filepath.Dir(name), 0o777)
		if err := os.WriteFile(name, make([]byte, 100), 0o666); err != nil {
			t.Fatal(err)
		}
	}
}

func TestPlanTable(t *testing.T) {
	out, err := runPlan(t, "--files 12 --nodes 1,3")
	want := `12 files, 66 pairs, design placement

  nodes  files  bytes  pairs  bound  saving  locality  copies
      1     12      -     66     12    0.0%    100.0%    1.00
      3      8      -     22      8   33.3%    100.0%    2.00
`
	if err != nil || out != want {
		t.Errorf("got %v and\n%s", err, out)
	}
	if out, _ := runPlan(t, "--files 12 --nodes 3"); !strings.Contains(out, "     2      8      -     22\n") {
		t.Errorf("there is no row for node 2:\n%s", out)
	}
}

func TestPlanFlags(t *testing.T) {
	f := planJSON[planFigures](t, "--files 256 --nodes 8")
	if f.Files != 256 || f.Nodes != 8 || f.MaxFiles > 108 || f.LowerBound != 96 || f.MaxPairs != 4080 ||
		f.Locality != 1 || f.StorageSaving != 1-float64(f.MaxFiles)/256 {
		t.Errorf("256 files on 8 nodes: %+v", f)
	}
	if rows := planJSON[[]planFigures](t, "--files 50 --nodes 4,1,2"); len(rows) != 3 || rows[0].Nodes != 4 || rows[2].Nodes != 2 {
		t.Errorf("a list of nodes: %+v", rows)
	}
	if f := planJSON[planFigures](t, "--files 100 --nodes 8 --replicas 6"); f.MinCopies != 6 {
		t.Errorf("replicas: %+v", f)
	}
	if f := planJSON[planFigures](t, "--files 100 --nodes 8 --placement everywhere"); f.MinCopies != 8 || f.StorageSaving != 0 {
		t.Errorf("everywhere: %+v", f)
	}
	if f := planJSON[planFigures](t, "--files 10 --references 40 --nodes 4 --threads 1,3"); f.PerNode[2].Pairs != 50 || f.PerNode[3].Pairs != 150 {
		t.Errorf("unequal nodes: %+v", f)
	}
}

func TestPlanListsInputs(t *testing.T) {
	planInputs(t)
	for line, files := range map[string]int{"new": 3, "new --all-files": 4, "new old": 5, "new --against old": 5, "new gone --skip-bad": 3} {
		if f := planJSON[planFigures](t, line+" --nodes 1"); f.Files != files || f.MaxBytes != 100*files {
			t.Errorf("%s: %+v", line, f)
		}
	}
}

func TestPlanAssignments(t *testing.T) {
	planInputs(t)
	for line, wanted := range map[string]func(i, j int) bool{
		"--files 40 --nodes 7":                    func(i, j int) bool { return j < 40 },
		"--files 40 --nodes 3 --ranks-per-node 4": func(i, j int) bool { return j < 40 },
		"--files 3 --nodes 9":                     func(i, j int) bool { return j < 3 },
		"new --against old --nodes 2":             func(i, j int) bool { return i < 3 && j >= 3 && j < 5 },
	} {
		f := planJSON[planFigures](t, line+" --assignments pairs.tsv")
		text, err := os.ReadFile("pairs.tsv")
		if err != nil {
			t.Fatal(err)
		}
		seen, pairs, files := map[[2]int]int{}, make([]int, f.Nodes), make([][]int, f.Nodes)
		for row := range strings.Lines(string(text)) {
			var node, i, j int
			if fmt.Sscan(row, &node, &i, &j); row != fmt.Sprintf("%d\t%d\t%d\n", node, i, j) || i >= j || !wanted(i, j) {
				t.Fatalf("%s: bad line %q", line, row)
			}
			seen[[2]int{i, j}]++
			pairs[node]++
			files[node] = append(files[node], i, j)
		}
		for j := range f.Files {
			for i := range j {
				if n := seen[[2]int{i, j}]; wanted(i, j) && n != 1 {
					t.Errorf("%s: pair %d, %d is there %d times", line, i, j, n)
				}
			}
		}
		for node, load := range f.PerNode {
			if slices.Sort(files[node]); load.Pairs != pairs[node] || load.Files != len(slices.Compact(files[node])) {
				t.Errorf("%s: the lines of node %d do not match %+v", line, node, load)
			}
		}
	}
}

func TestPlanRefusals(t *testing.T) {
	planInputs(t)
	for name, text := range map[string]string{"paths": "extra.faa\n", "extra.faa": ">a\nMKV\n"} {
		if err := os.WriteFile(name, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	for line, want := range map[string]string{
		"--files 9":                                        "--nodes N",
		"--nodes 2":                                        "--files M",
		"--files 1 --nodes 2":                              "two files or more",
		"--files -4 --nodes 2":                             "--files must be",
		"--files 1000000000000 --nodes 2":                  "2000000",
		"--files 9 --nodes 0":                              "--nodes takes",
		"--files 9 --nodes 2,,4":                           "--nodes takes",
		"--files 9 --nodes 5000":                           "4096",
		"--files 9 --nodes 4096 --ranks-per-node 17":       "65536",
		"--files 9 --nodes 2 --threads 1,2,3":              "--threads lists 3",
		"--files 9 --nodes 4,2 --replicas 3":               "3 replicas",
		"--files 9 --nodes 2 --placement best":             "not a placement",
		"--files 9 --nodes 2 --cost high":                  "--cost",
		"--files 5000 --nodes 2 --placement greedy":        "2048 files",
		"--files 9 --nodes 2,4 --assignments a":            "one number",
		"--files 100000 --nodes 2 --assignments a":         "at most",
		"--files 9 --nodes 2 --assignments no/such/folder": "no/such/folder",
		"new --files 9 --nodes 2":                          "takes the place",
		"new --references 9 --nodes 2":                     "--against",
		"new --list paths --nodes 2 --assignments paths":   "is an input too",
		"new extra.faa --nodes 2 --assignments extra.faa":  "is an input too",
		"new --nodes 2 --assignments extra.faa":            "is a FASTA file",
		"new gone --nodes 2":                               "gone",
		"text --nodes 2":                                   "--extension",
	} {
		if out, err := runPlan(t, line); exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), want) || out != "" {
			t.Errorf("%s: got %v and %q", line, err, out)
		}
	}
}

func TestAFilePastTheSizeLimitIsNamedBeforeTheJobIsQueued(t *testing.T) {
	t.Chdir(t.TempDir())
	os.Mkdir("in", 0o777)
	for _, name := range []string{"a", "b", "huge"} {
		if err := os.WriteFile("in/"+name+".faa", []byte(">p\nMKVLAAGIWEEPQRST\n"), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Truncate("in/huge.faa", 9<<30); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		line   string
		status int
		named  bool
	}{
		{"plan in --nodes 2", 0, true},
		{"slurm --cpus 1 -- run in -o out", exit.Refused, true},
		{"slurm --cpus 1 -- run in -o out --skip-bad", 0, false},
	} {
		var out, log bytes.Buffer
		err := Run(t.Context(), strings.Fields("allpairs "+c.line), &out, &log)
		said := fmt.Sprint(err, log.String())
		if exit.Status(err) != c.status || c.named != (strings.Contains(said, "huge.faa") && strings.Contains(said, "8 GiB")) {
			t.Errorf("%s: status %d, and %s", c.line, exit.Status(err), said)
		}
	}
}
