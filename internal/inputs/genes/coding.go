package genes

import "math/bits"

// aminoAcidFrequency is in parts per 10,000. It was counted in the eight NCBI proteomes of
// CVTree's example (github.com/ghzuo/CVTree, example/faa): Escherichia coli K-12 and seven
// Firmicutes.
var aminoAcidFrequency = [256]int64{
	'A': 841, 'C': 77, 'D': 527, 'E': 698, 'F': 422, 'G': 698, 'H': 217, 'I': 669, 'K': 543, 'L': 1007,
	'M': 273, 'N': 378, 'P': 396, 'Q': 419, 'R': 513, 'S': 567, 'T': 569, 'V': 740, 'W': 116, 'Y': 333,
}

// certain is a probability of 1.
const certain = 1 << 24

// pairCounts counts each codon by the codon before it.
type pairCounts [64][64]int32

func (p *pairCounts) add(codons []byte) {
	for i := 1; i < len(codons); i++ {
		if a, b := codons[i-1], codons[i]; a|b < unknownCodon {
			p[a&63][b&63]++
		}
	}
}

// frequencies returns the probability of each codon, as if so many more had been drawn
// from the prior. That keeps a small genome from learning its own chance features.
func frequencies(counts *[64]int32, prior *[64]int64, drawn int64) (p [64]int64) {
	total := drawn
	for _, n := range counts {
		total += int64(n)
	}
	for c, n := range counts {
		p[c] = (int64(n)*certain + drawn*prior[c]) / total
	}
	return p
}

func (p *pairCounts) singles() (counts [64]int32) {
	for a := range p {
		for b, n := range p[a] {
			counts[b] += n
		}
	}
	return counts
}

// Genes are scored in classes by their GC content, because those that came from other
// organisms are mostly poorer in GC, and do not share their host's choice of codons.
const (
	classes      = 6
	typicalClass = 3
	classWidth   = 50 // in parts per 1,000
)

// A scoreTable scores a codon, given the codon before it.
type scoreTable [(unknownCodon + 1) << 7]int16

func (t *scoreTable) score(before, codon byte) int { return int(t[int(before)<<7|int(codon)]) }

// A codingModel scores a codon by how much likelier it is in a gene than in any frame.
// Frames that are not genes have stops, so length scores too.
type codingModel struct {
	anyFrame, inGenes pairCounts
	inClass           [classes][64]int32

	gc         int       // of the genome, in parts per 1,000
	background [64]int64 // codon usage in all six frames
	prior      [64]int64 // codon usage, were the amino acids those of known proteins
	tables     [classes]scoreTable
}

// class returns the class of the open reading frame between two positions.
func (m *codingModel) class(s strand, from, to int) int {
	// The 5' end of a long frame often lies outside the gene.
	gc := s.gc(max(from, to-gcReach), to)
	return min(classes-1, max(0, gc-m.gc+classWidth*typicalClass+classWidth/2)/classWidth)
}

func gcBases(codon int) int { return bits.OnesCount(uint(codon>>3^codon) & 7) }

// shift returns codon usage as it would be at the GC content of a class.
func (m *codingModel) shift(usage [64]int64, class int) [64]int64 {
	old := int64(min(max(m.gc, 100), 900))
	gc := min(max(old+int64(class-typicalClass)*classWidth, 50), 950)
	total := int64(1)
	for c := range usage {
		for i := range 3 {
			if i < gcBases(c) {
				usage[c] = usage[c] * gc / old
			} else {
				usage[c] = usage[c] * (1000 - gc) / (1000 - old)
			}
		}
		total += usage[c]
	}
	for c := range usage {
		usage[c] = usage[c] * certain / total
	}
	return usage
}

// begin sets the scores from the frequencies of amino acids alone.
func (m *codingModel) begin(code *geneticCode) {
	var uniform [64]int64
	for c := range uniform {
		uniform[c] = certain / 64
	}
	counts := m.anyFrame.singles()
	m.background = frequencies(&counts, &uniform, 640)
	var synonyms [256]int64
	var gc int64
	for c, p := range m.background {
		synonyms[code.aminoAcids[c]] += p
		gc += p * int64(gcBases(c))
	}
	m.gc = int(1000 * gc / (3 * certain))
	for c, p := range m.background {
		aminoAcid := code.aminoAcids[c]
		m.prior[c] = aminoAcidFrequency[aminoAcid] * certain / 10000 * p / max(1, synonyms[aminoAcid])
	}
	m.forget()
	m.learn(false)
}

func (m *codingModel) forget() { m.inGenes, m.inClass = pairCounts{}, [classes][64]int32{} }

// add counts the codons of a gene.
func (m *codingModel) add(codons []byte, class int) {
	m.inGenes.add(codons)
	counts := &m.inClass[class]
	for _, c := range codons[1:] {
		if c < unknownCodon {
			counts[c]++
		}
	}
}

// learn sets the scores from the genes added. Pairs are for once the genes are mostly
// right, because so many scores would also fit the wrong ones.
func (m *codingModel) learn(pairs bool) {
	counts := m.inGenes.singles()
	usage := frequencies(&counts, &m.prior, codonPrior)
	var byPair [unknownCodon + 1][64]int32
	if pairs {
		m.scorePairs(&byPair, &usage)
	}
	// A class with few genes is expected to be less biased than the genome.
	for c := range usage {
		usage[c] = (usage[c] + m.prior[c]) / 2
	}
	for class := range m.tables {
		expected, background := m.shift(usage, class), m.shift(m.background, class)
		table := &m.tables[class]
		for c, p := range frequencies(&m.inClass[class], &expected, classPrior) {
			score := logRatio(p, background[c]) + codonBonus
			for before := range byPair {
				table[before<<7|c] = int16(score + byPair[before][c])
			}
		}
		for before := range byPair {
			table[before<<7|unknownCodon] = -bit / 4
		}
	}
}

// scorePairs finds what the codon before adds to a codon's score. All classes share it,
// as few have the genes to learn so much.
func (m *codingModel) scorePairs(scores *[unknownCodon + 1][64]int32, usage *[64]int64) {
	for before := range 64 {
		coding := frequencies(&m.inGenes[before], usage, pairPrior)
		background := frequencies(&m.anyFrame[before], &m.background, pairPrior)
		for c := range 64 {
			scores[before][c] = logRatio(coding[c]*m.background[c], background[c]*usage[c])
		}
	}
}
