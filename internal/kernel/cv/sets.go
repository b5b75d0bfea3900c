package cv

import (
	"math"

	"allpairs/cvtree"
)

// This file has the sizes for the metrics whose items are sets of k-mers, and not vectors.

func splits(m cvtree.Metric) bool { return m == cvtree.SNP || m == cvtree.SNPCount }

// setMembers returns how many members a set has for each residue at most, and how many are possible.
func (k *Kernel) setMembers(a cvtree.Alphabet) (each, possible float64) {
	o := k.method.Options(a)
	cores, residues := k.cores(a)
	if each = 1; a == cvtree.DNA && !o.Compat && !splits(o.Metric) && o.Metric != cvtree.Mash && (o.K%2 == 0 || o.Groups != "") {
		each = 2 // both strands
	}
	return each / rate(o), cores * residues * residues / rate(o)
}

// setExpansion is a set's size as a multiple of its file's, from bacterial genomes. A member
// is a k-mer's bits, without those that its bucket stands for, in whole bytes.
func (k *Kernel) setExpansion(a cvtree.Alphabet) float64 {
	const residues, bucketBits, leastBits = 2e6, 13, 24
	each, possible := k.setMembers(a)
	s := rate(k.options())
	bytes := math.Ceil((max(math.Log2(possible*s)+1, leastBits) - bucketBits + math.Log2(s)) / 8)
	return bytes * min(each, possible/residues)
}

// setCompareMemory lets package sets take a block's sets all at once, up to its limit.
func setCompareMemory(items int) int64 {
	const step, mostSets, batchBytes, setBytes, pairBytes = 128, 2048, 8 << 20, 24 << 10, 16
	n := int64(min(max(items+step-1, step)/step*step, mostSets))
	return batchBytes + n*setBytes + n*n/2*pairBytes
}
