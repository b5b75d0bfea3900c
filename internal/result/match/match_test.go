package match

import (
	"strings"
	"testing"
)

func TestThreshold(t *testing.T) {
	const none = 0
	for settings, want := range map[string]float64{
		"hao protein 6": 0.3, "hao protein 4": 0.2, "hao protein 3": none,
		"hao dna 12": 0.35, "hao dna 9": 0.25, "hao dna 8": none,
		"mash protein 9": 0.08, "mash dna 21": 0.05, "mash dna 12": 0.016, "mash dna 11": none,
		"snp protein 11": 0.02, "snp dna 21": 0.02, "snp dna 9": none, "snp-count dna 21": none,
		"dice protein 6": 0.37, "dice dna 12": 0.17, "dice protein 4": none,
		"jaccard protein 6": 0.54, "jaccard dna 12": 0.3,
		"cosine protein 6": 0.18, "cosine dna 12": 0.043,
		"euclidean protein 6": 0.86, "euclidean dna 12": 0.42,
		"hao dna 21 AG,CT": none, "hao protein auto": none, "hao rna 12": none, "newer dna 21": none,
	} {
		words := append(strings.Fields(settings), "")
		got, ok := Threshold(map[string]string{"kernel": "cvtree", "metric": words[0], "alphabet": words[1], "k": words[2], "group": words[3]})
		if got != want || ok != (want != none) {
			t.Errorf("%s: got %v, %v, want %v", settings, got, ok, want)
		}
	}
	if got, ok := Threshold(map[string]string{"kernel": "vectors", "metric": "cosine", "alphabet": "dna", "k": "21"}); ok {
		t.Errorf("another kernel has the threshold %v", got)
	}
}
