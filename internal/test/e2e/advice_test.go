package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/inputs/evolve"
	"allpairs/internal/test/testbed"
)

func TestRecommendationIsMadeOnceAndEndsWhenFollowed(t *testing.T) {
	strains := testbed.Generate(t, evolve.Set{Count: 4, Size: 30_000, Divergence: 0.002, Seed: 1})
	for advice, inputs := range map[string]string{"-k auto": testbed.Genomes(t, 4, 2000), "--metric snp": strains} {
		out := t.TempDir()
		r := wantMessage(t, 0, "use "+advice, "run", inputs, "-o", out)
		run, page := readRecord(t, out), readText(t, out, "report.html")
		if r.Stdout != "" || len(run.Notes) > 0 || !strings.Contains(r.Stderr, "Recommendation: "+run.Recommendation+"\n") || !strings.Contains(page, "use "+advice) {
			t.Errorf("%s: the record has %q and notes %q; the output is %+v", advice, run.Recommendation, run.Notes, r)
		}
		testbed.Succeed(t, testbed.Allpairs(t, "report", out))
		if readText(t, out, "report.html") != page {
			t.Errorf("%s: the report command gives another page", advice)
		}
		if r := testbed.Succeed(t, testbed.Allpairs(t, "run", inputs, "-o", out, "--quiet")); r.Stderr != "" {
			t.Errorf("%s: --quiet prints %s", advice, r.Stderr)
		}
		if again := readRecord(t, runInto(t, t.TempDir(), append(strings.Fields(advice), inputs)...)).Recommendation; again != "" {
			t.Errorf("%s is followed by %q", advice, again)
		}
	}
	if r := wantMessage(t, 0, "--metric snp", "run", strains, "-o", t.TempDir(), "-k", "5,6"); strings.Count(r.Stderr, "Recommendation: ") != 1 {
		t.Errorf("a job with two folders prints %s", r.Stderr)
	}
}

// proteomesSharing writes three proteomes of 20 random proteins, which have so many in common.
func proteomesSharing(t *testing.T, common int) string {
	dir := t.TempDir()
	for file := range 3 {
		var text []byte
		for protein := range 20 {
			random := rand.New(rand.NewPCG(uint64(protein), uint64(file+1)))
			if protein < common {
				random = rand.New(rand.NewPCG(uint64(protein), 0))
			}
			text = fmt.Appendf(text, ">p%d\n", protein)
			for range 200 {
				text = append(text, "ACDEFGHIKLMNPQRSTVWY"[random.IntN(20)])
			}
			text = append(text, '\n')
		}
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(file, ".faa")), text, 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPairsWithNoValueAreExplained(t *testing.T) {
	const why = "use the CVTree distance"
	unrelated := proteomesSharing(t, 0)
	for flags, count := range map[string]string{
		"":                       "3 of 3 pairs have no value",
		"--no-tree":              "3 of 3 pairs have no value",
		"--against " + unrelated: "6 of 9 pairs have no value",
		"--nearest 1":            "3 of 3 newly computed pairs have no value",
		"--nearest 1 --ranks 2 --separate-hosts --slices 2": "3 of 3 newly computed pairs have no value",
	} {
		out := t.TempDir()
		r := wantMessage(t, 0, count, append([]string{"run", unrelated, "-o", out, "--metric", "snp", "--quiet"}, strings.Fields(flags)...)...)
		if strings.Count(r.Stderr, why) != 1 {
			t.Errorf("with %q it prints %s", flags, r.Stderr)
		}
		if flags == "--no-tree" {
			wantMessage(t, 2, why, "tree", out)
		}
	}

	// A replicate that does not draw the one common protein has nothing to measure.
	barely, out := proteomesSharing(t, 1), t.TempDir()
	r := wantMessage(t, 2, "support cannot be measured, because in replicate", "run", barely, "-o", out, "--metric", "snp", "--bootstrap", "20")
	if _, err := os.Stat(filepath.Join(out, "tree.nwk")); err == nil || !strings.Contains(r.Stderr, why) {
		t.Errorf("there is a tree, or no advice: %s", r.Stderr)
	}
	wantMessage(t, 0, "tree.nwk", "run", barely, "-o", out, "--metric", "snp")
}
