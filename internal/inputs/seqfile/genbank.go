package seqfile

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode"
	"unicode/utf8"

	"allpairs/internal/sys/fastalimit"
)

const (
	pieceSize     = 256 << 10
	downloadAgain = "download or copy the file again"
)

// A section is a part of a GenBank file:
//
//	LOCUS       X  9 bp  DNA                 header
//	FEATURES             Location/Qualifiers features
//	     CDS             1..9
//	                     /translation="MK"
//	ORIGIN                                   sequence
//	        1 atgaaataa
//	//                                       betweenRecords
type section int

const (
	betweenRecords section = iota
	header
	features
	sequence
)

// kept says which residues a genBankReader returns.
type kept int

const (
	keepSequences kept = iota
	keepTranslations
)

// A genBankReader reads a GenBank or GenPept file.
type genBankReader struct {
	lines  *lineReader
	format Format
	keep   kept
	err    error // what every further call returns

	section section
	record  genBankRecord
	feature feature
	total   Annotation // of the records that have ended

	piece    []byte
	returned int  // how much of piece the last call returned
	complete bool // piece ends its sequence or translation
}

type genBankRecord struct {
	locus
	line      int
	residues  int64
	proteins  int
	elsewhere string // the keyword, such as CONTIG, of a line that lists other records
}

func newGenBankReader(ctx context.Context, r io.Reader, format Format, keep kept) *genBankReader {
	return &genBankReader{lines: newLineReader(ctx, r), format: format, keep: keep}
}

func (g *genBankReader) Next() (residues []byte, more bool, err error) {
	g.piece = g.piece[:copy(g.piece, g.piece[g.returned:])]
	g.returned, g.complete = 0, false
	for g.err == nil && !g.complete && len(g.piece) <= pieceSize {
		var line []byte
		if line, g.err = g.lines.next(); g.err == nil {
			g.err = g.readLine(line)
		} else if g.err == io.EOF {
			g.err = g.endOfFile()
		}
	}
	if g.err != nil {
		return nil, false, g.err
	}
	if g.returned = len(g.piece); !g.complete {
		g.returned-- // so that the piece that is promised cannot be empty
	}
	return g.piece[:g.returned], !g.complete, nil
}

func (g *genBankReader) readLine(line []byte) error {
	switch {
	case g.lines.continued && g.section == sequence:
		return g.readSequence(line)
	case g.lines.continued && g.feature.inTranslation:
		return g.readTranslation(line)
	case g.lines.continued:
		return nil
	case g.section == betweenRecords:
		return g.readBetweenRecords(trim(line))
	case hasKeyword(line, "LOCUS"), hasPrefix(line, "\ufeffLOCUS"):
		return g.truncated()
	case hasPrefix(line, "//"), g.section == sequence && hasPrefix(trim(line), "//"):
		if err := g.endRecord(); err != nil {
			return err
		}
		// The next LOCUS is on this line if cat joined a file that lacked its last newline.
		return g.readBetweenRecords(trim(bytes.TrimLeft(trim(line), "/")))
	case hasKeyword(line, "CONTIG"), hasKeyword(line, "WGS"), hasKeyword(line, "TSA"), hasKeyword(line, "TLS"):
		g.record.elsewhere, g.section = string(bytes.Fields(line)[0]), header
		return g.endFeature()
	case g.section == sequence:
		return g.readSequence(line)
	case hasKeyword(line, "ORIGIN"):
		g.section = sequence
		return g.endFeature()
	case hasKeyword(line, "FEATURES"):
		g.section = features
	case g.section == features && g.keep == keepTranslations:
		return g.readFeature(line)
	}
	return nil
}

// readBetweenRecords passes over text such as the header of a GenBank release,
// but not over a sequence, which would be lost unnoticed.
func (g *genBankReader) readBetweenRecords(line []byte) error {
	switch {
	case hasKeyword(line, "LOCUS"):
		return g.startRecord(parseLocus(line))
	case hasKeyword(line, "ORIGIN"):
		return fmt.Errorf("line %d: this sequence has no LOCUS line before it; %s", g.lines.number, downloadAgain)
	case hasPrefix(line, ">"), hasPrefix(line, "SQ   "):
		return fmt.Errorf("line %d: a record of another format follows %s records; convert them all to one format", g.lines.number, g.format)
	case hasPrefix(line, "\x1f\x8b"):
		return fmt.Errorf("line %d: gzip data follows plain text; decompress files before joining them", g.lines.number)
	case bytes.IndexByte(line, 0) >= 0:
		return g.badCharacter([]byte{0}, "")
	case len(line) > 0 && hasPrefix([]byte("LOCUS"), string(line)):
		return fmt.Errorf("line %d: a LOCUS line is truncated; %s", g.lines.number, downloadAgain)
	}
	return nil
}

