package e2e

import (
	"bytes"
	"compress/gzip"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func relatedRecords(count int) (records []annotatedContig) {
	for strain := range count {
		records = append(records, strainContigs(strain)[0])
	}
	return records
}

func gzipText(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

func TestRecordsGiveTheResultsOfFiles(t *testing.T) {
	t.Parallel()
	r := relatedRecords(6)
	separate := map[string]string{}
	for i, c := range r {
		if i == 2 || i == 3 {
			c.id += ".1"
		}
		separate[c.id+".fna"] = contigsAsFASTA(c)
	}
	files := filepath.Join(inputFolder(t, separate), "in")
	joined := filesIn(t, filepath.Join(inputFolder(t, map[string]string{
		"a.fna.gz": gzipText(strings.TrimSpace(contigsAsFASTA(r[0])) + contigsAsFASTA(r[1])),
		"b.gbk":    strings.TrimSpace(contigsAsGenBank(false, r[2])) + contigsAsGenBank(false, r[3]),
		"c.gff":    strings.ReplaceAll(contigsAsGFF(r[4:]...), "\n", "\r\n"),
	}), "in"))
	for flags, result := range map[string]string{
		"--translate --bootstrap 2": "tree.nwk", "--sample 2 --nearest 2": "pairs.tsv",
		"--ranks 2 --separate-hosts --slices 2": "matrix.tsv", "--ranks 3 --separate-hosts --placement hadoop:2": "matrix.tsv",
	} {
		want := runInto(t, t.TempDir(), append(strings.Fields(flags), files)...)
		got := runInto(t, t.TempDir(), append(strings.Fields(flags+" --per-record"), joined...)...)
		if readText(t, got, result) != readText(t, want, result) {
			t.Errorf("%s: records give\n%s\nand files\n%s", flags, readText(t, got, result), readText(t, want, result))
		}
	}

	out := t.TempDir()
	testbed.Succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 2, testbed.Binary(t), append([]string{"run", "--per-record", "-o", out}, joined...)...))
	want := readCells(t, runInto(t, t.TempDir(), files), "matrix.tsv")
	if got := readCells(t, out, "matrix.tsv"); !maps.Equal(got, want) {
		t.Errorf("under MPI records give %v, want %v", got, want)
	}
	for _, command := range []string{"report", "tree", "export"} {
		testbed.Succeed(t, testbed.Allpairs(t, command, out, "-o", filepath.Join(t.TempDir(), "made.tsv")))
	}
	if r := testbed.Run(t, testbed.Allpairs(t, "tree", out, "-o", joined[0])); r.Status != 2 || !strings.Contains(r.Stderr, "is an input of the job") {
		t.Errorf("writing over an input: %+v", r)
	}

	rectangle := readCells(t, runInto(t, t.TempDir(), "--per-record", joined[0], "--against", joined[1]), "matrix.tsv")
	if pair := [2]string{"S1C0", "S3C0.1"}; len(rectangle) != 4 || rectangle[pair] != want[pair] {
		t.Errorf("--against gives %v", rectangle)
	}
	plan := testbed.Succeed(t, testbed.Allpairs(t, append([]string{"plan", "--per-record", "--nodes", "1"}, joined...)...))
	if !strings.Contains(plan.Stdout, " 15") || !strings.Contains(plan.Stderr, "6 of the files were tried") {
		t.Errorf("the plan is %+v", plan)
	}
	plan = testbed.Succeed(t, testbed.Allpairs(t, append([]string{"plan", "--per-record", "--nodes", "1", "-k", "auto"}, joined...)...))
	if !strings.Contains(plan.Stdout, "-k auto chose k=") {
		t.Errorf("the plan with -k auto is %+v", plan)
	}
}

func TestOnlyNewRecordsAreCompared(t *testing.T) {
	t.Parallel()
	r, dir := relatedRecords(6), inputFolder(t, nil)
	changed := annotatedContig{id: r[1].id, dna: r[5].dna}
	for _, step := range []struct {
		name, text string
		computed   int64
	}{
		{"first", strings.TrimSpace(contigsAsFASTA(r[:3]...)), 3},
		{"appended", contigsAsFASTA(r[:5]...), 7},
		{"reordered", contigsAsFASTA(r[4], r[3], r[2], r[1], r[0]), 0},
		{"removed", contigsAsFASTA(r[0], r[1], r[3], r[4]), 0},
		{"changed", contigsAsFASTA(r[0], changed, r[3], r[4]), 3},
	} {
		path := writeText(t, filepath.Join(dir, "in", "all.fna"), step.text)
		runIn(t, dir, 0, "--per-record")
		run := readRecord(t, dir, "out")
		if run.PairsComputed != step.computed || run.Ranks[0].FilesRead > 1 {
			t.Errorf("%s: %d pairs from %d reads, want %d from at most one", step.name, run.PairsComputed, run.Ranks[0].FilesRead, step.computed)
		}
		if fresh := runInto(t, t.TempDir(), "--per-record", path); readText(t, fresh, "matrix.tsv") != readText(t, dir, "out", "matrix.tsv") {
			t.Errorf("%s: the matrix differs from a fresh one", step.name)
		}
	}

	if err := os.RemoveAll(filepath.Join(dir, "out", "journal")); err != nil {
		t.Fatal(err)
	}
	writeText(t, filepath.Join(dir, "in", "all.fna"), contigsAsFASTA(r[0], r[3]))
	if log := runIn(t, dir, 2, "--per-record").Stderr; !strings.Contains(log, "would lack 5 of its pairs") {
		t.Errorf("with no journal: %s", log)
	}
	writeText(t, filepath.Join(dir, "in", "all.fna"), contigsAsFASTA(r[0], changed, r[2], r[3], r[4]))
	runIn(t, dir, 0, "--per-record")
}

func TestBadRecordsAreNamedAndSkipped(t *testing.T) {
	r := relatedRecords(3)
	dir := inputFolder(t, map[string]string{
		"a.fna": contigsAsFASTA(r[:2]...) + ">\nACGT\n>empty\n>short\nACGT\n>odd\nACGT\nAC!T\n",
		"b.fna": contigsAsFASTA(r[1:]...),
	})
	log := runIn(t, dir, 2, "--per-record").Stderr
	for _, want := range []string{
		"a.fna: the record at line 5 has no ID", `a.fna: record "empty" (line 7): it has no sequence`, `a.fna: record "short" (line 8): no DNA k-mer`,
		`a.fna: record "odd" (line 10): line 12`, `b.fna: record "S1C0" (line 1): the record at line 3 of`,
	} {
		if !strings.Contains(log, want) {
			t.Errorf("the message lacks %q:\n%s", want, log)
		}
	}
	runIn(t, dir, 0, "--per-record", "--skip-bad")
	if run := readRecord(t, dir, "out"); len(run.Inputs) != 3 || len(run.Skipped) != 5 {
		t.Errorf("it kept %+v and skipped %+v", run.Inputs, run.Skipped)
	}
}
