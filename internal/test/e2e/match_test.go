package e2e

import (
	"path/filepath"
	"strconv"
	"testing"

	"allpairs/internal/inputs/evolve"
	"allpairs/internal/result/match"
	"allpairs/internal/test/testbed"
)

// matchesOf runs a job of one file against some others, and says which of them are within its threshold.
func matchesOf(t *testing.T, metric, query string, references ...string) (matches []bool) {
	args := []string{query, "--metric", metric, "--no-report"}
	for _, reference := range references {
		args = append(args, "--against", reference)
	}
	out := runInto(t, filepath.Join(t.TempDir(), "out"), args...)
	run, cells := readRecord(t, out), readCells(t, out, "matrix.tsv")
	threshold, ok := match.Threshold(run.Settings)
	if !ok {
		t.Fatalf("no threshold for %v", run.Settings)
	}
	for _, reference := range run.References {
		distance, err := strconv.ParseFloat(cells[[2]string{run.Inputs[0].Label, reference.Label}], 64)
		matches = append(matches, err == nil && distance <= threshold) // snp gives a distant pair no value
	}
	return matches
}

func TestMatchFollowsDivergence(t *testing.T) {
	for _, dna := range []bool{false, true} {
		pair := func(divergence float64) []string {
			return filesIn(t, testbed.Generate(t, evolve.Set{Count: 2, Size: 50_000, Divergence: divergence / 2, Seed: 1, DNA: dna}))
		}
		near, far := pair(0.005), pair(0.15)
		for _, metric := range []string{"hao", "cosine", "euclidean", "jaccard", "dice", "interset", "interlist", "min2max", "snp", "mash"} {
			if !matchesOf(t, metric, near[0], near[1])[0] || matchesOf(t, metric, far[0], far[1])[0] {
				t.Errorf("%s, DNA %v: want a match with 0.5%% of the sites redrawn, and none with 15%%", metric, dna)
			}
		}
	}
}

// Strains of one species must match, and neither genera of one family nor large GC-rich genomes may.
func TestMatchOnReferenceData(t *testing.T) {
	assembly := func(accession string) string {
		paths, _ := filepath.Glob(filepath.Join(testbed.ReferenceData(t, "prokaryotes"), accession+"*"))
		if len(paths) != 1 {
			t.Fatalf("%s is %q", accession, paths)
		}
		return paths[0]
	}
	d := newResultDir(t, nil)
	d.output("for name in MGH78578 Klebs_HS11286; do xz -dc " + testbed.ReferenceData(t, "klebsiella") + "/$name.fna.xz > $name.fna; allpairs translate $name.fna > $name.faa; done")
	first, second := filepath.Join(d.dir, "MGH78578"), filepath.Join(d.dir, "Klebs_HS11286")
	coli := testbed.ReferenceData(t, "bacteria", "Escherichia_coli_K_12_substr__MG1655_uid57779.faa.gz")
	for _, metric := range []string{"hao", "cosine", "jaccard", "snp", "mash"} {
		// Repeated proteins dominate the cosine of plain counts, which therefore misses some strains.
		if got := matchesOf(t, metric, first+".faa", second+".faa", coli); !got[0] && metric != "cosine" || got[1] {
			t.Errorf("%s: Klebsiella's proteins match another strain's and E. coli's: %v", metric, got)
		}
	}
	for _, metric := range []string{"hao", "cosine", "jaccard"} {
		if !matchesOf(t, metric, first+".fna", second+".fna")[0] {
			t.Errorf("%s: the DNA of two strains of Klebsiella does not match", metric)
		}
		if matchesOf(t, metric, assembly("GCF_000250675"), assembly("GCF_000015005"))[0] {
			t.Errorf("%s: the DNA of Nocardia matches that of Mycobacterium", metric)
		}
	}
}
