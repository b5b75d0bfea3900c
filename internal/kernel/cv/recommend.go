package cv

import (
	"math"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/result/recommend"
)

// recommend is Hints.Recommend for the CVTree distance and for counts of SNPs.
func (k *Kernel) recommend(median engine.Facts, pairs recommend.Pairs) string {
	a := alphabetOf(median.Kind)
	if k.given.Metric == cvtree.SNPCount {
		return recommend.ForSNPCounts(pairs, k.method.Options(a).K, median.Residues)
	}
	least, most, err := k.allowedK(a)
	if err != nil {
		return ""
	}
	// Groups put distances on another scale, and --compat asks for CVTree 3's method and no other.
	if k.given.Groups != "" || k.given.Compat {
		pairs = recommend.Pairs{}
	}
	return recommend.For(recommend.Job{
		DNA: a == cvtree.DNA, Residues: median.Residues, Pairs: pairs,
		K: k.method.Options(a).K, DefaultK: k.given.K == 0,
		IdealK:          min(max(k.idealK(a, median.Residues), float64(least)), float64(most)),
		ProteinK:        func(residues int64) int { return int(math.Round(k.idealK(cvtree.Protein, residues))) },
		DefaultProteinK: k.method.Options(cvtree.Protein).K,
	})
}
