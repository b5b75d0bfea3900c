package fasta

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"golang.org/x/text/encoding/unicode"
)

// records joins the pieces of each record, and holds Next to its contract.
func records(t testing.TB, r *Reader) ([]string, error) {
	t.Helper()
	var all []string
	var record []byte
	for {
		residues, more, err := r.Next()
		if err != nil {
			if _, _, again := r.Next(); again != err || err == io.EOF && len(record) > 0 {
				t.Fatalf("%v, then %v, with %d residues of a record left open", err, again, len(record))
			}
			if err == io.EOF {
				err = nil
			}
			return all, err
		}
		if len(residues) == 0 || len(residues) > 1<<20 {
			t.Fatalf("a piece of %d bytes", len(residues))
		}
		if record = append(record, residues...); !more {
			all, record = append(all, string(record)), nil
		}
	}
}

func utf16(order unicode.Endianness, mark unicode.BOMPolicy, text string) string {
	encoded, _ := unicode.UTF16(order, mark).NewEncoder().String(text)
	return encoded
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = ">a one\nMKV\nlaw*\n>b\nAC-GT\n"
	for name, text := range map[string]string{
		"clean":                      clean,
		"CRLF":                       strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                         strings.ReplaceAll(clean, "\n", "\r"),
		"blank lines":                "\n \n" + strings.ReplaceAll(clean, "\n", "\n\t\n"),
		"no last newline":            strings.TrimSpace(clean),
		"byte-order mark":            "\ufeff" + clean,
		"UTF-16LE":                   utf16(unicode.LittleEndian, unicode.UseBOM, clean),
		"UTF-16BE":                   utf16(unicode.BigEndian, unicode.UseBOM, clean),
		"comments":                   "; >x\n#y\n>a\n;ACGT\nMKV ;z\n# more\nlaw*\n>b\nAC-GT\n;end",
		"empty records":              ">x\n>a\nMKVlaw*\n>y\n\n>b\nAC-GT\n>z",
		"spaces":                     "  >a\n MK V \t\nla\u00a0w*\u200b\n\t>b\nAC - GT \n",
		"any header":                 ">a > \xe9 é ;#\nMKVlaw*\n>\nAC-GT\n",
		"joined with no newline":     ">a\nMKVlaw*>b\nAC-GT",
		"joined with marks":          "\ufeff>a\nMKVlaw*\ufeff>b\nAC-GT\n\ufeff",
		"joined by Windows' copy":    clean + "\x1a",
		"header longer than buffers": ">" + strings.Repeat("x", 3*textSize) + clean[1:],
	} {
		got, err := records(t, NewReader(iotest.HalfReader(strings.NewReader(text))))
		if err != nil || !slices.Equal(got, []string{"MKVlaw*", "AC-GT"}) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestWhatIsNotFastaIsNamed(t *testing.T) {
	var archive bytes.Buffer
	w := tar.NewWriter(&archive)
	if err := errors.Join(w.WriteHeader(&tar.Header{Name: "a.faa"}), w.Close()); err != nil {
		t.Fatal(err)
	}
	for text, want := range map[string]string{
		"":                                    "it is empty",
		"\ufeff":                              "it is empty",
		"\n; nothing\n":                       "it is empty",
		">a\n>b\n":                            "no sequence",
		"ACGT\n":                              `line 1: it is not FASTA: "ACGT" comes before any header`,
		"https://me:secret@host/a.faa\n":      "a list of URLs",
		"@read\nACGT\n+\nIIII\n":              "FASTQ",
		"LOCUS       NC_000913\n":             "GenBank",
		"\n<!DOCTYPE html>\n<p>Not found</p>": "line 2: it is not FASTA but HTML",
		`{"error":"rate limit"}`:              "JSON",
		"PK\x03\x04\x14\x00":                  "zip",
		"\x1f\x8b\x08":                        "compressed twice",
		archive.String():                      "tar archive",
		"version https://git-lfs":             "git lfs pull",
		">a\r\nAC\r\n\r\nGT<html>":            `line 4: it is not FASTA: "<"`,
		">a\rAC\r61 GT":                       `line 3: it is not FASTA: "6"`,
		">a\nACé":                             `line 2: it is not FASTA: "é"`,
		">a\nAC\n\x1f\x8b\x08":                "line 3: gzip data follows",
		">a\nAC\x00\x00\x00\x00":              "line 2 has NUL bytes",
		">a\nAC\n>b\x00\x00\x00\x00":          "line 3 has NUL bytes",
		"\x00\x00\x00\x00":                    "line 1 has NUL bytes",

		">a\nMKV\n>b\nSequence unavailable\n>c\nMKV\n":    `line 3 has BioMart's "Sequence unavailable"`,
		">a\r\nSEQUENCEUNA\r\nVAILABLE":                   `line 1 has BioMart's "Sequence unavailable"`,
		">a\nNo UTR is annotated for this transcript\n>b": `line 1 has BioMart's "No UTR is`,

		utf16(unicode.LittleEndian, unicode.IgnoreBOM, ">a\nAC\n"): "UTF-16",
	} {
		if _, err := records(t, NewReader(strings.NewReader(text))); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestEveryByteAtEveryOffset(t *testing.T) {
	const kept = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz*-.?"
	for c := range 256 {
		for before := 1; before <= stride+1; before++ {
			residues := strings.Repeat("A", before) + string([]byte{byte(c)}) + "CCCCCCCCC"
			got, err := records(t, NewReader(strings.NewReader(">a\n"+residues)))
			isKept := err == nil && got[0] == residues
			if isKept != (strings.IndexByte(kept, byte(c)) >= 0) {
				t.Fatalf("%q gave %q, %v", residues, got, err)
			}
		}
	}
}

func TestRecordsSurviveBufferEdges(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	for round := range 40 {
		newline := []string{"\n", "\r\n", "\r", "\u00a0\n"}[round%4]
		var text strings.Builder
		var want []string
		for range 4 {
			size := []int{3, textSize - 8, pieceSize, 5 * pieceSize}[rng.IntN(4)] + rng.IntN(5) - 2
			residues := randomResidues(rng, size)
			want = append(want, string(residues))
			text.WriteString(">r" + newline)
			for line := range slices.Chunk(residues, []int{7, 60, 64, size}[rng.IntN(4)]) {
				text.WriteString(string(line) + newline)
			}
		}
		if got, err := records(t, NewReader(strings.NewReader(text.String()))); err != nil || !slices.Equal(got, want) {
			t.Fatalf("round %d: %d records, %v", round, len(got), err)
		}
		last := fmt.Sprintf("line %d:", strings.Count(text.String(), newline)+1)
		if _, err := records(t, NewReader(strings.NewReader(text.String()+"!"))); err == nil || !strings.HasPrefix(err.Error(), last) {
			t.Fatalf("round %d: got %v, want an error in %s", round, err, last)
		}
	}
}

func TestAFailedReadIsNotTheEnd(t *testing.T) {
	failure := errors.New("truncated")
	for _, text := range []string{">a\nACGT", ">a\nACGT\n>" + strings.Repeat("b", 2*textSize)} {
		r := NewReader(io.MultiReader(strings.NewReader(text), iotest.ErrReader(failure)))
		if _, err := records(t, r); err != failure {
			t.Errorf("%.20q: got %v", text, err)
		}
	}
}

// endless repeats its text, which is a power of two long.
type endless string

func (e endless) Read(p []byte) (int, error) {
	return copy(p, strings.Repeat(string(e), len(p)/len(e))), nil
}

func TestEndlessInputMeetsALimit(t *testing.T) {
	for _, c := range []struct{ start, repeat, want string }{
		{">a\n", "ACG\n", "larger than the limit"},
		{">a\n", "\n", "larger than the limit"},
		{">a\n", "A", "line 2 is longer than the limit"},
		{">a\nA\n>", "b", "line 3 is a header or comment longer than the limit"},
	} {
		r := NewReader(io.MultiReader(strings.NewReader(c.start), endless(c.repeat)))
		r.limits = limits{file: 4 << 20, line: 2 << 20, header: 1 << 20}
		if _, err := records(t, r); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q then %q: got %v, want %q", c.start, c.repeat, err, c.want)
		}
	}
}

func TestLookAhead(t *testing.T) {
	const limit = 8 << 20
	stopped, stop := context.WithCancel(t.Context())
	stop()
	for _, c := range []struct {
		ctx             context.Context
		text, want      string
		opens, residues int // the most residues, or with no error all of them
	}{
		{t.Context(), "ACGT", "EOF", 0, 4},
		{t.Context(), strings.Repeat("A", limit/2), "EOF", 1, limit / 2},
		{t.Context(), strings.Repeat("A", limit+limit/4), "line 2 is longer", 1, limit / 16},
		{t.Context(), strings.Repeat("ACGTACG\n", limit/2), "larger than the limit", 1, limit / 8},
		{stopped, strings.Repeat("A", limit/2), "canceled", 1, limit / 16},
	} {
		r, opens, residues := NewReader(strings.NewReader(">a\n"+c.text)), 0, 0
		r.limits = limits{file: 2 * limit, line: limit, header: limit}
		r.LookAhead(c.ctx, func() (io.ReadCloser, error) {
			opens++
			return io.NopCloser(strings.NewReader(">a\n" + c.text)), nil
		})
		piece, _, err := r.Next()
		for ; err == nil; piece, _, err = r.Next() {
			residues += len(piece)
		}
		if !strings.Contains(err.Error(), c.want) || opens != c.opens || residues > c.residues || err == io.EOF && residues < c.residues {
			t.Errorf("%d bytes: %d residues and %d more openings, then %v", len(c.text), residues, opens, err)
		}
	}
}

func randomResidues(rng *rand.Rand, n int) []byte {
	residues := make([]byte, n)
	for i := range residues {
		residues[i] = "ACDEFGHIKLMNPQRSTVWY"[rng.IntN(20)]
	}
	return residues
}

func BenchmarkReader(b *testing.B) {
	for name, proteins := range map[string]int{"tiny": 1, "proteome": 4000} {
		rng := rand.New(rand.NewPCG(1, 2))
		var text []byte
		for i := range proteins {
			text = fmt.Appendf(text, ">WP_%09d.1 hypothetical protein [Escherichia coli]\n", i)
			for line := range slices.Chunk(randomResidues(rng, 100+rng.IntN(400)), 80) {
				text = append(append(text, line...), '\n')
			}
		}
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			b.ReportAllocs()
			for b.Loop() {
				r := NewReader(bytes.NewReader(text))
				for _, _, err := r.Next(); err != io.EOF; _, _, err = r.Next() {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}
