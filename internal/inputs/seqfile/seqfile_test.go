package seqfile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"

	"allpairs/io/fasta"
)

const (
	annotated = `LOCUS       first                     24 bp    DNA     linear   BCT 01-JAN-2020
COMMENT     A comment may look like a feature:
     CDS             /translation="WWW"
FEATURES             Location/Qualifiers
     CDS             1..15
                     /note="a note that wraps before
                     CDS and more"
                     /translation="MKL
                     VA"
     mat_peptide     4..9
                     /translation="KL"
     CDS             16..24
                     /pseudo
     CDS             complement(16..24)
                     /translation="MF"
ORIGIN
        1 atgaaactgg ttgcgttaaa
       21 acat
//
`
	plain = `LOCUS       second                     6 bp    DNA     linear   BCT 01-JAN-2020
ORIGIN
        1 ggnncc
//
`
	genBank     = annotated + plain
	contig      = "CONTIG      join(AB000001.1:1..24)\n"
	gffFeatures = "##gff-version 3\n##sequence-region first 1 24\n##sequence-region second 1 6\n" +
		"first\tProdigal\tCDS\t1\t15\t.\t+\t0\tID=a;product=5'->3' exonuclease\n"
	fastaText = ">first\natgaaactggtt\ngcgttaaaacat\n>second\nggnncc\n"
	gff       = gffFeatures + "##FASTA\n" + fastaText
)

var (
	sequences    = []string{"atgaaactggttgcgttaaaacat", "ggnncc"}
	translations = []string{"MKLVA", "MF"}
)

type openFunc func(context.Context, Opener) (*Reader, error)

func opener(text string) Opener {
	return func() (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(text)), nil }
}

// read returns a file's records, and holds Next to its promises.
func read(t *testing.T, open openFunc, file Opener) (records []string, format Format, err error) {
	t.Helper()
	r, err := open(t.Context(), file)
	if err != nil {
		return nil, 0, err
	}
	defer r.Close()
	var record []byte
	for {
		piece, more, err := r.Next()
		if err != nil {
			if _, _, again := r.Next(); again != err {
				t.Errorf("%v was followed by %v", err, again)
			}
			if err != io.EOF {
				return nil, r.Format(), err
			}
			if len(record) > 0 || len(records) == 0 {
				t.Errorf("the file ended well after %d records and %d further residues", len(records), len(record))
			}
			return records, r.Format(), nil
		}
		if len(piece) == 0 || len(piece) > 1<<20 {
			t.Fatalf("a piece has %d residues", len(piece))
		}
		if record = append(record, piece...); !more {
			records, record = append(records, string(record)), nil
		}
	}
}

func wantRecords(t *testing.T, name string, open openFunc, text string, format Format, want []string) {
	t.Helper()
	if got, found, err := read(t, open, opener(text)); err != nil || found != format || !slices.Equal(got, want) {
		t.Errorf("%s: got %v %.40q, %v; want %v %.40q", name, found, got, err, format, want)
	}
}

func replace(text string, oldNew ...string) string {
	return strings.NewReplacer(oldNew...).Replace(text)
}

func TestEncodingsAndLineEnds(t *testing.T) {
	for format, text := range map[Format]string{FASTA: fastaText, GenBank: genBank, GFF3: gff, GenPept: replace(genBank, " bp ", " aa ")} {
		utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		if err != nil {
			t.Fatal(err)
		}
		for name, text := range map[string]string{
			"clean":           text,
			"CRLF":            replace(text, "\n", "\r\n"),
			"CR":              replace(text, "\n", "\r"),
			"BOM":             "\ufeff" + text,
			"UTF-16":          utf16,
			"blank lines":     "\n" + replace(text, "\n", " \n\n"),
			"no last newline": strings.TrimSpace(text),
		} {
			wantRecords(t, name, Open, text, format, sequences)
			if format == GenBank {
				wantRecords(t, name, OpenTranslations, text, format, translations)
			}
		}
	}
}

