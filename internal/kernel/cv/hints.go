package cv

import (
	"math"
	"path/filepath"
	"strconv"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/inputs/genes"
	"allpairs/internal/sys/isa"
	"allpairs/io/fasta"
	"allpairs/io/input"
	"allpairs/placement"
)

// Hints tells the engine how the kernel is best run.
func (k *Kernel) Hints() engine.Hints {
	o := k.options()
	h := engine.Hints{
		Variant:        "k" + strconv.Itoa(o.K),
		Extensions:     fasta.Extensions(),
		Cost:           placement.Sum,
		Expansion:      expansion(o) * k.sampledShare(),
		Accepts:        o.Resampling.Accepts,
		Speed:          [...]float64{isa.Portable: 5e9, isa.AVX2: 30e9, isa.AVX512: 60e9}[k.set],
		ItemMemory:     1 << 10,
		PrepareMemory:  k.prepareMemory,
		CompareMemory:  compareMemory,
		LargestItem:    k.largestItem,
		Similarity:     o.Metric.Similarity,
		TenDecimals:    true,
		InstructionSet: k.set.String(),
		Sampling:       k.sampling(),
		AutoK:          k.autoK(),
	}
	if k.method.UsesSets(likelyAlphabet(o)) {
		h.Expansion, h.CompareMemory, h.Speed = k.setExpansion(likelyAlphabet(o)), setCompareMemory, 4*h.Speed
	}
	if splits(o.Metric) {
		h.NoValue = "they share under 1% of their split k-mers, and so are too distant for --metric " + o.Metric.String() +
			"; use the CVTree distance, which is the default, or only strains of one species"
	}
	if o.Metric == cvtree.Hao || o.Metric == cvtree.SNPCount {
		h.Recommend = k.recommend
	}
	if o.Metric == cvtree.SNPCount {
		h.Similarity = nil
	}
	return h
}

// rate is the S of sampling 1 in S of the k-mers.
func rate(o cvtree.Options) float64 { return float64(max(o.Sample, 1)) }

// coreRate is the same for the cores that are counted, as package count chooses it.
func coreRate(o cvtree.Options, a cvtree.Alphabet) float64 {
	if o.Sample > 1 && o.Metric == cvtree.Hao && a == cvtree.Protein {
		return max(2, math.Ceil(rate(o)/4))
	}
	return rate(o)
}

func (k *Kernel) sampling() *engine.Sampling {
	// The error falls with the root of a sample's size, and at this one is near 0.01 for related proteomes.
	const leastKmers = 10_000
	if k.exact == nil {
		return nil
	}
	s := k.options().Sample
	return &engine.Sampling{Rate: s, LeastResidues: leastKmers * int64(s), Exact: engine.Adapt(k.exact)}
}

// expansion estimates an exact vector's size as a multiple of its file's, from bacterial
// genomes. A k-mer takes 4 bytes, and its core, the inner (k-2)-mer, takes 8 or 12.
// Long k-mers rarely share a core.
func expansion(o cvtree.Options) float64 {
	strands := 2.0
	if o.Compat {
		strands = 1
	}
	switch dna := likelyAlphabet(o) == cvtree.DNA; {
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

// likelyAlphabet goes by k if no alphabet is given.
func likelyAlphabet(o cvtree.Options) cvtree.Alphabet {
	longest := 9 // that is usual for protein
	if splits(o.Metric) {
		longest = 13
	}
	if o.Alphabet == cvtree.DNA || o.Alphabet == cvtree.Detect && o.K > longest {
		return cvtree.DNA
	}
	return cvtree.Protein
}

// sampledShare is a vector's size as a share of the exact one's.
func (k *Kernel) sampledShare() float64 {
	const shortKeys = 1 << 24 // with no more, a core takes 8 bytes and not 12
	o, a := k.options(), likelyAlphabet(k.options())
	if coreRate(o, a) < rate(o) {
		return 1.3 / rate(o) // fewer k-mers share each core
	}
	if cores, _ := k.cores(a); cores > shortKeys && cores/rate(o) <= shortKeys {
		return 0.75 / rate(o)
	}
	return 1 / rate(o)
}

// cores returns how many cores are possible in an alphabet, and how many residues it has.
func (k *Kernel) cores(a cvtree.Alphabet) (cores, residues float64) {
	residues = 20
	if a == cvtree.DNA {
		residues = 4
	}
	return math.Pow(residues, float64(k.method.Options(a).K-2)), residues
}

// largestItem is the size of a vector that has every k-mer, each with a count
// too high for the usual 4 bytes.
func (k *Kernel) largestItem(kind string) float64 {
	a := alphabetOf(kind)
	if _, possible := k.setMembers(a); k.method.UsesSets(a) {
		return 9 * math.Ceil(possible)
	}
	cores, residues := k.cores(a)
	return 1.05 * math.Ceil(cores/coreRate(k.options(), a)) * (12 + 12*residues*residues) // with the index of its pages
}

// prepareMemory lets package count take all of a file's k-mers in one pass, with
// the residues in memory.
func (k *Kernel) prepareMemory(f input.File) int64 {
	const (
		buffers     = 2 << 20 // of the readers, the decompressor and the writer
		narrowCores = 1 << 22 // with fewer, an occurrence takes 4 bytes and not 8
	)
	o, size := k.options(), float64(f.Weight())
	need := func(a cvtree.Alphabet) int64 {
		cores, residues := k.cores(a)
		held, sorted, cells, width := size, 1.25*size, cores*(residues+1)*(residues+1), 4.0
		if o.Resampling.Bootstrap || o.Resampling.Jackknife != 0 {
			held *= 2 // with the records that were drawn
		}
		if k.given.Translate {
			held += float64(genes.Memory(f.Weight()))
		}
		if each, _ := k.setMembers(a); k.method.UsesSets(a) {
			const memberBytes, mostMembers = 16, 1 << 25 // as in package sets
			return buffers + int64(max(held+memberBytes*min(sorted*each, mostMembers), 4*size))
		}
		if a == cvtree.DNA && !o.Compat {
			sorted *= 2 // both strands
		}
		if cores >= narrowCores {
			width = 8
		}
		if o.Sample > 1 {
			sorted *= 3.2 / coreRate(o, a) // with room to keep the sample too, so that the residues are read once
		}
		// It sorts the occurrences or counts them in a table, and spills residues past a quarter of its memory.
		return buffers + int64(max(held+width*min(sorted, cells), 4*size))
	}
	switch extension := filepath.Ext(input.UnpackedName(f.Path)); {
	case o.Alphabet != cvtree.Detect:
		return need(o.Alphabet)
	case extension == ".faa":
		return need(cvtree.Protein)
	case extension == ".fna":
		return need(cvtree.DNA)
	}
	return max(need(cvtree.Protein), need(cvtree.DNA))
}

// compareMemory lets package dot take a block's vectors all at once, up to its
// limit. Its subblocks grow by 128 vectors, and a panel takes as much as 128 more.
func compareMemory(items int) int64 {
	const step, mostVectors, pairBytes, vectorBytes = 128, 1024, 56, 36 << 10
	n := int64(min(max(items+step-1, 2*step)/step*step, mostVectors))
	return n*n/2*pairBytes + n*vectorBytes
}
