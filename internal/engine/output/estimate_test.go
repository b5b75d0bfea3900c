package output

import (
	"math"
	"strings"
	"testing"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/io/journal"
)

func TestErrorSkipsPairsWithNoValue(t *testing.T) {
	nan := math.NaN()
	if rms, pairs, err := new(Folder).rmsDifference([]float64{1, nan, 5, nan, 9}, []float64{2, 3, nan, nan, 2}); rms != 5 || pairs != 2 || err != nil {
		t.Errorf("the error is %v over %d pairs; %v", rms, pairs, err)
	}
	if rms, pairs, err := new(Folder).rmsDifference([]float64{nan, 1}, []float64{1, nan}); rms != 0 || pairs != 0 || err == nil {
		t.Errorf("with no pair to measure, the error is %v over %d pairs; %v", rms, pairs, err)
	}
}

func TestPairsToMeasure(t *testing.T) {
	// Each letter is a file's hash.
	for _, c := range []struct {
		queries, references string
		residues            int64
		want                string
	}{
		{"fedcba", "", 1000, "ab ac ad bc bd cd"},
		{"abaac", "", 1000, "ab ac bc"},
		{"aaa", "", 1000, "aa"},
		{"dcba", "", leastBytes / 3, "ab ac bc"},
		{"dcba", "", leastBytes, "ab"},
		{strings.Repeat("dcba", 6), "", leastBytes, "ab ac bc"},
		{strings.Repeat("dcba", 6), "", mostBytes, "ab"},
		{"z", "edcba", 1000, "za zb zc"},
		{"edcba", "z", 1000, "az bz cz"},
		{"abc", "abcd", 1000, "ac ad bc bd"},
		{"a", "a", 1000, "aa"},
	} {
		all := catalog.Catalog{Rectangular: c.references != ""}
		for i, hash := range c.queries + c.references {
			all.Files = append(all.Files, catalog.File{File: journal.File{Hash: string(hash), Letters: c.residues, Reference: i >= len(c.queries)}})
		}
		var got []string
		files, pairs := pairsToMeasure(all, &engine.Sampling{Rate: 2, Exact: &engine.Kernel{Hints: engine.Hints{Expansion: 1}}})
		for row, col := range engine.EachPair(pairs) {
			got = append(got, files[row].Hash+files[col].Hash)
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%+v gives %v", c, got)
		}
	}
}
