// Package recommend says, in one line, which method would suit a job's inputs
// better than the CVTree distance as it was run. It is silent unless the case is clear.
package recommend

import (
	"fmt"
	"math"
)

// The CVTree distance is (1 - C)/2, for the correlation C of two vectors. A difference
// between genomes changes k of their k-mers, so C falls quickly: to about 0.4 at the
// edge of a species, and to under 0.1 between genera.
const closeDistance, distantDistance = 0.3, 0.45

// The sizes of the genomes whose genes can be found. Animal mitochondria, which have
// another genetic code, are under the least; no known prokaryote is much over the most.
const (
	leastBases, mostBases = 25_000, 16_000_000
	residuesPerBase       = 0.3 // as nine tenths of the bases are in genes
)

// Pairs counts a job's pairs by their CVTree distance. It is zero if they are not all known.
type Pairs struct {
	all, close, distant int64
	largest             float64
}

// Add counts some distances.
func (p *Pairs) Add(distances []float64) {
	p.all += int64(len(distances))
	for _, d := range distances {
		if d > p.largest {
			p.largest = d
		}
		if d <= closeDistance {
			p.close++
		} else if d >= distantDistance {
			p.distant++
		}
	}
}

// A Job is a finished one, under the CVTree distance.
type Job struct {
	DNA      bool  // after any translation
	Residues int64 // or bases, of the median file
	Pairs    Pairs

	K        int
	DefaultK bool    // the user left -k out
	IdealK   float64 // what -k auto would round

	// ProteinK is what -k auto would choose for so many residues of protein, and DefaultProteinK the default.
	ProteinK        func(residues int64) int
	DefaultProteinK int
}

// For returns the line, or "". A job that follows it is not given it again.
func For(j Job) string {
	const elsewhere = ", in a new output folder"
	switch {
	case j.isOfStrains():
		flags := "--metric snp"
		if !j.DefaultK {
			flags += " and no -k"
		}
		return "these look like strains of one species, whose CVTree distances follow gene content more than descent; for their tree use " + flags + elsewhere
	case j.isOfDistantDNA():
		flags := "--translate"
		if !j.DefaultK || j.ProteinK(int64(residuesPerBase*float64(j.Residues))) != j.DefaultProteinK {
			flags += " -k auto"
		}
		return "most of these genomes are too distant to compare well as DNA; if they are prokaryotes or phages, compare their proteins with " + flags + elsewhere
	case j.DefaultK && math.Abs(j.IdealK-float64(j.K)) >= 1: // a smaller difference is near enough to rounding
		return fmt.Sprintf("k=%.0f suits inputs of this size better than the default, k=%d; use -k auto%s", math.Round(j.IdealK), j.K, elsewhere)
	}
	return ""
}

// ForSNPCounts returns a line if some pairs differ too much for their counts to be trusted. A
// difference is seen only if there is no other within its k-mer, so counts fall short by a tenth
// at this many, and fall again past a rate of 1/k.
func ForSNPCounts(counts Pairs, k int, residues int64) string {
	if 10*counts.largest*float64(k) < float64(residues) {
		return ""
	}
	return "some of these genomes differ so much that snp-count misses many differences, and may put distant pairs closer than near ones; use --metric snp, in a new output folder"
}

// isOfStrains wants no distant pair, which would have no SNP distance and so leave no
// tree. It wants a k that is long enough, as short k-mers make any genomes look close.
func (j Job) isOfStrains() bool {
	least := int64(leastBases)
	if !j.DNA {
		least = leastBases * residuesPerBase
	}
	return j.Residues >= least && float64(j.K) > j.IdealK-1.5 && 2*j.Pairs.close > j.Pairs.all && j.Pairs.distant == 0
}

func (j Job) isOfDistantDNA() bool {
	return j.DNA && j.Residues >= leastBases && j.Residues <= mostBases && 2*j.Pairs.distant > j.Pairs.all
}
