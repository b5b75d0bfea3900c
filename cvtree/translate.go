package cvtree

import (
	"bufio"
	"context"

	"allpairs/cvtree/internal/count"
)

// A Translator is Records that stand for their proteins, if they turn out to be DNA.
// The method that builds their vector must be for Protein.
type Translator interface {
	// Translate must read all the contigs before it returns.
	Translate(contigs Records) (proteins Records, err error)
}

// translate replaces DNA by its proteins, and leaves protein alone.
func (s *sequences) translate(ctx context.Context, t Translator) error {
	if a, err := s.alphabet(Detect); err != nil || a != DNA || s.counts.known() == 0 {
		return err
	}
	text, err := s.reader()
	if err != nil {
		return err
	}
	proteins, err := t.Translate(storedRecords{bufio.NewReaderSize(text, 64<<10)})
	if err != nil {
		return err
	}
	*s = sequences{space: s.space, buf: s.buf[:0]}
	return s.load(ctx, proteins)
}

// storedRecords reads back the records of some sequences.
type storedRecords struct{ text *bufio.Reader }

func (r storedRecords) Next() (residues []byte, more bool, err error) {
	switch residues, err = r.text.ReadSlice(count.EndOfRecord); err {
	case nil:
		return residues[:len(residues)-1], false, nil
	case bufio.ErrBufferFull:
		return residues, true, nil
	}
	return nil, false, err
}
