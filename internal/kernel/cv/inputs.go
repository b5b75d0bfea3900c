package cv

import (
	"context"
	"errors"
	"io"

	"allpairs/internal/inputs/seqfile"
	"allpairs/internal/sys/fastalimit"
	"allpairs/io/input"
)

// CheckSize refuses a file that is too large even as it is stored.
func (k *Kernel) CheckSize(bytes int64) error {
	if bytes > fastalimit.Bytes {
		return fastalimit.ErrTooLarge
	}
	return nil
}

// OtherExtensions are those of the files that the kernel reads, besides FASTA.
func (k *Kernel) OtherExtensions() []string { return seqfile.AnnotatedExtensions() }

// ExplainAlone says why a job's only file gives no pair. It reads just the file's start.
func (k *Kernel) ExplainAlone(path string) error {
	file, err := seqfile.Open(context.Background(), func() (io.ReadCloser, error) { return input.Open(path) })
	if err != nil {
		return err
	}
	defer file.Close()
	if _, _, err := file.Next(); err != nil {
		return err
	}
	return errors.New("each file is one genome, however many records it has; to compare its records, add --per-record, or split them into files")
}
