package genes

// readsThroughTGA reports whether the genes found with code 11 go on after TGA, as they do
// if it codes for tryptophan. Genes that end in TAA or TAG show how often the bases after
// a true stop only seem to code.
func (f *finder) readsThroughTGA() bool {
	var atTGA, atOthers struct{ genes, goOn int }
	for _, g := range f.genes {
		if !g.hasStop {
			continue
		}
		s, start := f.startOf(g)
		f.codons = s.codons(f.codons, start+int(g.high-g.low)-3, 1+shortestGene)
		count := &atOthers
		if f.codons[0] == tga {
			count = &atTGA
		}
		count.genes++
		if f.seemsToCode(f.codons[1:]) {
			count.goOn++
		}
	}
	// Of the TGAs inside genes, about two in three pass, and of true stops, one in ten.
	const fewest = 8
	return atTGA.goOn >= fewest && 100*atTGA.goOn/atTGA.genes >= 30+100*atOthers.goOn/max(1, atOthers.genes)
}

func (f *finder) seemsToCode(codons []byte) bool {
	score := 0
	for _, codon := range codons {
		if codon == tga {
			continue
		}
		if f.code.aminoAcids[codon] == '*' {
			return false
		}
		score += f.coding.tables[typicalClass].score(unknownCodon, codon)
	}
	return score > 0
}
