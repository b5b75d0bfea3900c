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

	"allpairs/internal/test/testbed"
)

// rmsError compares the matrices of two folders, apart from the diagonal.
func rmsError(t *testing.T, sampled, exact string) float64 {
	t.Helper()
	want := readCells(t, exact, "matrix.tsv")
	var squares, cells float64
	for cell, text := range readCells(t, sampled, "matrix.tsv") {
		got, err := strconv.ParseFloat(text, 64)
		w, wantErr := strconv.ParseFloat(want[cell], 64)
		if err != nil || wantErr != nil {
			t.Fatal(err, wantErr)
		}
		if cell[0] != cell[1] {
			squares, cells = squares+(got-w)*(got-w), cells+1
		}
	}
	return math.Sqrt(squares / cells)
}

func TestSampledJobIsTheSameOnAnyLayoutAndResumes(t *testing.T) {
	files := filesIn(t, testbed.Proteomes(t, 9, 50_000))
	job := append([]string{"--sample", "4", "--format", "npy", "--bootstrap", "1"}, files...)
	alone, resumed, underMPI := runInto(t, t.TempDir(), job...), runInto(t, t.TempDir(), job[:len(job)-3]...), t.TempDir()
	want := readRecord(t, alone)
	if e := want.Estimate; e == nil || e.Sample != 4 || e.Pairs != 6 || e.TypicalError <= 0 || want.Settings["sample"] != "4" || len(want.Notes) > 0 {
		t.Fatalf("the estimate is %+v, with settings %v and notes %q", e, want.Settings, want.Notes)
	}
	check := func(out string, reuses bool) {
		t.Helper()
		got := readRecord(t, out)
		if *got.Estimate != *want.Estimate || (got.PairsReused > 0) != reuses {
			t.Errorf("the estimate is %+v, not %+v, with %d pairs reused", got.Estimate, want.Estimate, got.PairsReused)
		}
		for _, name := range []string{"matrix.npy", "tree.nwk"} {
			if readText(t, out, name) != readText(t, alone, name) {
				t.Errorf("%s differs", name)
			}
		}
	}
	check(runInto(t, resumed, append(job, "--ranks", "3", "--memory", "64M")...), true)
	check(runInto(t, resumed, job...), true) // with nothing left to compute
	r := testbed.Succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 2, testbed.Binary(t), append([]string{"run", "-o", underMPI, "--separate-hosts"}, job...)...))
	check(underMPI, false)
	if strings.Count(r.Stderr, "estimates from 1 in 4 of the k-mers: the typical error is") != 1 {
		t.Errorf("the messages are %q", r.Stderr)
	}

	for _, other := range []string{"1", "8"} {
		job[1] = other
		if r := testbed.Run(t, testbed.Allpairs(t, append([]string{"run", "-o", resumed}, job...)...)); r.Status != 2 || !strings.Contains(r.Stderr, "sample") {
			t.Errorf("--sample %s after 4 gives status %d and %q", other, r.Status, r.Stderr)
		}
	}
}

func TestSampleOfOneIsTheExactJob(t *testing.T) {
	inputs := testbed.Proteomes(t, 3, 5000)
	out := runInto(t, t.TempDir(), inputs, "--format", "npy")
	want, settings := readText(t, out, "matrix.npy"), readRecord(t, out).Settings
	fresh := runInto(t, t.TempDir(), inputs, "--format", "npy", "--sample", "1")
	again := readRecord(t, runInto(t, out, inputs, "--format", "npy", "--sample", "1"))
	if readText(t, fresh, "matrix.npy") != want || again.PairsComputed != 0 || again.Estimate != nil || !maps.Equal(again.Settings, settings) {
		t.Errorf("the matrix differs, or the record: %+v", again)
	}
}

// These jobs are so small that every pair is measured.
func TestTypicalErrorIsThatOfTheValuesWritten(t *testing.T) {
	files := filesIn(t, testbed.Proteomes(t, 4, 20_000))
	for _, job := range [][]string{
		files,
		append([]string{"--similarity", "--metric", "euclidean"}, files...),
		{files[0], "--against", files[1], "--against", files[2]},
	} {
		job = append(slices.Clone(job), "-k", "5,7")
		exact, sampled := runInto(t, t.TempDir(), job...), runInto(t, t.TempDir(), append(job, "--sample", "8")...)
		for _, k := range []string{"k5", "k7"} {
			got, want := readRecord(t, sampled, k).Estimate.TypicalError, rmsError(t, filepath.Join(sampled, k), filepath.Join(exact, k))
			if want == 0 || !(math.Abs(got-want) < 1e-9) {
				t.Errorf("%v, %s: the typical error is %v, not %v", job, k, got, want)
			}
		}
	}
}

func TestSampledJobAsksSlurmForLessMemory(t *testing.T) {
	inputs := testbed.Genomes(t, 4, 300_000)
	script := func(sample string) (mebibytes int, messages string) {
		r := testbed.Succeed(t, testbed.Allpairs(t, "slurm", "--nodes", "1", "--", "run", inputs, "-o", t.TempDir(), "-k", "21", "--sample", sample))
		asked := regexp.MustCompile(`#SBATCH --mem=(\d+)M`).FindStringSubmatch(r.Stdout)
		if asked == nil {
			t.Fatalf("the script is %q", r.Stdout)
		}
		mebibytes, _ = strconv.Atoi(asked[1])
		return mebibytes, r.Stdout + r.Stderr
	}
	exact, _ := script("1")
	if sampled, messages := script("16"); sampled >= exact || !strings.Contains(messages, "to measure the error of --sample") {
		t.Errorf("it asks for %d MiB, and %d without sampling: %s", sampled, exact, messages)
	}
}

func TestFilesTooSmallToSample(t *testing.T) {
	inputs, out := testbed.Proteomes(t, 3, 50_000), t.TempDir()
	tiny := writeText(t, filepath.Join(inputs, "tiny.faa"), ">peptide\nMKTAYIA\n")
	if r := testbed.Run(t, testbed.Allpairs(t, "run", "-o", out, inputs, "--sample", "16")); r.Status != 2 || !strings.Contains(r.Stderr, tiny+": sampling 1 in 16 keeps none") {
		t.Errorf("status %d and %q", r.Status, r.Stderr)
	}
	run := readRecord(t, runInto(t, out, inputs, "--sample", "16", "--skip-bad"))
	notes := strings.Join(run.Notes, "\n")
	if len(run.Skipped) != 1 || run.Estimate.Pairs != 3 || !strings.Contains(notes, "3 of 3 files are too small for --sample 16") || !strings.Contains(notes, "use --sample 5 or less") {
		t.Errorf("skipped %v, with the estimate %+v and notes %q", run.Skipped, run.Estimate, notes)
	}
	if err := os.Remove(tiny); err != nil {
		t.Fatal(err)
	}
	if run := readRecord(t, runInto(t, t.TempDir(), inputs, "--sample", "5")); len(run.Notes) > 0 {
		t.Errorf("after the remedy, the notes are %q", run.Notes)
	}
}
