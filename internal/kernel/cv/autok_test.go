package cv

import (
	"strings"
	"testing"

	"allpairs/cvtree"
	"allpairs/internal/engine"
)

func TestSuggestedK(t *testing.T) {
	for name, c := range map[string]struct {
		options  cvtree.Options
		kind     string
		residues int64
		want     int
		limit    string
	}{
		"proteome":      {kind: "protein", residues: 1_300_000, want: 6},
		"protein":       {kind: "protein", residues: 300, want: 3},
		"peptide":       {kind: "protein", residues: 10, want: 3},
		"mitochondrion": {kind: "DNA", residues: 16_600, want: 9},
		"one strand":    {cvtree.Options{Compat: true}, "DNA", 16_600, 8, ""},
		"two groups":    {cvtree.Options{Groups: "AG,CT"}, "DNA", 16_600, 16, ""},
		"longest":       {cvtree.Options{Groups: "AG,CT"}, "DNA", 1e9, 27, ""},
		"sampled":       {cvtree.Options{Sample: 16}, "protein", 300, 5, "too short for --sample 16"},
		"past default":  {cvtree.Options{Sample: 4096, Alphabet: cvtree.Protein}, "protein", 1_300_000, 7, "k=6 would suit"},
	} {
		k, err := New(Options{Options: c.options, AutoK: true})
		if err != nil {
			t.Fatal(name, err)
		}
		got, limit, err := k.suggestK(engine.Facts{Kind: c.kind, Residues: c.residues})
		if got != c.want || err != nil || !strings.Contains(limit, c.limit) || c.limit == "" && limit != "" {
			t.Errorf("%s: k is %d, not %d; %q, %v", name, got, c.want, limit, err)
		}
	}
}
