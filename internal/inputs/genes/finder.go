package genes

import "context"

// A finder holds one genome, what has been learnt from it, and buffers.
type finder struct {
	genome  genome
	code    geneticCode
	coding  codingModel
	starts  startModel
	regions []region // that were last searched: the sample, or the contigs
	genes   []gene   // that were found in them

	sample     []region
	candidates candidates
	codons     []byte
	sums       []startSum
}

func (f *finder) find(ctx context.Context, contigs Contigs, code int) error {
	if err := f.genome.load(ctx, contigs); err != nil {
		return err
	}
	f.countBackground()
	detect := code == Detect
	if detect {
		code = 11
	}
	if err := f.learnCodons(ctx, code); err != nil {
		return err
	}
	if detect && f.readsThroughTGA() {
		if err := f.learnCodons(ctx, 4); err != nil {
			return err
		}
	}
	for _, bases := range [...]int{2 * firstSample, lastSample} {
		f.learn(true)
		if err := f.searchSample(ctx, bases); err != nil {
			return err
		}
	}
	f.learn(true)
	if err := f.search(ctx, f.genome.contigs); err != nil {
		return err
	}
	if len(f.genes) == 0 {
		return ErrNoGenes
	}
	return nil
}

// countBackground counts the codon pairs in all six frames of a sample.
func (f *finder) countBackground() {
	f.coding.anyFrame = pairCounts{}
	f.sample = f.genome.sample(f.sample[:0], backgroundSample)
	for _, r := range f.sample {
		for frame := range 6 {
			f.codons = f.genome.strand(r, frame >= 3).codons(f.codons, frame%3, int(r.length)/3)
			f.coding.anyFrame.add(f.codons)
		}
	}
}

// learnCodons finds the genes of a small sample by their amino acids, and then by their codons.
func (f *finder) learnCodons(ctx context.Context, code int) error {
	f.code = newCode(code)
	f.coding.begin(&f.code)
	f.starts.begin()
	if err := f.searchSample(ctx, firstSample); err != nil {
		return err
	}
	f.learn(false)
	return f.searchSample(ctx, firstSample)
}

func (f *finder) searchSample(ctx context.Context, bases int) error {
	f.sample = f.genome.sample(f.sample[:0], bases)
	return f.search(ctx, f.sample)
}

func (f *finder) search(ctx context.Context, regions []region) error {
	f.regions, f.genes = regions, f.genes[:0]
	for i, r := range regions {
		f.candidates.reset(int(r.length))
		for _, reverse := range [...]bool{false, true} {
			if err := f.scan(ctx, i, reverse); err != nil {
				return err
			}
		}
		f.genes = f.candidates.choose(f.genes)
	}
	return nil
}

// learn trains on the genes last found: their codons, and with all, their codon pairs and starts.
func (f *finder) learn(all bool) {
	f.coding.forget()
	f.starts.chosen, f.starts.others = startCounts{}, startCounts{}
	for _, g := range f.genes {
		if int(g.high-g.low) < trainingLength {
			continue
		}
		codons := f.codonsOf(g)
		s, start := f.startOf(g)
		f.coding.add(codons, f.coding.class(s, start, start+3*len(codons)))
		if !all || !g.hasStart {
			continue
		}
		f.starts.chosen.add(s.at(start - upstream))
		for i := 1; i < min(len(codons), otherStarts); i++ {
			if f.code.isStart[codons[i]] {
				f.starts.others.add(s.at(start + 3*i - upstream))
			}
		}
	}
	f.coding.learn(all)
	if all {
		f.starts.learn()
	}
}

// startOf returns a gene's strand, and where on it the gene begins.
func (f *finder) startOf(g gene) (strand, int) {
	s := f.genome.strand(f.regions[g.region], g.reverse)
	if g.reverse {
		return s, s.length - int(g.high)
	}
	return s, int(g.low)
}

// codonsOf returns a gene's codons, without the stop, in f's buffer.
func (f *finder) codonsOf(g gene) []byte {
	s, start := f.startOf(g)
	n := int(g.high-g.low) / 3
	if g.hasStop {
		n--
	}
	f.codons = s.codons(f.codons, start, n)
	return f.codons
}

func (f *finder) codingShare() float64 {
	var covered int64
	var last gene
	for _, g := range f.genes {
		if g.region == last.region {
			g.low, g.high = max(g.low, last.high), max(g.high, last.high)
		}
		covered, last = covered+int64(g.high-g.low), g
	}
	return min(1, float64(covered)/float64(f.genome.known))
}