func TestGenBankAsProgramsWriteIt(t *testing.T) {
	const release = "GBBCT1.SEQ          Genetic Sequence Data Bank\n\n  2 loci, 30 bases, from 2 reported sequences\n\n"
	_, rest, _ := strings.Cut(genBank, "\n")
	for name, text := range map[string]string{
		"release headers":      release + annotated + release + plain,
		"joined by cat":        strings.TrimSpace(annotated) + "\ufeff" + plain,
		"Prokka":               "LOCUS       NODE_1_length_24_cov_13.663124 bp   DNA linear\n" + rest,
		"Bakta":                "LOCUS       contig_1                  24 bp    DNA     linear   UNK 01-JAN-2024\n" + rest,
		"SnapGene":             "LOCUS       my 100 bp insert        24 bp ds-DNA     circular SYN 18-MAY-2021\n" + replace(rest, "MKL", "MK,L"),
		"no length":            "LOCUS       first\n" + rest,
		"longer than stated":   replace(genBank, "24 bp", "20 bp"),
		"CONTIG and sequence":  replace(genBank, "ORIGIN", contig+"ORIGIN"),
		"an empty record":      "LOCUS       none 0 bp DNA\nORIGIN\n//\n" + genBank,
		"tabs":                 replace(genBank, "        ", "\t"),
		"unquoted translation": replace(genBank, `"MKL`, "MKL", `VA"`, "VA", `"MF"`, "MF"),
	} {
		wantRecords(t, name, Open, text, GenBank, sequences)
		wantRecords(t, name, OpenTranslations, text, GenBank, translations)
	}
}

func TestGFFAsProgramsWriteIt(t *testing.T) {
	for name, text := range map[string]string{
		"implied ##FASTA": gffFeatures + fastaText,
		"no version":      replace(gff, "##gff-version 3\n", ""),
		"long feature":    replace(gff, "ID=a", strings.Repeat(">", 3*partSize)),
		"long header":     replace(gff, ">first", ">"+strings.Repeat("a", 3*partSize)),
	} {
		wantRecords(t, name, Open, text, GFF3, sequences)
	}
}

func TestLongRecordsAndLines(t *testing.T) {
	for _, n := range []int{partSize - 2, partSize - 1, partSize, pieceSize, pieceSize + 1, 5 * pieceSize} {
		long := strings.Repeat("acgtn", n)[:n]
		text := fmt.Sprintf("LOCUS x %d bp\r\nFEATURES\r\n     CDS 1..9\r\n/translation=\"%s\"\r\nORIGIN\r\n%[2]s\r\n//\r\n", n, long)
		wantRecords(t, fmt.Sprint(n), Open, text+plain, GenBank, []string{long, "ggnncc"})
		wantRecords(t, fmt.Sprint(n), OpenTranslations, text+plain, GenBank, []string{long})
		if _, _, err := read(t, Open, opener(text+">x\n")); err == nil || !strings.HasPrefix(err.Error(), "line 8:") {
			t.Errorf("%d: got %v, want an error at line 8", n, err)
		}
	}
}

