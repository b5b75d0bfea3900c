// Package proteome reads any sequence file as proteins: those that it holds, a
// GenBank file's translations, or those of the genes that are found in its DNA.
package proteome

import (
	"context"
	"fmt"

	"allpairs/cvtree"
	"allpairs/internal/inputs/genes"
	"allpairs/internal/inputs/seqfile"
)

// A Reader gives a file's records. It is a cvtree.Translator, for when those turn out to be DNA.
type Reader struct {
	*seqfile.Reader

	// Found is set once Translate has found the genes.
	Found *genes.Proteins

	ctx  context.Context
	code int
}

// Open takes an NCBI genetic code, or genes.Detect.
func Open(ctx context.Context, open seqfile.Opener, code int) (*Reader, error) {
	// A few short contigs without a gene are usual. More means that the annotation is of only a part.
	const mostBare = 100_000
	a, err := seqfile.CountTranslations(ctx, open)
	r, bare := &Reader{ctx: ctx, code: code}, a.Bases-a.TranslatedBases
	switch {
	case err != nil:
	case a.Proteins == 0:
		r.Reader, err = seqfile.Open(ctx, open)
	case bare > mostBare && bare > a.TranslatedBases:
		err = fmt.Errorf("only %d of its %d records have translations, with %d%% of its bases; annotate them all, or convert it to FASTA so that its genes are found",
			a.TranslatedRecords, a.Records, 100*a.TranslatedBases/a.Bases)
	default:
		r.Reader, err = seqfile.OpenTranslations(ctx, open)
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Translate finds the genes of some contigs.
func (r *Reader) Translate(contigs cvtree.Records) (_ cvtree.Records, err error) {
	// Chance gives up to a quarter. Bacteria have nine tenths, and the most decayed of them half.
	const leastCoding = 0.35
	if r.Found, err = genes.Find(r.ctx, contigs, r.code); err != nil {
		return nil, err
	}
	if share := r.Found.CodingShare; share < leastCoding {
		return nil, fmt.Errorf("only %.0f%% of its bases seem to be in genes, which can be found only in prokaryotes and phages; "+
			"give its proteins, compare the DNA without --translate, or check --genetic-code", 100*share)
	}
	return r.Found, nil
}

// Close closes the file, and ends the use of Found.
func (r *Reader) Close() error {
	if r.Found != nil {
		r.Found.Close()
	}
	return r.Reader.Close()
}
