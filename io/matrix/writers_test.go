package matrix

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func TestFilesFromR(t *testing.T) {
	t.Parallel()
	testWrittenFiles(t, testbed.Need(t, "Rscript"), "write.R")
}

func TestFilesFromPandas(t *testing.T) {
	t.Parallel()
	python := testbed.Python(t)
	if exec.Command(python, "-c", "import pandas").Run() != nil {
		testbed.Lacks(t, "python3 with pandas")
	}
	testWrittenFiles(t, python, "write.py")
}

// testWrittenFiles has a script write one matrix in many ways. Each must be read
// as that matrix, or be refused for one of the reasons that leave it in doubt.
func testWrittenFiles(t *testing.T, program, script string) {
	script, err := filepath.Abs(filepath.Join("testdata", script))
	check(t, err)
	cmd := testbed.Command(t, program, script)
	cmd.Dir = t.TempDir()
	testbed.Succeed(t, cmd)
	names := listing(t, cmd.Dir)
	if len(names) < 1000 {
		t.Fatalf("the script wrote only %d files", len(names))
	}
	for _, name := range names {
		path, part := filepath.Join(cmd.Dir, name), strings.Split(name, "-")
		labels, values, form, writer, sides := part[0], part[1], part[2], part[3], part[4]
		list, headed := strings.HasPrefix(form, "long"), sides != "rows" && sides != "bare"
		got, err := load(path)
		switch {
		case err == nil:
		case labels == "spaces" && (writer == "unquoted" || writer == "print"):
			continue // nothing says where a label ends
		case form == "lowerStrict" && !headed && (labels != "plain" && labels != "spaces" || sides == "bare"):
			continue // the first line is one whole number, which may be a label, a value or PHYLIP's count
		case list && (!headed || form == "longStack") && values == "whole" && strings.Contains(err.Error(), "--layout pairs"):
			got, err = loadAs(t, Options{Layout: "pairs"}, path)
		}
		want := map[string][]string{"plain": {"A", "B", "C", "D"}, "spaces": {"E. coli K-12", "B 2", "3 C", "D"}, "numbers": {"101", "102", "103", "104"}}[labels]
		if !list && sides == "bare" {
			want = nil
		} else if form == "frame" && sides == "header" {
			want = map[string][]string{"plain": want, "spaces": {"E..coli.K.12", "B.2", "X3.C", "D"}}[labels]
		}
		if err != nil || !isFour(got, want, map[string]float64{"decimal": 100, "whole": 1}[values]) {
			text, _ := os.ReadFile(path)
			t.Errorf("%s gave %v, %v:\n%.150s", name, got, err, text)
		}
	}
}

// isFour compares the pairs of m with the scripts' own. Labels that a writer made up sort in the right order.
func isFour(m whole, labels []string, divisor float64) bool {
	if labels == nil {
		labels = slices.Sorted(slices.Values(m.Rows))
	}
	if !m.Symmetric || len(m.Rows) != 4 || sameFiles(labels, m.Rows) == nil {
		return false
	}
	hundredths := []float64{0, 10, 40, 50, 10, 0, 45, 55, 40, 45, 0, 20, 50, 55, 20, 0}
	at := sameFiles(labels, m.Rows)
	for k, want := range hundredths {
		if m.values[at[k/4]*4+at[k%4]] != want/divisor {
			return false
		}
	}
	return true
}
