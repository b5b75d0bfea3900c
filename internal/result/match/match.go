// Package match says how small a distance must be for two genomes to be called
// close relatives: one species, or sibling species of one genus.
//
// The thresholds are for prokaryotes. A false match is worse than a missed one,
// so settings that cannot tell genera apart have no threshold.
package match

import (
	"math"
	"strconv"

	"allpairs/cvtree"
)

// A calibration holds what is known of close relatives for one alphabet.
type calibration struct {
	residues float64 // in the alphabet
	kmers    float64 // in a large prokaryote, on both strands of DNA

	// divergence is the largest Mash distance of a match. For DNA it is the usual
	// bound of a species, 95% identity. Strains of E. coli differ less in their
	// proteins, but in gene content too, which is why theirs is not smaller.
	divergence float64

	// snp is less than divergence, since split k-mers are found only at conserved sites.
	snp float64

	// The CVTree distance subtracts what chance predicts, so one threshold serves from
	// haoK up. One residue shorter, genera come closer, and shortHao applies.
	haoK          int
	hao, shortHao float64

	// Below cosineK, the k-mers that biased composition makes abundant dominate the
	// cosine of the counts, and bring GC-rich genera twice as close.
	cosineK int
}

var calibrations = map[string]calibration{
	"protein": {residues: 20, kmers: 2.5e6, divergence: 0.08, snp: 0.02, haoK: 5, hao: 0.3, shortHao: 0.2, cosineK: 6},
	"dna":     {residues: 4, kmers: 16e6, divergence: 0.05, snp: 0.02, haoK: 10, hao: 0.35, shortHao: 0.25, cosineK: 16},
}

// Threshold returns the largest distance that is a match under the settings of
// a job, as run.json has them. It returns false if no threshold can be trusted:
// for other kernels, merged residues, too short a k, and snp-count, which grows
// with the genomes' size and falls again for distant ones.
func Threshold(settings map[string]string) (distance float64, ok bool) {
	c, known := calibrations[settings["alphabet"]]
	metric, metricErr := cvtree.ParseMetric(settings["metric"])
	k, kErr := strconv.Atoi(settings["k"])
	if settings["kernel"] != "cvtree" || settings["group"] != "" || !known || metricErr != nil || kErr != nil {
		return 0, false
	}
	switch {
	case metric == cvtree.Hao && k >= c.haoK:
		return c.hao, true
	case metric == cvtree.Hao && k == c.haoK-1:
		return c.shortHao, true
	case c.chance(k) > mostChance:
		return 0, false
	}
	distance, ok = c.fromIdentity(metric, k)
	return twoDigits(distance), ok
}

// mostChance is the largest share of k-mers that unrelated genomes may have in common.
const mostChance = 2.0 / 3

// chance is the share of all k-mers that a large genome has, and so shares with any other.
func (c calibration) chance(k int) float64 {
	return -math.Expm1(-c.kmers / math.Pow(c.residues, float64(k)))
}

// fromIdentity gives the distance of two large genomes at the largest divergence of a
// match. They share a k-mer if none of its residues has changed, or else by chance.
func (c calibration) fromIdentity(metric cvtree.Metric, k int) (distance float64, ok bool) {
	unshared := (1 - math.Exp(-c.divergence*float64(k))) * (1 - c.chance(k))
	cosine := unshared / 2
	if k < c.cosineK {
		cosine /= 2
	}
	switch metric {
	case cvtree.Dice, cvtree.InterSet, cvtree.InterList:
		return unshared, true
	case cvtree.Jaccard, cvtree.Min2Max:
		return 2 * unshared / (1 + unshared), true
	case cvtree.Mash:
		return -math.Log(1-unshared) / float64(k), true
	case cvtree.Cosine:
		return cosine, true
	case cvtree.Euclidean:
		return 2 * math.Sqrt(cosine), true
	case cvtree.SNP:
		return c.snp, true
	}
	return 0, false
}

// twoDigits rounds a threshold to a number that the manual can give, and a user can type.
func twoDigits(v float64) float64 {
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 2, 64), 64)
	return v
}

// Within reports whether a distance is a match. It goes by the ten decimals that a table shows.
func Within(distance, threshold float64) bool { return distance <= threshold+0.5e-10 }
