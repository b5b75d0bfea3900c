package seqfile

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"
)

// A Record is the place of one record in a file's text, as input.Text gives it.
type Record struct {
	ID             string // empty if it has none
	Line           int
	Offset, Length int64
	Empty          bool // a FASTA heading with no sequence

	// Prefix, put before the record, makes a file of the same format.
	Prefix string

	// Hash covers the prefix and the record's lines. It leaves out blank lines and
	// line ends, which change when another record is appended.
	Hash string
}

// MostRecords keeps a file of sequencing reads from filling memory before it is refused.
const MostRecords = 4_000_000

// Split reads a file once, and lists its records. It does not check their
// sequences, so that a bad one spoils only its own record.
func Split(ctx context.Context, open Opener) ([]Record, error) {
	file, format, err := openAndDetect(open)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	s := &splitter{lines: newLineReader(ctx, file), hash: xxh3.New()}
	readLine := s.readFASTA
	var stated int64
	switch format {
	case GenBank, GenPept:
		readLine = s.readGenBank
	case GFF3:
		s.prefix = "##gff-version 3\n"
		if stated, err = skipFeatures(s.lines); err != nil {
			return nil, err
		}
		s.readFASTA(s.lines.last)
	}
	for inRecords := true; inRecords; {
		line, err := s.lines.next()
		if err == io.EOF {
			break
		} else if err != nil {
			return nil, err
		}
		if inRecords = readLine(line); len(s.records) > MostRecords {
			return nil, fmt.Errorf("it has more than the limit of %s records", humanize.Comma(MostRecords))
		}
	}
	switch s.end(s.lines.offset); {
	case s.records == nil:
		return nil, whyNoRecord(ctx, open)
	case s.residues < stated:
		return nil, truncatedGFF(s.records[0].Line, s.residues, stated)
	}
	return s.records, nil
}

// whyNoRecord asks the Reader, which knows many other formats by name.
func whyNoRecord(ctx context.Context, open Opener) error {
	r, err := Open(ctx, open)
	if err != nil {
		return err
	}
	defer r.Close()
	if _, _, err := r.Next(); err != nil && err != io.EOF {
		return err
	}
	return errors.New("it does not start with a record")
}

type splitter struct {
	lines    *lineReader
	prefix   string
	records  []Record // the last is being read
	hash     *xxh3.Hasher
	residues int64 // in all FASTA records

	inText bool       // the rest of the line is a FASTA heading or comment
	names  genBankIDs // of the last GenBank record
}

// start begins a record at a position in the last line.
func (s *splitter) start(at int, id string, empty bool) {
	offset := s.lines.start + int64(at)
	s.end(offset)
	s.records = append(s.records, Record{ID: id, Line: s.lines.number, Offset: offset, Empty: empty, Prefix: s.prefix})
	s.hash.Reset()
	s.hash.WriteString(s.prefix)
}

func (s *splitter) end(offset int64) {
	if s.records != nil {
		sum := s.hash.Sum128().Bytes()
		s.last().Length, s.last().Hash = offset-s.last().Offset, hex.EncodeToString(sum[:])
	}
}

func (s *splitter) last() *Record { return &s.records[len(s.records)-1] }

// add hashes a line, or the continuation of one.
func (s *splitter) add(text []byte, continued bool) {
	if len(trim(text)) == 0 {
		return
	}
	if !continued {
		s.hash.WriteString("\n")
	}
	s.hash.Write(text)
}

// readFASTA returns false for text before the first heading. Like package fasta,
// it takes a > within a line for a heading, as where cat joined two files.
func (s *splitter) readFASTA(line []byte) bool {
	continued := s.lines.continued
	if s.inText = s.inText && continued; s.inText {
		s.add(line, true)
		return true
	}
	at := bytes.IndexAny(line, ">;#")
	if s.inText = at >= 0; !s.inText {
		at = len(line)
	}
	if residues := len(bytes.Trim(trim(line[:at]), "\u200b\x1a")); residues > 0 {
		if s.records == nil {
			return false
		}
		s.residues, s.last().Empty = s.residues+int64(residues), false
	}
	if at == len(line) || line[at] != '>' {
		s.add(line, continued)
		return true
	}
	s.add(line[:at], continued)
	s.start(at, firstWord(line[at+1:]), true)
	s.add(line[at:], false)
	return true
}

// readGenBank returns false for a sequence before the first LOCUS line.
func (s *splitter) readGenBank(line []byte) bool {
	// A LOCUS follows the // on its line if cat joined a file that lacked its last newline.
	rest := trim(bytes.TrimLeft(trim(line), "/"))
	switch {
	case s.lines.continued:
	case hasKeyword(rest, "LOCUS") && (s.names.closed || line[0] > ' ' || s.records == nil):
		at := bytes.Index(line, []byte("LOCUS"))
		s.add(line[:at], false)
		s.names, line = genBankIDs{locus: parseLocus(rest).name}, line[at:]
		s.start(at, s.names.id(), false)
	case s.records == nil:
		return !hasKeyword(rest, "ORIGIN")
	case hasPrefix(trim(line), "//"):
		s.names.closed = true
	case hasKeyword(line, "ACCESSION"):
		s.names.accession = cmp.Or(s.names.accession, firstWord(bytes.ReplaceAll(line[len("ACCESSION"):], []byte(";"), []byte(" "))))
		s.last().ID = s.names.id()
	case hasKeyword(line, "VERSION"):
		s.names.version = firstWord(line[len("VERSION"):])
		s.last().ID = s.names.id()
	}
	s.add(line, s.lines.continued)
	return true
}

// genBankIDs are the names in a record's header.
type genBankIDs struct {
	locus, accession, version string
	closed                    bool // its // has been read
}

// id chooses as Biopython does for record.id.
func (n genBankIDs) id() string {
	accession, number, _ := strings.Cut(n.version, ".")
	if number == "" || strings.Trim(number, "0123456789") != "" {
		return cmp.Or(n.version, n.accession, n.locus)
	}
	if accession = cmp.Or(n.accession, accession); strings.Contains(accession, ".") {
		return accession
	}
	return accession + "." + number
}

func firstWord(text []byte) string {
	for word := range bytes.FieldsSeq(text) {
		return string(word)
	}
	return ""
}
