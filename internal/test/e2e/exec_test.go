package e2e

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"allpairs/internal/inputs/evolve"
	"allpairs/internal/test/testbed"
)

// inputFolder returns a folder that has the files, under in/.
func inputFolder(t testing.TB, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "in"), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, "in", name), []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

// runIn runs `allpairs run in -o out` in dir, and checks its status.
func runIn(t testing.TB, dir string, status int, args ...string) testbed.Result {
	t.Helper()
	cmd := testbed.Allpairs(t, append([]string{"run", "in", "-o", "out"}, args...)...)
	cmd.Dir = dir
	r := testbed.Run(t, cmd)
	if r.Status != status {
		t.Fatalf("%q: status %d, want %d\n%s", args, r.Status, status, r.Stderr)
	}
	return r
}

// matrixRows returns a matrix's cells, without labels or needless zeros.
func matrixRows(t testing.TB, dir string) (rows [][]string) {
	t.Helper()
	for _, line := range slices.Collect(strings.Lines(readText(t, dir, "out", "matrix.tsv")))[1:] {
		row := strings.Split(strings.TrimSuffix(line, "\n"), "\t")[1:]
		for i, cell := range row {
			if value, err := strconv.ParseFloat(cell, 64); err == nil {
				row[i] = fmt.Sprint(value)
			}
		}
		rows = append(rows, row)
	}
	return rows
}

func checkMatrix(t *testing.T, dir, want string) {
	t.Helper()
	if got := fmt.Sprint(matrixRows(t, dir)); got != want {
		t.Errorf("the matrix is %s, want %s", got, want)
	}
}

// checkAgainstTool compares a matrix of s1, s2... with a tool's own lines of two paths and a value.
func checkAgainstTool(t *testing.T, dir, table string, diagonal float64) (missing int) {
	t.Helper()
	want := map[[2]string]float64{}
	for line := range strings.Lines(table) {
		f := strings.Split(line, "\t")
		want[[2]string{filepath.Base(f[0]), filepath.Base(f[1])}], _ = strconv.ParseFloat(f[2], 64)
	}
	for i, row := range matrixRows(t, dir) {
		for j, cell := range row {
			value, found := want[[2]string{fmt.Sprintf("s%d.fna", i+1), fmt.Sprintf("s%d.fna", j+1)}]
			got, err := strconv.ParseFloat(cell, 64)
			if i == j { // it is set, not computed
				value, found = diagonal, true
			}
			if !found && cell == "NA" {
				missing++
			} else if !found || err != nil || math.Abs(got-value) > 1e-9 {
				t.Errorf("row %d, column %d is %s, and the tool says %v", i+1, j+1, cell, value)
			}
		}
	}
	return missing
}

// genomesWithOutlier returns a folder whose in/ has three related genomes and an unrelated one.
func genomesWithOutlier(t *testing.T) (dir string, paths []string) {
	related := testbed.Generate(t, evolve.Set{Count: 3, Size: 60000, Divergence: 0.02, Seed: 1, DNA: true})
	unrelated := testbed.Generate(t, evolve.Set{Count: 2, Size: 60000, Divergence: 0.02, Seed: 2, DNA: true})
	dir = inputFolder(t, map[string]string{
		"s1.fna": readText(t, related, "s1.fna"), "s2.fna": readText(t, related, "s2.fna"),
		"s3.fna": readText(t, related, "s3.fna"), "s4.fna": readText(t, unrelated, "s1.fna"),
	})
	paths, _ = filepath.Glob(filepath.Join(dir, "in", "*"))
	return dir, paths
}

