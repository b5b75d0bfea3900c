package proteome

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"allpairs/cvtree"
	"allpairs/internal/inputs/seqfile"
	"allpairs/io/input"
)

// A Summary says what WriteFASTA wrote.
type Summary struct {
	Proteins  int
	Code      int  // the genetic code of the genes that were found, or 0 if none were sought
	Annotated bool // the proteins are a GenBank file's translations
}

// WriteFASTA writes the proteins that a Reader gives to cvtree, in the same order.
// It writes nothing of a file that would be refused.
func WriteFASTA(ctx context.Context, to io.Writer, open seqfile.Opener, code int) (Summary, error) {
	r, err := Open(ctx, open, code)
	if err != nil {
		return Summary{}, err
	}
	defer r.Close()
	read := &trial{Reader: r}
	if err := read.run(ctx); err != nil {
		return Summary{}, err
	}
	if r.Found == nil && r.Format() == seqfile.FASTA {
		return Summary{Proteins: read.records}, copyText(to, open)
	}
	records, err := seqfile.Split(ctx, open)
	if err != nil {
		return Summary{}, err
	}
	records = slices.DeleteFunc(records, func(r seqfile.Record) bool { return r.Empty })
	if r.Found != nil {
		count, err := writeProteins(to, r.Found, func(number int) string {
			gene, strand := r.Found.Gene(), "+"
			if gene.Reverse {
				strand = "-"
			}
			id := contigID(records, read.contigs[gene.Contig-1])
			return fmt.Sprintf("%s_%d %s:%d-%d(%s)", id, number, id, gene.Start, gene.End, strand)
		})
		return Summary{Proteins: count, Code: r.Found.Code}, err
	}

	again, err := Open(ctx, open, code)
	if err != nil {
		return Summary{}, err
	}
	defer again.Close()
	count, err := writeProteins(to, again, func(number int) string {
		line := again.TranslatedFrom()
		if line == 0 {
			return contigID(records, number-1)
		}
		at, _ := slices.BinarySearchFunc(records, line, func(r seqfile.Record, line int) int { return r.Line - line })
		return fmt.Sprintf("%s_%d", contigID(records, at), number)
	})
	return Summary{Proteins: count, Annotated: r.Format() == seqfile.GenBank}, err
}

func contigID(records []seqfile.Record, at int) string {
	if at < len(records) && records[at].ID != "" {
		return records[at].ID
	}
	return fmt.Sprintf("record%d", at+1)
}

// A trial gives a file to cvtree as a job does, so that the same rule decides
// whether it is DNA, and the same files are refused.
type trial struct {
	*Reader
	records  int
	inRecord bool
	contigs  []int // the positions of the records that cvtree keeps
}

var errTranslated = errors.New("the genes have been found")

func (t *trial) run(ctx context.Context) error {
	// Of protein it also makes a vector, so this is the cheapest.
	method, err := cvtree.New(cvtree.Options{Alphabet: cvtree.Protein, K: 3, Metric: cvtree.Cosine})
	if err == nil {
		err = method.Build(ctx, io.Discard, t, cvtree.Workspace{Memory: 1 << 30})
	}
	if errors.Is(err, errTranslated) {
		return nil
	}
	return err
}

func (t *trial) Next() (residues []byte, more bool, err error) {
	if residues, more, err = t.Reader.Next(); err == nil && !t.inRecord {
		if more || string(residues) != "*" && string(residues) != "-" {
			t.contigs = append(t.contigs, t.records)
		}
		t.records++
	}
	t.inRecord = more
	return residues, more, err
}

func (t *trial) Translate(contigs cvtree.Records) (cvtree.Records, error) {
	_, err := t.Reader.Translate(contigs)
	return nil, cmp.Or(err, errTranslated)
}

// writeProteins asks for each protein's heading, by its number from 1, once it has read its start.
func writeProteins(to io.Writer, proteins cvtree.Records, heading func(number int) string) (count int, err error) {
	const width = 60
	w := bufio.NewWriter(to)
	for starts := true; ; {
		residues, more, err := proteins.Next()
		if err == io.EOF {
			return count, w.Flush()
		} else if err != nil {
			return count, err
		}
		if starts {
			count++
			fmt.Fprintf(w, ">%s\n", heading(count))
		}
		for line := range slices.Chunk(residues, width) {
			w.Write(line)
			w.WriteByte('\n')
		}
		starts = !more
	}
}

func copyText(to io.Writer, open seqfile.Opener) error {
	file, err := open()
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(to, input.Text(file))
	return err
}
