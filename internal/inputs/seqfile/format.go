package seqfile

import (
	"bytes"
	"io"
	"slices"

	"allpairs/internal/sys/seqext"
	"allpairs/io/fasta"
	"allpairs/io/input"
)

// A Format is a kind of sequence file.
type Format int

// The formats that Open reads.
const (
	FASTA   Format = iota // DNA or protein
	GenBank               // DNA
	GenPept               // protein: GenBank's layout, with lengths in aa
	GFF3                  // DNA, in the FASTA section that follows the features
)

func (f Format) String() string { return [...]string{"FASTA", "GenBank", "GenPept", "GFF3"}[f] }

// IsDNA reports whether every file of the format holds DNA.
func (f Format) IsDNA() bool { return f == GenBank || f == GFF3 }

// IsProtein reports whether every file of the format holds protein.
func (f Format) IsProtein() bool { return f == GenPept }

// Extensions returns the usual endings of the format's file names.
func (f Format) Extensions() []string {
	switch f {
	case GenBank:
		return seqext.GenBank()
	case GenPept:
		return seqext.GenPept()
	case GFF3:
		return seqext.GFF3()
	}
	return fasta.Extensions()
}

// AnnotatedExtensions returns the extensions of every format but FASTA.
func AnnotatedExtensions() []string {
	return slices.Concat(GenBank.Extensions(), GenPept.Extensions(), GFF3.Extensions())
}

// headSize is how far into a file its format must show.
const headSize = 64 << 10

type readCloser struct {
	io.Reader
	io.Closer
}

// openAndDetect returns a file's whole contents, and their format.
func openAndDetect(open Opener) (io.ReadCloser, Format, error) {
	file, err := open()
	if err != nil {
		return nil, 0, err
	}
	format := FASTA
	head := make([]byte, 1)
	n, err := io.ReadFull(file, head)
	// Nearly every FASTA file is known by its first byte, and so costs no copy.
	if head = head[:n]; err == nil && head[0] != '>' {
		if head, err = io.ReadAll(io.MultiReader(bytes.NewReader(head), io.LimitReader(file, headSize))); err == nil {
			var text []byte
			text, err = io.ReadAll(input.Text(bytes.NewReader(head)))
			format = detect(text)
		}
	}
	if err != nil && err != io.EOF {
		file.Close()
		return nil, 0, err
	}
	return readCloser{io.MultiReader(bytes.NewReader(head), file), file}, format, nil
}

// detect takes what it does not know for FASTA, whose reader names many other
// formats in its errors: EMBL, FASTQ, HTML, archives and so on.
func detect(head []byte) Format {
	for line := range bytes.FieldsFuncSeq(head, func(c rune) bool { return c == '\n' || c == '\r' }) {
		switch line = trim(line); {
		case len(line) == 0:
		case hasPrefix(line, "##gff-version"):
			return GFF3
		case line[0] == '#', line[0] == ';': // a comment
		case line[0] == '>', line[0] == '<', line[0] == '{', bytes.IndexByte(line, 0) >= 0:
			return FASTA
		case hasKeyword(line, "LOCUS") && parseLocus(line).unit == "aa":
			return GenPept
		case hasKeyword(line, "LOCUS"), hasKeyword(line, "ORIGIN"):
			return GenBank
		case gffFeature.Match(line):
			return GFF3
		}
	}
	return FASTA
}
