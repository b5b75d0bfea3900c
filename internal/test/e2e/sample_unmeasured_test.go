package e2e

import (
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/test/testbed"
)

// The sampled vectors fit in memory. The exact ones must spill, and pass the limit on a file's size.
func TestErrorThatCannotBeMeasured(t *testing.T) {
	inputs, out := testbed.Genomes(t, 3, 1_000_000), t.TempDir()
	r := testbed.Succeed(t, testbed.Command(t, "sh", "-c", `ulimit -f 8192 && exec "$@"`, "sh",
		testbed.Binary(t), "run", "-o", out, inputs, "-k", "21", "--sample", "64", "--memory", "64M", "--ranks", "1"))
	run := readRecord(t, out)
	if notes := strings.Join(run.Notes, "\n"); *run.Estimate != (record.Estimate{Sample: 64}) || !strings.Contains(notes, "their error could not be measured") {
		t.Errorf("the estimate is %+v, with notes %q", run.Estimate, notes)
	}
	if strings.Contains(r.Stderr, "typical error") || !strings.Contains(readText(t, out, "report.html"), `"typical_error":0,"pairs_measured":0`) {
		t.Errorf("the report or the messages give an error: %s", r.Stderr)
	}
	if readText(t, out, "matrix.tsv") != readText(t, runInto(t, t.TempDir(), inputs, "-k", "21", "--sample", "64"), "matrix.tsv") {
		t.Error("the values differ from those of a job whose error was measured")
	}
}
