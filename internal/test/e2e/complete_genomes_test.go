package e2e

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/cvtree/tree"
	"allpairs/internal/inputs/evolve"
	"allpairs/internal/result/treedist"
	"allpairs/internal/test/testbed"
)

func TestCompleteGenomesGetBootstrapSupport(t *testing.T) {
	for name, c := range map[string]struct {
		dir   string
		flags []string
	}{
		"windows": {testbed.Genomes(t, 5, 20_000), []string{"-k", "8"}},
		"genes":   {testbed.Generate(t, evolve.Set{Count: 5, Size: 15_000, Divergence: 0.06, Seed: 1, Genes: true}), []string{"--translate"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			if records := strings.Count(readText(t, filesIn(t, c.dir)[0]), ">"); records != 1 {
				t.Fatalf("a genome has %d records", records)
			}
			job := slices.Concat([]string{c.dir, "--no-report", "--bootstrap", "3"}, c.flags)
			out := runInto(t, t.TempDir(), job...)
			replicates := readText(t, out, "replicates.nwk")
			if distinct := slices.Compact(slices.Sorted(strings.Lines(replicates))); len(distinct) != 3 {
				t.Errorf("the replicates are not three different trees:\n%s", replicates)
			}
			if readText(t, runInto(t, t.TempDir(), append(job, "--ranks", "2")...), "replicates.nwk") != replicates {
				t.Error("two ranks draw other replicates")
			}

			read := func(path string) *tree.Tree {
				parsed, err := tree.Parse(readText(t, path))
				if err != nil {
					t.Fatal(err)
				}
				return parsed
			}
			got := read(filepath.Join(out, "tree.nwk"))
			if c, err := treedist.Compare(got, read(c.dir+".nwk")); err != nil || c.Differing() != 0 || strings.Count(got.Newick(), ")100:") != 2 {
				t.Errorf("%sis not the true tree with full support (%v)", got.Newick(), err)
			}
		})
	}
}
