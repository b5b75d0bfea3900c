package cv

import (
	"strconv"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/sys/isa"
	"allpairs/io/fasta"
	"allpairs/placement"
)

// Hints tells the engine how the kernel is best run.
func (k *Kernel) Hints() engine.Hints {
	o := k.options()
	var leastRecords int64
	if o.Resampling.Bootstrap || o.Resampling.Jackknife != 0 {
		leastRecords = cvtree.FewestRecords
	}
	return engine.Hints{
		Variant:        "k" + strconv.Itoa(o.K),
		Extensions:     fasta.Extensions(),
		Cost:           placement.Sum,
		Expansion:      expansion(o),
		LeastRecords:   leastRecords,
		Speed:          [...]float64{isa.Portable: 5e9, isa.AVX2: 30e9, isa.AVX512: 60e9}[k.set],
		ItemMemory:     1 << 10,
		Similarity:     o.Metric.Similarity,
		TenDecimals:    true,
		InstructionSet: k.set.String(),
	}
}

// expansion estimates a vector's size as a multiple of its file's, from bacterial
// genomes; with no alphabet given, k suggests one. A k-mer takes 4 bytes, and its
// core, the inner (k-2)-mer, takes 8 or 12. Long k-mers rarely share a core.
func expansion(o cvtree.Options) float64 {
	strands := 2.0
	if o.Compat {
		strands = 1
	}
	switch dna := o.Alphabet == cvtree.DNA || o.Alphabet == cvtree.Detect && o.K >= 10; {
	case dna && o.K >= 15:
		return 15 * strands
	case dna && o.K >= 13:
		return 7 * strands
	case dna && o.K >= 11, o.K == 0, !dna && o.K == 6:
		return 5
	case dna, o.K <= 4:
		return 1
	case o.K == 5:
		return 3
	case o.K == 7:
		return 9
	}
	return 15
}