func (g *genBankReader) startRecord(l locus) error {
	g.section, g.record = header, genBankRecord{locus: l, line: g.lines.number}
	if l.unit != "" && (l.unit == "aa") != (g.format == GenPept) {
		return fmt.Errorf("line %d: the file has both DNA (bp) and protein (aa) records; keep one kind", g.lines.number)
	}
	if g.keep == keepSequences && l.length() > fastalimit.Bytes-g.total.Bases {
		return fastalimit.ErrTooLarge
	}
	return nil
}

func (g *genBankReader) readSequence(line []byte) (err error) {
	before := len(g.piece)
	err = g.appendResidues(line, "0123456789", "sequence")
	g.record.residues += int64(len(g.piece) - before)
	if g.keep != keepSequences {
		g.piece = g.piece[:before]
	} else if g.total.Bases+g.record.residues > fastalimit.Bytes {
		return fastalimit.ErrTooLarge
	}
	return err
}

// appendResidues takes the residues that a FASTA file may have, and passes over
// white space and the ignored characters.
func (g *genBankReader) appendResidues(text []byte, ignored, what string) error {
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c|0x20-'a' < 26, c == '*', c == '-', c == '.', c == '?':
			g.piece = append(g.piece, c)
		case c == ' ', bytes.IndexByte([]byte(ignored), c) >= 0:
		default:
			space, size := utf8.DecodeRune(text[i:])
			if !unicode.IsSpace(space) {
				return g.badCharacter(text[i:i+size], what)
			}
			i += size - 1
		}
	}
	return nil
}

func (g *genBankReader) badCharacter(c []byte, what string) error {
	if c[0] == 0 {
		return fmt.Errorf("line %d has NUL bytes, as a truncated download does; %s", g.lines.number, downloadAgain)
	}
	return fmt.Errorf("line %d: %q cannot be part of a %s; remove it, or %s", g.lines.number, c, what, downloadAgain)
}

func (g *genBankReader) endRecord() error {
	if err := g.endFeature(); err != nil {
		return err
	}
	r := g.record
	switch missing := r.residues == 0 && (r.elsewhere != "" || !r.allows(0)); {
	case missing && g.keep == keepTranslations:
		r.residues = r.length() // its translations are no worse for that
	case missing:
		return r.noSequence()
	case !r.allows(r.residues):
		return fmt.Errorf("line %d: %s ends after %d residues, and its LOCUS line states %s; %s, or correct the length if you edited it",
			g.lines.number, r.describe(), r.residues, r.digits, downloadAgain)
	}
	g.total.Records++
	g.total.Bases += r.residues
	if r.proteins > 0 {
		g.total.Proteins += r.proteins
		g.total.TranslatedRecords++
		g.total.TranslatedBases += r.residues
	}
	g.section, g.complete = betweenRecords, len(g.piece) > 0
	return nil
}

func (r genBankRecord) describe() string {
	return fmt.Sprintf("record %.60q (from line %d)", r.name, r.line)
}

func (r genBankRecord) noSequence() error {
	cause := "has no sequence after an ORIGIN line; export it again with its sequence, or use the FASTA file"
	switch r.elsewhere {
	case "":
	case "CONTIG":
		cause = `has a CONTIG line in place of its sequence; download it as "GenBank (full)" (efetch's gbwithparts), or as FASTA`
	default:
		cause = "is a " + r.elsewhere + " master record, which has no sequence; download the records that it lists, such as the assembly's genomic.gbff.gz"
	}
	return fmt.Errorf("line %d: record %.60q %s", r.line, r.name, cause)
}

func (g *genBankReader) truncated() error {
	return fmt.Errorf("line %d: %s has no closing //, so it seems truncated; %s", g.lines.number, g.record.describe(), downloadAgain)
}

func (g *genBankReader) endOfFile() error {
	switch {
	case g.section != betweenRecords:
		return g.truncated()
	case g.keep == keepTranslations && g.total.Proteins == 0:
		return ErrNoTranslations
	case g.keep == keepSequences && g.total.Bases == 0:
		return errors.New("its records have no sequence; export it again with its sequence, or use the FASTA file")
	}
	return io.EOF
}
