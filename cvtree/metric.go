package cvtree

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"allpairs/cvtree/internal/count"
	"allpairs/cvtree/internal/dot"
	"allpairs/cvtree/internal/format"
)

// A Metric is a distance between the k-mers of two organisms.
type Metric int

// Hao is the CVTree distance. The others are on plain counts of k-mers.
const (
	Hao Metric = iota
	Cosine
	Jaccard
	Dice
	InterSet
	InterList
	Min2Max
	Euclidean

	// SNP is the share of the split k-mers of two organisms whose central residues differ,
	// and SNPCount their number. Both are NaN for a pair that is too distant to measure.
	SNP
	SNPCount

	// Mash is Mash's distance, from the exact Jaccard index.
	Mash
)

func metricNames() []string {
	return []string{"hao", "cosine", "jaccard", "dice", "interset", "interlist", "min2max", "euclidean", "snp", "snp-count", "mash"}
}

func (m Metric) String() string { return metricNames()[m] }

// ParseMetric is the inverse of String, in any residue case.
func ParseMetric(name string) (Metric, error) {
	i := slices.Index(metricNames(), strings.ToLower(name))
	if i < 0 {
		return 0, fmt.Errorf("there is no metric %q for sequences; use one of %s", name, strings.Join(metricNames(), ", "))
	}
	return Metric(i), nil
}

// Similarity returns what a distance was derived from: the cosine for Hao,
// Cosine and Euclidean, and one minus the distance for the others.
func (m Metric) Similarity(distance float64) float64 {
	switch m {
	case Hao, Cosine:
		return 1 - 2*distance
	case Euclidean:
		return max(0, 1-float64(distance*distance)/2)
	}
	return 1 - distance
}

// needs says what the metric's vectors hold, and what is summed over a pair.
func (m Metric) needs() (count.Values, dot.Op) {
	switch m {
	case Hao:
		return count.Composition, dot.Composition
	case Cosine, Euclidean:
		return count.Counts, dot.Products
	case InterList, Min2Max:
		return count.Counts, dot.Minima
	}
	return count.Presence, dot.Products
}

// splits reports whether the metric is on split k-mers.
func (m Metric) splits() bool { return m == SNP || m == SNPCount }

// defaultK is long for the metrics that take a shared k-mer as a sign of common descent.
func (m Metric) defaultK(a Alphabet) int {
	switch {
	case !m.splits() && m != Mash:
		return a.conventions().defaultK
	case a == DNA:
		return 21
	case m == Mash:
		return 9
	}
	return 11
}

// distance finishes a pair, given that sum.
func (m Metric) distance(a, b *format.Summary, sum float64) float64 {
	least := m.leastBetween(&a.Source, &b.Source)
	if a.Hash == b.Hash && a.Shift == b.Shift {
		return least
	}
	switch m {
	case Hao, Cosine:
		return max(least, min((1-sum/math.Sqrt(a.Squares*b.Squares))/2, 1))
	case Euclidean:
		return max(least, euclidean(a.Squares, b.Squares, sum))
	}
	return max(least, m.fromOverlap(a.Sum, b.Sum, sum))
}

// fromOverlap is the distance of two sets or lists of k-mers, from their sizes and that of their intersection.
func (m Metric) fromOverlap(a, b, both float64) float64 {
	d := 1 - both/(a+b-both)
	switch m {
	case InterSet:
		d = 1 - both/math.Sqrt(a*b)
	case Dice, InterList:
		d = 1 - 2*both/(a+b)
	}
	return max(0, min(d, 1))
}

// leastBetween is zero, unless two files are sampled and their checksums show that they differ.
func (m Metric) leastBetween(a, b *format.Source) float64 {
	if a.Checksum == b.Checksum {
		return 0
	}
	return m.leastDistance()
}

// leastDistance is for two files that differ, though their samples may not: zero
// would say that they are identical. It shows in ten decimals, as a similarity too.
func (m Metric) leastDistance() float64 {
	if m == Euclidean {
		return 2e-5
	}
	return 1e-10
}

// euclidean is the root of 2 - 2 cos. A root magnifies rounding near zero, so
// the difference is taken between exact products.
func euclidean(aa, bb, ab float64) float64 {
	both, square := float64(aa*bb), float64(ab*ab)
	difference := (both - square) + (math.FMA(aa, bb, -both) - math.FMA(ab, ab, -square))
	lengths := math.Sqrt(both)
	return math.Sqrt(max(0, min(2*difference/(lengths*(lengths+ab)), 2)))
}
