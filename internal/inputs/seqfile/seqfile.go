// Package seqfile streams the sequences of a FASTA, GenBank or GFF3 file, which
// it tells apart by content. Memory is fixed, whatever the length of a line or record.
package seqfile

import (
	"context"
	"io"

	"allpairs/io/fasta"
)

// An Opener returns a file's decompressed contents from their start, each time it is called.
type Opener func() (io.ReadCloser, error)

// A Reader reads one file.
type Reader struct {
	format Format
	file   io.Closer
	pieces interface {
		Next() (residues []byte, more bool, err error)
	}
}

// Open returns a Reader of a file's sequences. It opens the file a second time
// only as fasta.Reader.LookAhead does.
func Open(ctx context.Context, open Opener) (*Reader, error) {
	file, format, err := openAndDetect(open)
	if err != nil {
		return nil, err
	}
	r := &Reader{format: format, file: file}
	switch format {
	case FASTA:
		records := fasta.NewReader(file)
		records.LookAhead(ctx, open)
		r.pieces = records
	case GenBank, GenPept:
		r.pieces = newGenBankReader(ctx, file, format, keepSequences)
	case GFF3:
		if r.pieces, err = newGFFReader(ctx, file, open); err != nil {
			file.Close()
			return nil, err
		}
	}
	return r, nil
}

// Format returns the format of the file.
func (r *Reader) Format() Format { return r.format }

// Next returns the next piece of a record, as fasta.Reader.Next does. A file
// may prove truncated at its very end, so only io.EOF vouches for earlier pieces.
func (r *Reader) Next() (residues []byte, more bool, err error) { return r.pieces.Next() }

// Close closes the file.
func (r *Reader) Close() error { return r.file.Close() }
