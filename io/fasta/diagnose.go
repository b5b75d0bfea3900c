package fasta

import (
	"bytes"
	"fmt"
	"strings"
	"unicode/utf8"
)

// notFasta explains why the next byte cannot be read.
func (r *Reader) notFasta() error {
	rest := r.buf.text[r.pos:r.end]
	if !r.hasResidues && r.offset == 0 && isTar(r.buf.text[:r.end]) {
		return fmt.Errorf("it is not FASTA but a tar archive; unpack it, and give the folder")
	}
	if what := otherFormat(string(rest[:min(len(rest), 64)])); what != "" && !r.inRecord {
		return fmt.Errorf("line %d: it is not FASTA but %s", r.line, what)
	}
	c, size := utf8.DecodeRune(rest)
	switch {
	case c == 0 && len(rest) > 2 && rest[1] != 0 && rest[2] == 0:
		return fmt.Errorf("line %d: it is not FASTA, or is UTF-16 with no byte-order mark; save it as UTF-8 text", r.line)
	case c == 0:
		return fmt.Errorf("line %d has NUL bytes, as a truncated download or a binary file does; download or copy it again", r.line)
	case !r.inRecord:
		text, _, _ := bytes.Cut(rest[:min(len(rest), 30)], []byte("\n"))
		return fmt.Errorf("line %d: it is not FASTA: %q comes before any header line starting with >", r.line, text)
	case bytes.HasPrefix(rest, []byte("\x1f\x8b")):
		return fmt.Errorf("line %d: gzip data follows plain text; decompress files before joining them", r.line)
	}
	return fmt.Errorf("line %d: it is not FASTA: %q cannot be part of a sequence; remove it", r.line, rest[:size])
}

// BioMart writes "Sequence unavailable" or "No UTR is annotated for this transcript" in
// place of a sequence. Every letter is a valid residue, so they come out as these.
const (
	noSequence = "Sequenceunavailable"
	noUTR      = "NoUTRisannotatedforthistranscript"
)

// checkPlaceholder ignores case and spaces, which a program that rewrote the file may have changed.
func (r *Reader) checkPlaceholder(residues []byte) error {
	var text string
	switch {
	case bytes.EqualFold(residues, []byte(noSequence)):
		text = "Sequence unavailable"
	case bytes.EqualFold(residues, []byte(noUTR)):
		text = "No UTR is annotated for this transcript"
	default:
		return nil
	}
	return fmt.Errorf("the record at line %d has BioMart's %q in place of a sequence; remove all such records", r.headerLine, text)
}

func isTar(start []byte) bool {
	return len(start) > 257 && bytes.HasPrefix(start[257:], []byte("ustar")) && start[99] == 0
}

// otherFormat names what a file that starts so really is, with the remedy.
func otherFormat(start string) string {
	const convert = "; convert it to FASTA"
	for _, format := range [][2]string{
		{"@HD\t", "SAM" + convert},
		{"@SQ\t", "SAM" + convert},
		{"BAM\x01", "BAM" + convert},
		{"@", "FASTQ; assemble the reads, or convert them to FASTA"},
		{"LOCUS ", "GenBank" + convert},
		{"ID   ", "an EMBL or UniProt flat file" + convert},
		{"CLUSTAL", "a Clustal alignment" + convert},
		{"<", "HTML or XML, such as a server's error page; download it again"},
		{`{\rtf`, "rich text; save it as plain text"},
		{"{", "JSON, such as a server's error message; download it again"},
		{"PK\x03\x04", "a zip archive or an office document; unpack it, or save it as plain text"},
		{"7z\xbc\xaf", "a 7-Zip archive; unpack it"},
		{"\x1f\x8b", "gzip data that was compressed twice; decompress it once"},
		{"\x1f\x9d", "a .Z file; decompress it with gunzip"},
		{"\x04\x22\x4d\x18", "LZ4 data; decompress it"},
		{"\x00\x05\x16\x07", "a macOS resource file; leave out names that start with ._"},
		{"version https://git-lfs", "a Git LFS pointer; run git lfs pull"},
	} {
		if strings.HasPrefix(start, format[0]) {
			return format[1]
		}
	}
	if line, _, _ := strings.Cut(start, "\n"); strings.Contains(line, "://") { // not to be quoted, as it may hold a password
		return "a list of URLs; give it with --list and --download"
	}
	return ""
}
