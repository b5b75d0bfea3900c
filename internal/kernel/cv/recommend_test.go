package cv

import (
	"strings"
	"testing"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/result/recommend"
)

func TestRecommendations(t *testing.T) {
	strains, genera := []float64{0.1, 0.2, 0.32}, []float64{0.2, 0.49, 0.5}
	for name, c := range map[string]struct {
		k         int
		kind      string
		residues  int64
		distances []float64
		want      string
	}{
		"assemblies":              {0, "DNA", 4e6, genera, "with --translate,"},
		"assemblies, with a k":    {13, "DNA", 4e6, genera, "with --translate -k auto,"},
		"phages":                  {0, "DNA", 50_000, genera, "with --translate -k auto,"},
		"eukaryotes":              {0, "DNA", 1e9, genera, "k=16 suits"},
		"mitochondria":            {0, "DNA", 16_600, genera, "k=9 suits"},
		"mitochondria, with a k":  {12, "DNA", 16_600, genera, ""},
		"proteomes":               {0, "protein", 1e6, genera, ""},
		"small proteomes":         {0, "protein", 200_000, genera, ""},
		"strains' assemblies":     {0, "DNA", 5.5e6, strains, "use --metric snp,"},
		"strains' proteomes":      {6, "protein", 1.4e6, strains, "use --metric snp and no -k"},
		"strains and an outgroup": {0, "protein", 1.4e6, []float64{0.1, 0.1, 0.1, 0.48}, ""},
		"close at too short a k":  {3, "protein", 1.4e6, strains, ""},
		"alleles of a gene":       {0, "DNA", 1000, strains, "k=6 suits"},
		"unknown distances":       {0, "DNA", 4e6, nil, ""},
	} {
		k, err := New(Options{Options: cvtree.Options{K: c.k}})
		if err != nil {
			t.Fatal(err)
		}
		var pairs recommend.Pairs
		pairs.Add(c.distances)
		if got := k.recommend(engine.Facts{Kind: c.kind, Residues: c.residues}, pairs); !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestOnlyLargeCountsOfSNPsGetARecommendation(t *testing.T) {
	k, err := New(Options{Options: cvtree.Options{Metric: cvtree.SNPCount}})
	if err != nil {
		t.Fatal(err)
	}
	for count, want := range map[float64]bool{300: false, 5300: true} { // of 300 kb: 0.1% and 4%
		var pairs recommend.Pairs
		pairs.Add([]float64{12, count})
		if got := k.Hints().Recommend(engine.Facts{Kind: "DNA", Residues: 300_000}, pairs); strings.Contains(got, "use --metric snp,") != want {
			t.Errorf("%v differences: %q", count, got)
		}
	}
}
