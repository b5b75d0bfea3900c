package cvtree

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"
)

// Users' indexes hold vectors, which new queries are compared with. A change that
// fails this test needs a new version of the index, and a way to read the old one.
func TestStoredVectorsKeepTheirBytes(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    string
	}{
		{Options{Alphabet: Protein}, "7e45dff458a60a6f"},
		{Options{Alphabet: Protein, K: 3}, "4bc7278c6a3d1428"},
		{Options{Alphabet: Protein, K: 9}, "c34b0879d731304f"},
		{Options{Alphabet: Protein, Sample: 16}, "249dbcc8174b88d8"},
		{Options{Alphabet: Protein, Metric: Cosine, Groups: "ILV,DE"}, "d53d4513b70ee119"},
		{Options{Alphabet: Protein, Metric: Mash}, "700f98ddae93a20b"},
		{Options{Alphabet: Protein, Metric: SNP, Sample: 8}, "abac810e07889b05"},
		{Options{Alphabet: DNA}, "8db6cd374e462486"},
		{Options{Alphabet: DNA, Compat: true}, "01949b4096c239d2"},
		{Options{Alphabet: DNA, K: 17, Sample: 4}, "2cb00068b0b95de0"},
		{Options{Alphabet: DNA, Metric: Jaccard, K: 21}, "7f824c65dc597674"},
		{Options{Alphabet: DNA, Metric: SNP}, "8a71ed410fdf43ca"},
	} {
		rng, residues := rand.NewPCG(1, 2), residuesOf(c.options.Alphabet)
		var sequence strings.Builder
		for range 100_000 {
			sequence.WriteByte(residues[rng.Uint64()%uint64(len(residues))])
		}
		// The repeat has ratios too large to pack.
		vector := build(t, method(t, c.options), sequence.String(), strings.Repeat(sequence.String()[:7], 5000))
		if got := fmt.Sprintf("%016x", xxh3.Hash(vector)); got != c.want {
			t.Errorf("%+v: the checksum is %s, and was %s", c.options, got, c.want)
		}
	}
}
