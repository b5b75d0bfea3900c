// Package genes finds the protein-coding genes of a prokaryotic or phage genome, and
// translates them.
//
// It trains on the genome itself. Open reading frames are first scored by how much their
// amino acids resemble those of known proteins. The best set that hardly overlaps then
// gives the genome's own frequencies of codons, codon pairs and signals before a start
// codon, and the frames are scored and chosen again.
//
// All arithmetic is in integers, and contigs are put in an order and orientation that
// depend only on their bases. So the proteins and their order are the same on every
// machine, however the assembly was written.
package genes

import (
	"context"
	"errors"
	"io"
	"sync"
)

// Contigs gives a genome's sequences in pieces. More says that the contig continues in
// the next piece. The error after the last piece is io.EOF.
//
// Letters may be in either case, and U is T. The gaps - and . are dropped, and anything
// else is an unknown base.
type Contigs interface {
	Next() (residues []byte, more bool, err error)
}

// ErrNoGenes is the error for a genome in which no gene is found.
var ErrNoGenes = errors.New("no protein-coding gene was found in it; genes can be found only in the DNA of prokaryotes and phages")

// A Gene is a place in the input. Contigs and bases are counted from 1, without gaps.
// Start is less than End on either strand, and both are in the gene, as is its stop codon.
type Gene struct {
	Contig, Start, End int
	Reverse            bool
}

// Proteins gives the translated genes of one genome. It is for one goroutine at a time.
type Proteins struct {
	Code        int     // the NCBI genetic code that was used
	Count       int     // of genes
	CodingShare float64 // of the known bases, the share in genes, from 0 to 1

	finder *finder
	next   int
}

var finders = sync.Pool{New: func() any { return new(finder) }}

// Find reads a genome and finds its genes. Code is one of Codes, or Detect.
func Find(ctx context.Context, contigs Contigs, code int) (*Proteins, error) {
	if err := CheckCode(code); err != nil {
		return nil, err
	}
	f := finders.Get().(*finder)
	if err := f.find(ctx, contigs, code); err != nil {
		finders.Put(f)
		return nil, err
	}
	return &Proteins{Code: f.code.number, Count: len(f.genes), CodingShare: f.codingShare(), finder: f}, nil
}

// Memory returns the bytes to allow for a genome of so many bases, from Find until Close.
func Memory(bases int64) int64 { return bases + bases/2 + 1<<20 }

// Next returns the next protein, whole, so more is false. It is in capitals, has X for a
// codon with an unknown base, has no final stop, and is valid until the next call. The
// error after the last protein is io.EOF.
func (p *Proteins) Next() (residues []byte, more bool, err error) {
	f := p.finder
	if f == nil || p.next == len(f.genes) {
		return nil, false, io.EOF
	}
	g := f.genes[p.next]
	p.next++
	residues = f.codonsOf(g)
	for i, c := range residues {
		residues[i] = f.code.aminoAcids[c]
	}
	if g.hasStart {
		residues[0] = 'M'
	}
	return residues, false, nil
}

// Gene returns the place of the protein that Next last returned.
func (p *Proteins) Gene() Gene {
	if p.finder == nil || p.next == 0 {
		return Gene{}
	}
	g := p.finder.genes[p.next-1]
	c := p.finder.genome.contigs[g.region]
	low, high := int(g.low), int(g.high)
	if c.flipped {
		low, high = int(c.length)-high, int(c.length)-low
	}
	return Gene{Contig: int(c.number), Start: low + 1, End: high, Reverse: g.reverse != c.flipped}
}

// Close gives up the buffers for use by a later Find.
func (p *Proteins) Close() {
	if p.finder != nil {
		finders.Put(p.finder)
		p.finder = nil
	}
}
