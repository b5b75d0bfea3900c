package cv

import (
	"context"
	"io"
	"os"

	"allpairs/cvtree"
	"allpairs/internal/inputs/proteome"
	"allpairs/internal/inputs/seqfile"
	"allpairs/internal/sys/exit"
	"allpairs/spmd"
)

// Prepare writes a file's vector.
func (k *Kernel) Prepare(ctx context.Context, in *spmd.Input, w io.Writer) error {
	records, method, err := k.open(ctx, in)
	if err != nil {
		return err
	}
	defer records.Close()
	var spills []*os.File
	defer func() {
		for _, f := range spills {
			f.Close()
			os.Remove(f.Name())
		}
	}()
	return method.Build(ctx, w, records, cvtree.Workspace{
		Memory: in.Memory,
		Spill: func() (cvtree.SpillFile, error) {
			f, err := os.CreateTemp(in.Scratch, "residues")
			if err != nil {
				return nil, exit.With(exit.Failed, err)
			}
			spills = append(spills, f)
			return scratchFile{f}, nil
		},
	})
}

type openRecords interface {
	cvtree.Records
	io.Closer
}

// open returns a file's records, and the method for them.
func (k *Kernel) open(ctx context.Context, in *spmd.Input) (openRecords, *cvtree.Method, error) {
	if k.given.Translate {
		records, err := proteome.Open(ctx, in.Open, k.given.GeneticCode)
		return records, k.method, err
	}
	records, err := seqfile.Open(ctx, in.Open)
	if err != nil || k.given.Alphabet != cvtree.Detect || !records.Format().IsDNA() && !records.Format().IsProtein() {
		return records, k.method, err
	}
	// The format says what detection might get wrong in a short or ambiguous sequence.
	o := k.given.Options
	if o.Alphabet = cvtree.DNA; records.Format().IsProtein() {
		o.Alphabet = cvtree.Protein
	}
	method, err := cvtree.New(o)
	if err != nil {
		records.Close()
	}
	return records, method, err
}

// A scratchFile's errors are the machine's fault, not the input's.
type scratchFile struct{ file *os.File }

func (s scratchFile) Write(b []byte) (int, error) {
	n, err := s.file.Write(b)
	return n, exit.With(exit.Failed, err)
}

func (s scratchFile) ReadAt(b []byte, off int64) (int, error) {
	n, err := s.file.ReadAt(b, off)
	return n, exit.With(exit.Failed, err)
}
