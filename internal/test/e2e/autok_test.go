package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// wantMessage runs allpairs, which must end with the status and print the text.
func wantMessage(t *testing.T, status int, text string, args ...string) testbed.Result {
	t.Helper()
	r := testbed.Run(t, testbed.Allpairs(t, args...))
	if r.Status != status || !strings.Contains(r.Stdout+r.Stderr, text) {
		t.Errorf("%v: want status %d and %q, got %d:\n%s%s", args, status, text, r.Status, r.Stdout, r.Stderr)
	}
	return r
}

func TestAutoKResumesAndIsKept(t *testing.T) {
	small, out := testbed.Proteomes(t, 3, 400), t.TempDir()
	wantMessage(t, 0, "-k auto chose k=3", "run", small, "-o", out, "-k", "auto")
	wantMessage(t, 0, "0 pairs computed and 3 reused", "run", small, "-o", out, "-k", "3")
	wantMessage(t, 0, "0 pairs computed and 3 reused", "run", small, "-o", out, "-k", "auto")

	large := testbed.Proteomes(t, 10, 8000)
	wantMessage(t, 0, "-k auto chose k=4", "plan", small, large, "--nodes", "2", "-k", "auto")
	wantMessage(t, 0, "-k auto chose k=4", "slurm", "--nodes", "2", "--cpus", "2", "--", "run", small, large, "-o", t.TempDir(), "-k", "auto")
	r := wantMessage(t, 0, "though the inputs now suggest k=4", "run", small, large, "-o", out, "-k", "auto", "--quiet")
	if run := readRecord(t, out); run.Settings["k"] != "3" || run.PairsReused != 3 {
		t.Errorf("k is %s, with %d pairs reused: %s", run.Settings["k"], run.PairsReused, r.Stderr)
	}
	wantMessage(t, 0, "-k auto chose k=4", "run", small, large, "-o", out, "-k", "auto", "--overwrite")
}

func TestAutoKGivesTheResultOfItsK(t *testing.T) {
	inputs := testbed.Genomes(t, 5, 8000)
	for _, c := range []struct{ file, flags string }{
		{"matrix.tsv", "--ranks 3 --separate-hosts --slices 3"},
		{"matrix.tsv", "--against " + inputs},
		{"tree.nwk", "--bootstrap 2 --ranks 2"},
		{"pairs.tsv", "--nearest 2"},
	} {
		result := func(k string) string {
			return readText(t, runInto(t, t.TempDir(), append(strings.Fields(c.flags), inputs, "-k", k)...), c.file)
		}
		if result("auto") != result("8") {
			t.Errorf("with %s, %s is not that of k=8", c.flags, c.file)
		}
	}
}

func TestAutoKRefusals(t *testing.T) {
	inputs, out := testbed.Proteomes(t, 3, 400), t.TempDir()
	wantMessage(t, 2, "give -k auto alone", "run", inputs, "-o", out, "-k", "5,auto")
	wantMessage(t, 2, "give -k a number", "run", inputs, "-o", out, "-k", "auto", "--metric", "snp")

	bad := filepath.Join(inputs, "bad.faa")
	if err := os.WriteFile(bad, []byte("no heading\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	usual := wantMessage(t, 2, bad, "run", inputs, "-o", out, "-k", "3", "--quiet")
	wantMessage(t, 2, usual.Stderr, "run", inputs, "-o", out, "-k", "auto")
	wantMessage(t, 0, "-k auto chose k=3", "run", inputs, "-o", out, "-k", "auto", "--skip-bad")
}