func TestExecMatchesFastANI(t *testing.T) {
	fastANI := testbed.Need(t, "fastANI")
	dir, paths := genomesWithOutlier(t)
	list := filepath.Join(dir, "list")
	if err := os.WriteFile(list, []byte(strings.Join(paths, "\n")+"\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	testbed.Succeed(t, testbed.Command(t, fastANI, "--ql", list, "--rl", list, "-o", filepath.Join(dir, "own")))

	cmd := testbed.MPIRun(t, testbed.OpenMPI, 2, testbed.Binary(t), "run", "in", "-o", "out", "--field", "3", "--ordered", "--diagonal", "100",
		"--exec", "test -z $OMPI_COMM_WORLD_RANK$PMIX_RANK && fastANI -q {a} -r {b} -o /dev/stdout")
	cmd.Dir = dir
	testbed.Succeed(t, cmd)
	if missing := checkAgainstTool(t, dir, readText(t, dir, "own"), 100); missing != 6 {
		t.Errorf("%d cells are NA, want the unrelated genome's 6", missing)
	}
	if cells := matrixRows(t, dir); cells[0][1] == cells[1][0] && cells[0][2] == cells[2][0] {
		t.Errorf("both directions are the same, so this test shows nothing: %v", cells)
	}
	if _, err := os.Stat(filepath.Join(dir, "out", "tree.nwk")); err == nil {
		t.Error("identities were made into a tree")
	}
}

func TestExecMatchesMash(t *testing.T) {
	mash := testbed.Need(t, "mash")
	dir, paths := genomesWithOutlier(t)
	all := filepath.Join(dir, "all.msh")
	testbed.Succeed(t, testbed.Command(t, mash, append([]string{"sketch", "-o", all}, paths...)...))
	own := testbed.Succeed(t, testbed.Command(t, mash, "dist", all, all)).Stdout
	for _, command := range []string{"mash dist {a} {b}", "mash dist {a}.msh {b}.msh"} {
		runIn(t, dir, 0, "--prepare", "mash sketch -o {out} {in}", "--exec", command, "--field", "3", "--distance", "--overwrite", "--ranks", "2")
		if missing := checkAgainstTool(t, dir, own, 0); missing > 0 || !strings.Contains(readText(t, dir, "out", "tree.nwk"), "s4") {
			t.Errorf("%s: %d cells are NA, or the tree is wrong", command, missing)
		}
	}
}

func TestExecGivesCopiesUnderHarmlessNames(t *testing.T) {
	dir := inputFolder(t, map[string]string{"-a'; touch made; '.txt": "1", "b $(touch made)": "2", "c\"\n`touch made`": "3"})
	gzip := testbed.Command(t, "gzip", "b $(touch made)")
	gzip.Dir = filepath.Join(dir, "in")
	testbed.Succeed(t, gzip)
	runIn(t, dir, 0, "--ordered", "--scratch", "scratch", "--exec", `touch {tmp}/litter; cat "{a}"; sh -c 'cat {b}'`)
	checkMatrix(t, dir, "[[NA 12 13] [21 NA 23] [31 32 NA]]")
	if left, _ := filepath.Glob(filepath.Join(dir, "*")); len(left) != 3 {
		t.Errorf("found %q, want only in, out and scratch", left)
	}

	runIn(t, dir, 0, "--overwrite", "--prepare", "printf 0 >> {in}", "--exec", "cat {a} {b} | wc -c")
	checkMatrix(t, dir, "[[NA 4 4] [4 NA 4] [4 4 NA]]")
	if got := readText(t, dir, "in", "-a'; touch made; '.txt"); got != "1" {
		t.Errorf("the original became %q", got)
	}
}

func TestExecPreparesOncePerHost(t *testing.T) {
	dir := inputFolder(t, map[string]string{"a": "1", "b": "2", "c": "3", "d": "4"})
	runIn(t, dir, 0, "--ranks", "3", "--prepare", "printf x >> count; cp {in} {out}.one; cp {in} {out}.two", "--exec", "echo $(($(cat {a}.one) * $(cat {b}.two)))")
	checkMatrix(t, dir, "[[NA 2 3 4] [2 NA 6 8] [3 6 NA 12] [4 8 12 NA]]")
	if got := readText(t, dir, "count"); got != "xxxx" {
		t.Errorf("4 files were prepared %d times", len(got))
	}
}

func TestExecRetriesOnlyTheFailures(t *testing.T) {
	dir := inputFolder(t, map[string]string{"a": "1", "b": "2", "c": "4", "d": "8"})
	const command = `n=$(($(cat {a}) + $(cat {b}))); echo $n >> calls
		test -e fixed || case $n in 3) echo oops >&2; exit 7;; 5) kill -KILL $$;; 6) echo text; echo why >&2; exit;; esac
		case $n in 9) ;; 10) echo 0;; *) echo $n;; esac`
	r := runIn(t, dir, 1, "--exec", command, "--retries", "1", "-j", "2")
	for _, want := range []string{"exit status 7; stderr: oops", "killed", "it printed", "stderr: why"} {
		if failures := readText(t, dir, "out", "failures.tsv"); !strings.Contains(failures, want) || !strings.Contains(r.Stderr, want) {
			t.Errorf("%q is not in both:\n%s\n%s", want, failures, r.Stderr)
		}
	}
	if err := os.Rename(filepath.Join(dir, "calls"), filepath.Join(dir, "fixed")); err != nil {
		t.Fatal(err)
	}
	runIn(t, dir, 0, "--exec", command)
	checkMatrix(t, dir, "[[NA 3 5 NA] [3 NA 6 0] [5 6 NA 12] [NA 0 12 NA]]")
	for file, want := range map[string]string{"fixed": "[10 12 3 3 5 5 6 6 9]", "calls": "[3 5 6]"} {
		if got := fmt.Sprint(slices.Sorted(strings.FieldsSeq(readText(t, dir, file)))); got != want {
			t.Errorf("the pairs run were %s, want %s", got, want)
		}
	}
}

// Only a command that never ends has a timeout, so a slow machine changes nothing.
func TestExecTimesOutAndResumes(t *testing.T) {
	dir := inputFolder(t, map[string]string{"a": "1", "b": "2"})
	const command = "test -e fixed || sleep 600; cat {a} {b}"
	r := runIn(t, dir, 1, "--exec", command, "--timeout", "200ms", "--retries", "1")
	const want = "timed out after 200ms"
	if failures := readText(t, dir, "out", "failures.tsv"); !strings.Contains(failures, want) || !strings.Contains(r.Stderr, want) {
		t.Errorf("%q is not in both:\n%s\n%s", want, failures, r.Stderr)
	}
	writeText(t, filepath.Join(dir, "fixed"), "")
	runIn(t, dir, 0, "--exec", command)
	checkMatrix(t, dir, "[[NA 12] [12 NA]]")
}

func TestExecRefusals(t *testing.T) {
	dir := inputFolder(t, map[string]string{"a": "1", "b": "2"})
	for want, args := range map[string][]string{
		"--prepare failed: exit status 4; stderr: no": {"--prepare", "echo no >&2; exit 4"},
		"wrote nothing at {out}":                      {"--prepare", "true {out}"},
		"{a} means nothing":                           {"--prepare", "cat {a}"},
		"counted from 1":                              {"--field", "0"},
		"not a time":                                  {"--timeout", "1:30"},
		"finite number":                               {"--diagonal", "0,5"},
		"negative":                                    {"--retries", "-1"},
	} {
		if r := runIn(t, dir, 2, append(args, "--exec", "echo 1")...); !strings.Contains(r.Stderr, want) {
			t.Errorf("%q: got %s", args, r.Stderr)
		}
	}
}

// BenchmarkExecAgainstXargs runs 190 commands of 50 ms, two at a time.
func BenchmarkExecAgainstXargs(b *testing.B) {
	const files, command = 20, "sleep 0.05; echo 1"
	inputs := map[string]string{}
	for i := range files {
		inputs[strconv.Itoa(i)] = strconv.Itoa(i)
	}
	dir := inputFolder(b, inputs)
	testbed.Binary(b)
	var ours time.Duration
	theirs := map[string]time.Duration{} // by the shell that xargs starts
	for b.Loop() {
		for _, shell := range []string{"sh", "bash"} {
			xargs := testbed.Command(b, testbed.Need(b, "xargs"), "-P", "2", "-n", "2", shell, "-c", command)
			xargs.Stdin = strings.NewReader(strings.Repeat("a b\n", files*(files-1)/2))
			start := time.Now()
			testbed.Succeed(b, xargs)
			theirs[shell] += time.Since(start)
		}
		start := time.Now()
		runIn(b, dir, 0, "--exec", command+" # {a} {b}", "-j", "2", "--overwrite")
		ours += time.Since(start)
	}
	b.ReportMetric(ours.Seconds()/theirs["sh"].Seconds(), "x-xargs")
	b.ReportMetric(ours.Seconds()/theirs["bash"].Seconds(), "x-xargs-bash")
}
