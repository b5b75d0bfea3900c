package seqfile

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"

	"allpairs/io/fasta"
)

// A gffReader reads the FASTA section of a GFF3 file.
type gffReader struct {
	records  *fasta.Reader
	line     int   // where the section starts
	stated   int64 // bases, by the ##sequence-region lines
	bases    int64
	number   int // of the record
	inRecord bool
	err      error // what every further call returns
}

func newGFFReader(ctx context.Context, file io.Reader, open Opener) (*gffReader, error) {
	lines := newLineReader(ctx, file)
	stated, err := skipFeatures(lines)
	if err != nil {
		return nil, err
	}
	records := fasta.NewReader(fastaSection(lines))
	records.LookAhead(ctx, func() (io.ReadCloser, error) {
		file, err := open()
		if err != nil {
			return nil, err
		}
		lines := newLineReader(ctx, file)
		if _, err := skipFeatures(lines); err != nil {
			file.Close()
			return nil, err
		}
		return readCloser{fastaSection(lines), file}, nil
	})
	return &gffReader{records: records, line: lines.number, stated: stated}, nil
}

var (
	// gffFeature matches the first eight of a feature's nine columns.
	gffFeature     = regexp.MustCompile(`^(?:[^\t]+\t){3}\d+\t\d+\t[^\t]+\t[-+.?]\t[012.]`)
	sequenceRegion = regexp.MustCompile(`^##sequence-region\s.*\s(\d{1,12})\s+(\d{1,12})$`)
)

// skipFeatures reads up to and including the first FASTA header, which by the
// specification implies ##FASTA. It returns the total length of the sequence regions.
func skipFeatures(lines *lineReader) (stated int64, err error) {
	for afterDirective := false; ; {
		line, err := lines.next()
		if err == io.EOF {
			return 0, fmt.Errorf("line %d: the GFF file ends with no sequence, which would follow a ##FASTA line; use the genome's FASTA or GenBank file, or if this one is truncated, download it again", lines.number)
		} else if err != nil {
			return 0, err
		}
		switch line = trim(line); {
		case lines.continued, len(line) == 0:
		case line[0] == '>':
			return stated, nil
		case hasKeyword(line, "##FASTA"):
			afterDirective = true
		case line[0] == '#':
			if match := sequenceRegion.FindSubmatch(line); match != nil {
				start, _ := strconv.ParseInt(string(match[1]), 10, 64)
				end, _ := strconv.ParseInt(string(match[2]), 10, 64)
				stated += end - max(start, 1) + 1
			}
		case afterDirective:
			return 0, fmt.Errorf("line %d: %.30q follows ##FASTA with no header line starting with >; add one", lines.number, line)
		}
	}
}

// fastaSection returns the rest of the file. Blank lines and a bare header stand
// for what skipFeatures read, so that the FASTA reader's errors name the right line.
func fastaSection(lines *lineReader) io.Reader {
	header := ">\n"
	if lines.unfinished {
		header = ">"
	}
	return io.MultiReader(io.LimitReader(newlines{}, int64(lines.number-1)), strings.NewReader(header), lines.text)
}

type newlines struct{}

func (newlines) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = '\n'
	}
	return len(p), nil
}

func (g *gffReader) Next() (residues []byte, more bool, err error) {
	if g.err != nil {
		return nil, false, g.err
	}
	residues, more, g.err = g.records.Next()
	switch {
	case g.err == io.EOF && g.bases < g.stated:
		g.err = truncatedGFF(g.line, g.bases, g.stated)
	case g.err == nil && !g.inRecord:
		if g.number++; isProtein(residues) {
			g.err = fmt.Errorf("line %d: sequence %d of the FASTA section is protein, and GFF3 is read as DNA; remove the proteins, or use a FASTA file", g.line, g.number)
		}
	}
	if g.err != nil {
		return nil, false, g.err
	}
	g.bases, g.inRecord = g.bases+int64(len(residues)), more
	return residues, more, nil
}

func truncatedGFF(line int, bases, stated int64) error {
	return fmt.Errorf("line %d: the FASTA section has %d bases, and the ##sequence-region lines state %d, so it seems truncated; %s",
		line, bases, stated, downloadAgain)
}

// isProtein notices the translations that some converters add to the FASTA
// section. These letters are no base's code, and make up a third of a protein.
func isProtein(residues []byte) bool {
	start, count := residues[:min(len(residues), 200)], 0
	for _, c := range start {
		if bytes.IndexByte([]byte("efilpq"), c|0x20) >= 0 {
			count++
		}
	}
	return count*10 > len(start)
}
