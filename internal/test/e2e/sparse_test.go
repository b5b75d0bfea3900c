package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
	"allpairs/io/journal"
)

func TestSparseJobsWriteWhatExportDoes(t *testing.T) {
	proteomes, vectors := filesIn(t, testbed.Proteomes(t, 12, 300)), randomVectors(t, 9, 5)
	numbers := inputFolder(t, map[string]string{"a": "1", "=b": "2", "c d": "4", "e": "7"})
	// Its values are tiny, tied, or missing.
	command := []string{filepath.Join(numbers, "in"), "--ordered", "--exec", `n=$(( (2 * $(cat {a}) + $(cat {b})) % 4 )); [ $n = 0 ] || echo ${n}e-12`}
	for name, c := range map[string]struct {
		job, rule []string
		full      []string // what else the full job needs
		export    []string // and what else export does
		folder    string
	}{
		"ties":       {job: append([]string{"--metric", "jaccard", "-k", "8"}, proteomes...), rule: []string{"--nearest", "9"}},
		"several k":  {job: append([]string{"-k", "3,4"}, proteomes...), rule: []string{"--max-distance", "0.3"}, folder: "k4"},
		"similarity": {job: proteomes, rule: []string{"--min-similarity", "0.2", "--nearest", "2"}, full: []string{"--similarity"}},
		"against":    {job: slices.Concat(proteomes[:4], []string{"--against", filepath.Dir(proteomes[0]), "--similarity"}), rule: []string{"--nearest", "3"}},
		"vectors":    {job: append([]string{"--kernel", "vectors", "--metric", "covariance", "--similarity"}, vectors...), rule: []string{"--nearest", "2"}},
		"exec":       {job: command, rule: []string{"--min-similarity", "2e-12", "--nearest", "2"}, export: []string{"--values", "similarity"}},
	} {
		t.Run(name, func(t *testing.T) {
			job := append([]string{"--no-report"}, c.job...)
			full := runInto(t, t.TempDir(), slices.Concat(job, c.full, []string{"--format", "npy"})...)
			want := testbed.Succeed(t, testbed.Allpairs(t, slices.Concat([]string{"export", filepath.Join(full, c.folder)}, c.rule, c.export)...)).Stdout
			out := runInto(t, t.TempDir(), slices.Concat(job, c.rule, []string{"--ranks", "2"})...)
			if got := readText(t, out, c.folder, "pairs.tsv"); got != want || want == "" {
				t.Errorf("got\n%swant\n%s", got, want)
			}
			run := readRecord(t, out, c.folder)
			if run.Sparse == nil || run.Sparse.Lines != int64(strings.Count(want, "\n")) || fmt.Sprint(run.Outputs) != "[pairs.tsv run.json]" {
				t.Errorf("run.json has %+v and the outputs %v", run.Sparse, run.Outputs)
			}
			if similar := slices.Contains(c.rule, "--min-similarity") || slices.Contains(job, "--similarity"); similar != (run.Values == "similarity") {
				t.Errorf("run.json calls the values %q", run.Values)
			}
		})
	}
}

func TestAKilledSparseJobResumesOnOtherRanks(t *testing.T) {
	out := t.TempDir()
	job := []string{slowInputs(t, 60), "--nearest", "3", "--no-report", "--scratch", t.TempDir()}
	cmd := testbed.Allpairs(t, slices.Concat([]string{"run", "-o", out, "--read-limit", "20K", "--exchange", "off"}, job)...)
	cmd.Env = append(cmd.Environ(), "ALLPAIRS_CHECKPOINT=20ms")
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	testbed.Await(t, "a checkpoint", func() bool {
		paths, _ := journal.List(out)
		return testbed.Exited(cmd.Process.Pid) || slices.ContainsFunc(paths, func(path string) bool {
			c, _ := journal.Scan(t.Context(), path)
			return c.Sparse != nil
		})
	})
	cmd.Process.Kill()
	cmd.Wait()

	runInto(t, out, append(job, "--ranks", "3")...)
	if run := readRecord(t, out); run.PairsReused == 0 || run.PairsComputed == 0 || run.PairsReused+run.PairsComputed != 60*59/2 {
		t.Errorf("%d pairs computed and %d reused", run.PairsComputed, run.PairsReused)
	}
	if readText(t, out, "pairs.tsv") != readText(t, runInto(t, t.TempDir(), job...), "pairs.tsv") {
		t.Error("the list differs from that of a job that was not killed")
	}
}

func TestASparseJobRefusesToResample(t *testing.T) {
	r := testbed.Run(t, testbed.Allpairs(t, "run", "in", "-o", t.TempDir(), "--nearest", "1", "--bootstrap", "2"))
	if r.Status != 2 || !strings.Contains(r.Stderr, "cannot go with --nearest") {
		t.Errorf("%+v", r)
	}
}

// The folders in testdata/format2 stand for what users have stored. Never make
// them again: every release must resume them as they are.
func TestFoldersOfFormat2AreWhole(t *testing.T) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/format2")); err != nil {
		t.Fatal(err)
	}
	for _, stored := range []string{"nearest", "similar"} {
		old := readRecord(t, "testdata/format2", stored)
		cmd := testbed.Allpairs(t, old.Command[1:]...)
		cmd.Dir = dir
		testbed.Succeed(t, cmd)
		if run := readRecord(t, dir, stored); run.PairsComputed != 0 || run.PairsReused != old.PairsComputed {
			t.Errorf("%s: %d pairs computed and %d reused, of %d", stored, run.PairsComputed, run.PairsReused, old.PairsComputed)
		}
		if readText(t, dir, stored, "pairs.tsv") != readText(t, "testdata/format2", stored, "pairs.tsv") {
			t.Errorf("%s/pairs.tsv has changed", stored)
		}
	}
}