func TestBadFiles(t *testing.T) {
	head, _, _ := strings.Cut(annotated, "ORIGIN")
	for _, c := range []struct{ text, want string }{
		{strings.TrimSuffix(genBank, "//\n"), `line 22: record "second" (from line 20) has no closing //`},
		{head + plain, `line 16: record "first" (from line 1) has no closing //`},
		{annotated + "LOC", "line 20: a LOCUS line is truncated"},
		{replace(genBank, "21 acat", ""), `line 19: record "first" (from line 1) ends after 20 residues, and its LOCUS line states 24`},
		{replace(genBank, "21 acat", "", "first                     24", "cov_5.124"), "ends after 20 residues"},
		{plain + head + contig + "//\n", `line 5: record "first" has a CONTIG line in place of its sequence; download`},
		{"LOCUS       AAAA01000000 52 rc DNA\nWGS         AAAA01000001-AAAA01000052\n//\n", "is a WGS master record"},
		{head + "ORIGIN\n//\n", `line 1: record "first" has no sequence`},
		{"LOCUS       none 0 bp DNA\n//\n", "its records have no sequence"},
		{genBank[100:], "this sequence has no LOCUS line"},
		{genBank + fastaText, "line 24: a record of another format"},
		{genBank + "\x1f\x8b\x08\x00", "line 24: gzip data"},
		{annotated + "\x00\x00", "line 20 has NUL bytes"},
		{annotated + replace(plain, " bp ", " aa "), "line 20: the file has both DNA (bp) and protein (aa)"},
		{replace(genBank, "acat", "ac<t"), `line 18: "<" cannot be part of a sequence`},
		{replace(genBank, "24 bp", "9000000000 bp"), "larger than the limit"},
		{gffFeatures, "line 4: the GFF file ends with no sequence"},
		{gffFeatures + "##FASTA\n", "line 5: the GFF file ends with no sequence"},
		{gffFeatures + "##FASTA\nacgt\n", `line 6: "acgt" follows ##FASTA with no header`},
		{gff[:len(gff)-3], "has 28 bases, and the ##sequence-region lines state 30"},
		{gff + ">protein\nMKLVAEEPQ\n", "sequence 3 of the FASTA section is protein"},
		{replace(gff, "ggnncc", "gg!ncc", "\n", "\r\n"), `line 10: it is not FASTA: "!"`},
		{"ID   X56734; SV 1; linear; mRNA; STD; PLN; 4 BP.\nSQ   Sequence 4 BP;\n     acgt 4\n//\n", "line 1: it is not FASTA but an EMBL"},
	} {
		if _, _, err := read(t, Open, opener(c.text)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestNoTruncatedRecordIsRead(t *testing.T) {
	for n := 1; n < len(annotated)-1; n++ {
		for _, open := range []openFunc{Open, OpenTranslations} {
			if got, _, err := read(t, open, opener(annotated+annotated[:n])); err == nil {
				t.Errorf("with %d bytes of the second record, got %q", n, got)
			}
		}
	}
}

func TestCountTranslations(t *testing.T) {
	head, _, _ := strings.Cut(annotated, "ORIGIN")
	for text, want := range map[string]Annotation{
		genBank:                {Proteins: 2, Records: 2, TranslatedRecords: 1, Bases: 30, TranslatedBases: 24},
		head + contig + "//\n": {Proteins: 2, Records: 1, TranslatedRecords: 1, Bases: 24, TranslatedBases: 24},
		plain:                  {Records: 1, Bases: 6},
		fastaText:              {},
		gff:                    {},
	} {
		if got, err := CountTranslations(t.Context(), opener(text)); err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
		if _, _, err := read(t, OpenTranslations, opener(text)); (err == ErrNoTranslations) != (want.Proteins == 0) {
			t.Errorf("got %v from a file of %d proteins", err, want.Proteins)
		}
	}
	_, err := CountTranslations(t.Context(), opener(replace(genBank, `VA"`, "VA")))
	if want := "line 8: the /translation has no closing quote"; err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

// A caller tells the machine's fault from the file's by the error itself.
func TestReadErrorsAreReturned(t *testing.T) {
	failure := errors.New("the disk failed")
	padding := strings.Repeat("\n", 2*headSize)
	for _, text := range []string{"", fastaText, genBank, genBank + padding, gffFeatures + padding, gff + padding} {
		_, _, err := read(t, Open, func() (io.ReadCloser, error) {
			return io.NopCloser(io.MultiReader(strings.NewReader(text), iotest.ErrReader(failure))), nil
		})
		if !errors.Is(err, failure) {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, text := range []string{genBank, gff, fastaText, "", "; old comment\n" + fastaText, replace(genBank, `"`, "")} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		records, format, err := read(t, Open, opener(text))
		proteins, _, _ := read(t, OpenTranslations, opener(text))
		for _, record := range slices.Concat(records, proteins) {
			if strings.Trim(strings.ToLower(record), "abcdefghijklmnopqrstuvwxyz*-.?") != "" {
				t.Errorf("%q has more than residues", record)
			}
		}
		if counts, _ := CountTranslations(t.Context(), opener(text)); counts.Proteins != len(proteins) {
			t.Errorf("counted %d proteins, and read %d", counts.Proteins, len(proteins))
		}
		if format == FASTA && (err == nil || strings.HasPrefix(text, ">")) {
			want, _, wantErr := read(t, func(context.Context, Opener) (*Reader, error) {
				return &Reader{file: io.NopCloser(nil), pieces: fasta.NewReader(strings.NewReader(text))}, nil
			}, nil)
			if !slices.Equal(records, want) || fmt.Sprint(err) != fmt.Sprint(wantErr) {
				t.Errorf("got %q, %v; package fasta gives %q, %v", records, err, want, wantErr)
			}
		}
	})
}
