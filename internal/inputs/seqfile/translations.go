package seqfile

import (
	"context"
	"errors"
	"io"
)

// ErrNoTranslations is the error for a file that has no proteins to give.
var ErrNoTranslations = errors.New("it has no CDS features with a /translation")

// An Annotation says how much of a GenBank file has translations. Short contigs
// often have no gene, so the bases show a partly annotated file better than the records.
type Annotation struct {
	Proteins                   int   // the CDS features' translations
	Records, TranslatedRecords int   // all records, and those with a translation
	Bases, TranslatedBases     int64 // the lengths of those records
}

// OpenTranslations returns a Reader whose records are the /translation
// qualifiers of a GenBank file's CDS features. If there are none, it or the
// first call of Next returns ErrNoTranslations. A CONTIG record is no error here.
func OpenTranslations(ctx context.Context, open Opener) (*Reader, error) {
	file, g, err := openTranslations(ctx, open)
	if err != nil {
		return nil, err
	}
	return &Reader{format: GenBank, file: file, pieces: g}, nil
}

// TranslatedFrom returns the line of the GenBank record that the last piece is a
// translation from, or 0 if the Reader gives sequences.
func (r *Reader) TranslatedFrom() (line int) {
	if g, ok := r.pieces.(*genBankReader); ok && g.keep == keepTranslations {
		return g.record.line
	}
	return 0
}

// CountTranslations reads a GenBank file through. For any other format it
// returns zeros, having read only the start.
func CountTranslations(ctx context.Context, open Opener) (Annotation, error) {
	file, g, err := openTranslations(ctx, open)
	if err == ErrNoTranslations {
		return Annotation{}, nil
	} else if err != nil {
		return Annotation{}, err
	}
	defer file.Close()
	for err == nil {
		_, _, err = g.Next()
	}
	if err != io.EOF && err != ErrNoTranslations {
		return Annotation{}, err
	}
	return g.total, nil
}

func openTranslations(ctx context.Context, open Opener) (io.Closer, *genBankReader, error) {
	file, format, err := openAndDetect(open)
	if err != nil {
		return nil, nil, err
	}
	if format != GenBank {
		file.Close()
		return nil, nil, ErrNoTranslations
	}
	return file, newGenBankReader(ctx, file, format, keepTranslations), nil
}
