package bench_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/inputs/evolve"
	"allpairs/internal/test/testbed"
)

type accuracyScore struct {
	Distance float64 `json:"robinson_foulds"`
	Splits   int
}

type accuracyResults struct {
	Rows []struct {
		Row         string
		Files       int
		Default     accuracyScore `json:"no_flags"`
		Recommended accuracyScore
		Mash        *accuracyScore
	}
	Notes []string
}

// addRow moves a generated folder and its true tree into a data folder.
func addRow(t *testing.T, data, row, generated string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Join(data, "trees"), 0o777); err != nil {
		t.Fatal(err)
	}
	write(t, read(t, generated+".nwk"), data, "trees", row+".nwk")
	if err := os.Rename(generated, filepath.Join(data, row)); err != nil {
		t.Fatal(err)
	}
}

func TestAccuracyScoresTheRowsThatItHasDataFor(t *testing.T) {
	t.Parallel()
	mash, data := testbed.Need(t, "mash"), filepath.Join(t.TempDir(), "my data")
	addRow(t, data, "prokaryotes", testbed.Generate(t, evolve.Set{Count: 8, Size: 15_000, Divergence: 0.06, Seed: 1, Genes: true}))
	addRow(t, data, "ecoli414", testbed.Proteomes(t, 8, 10_000))
	// This has two of the true tree's five splits wrong.
	write(t, "(((s1,s3),(s2,s4)),((s5,s6),(s7,s8)));", data, "trees", "ecoli414.nwk")
	cmd := testbed.Allpairs(t, "bench", "accuracy", "--data", data, "--ecoli414", filepath.Join(data, "ecoli414"), "--mash", mash)
	r, table := finish[accuracyResults](t, cmd, "accuracy", "scores")

	if len(r.Rows) != 2 {
		t.Fatalf("the rows are %+v", r.Rows)
	}
	// Only the proteins of these assemblies are alike.
	if got := r.Rows[0]; got.Row != "prokaryotes" || got.Files != 8 || got.Recommended != (accuracyScore{0, 10}) || got.Default.Distance == 0 {
		t.Errorf("the first row is %+v", got)
	}
	if got, want := r.Rows[1], (accuracyScore{0.4, 10}); got.Default != want || got.Recommended != want || got.Mash == nil || *got.Mash != want {
		t.Errorf("the second row is %+v, with %+v for Mash", got, got.Mash)
	}
	if len(r.Notes) != 2 || !strings.Contains(table, "Left out fish: there is no") || strings.Count(table, "0.400") != 3 {
		t.Errorf("the table is\n%s", table)
	}
}

func TestAccuracyRefuses(t *testing.T) {
	t.Parallel()
	data := t.TempDir()
	addRow(t, data, "shigella", testbed.Proteomes(t, 5, 2000))
	write(t, "((s1,s2),(s3,s4),(s5,s6));", data, "trees", "shigella.nwk")
	for why, args := range map[string][]string{
		"with --data":               {},
		"is not a flag":             {data},
		"holds none of":             {"--data", t.TempDir()},
		"there is no row":           {"--data", data, "--rows", "birds"},
		"row fish: there is no":     {"--data", data, "--rows", "fish"},
		"row ecoli414: there is no": {"--data", data, "--ecoli414", filepath.Join(data, "missing")},
		"no-such-mash":              {"--data", data, "--mash", "no-such-mash"},
		"there is no file for s6":   {"--data", data},
	} {
		refused(t, why, append([]string{"bench", "accuracy", "-o", t.TempDir()}, args...)...)
	}
}
