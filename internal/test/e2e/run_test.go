// Package e2e tests the built program as its users run it.
package e2e

import (
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

func readText(t testing.TB, path ...string) string {
	t.Helper()
	b, err := os.ReadFile(filepath.Join(path...))
	if err != nil {
		t.Fatal(err)
	}
	return string(b)
}

func writeText(t *testing.T, path, text string) string {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func filesIn(t *testing.T, dir string) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*"))
	return paths
}

func readRecord(t *testing.T, dir ...string) *record.Run {
	t.Helper()
	run, err := record.Read(filepath.Join(dir...))
	if err != nil {
		t.Fatal(err)
	}
	return run
}

// runInto runs a job that must succeed, and returns its output folder.
func runInto(t *testing.T, out string, args ...string) string {
	t.Helper()
	testbed.Succeed(t, testbed.Allpairs(t, append([]string{"run", "-o", out}, args...)...))
	return out
}

// readCells returns a TSV matrix's cells as text, by row and column label.
func readCells(t *testing.T, path ...string) map[[2]string]string {
	t.Helper()
	lines := strings.Split(strings.TrimSuffix(readText(t, path...), "\n"), "\n")
	cols, cells := strings.Split(lines[0], "\t"), map[[2]string]string{}
	for _, line := range lines[1:] {
		row := strings.Split(line, "\t")
		for i := 1; i < len(row); i++ {
			cells[[2]string{row[0], cols[i]}] = row[i]
		}
	}
	return cells
}

func TestEveryExpectedMatrixIsMatched(t *testing.T) {
	expected := filesIn(t, testbed.ReferenceData(t, "expected"))
	if len(expected) == 0 {
		t.Fatal("the reference data has no expected matrices")
	}
	for _, path := range expected {
		name := strings.TrimSuffix(filepath.Base(path), ".tsv")
		t.Run(name, func(t *testing.T) {
			want := readCells(t, path)
			set, settings, _ := strings.Cut(name, "-k")
			args := []string{"--ranks", "2", "-k"}
			for i, s := range strings.Split(settings, "-") {
				if s == "cvtree3" {
					args = append(args, "--compat")
				} else if i > 0 {
					args = append(args, "--metric")
				}
				args = append(args, s)
			}
			got := readCells(t, runInto(t, t.TempDir(), append(args, referenceInputs(t, set, want)...)...), "matrix.tsv")
			if len(got) != len(want) {
				t.Fatalf("%d cells, want %d", len(got), len(want))
			}
			for cell, text := range want {
				w, _ := strconv.ParseFloat(text, 64)
				if g, err := strconv.ParseFloat(got[cell], 64); err != nil || !(math.Abs(g-w) <= 1e-9) {
					t.Fatalf("%v is %q, want %s", cell, got[cell], text)
				}
			}
		})
	}
}

func referenceInputs(t *testing.T, set string, cells map[[2]string]string) (inputs []string) {
	if set != "shigella12" {
		return []string{testbed.ReferenceData(t, set)}
	}
	dir := t.TempDir()
	testbed.Succeed(t, testbed.Command(t, "tar", "-xf", testbed.ReferenceData(t, "shigella.tar.xz"), "-C", dir, "--strip-components=1"))
	return slices.DeleteFunc(filesIn(t, dir), func(path string) bool {
		label := strings.TrimSuffix(filepath.Base(path), ".faa")
		return cells[[2]string{label, label}] == ""
	})
}

func TestRealMPIGivesTheSameBytes(t *testing.T) {
	inputs := testbed.Proteomes(t, 21, 20_000)
	before := filesIn(t, inputs)
	alone := runInto(t, t.TempDir(), inputs, "--format", "tsv,npy")
	for _, family := range testbed.MPIFamilies() {
		for i, ranks := range []int{1, 2, 3, 8} {
			out, scratch := t.TempDir(), t.TempDir()
			testbed.Succeed(t, testbed.MPIRun(t, family, ranks, testbed.Binary(t), "run", inputs, "-o", out, "--format", "tsv,npy",
				"--scratch", scratch, "--threads", strconv.Itoa(1+i%3), "--separate-hosts", "--exchange", []string{"auto", "off", "on", "auto"}[i]))
			for _, name := range []string{"matrix.tsv", "matrix.npy", "tree.nwk"} {
				if readText(t, out, name) != readText(t, alone, name) {
					t.Errorf("%s differs on %d ranks of %s", name, ranks, family)
				}
			}
			run := readRecord(t, out)
			if len(run.Ranks) != ranks || run.PairsComputed != 210 || run.Transport == "in-process" {
				t.Errorf("%d ranks of %s: the record has %d ranks of %s and %d pairs", ranks, family, len(run.Ranks), run.Transport, run.PairsComputed)
			}
			for _, r := range run.Ranks {
				if r.Pairs == 0 || r.Pairs > int64((210+ranks-1)/ranks) || ranks == 8 && r.Files > 11 {
					t.Errorf("one of %d ranks had %d pairs among %d files", ranks, r.Pairs, r.Files)
				}
			}
			if left := filesIn(t, scratch); left != nil {
				t.Errorf("scratch still holds %v", left)
			}
		}
	}
	if !slices.Equal(filesIn(t, inputs), before) {
		t.Error("something was written beside the inputs")
	}
}

func TestBadInputsEndEveryRankWithOneMessage(t *testing.T) {
	inputs := testbed.Proteomes(t, 7, 3000)
	good := readText(t, runInto(t, t.TempDir(), inputs), "matrix.tsv")
	zipped := testbed.Succeed(t, testbed.Command(t, "gzip", "-c", filesIn(t, inputs)[0])).Stdout
	bad := map[string][2]string{
		"empty.faa":  {"", "empty"},
		"cut.faa.gz": {zipped[:len(zipped)/2], "truncated"},
		"page.faa":   {"<html>Not Found</html>\n", "FASTA"},
		"short.faa":  {">a\nMKLEF\n", "6"},
		"flat.faa":   {">a\nLLLLLLLLLL\n", "zero"},
		"genome.fna": {">a\n" + readText(t, filesIn(t, testbed.Genomes(t, 2, 50_000))[0]), "DNA"},
	}
	for name, file := range bad {
		writeText(t, filepath.Join(inputs, name), file[0])
	}
	for _, family := range testbed.MPIFamilies() {
		out, scratch := t.TempDir(), t.TempDir()
		r := testbed.Run(t, testbed.MPIRun(t, family, 3, testbed.Binary(t), "run", inputs, "-o", out, "--scratch", scratch, "--separate-hosts"))
		if r.Status != 2 || filesIn(t, scratch) != nil || slices.Contains(filesIn(t, out), filepath.Join(out, "matrix.tsv")) {
			t.Errorf("%s: status %d, leaving %v and %v", family, r.Status, filesIn(t, out), filesIn(t, scratch))
		}
		for name, file := range bad {
			_, rest, _ := strings.Cut(r.Stderr, name+": ")
			if cause, _, _ := strings.Cut(rest, "\n"); strings.Count(r.Stderr, name) != 1 || !strings.Contains(cause, file[1]) {
				t.Errorf("%s should be named once, with %q:\n%s", name, file[1], r.Stderr)
			}
		}
	}
	out := runInto(t, t.TempDir(), inputs, "--skip-bad", "--ranks", "3")
	if readText(t, out, "matrix.tsv") != good || len(readRecord(t, out).Skipped) != len(bad) {
		t.Errorf("--skip-bad changed the matrix, or recorded %v", readRecord(t, out).Skipped)
	}
}

func TestSimilarityIsOnlyAWayToWriteTheSameResults(t *testing.T) {
	inputs := testbed.Proteomes(t, 5, 5000)
	out := runInto(t, t.TempDir(), inputs)
	distances, tree := readCells(t, out, "matrix.tsv"), readText(t, out, "tree.nwk")
	for cell, text := range readCells(t, runInto(t, out, inputs, "--similarity"), "matrix.tsv") {
		c, _ := strconv.ParseFloat(text, 64)
		if d, _ := strconv.ParseFloat(distances[cell], 64); math.Abs((1-c)/2-d) > 1e-10 {
			t.Errorf("%v has similarity %v and distance %v", cell, c, d)
		}
	}
	if readRecord(t, out).PairsComputed != 0 || readText(t, out, "tree.nwk") != tree {
		t.Error("the pairs were computed again, or the tree changed")
	}
}

func TestSeveralKmerLengthsStageEachFileOnce(t *testing.T) {
	inputs := testbed.Proteomes(t, 6, 5000)
	out := runInto(t, t.TempDir(), inputs, "-k", "5,6", "--ranks", "3", "--separate-hosts")
	for k, want := range map[string]int{"5": 6, "6": 0} {
		read := 0
		for _, r := range readRecord(t, out, "k"+k).Ranks {
			read += r.FilesRead
		}
		if read != want || readText(t, out, "k"+k, "matrix.tsv") != readText(t, runInto(t, t.TempDir(), inputs, "-k", k), "matrix.tsv") {
			t.Errorf("k=%s read %d files, or differs from a job of its own", k, read)
		}
	}
	runInto(t, out, inputs, "-k", "4,6")
	if readRecord(t, out, "k6").PairsComputed != 0 || readRecord(t, out, "k4").PairsComputed != 15 {
		t.Error("another k-mer length did not cost just its own pairs")
	}
	if r := testbed.Run(t, testbed.Allpairs(t, "run", inputs, "-k", "6", "-o", out)); r.Status != 2 || !strings.Contains(r.Stderr, "k was several") {
		t.Errorf("one k-mer length on the same folder: %+v", r)
	}
	notes := writeText(t, filepath.Join(out, "k5", "notes"), "mine")
	runInto(t, out, inputs, "-k", "6", "--overwrite")
	if left, _ := filepath.Glob(filepath.Join(out, "k*", "*")); !slices.Equal(left, []string{notes}) {
		t.Errorf("--overwrite left %v", left)
	}
}

func TestSupportIsTheSameOnAnyLayoutAndResumes(t *testing.T) {
	inputs := testbed.Proteomes(t, 8, 9000)
	for _, resample := range [][]string{{"--bootstrap"}, {"--jackknife", "0.5", "--replicates"}} {
		job := func(out, replicates string, more ...string) string {
			return runInto(t, out, slices.Concat([]string{inputs}, resample, []string{replicates}, more)...)
		}
		whole := job(t.TempDir(), "10")
		grown := job(job(t.TempDir(), "4", "--ranks", "2"), "10", "--ranks", "5", "--separate-hosts")
		tree := readText(t, whole, "tree.nwk")
		if readText(t, grown, "tree.nwk") != tree || !regexp.MustCompile(`\)\d+:`).MatchString(tree) {
			t.Errorf("%s: the trees differ, or have no support:\n%s", resample[0], tree)
		}
		if run := readRecord(t, grown); run.PairsReused != 5*28 || run.PairsComputed != 6*28 || run.Replicates != 10 {
			t.Errorf("%s: %d pairs computed and %d reused", resample[0], run.PairsComputed, run.PairsReused)
		}
		if !maps.Equal(readCells(t, whole, "matrix.tsv"), readCells(t, runInto(t, t.TempDir(), inputs), "matrix.tsv")) {
			t.Errorf("%s changed the matrix", resample[0])
		}
	}
}

func TestFewDescriptorsAndReadOnlyInputs(t *testing.T) {
	inputs := testbed.Proteomes(t, 150, 600)
	want := readText(t, runInto(t, t.TempDir(), inputs, "-k", "4"), "matrix.tsv")
	for _, path := range append(filesIn(t, inputs), inputs) {
		os.Chmod(path, 0o555)
	}
	t.Cleanup(func() { os.Chmod(inputs, 0o755) })
	for _, more := range [][]string{{"--threads", "100"}, {"--ranks", "8", "--separate-hosts"}} {
		out := t.TempDir()
		args := append([]string{"-c", `ulimit -n 64; exec "$@"`, "-", testbed.Binary(t), "run", inputs, "-k", "4", "-o", out}, more...)
		if testbed.Succeed(t, testbed.Command(t, "sh", args...)); readText(t, out, "matrix.tsv") != want {
			t.Errorf("%v: the matrix differs", more)
		}
	}
}
