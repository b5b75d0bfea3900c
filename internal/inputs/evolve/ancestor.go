package evolve

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"
)

const drawBits = 12

// An alphabet holds each residue in proportion to its frequency.
type alphabet [1 << drawBits]byte

func (a *alphabet) draw(random uint64) byte { return a[random%uint64(len(a))] }

func (a *alphabet) fill(piece []byte, random *rand.Rand) {
	for group := range slices.Chunk(piece, 64/drawBits) {
		bits := random.Uint64()
		for i := range group {
			group[i] = a.draw(bits)
			bits >>= drawBits
		}
	}
}

func (s Set) alphabet() *alphabet {
	// Per thousand residues, about as in bacterial proteomes.
	residues, shares := "ACDEFGHIKLMNPQRSTVWY", []int{84, 8, 52, 67, 41, 70, 21, 67, 55, 101, 27, 39, 40, 41, 52, 58, 57, 74, 12, 34}
	if s.DNA {
		residues, shares = "ACGT", []int{250, 250, 250, 250}
	}
	a, at, sum := new(alphabet), 0, 0
	for i, share := range shares {
		for sum += share; at < sum*len(a)/1000; at++ {
			a[at] = residues[i]
		}
	}
	return a
}

// ancestor yields the residues that file i starts from, in pieces that the
// caller may change, and whether each piece starts a record.
func (s Set) ancestor(i int, residues *alphabet) iter.Seq2[[]byte, bool] {
	if len(s.Ancestors) > 0 {
		return s.Ancestors[s.familyOf(i)].pieces
	}
	return func(yield func([]byte, bool) bool) {
		source := geneSource{random: s.random(forAncestor, 0), residues: residues}
		var piece []byte
		for done, size := int64(0), s.size(i); done < size; done += int64(len(piece)) {
			gene := source.next()
			piece = append(piece[:0], gene[:min(int64(len(gene)), size-done)]...)
			if !yield(piece, done == 0 || !s.DNA) { // a genome is one chromosome
				return
			}
		}
	}
}

func (a Ancestor) pieces(yield func([]byte, bool) bool) {
	var piece []byte
	for _, record := range a.Records {
		for at := 0; at < len(record); at += 1 << 16 {
			piece = append(piece[:0], record[at:min(at+1<<16, len(record))]...)
			if !yield(piece, at == 0) {
				return
			}
		}
	}
}

// The make-up of a random ancestor, after bacterial proteomes. Repeats matter
// to timings: they are the k-mers that occur more than once.
const (
	medianGene     = 260
	geneSpread     = 0.6
	copiedGenes    = 0.06 // the share that are diverged copies of an earlier gene
	copyDivergence = 0.15
	tandemRepeat   = 0.04 // the share with a short motif many times over
)

// A geneSource makes an endless random ancestor, gene by gene.
type geneSource struct {
	random   *rand.Rand
	residues *alphabet
	recent   [64][]byte
	made     int
}

func (g *geneSource) next() []byte {
	slot := g.made % len(g.recent)
	gene := g.recent[slot][:0]
	if g.made > 0 && g.random.Float64() < copiedGenes {
		gene = append(gene, g.recent[g.random.IntN(min(g.made, len(g.recent)))]...)
		for range int(copyDivergence * float64(len(gene))) {
			gene[g.random.IntN(len(gene))] = g.residues.draw(g.random.Uint64())
		}
	} else {
		length := max(minSize, int(medianGene*math.Exp(geneSpread*g.random.NormFloat64())))
		gene = slices.Grow(gene, length)[:length]
		g.residues.fill(gene, g.random)
		if g.random.Float64() < tandemRepeat {
			g.repeatMotif(gene)
		}
	}
	g.recent[slot] = gene
	g.made++
	return gene
}

func (g *geneSource) repeatMotif(gene []byte) {
	period, start := 1+g.random.IntN(8), g.random.IntN(len(gene))
	end := min(len(gene), start+period*(3+g.random.IntN(8)))
	for i := start + period; i < end; i++ {
		gene[i] = gene[i-period]
	}
}
