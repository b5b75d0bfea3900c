package genes

import "math/bits"

// upstream is the number of bases before a start codon that say whether it is one.
const upstream = 33

// Features of a start are numbered: the codon itself, the ribosome binding site, and each
// of the four bases at each position upstream.
const (
	siteFeatures = 64
	baseFeatures = siteFeatures + 32
	features     = baseFeatures + 4*upstream
)

// shineDalgarno gives, for six bases, the strength from 0 to 7 of their longest pairing
// with the 3' end of 16S rRNA. The high bits of the bases come above the low bits.
var shineDalgarno = func() (strength [1 << 12]uint8) {
	const consensus = "TAAGGAGGTGA"
	for six := range strength {
		for offset := range len(consensus) - 5 {
			bonds := 0
			for i := range 6 {
				switch base := baseOrder[six>>(6+i)&1<<1|six>>i&1]; {
				case base != consensus[offset+i]:
					bonds = max(0, bonds-5)
				case base == 'G':
					bonds += 3
				default:
					bonds += 2
				}
				strength[six] = max(strength[six], uint8(max(0, (bonds-5)/2+bonds/16)))
			}
		}
	}
	return strength
}()

// bindingSite numbers the strongest site in w by its strength and its distance from the
// start codon. W begins upstream bases before that codon.
func bindingSite(w word) int {
	// Among equal sites, the usual spacing wins.
	rank := [...]int{0, 0, 1, 1, 3, 3, 3, 2, 2, 2, 0, 0}
	best := 0
	high, low := w.high>>(upstream-20), w.low>>(upstream-20)
	for _, spacing := range rank {
		best = max(best, 4*int(shineDalgarno[high&63<<6|low&63])+spacing)
		high, low = high>>1, low>>1
	}
	return best
}

type startCounts struct {
	all, withUpstream int64
	features          [features]int64
}

func hasUpstream(w word) bool { return bits.TrailingZeros64(w.unknown) >= upstream }

func (c *startCounts) add(w word) {
	c.all++
	c.features[w.codon(upstream)]++
	if !hasUpstream(w) {
		return
	}
	c.withUpstream++
	c.features[siteFeatures+bindingSite(w)]++
	for i := range upstream {
		c.features[baseFeatures+4*i+int(w.high>>i&1<<1|w.low>>i&1)]++
	}
}

// A startModel scores a start codon by how much likelier its features are at the starts
// of genes than at the other start codons near them. It learns the bases upstream as well
// as the binding site, because many genomes have no such site.
type startModel struct {
	chosen, others startCounts
	scores         [baseFeatures]int32
	triplets       [upstream / 3][64]int32 // the scores of the bases, summed in threes
}

// begin knows only that about eight genes in ten start with ATG.
func (m *startModel) begin() {
	*m = startModel{}
	m.scores[atg], m.scores[gtg], m.scores[ttg] = bit, -bit, -2*bit
}

func (m *startModel) learn() {
	// The chosen starts are mixed with some that are like the others, so that a few
	// genes give weak scores.
	score := func(feature int, chosen, others int64) int32 {
		background := (m.others.features[feature] + 1) * certain / (others + 4)
		return logRatio((m.chosen.features[feature]*certain+startPrior*background)/(chosen+startPrior), background)
	}
	for _, codon := range [...]int{atg, gtg, ttg} {
		m.scores[codon] = score(codon, m.chosen.all, m.others.all)
	}
	for site := siteFeatures; site < baseFeatures; site++ {
		m.scores[site] = score(site, m.chosen.withUpstream, m.others.withUpstream)
	}
	clear(m.triplets[:])
	for i := range upstream {
		for base := range 4 {
			// Neighbouring bases are not independent, and some are in the binding site.
			s := score(baseFeatures+4*i+base, m.chosen.withUpstream, m.others.withUpstream) / 4
			for triplet := range 64 {
				if t := triplet >> (i % 3); t>>2&2|t&1 == base {
					m.triplets[i/3][triplet] += s
				}
			}
		}
	}
}

func (m *startModel) score(w word) int {
	score := m.scores[w.codon(upstream)]
	if hasUpstream(w) {
		score += m.scores[siteFeatures+bindingSite(w)]
		for i := range m.triplets {
			score += m.triplets[i][w.codon(uint(3*i))&63]
		}
	}
	// Codon scores overstate their evidence, as codons are not independent.
	return int(score) * 3 / 2
}
