package evolve

import (
	"math/rand/v2"
	"slices"
)

// geneticCode has the amino acid of each codon, from AAA to TTT in alphabetical order.
const geneticCode = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"

const bases = "ACGT"

// What lies between genes: at least this many random bases, and a ribosome
// binding site a little before each start codon.
const (
	leastSpacer  = 30
	ribosomeSite = "AAGGAGG"
	siteToStart  = 7
)

// A geneWriter writes proteins as the genes of one chromosome. Each file draws its own
// codons, strands and spacers, so relatives are alike mainly in their proteins, as genera are.
type geneWriter struct {
	out     *fastaWriter
	random  *rand.Rand
	codons  [256][]string // by amino acid
	protein []byte
}

func newGeneWriter(out *fastaWriter, random *rand.Rand) *geneWriter {
	g := &geneWriter{out: out, random: random}
	for i, aminoAcid := range []byte(geneticCode) {
		g.codons[aminoAcid] = append(g.codons[aminoAcid], string([]byte{bases[i/16], bases[i/4%4], bases[i%4]}))
	}
	return g
}

func (g *geneWriter) write(piece []byte, startsRecord bool) (err error) {
	if startsRecord && len(g.protein) > 0 {
		err = g.endGene()
	}
	g.protein = append(g.protein, piece...)
	return err
}

func (g *geneWriter) finish() error {
	if err := g.endGene(); err != nil {
		return err
	}
	return g.out.finish()
}

func (g *geneWriter) endGene() error {
	dna := slices.Concat(g.spacer(leastSpacer+g.random.IntN(100)), []byte(ribosomeSite), g.spacer(siteToStart), []byte("ATG"))
	for _, aminoAcid := range append(g.protein, '*') {
		codon := "NNN" // for a given ancestor's non-standard residues
		if synonyms := g.codons[aminoAcid]; synonyms != nil {
			codon = synonyms[g.random.IntN(len(synonyms))]
		}
		dna = append(dna, codon...)
	}
	if g.random.IntN(2) == 0 {
		reverseComplement(dna)
	}
	g.protein = g.protein[:0]
	return g.out.write(dna, g.out.records == 0)
}

func (g *geneWriter) spacer(length int) []byte {
	dna := make([]byte, length)
	for i := range dna {
		dna[i] = bases[g.random.IntN(len(bases))]
	}
	return dna
}

func reverseComplement(dna []byte) {
	complement := [256]byte{'A': 'T', 'C': 'G', 'G': 'C', 'T': 'A', 'N': 'N'}
	slices.Reverse(dna)
	for i, base := range dna {
		dna[i] = complement[base]
	}
}
