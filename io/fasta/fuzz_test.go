package fasta

import (
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"allpairs/io/input"
)

var token = regexp.MustCompile(`(?s)([A-Za-z*.?-]+)|(>)[^\r\n\x00]*|[;#][^\r\n\x00]*|[\t-\r \x1a\x{85}\x{feff}\x{200b}\pZ]+|(.)`)

// naiveRecords reads a whole text by the grammar in token.
func naiveRecords(text string) (all []string, ok bool) {
	for _, match := range token.FindAllStringSubmatch(text, -1) {
		switch residues, header, other := match[1], match[2], match[3]; {
		case other != "" || residues != "" && all == nil:
			return nil, false
		case header != "":
			all = append(all, "")
		case residues != "":
			all[len(all)-1] += residues
		}
	}
	all = slices.DeleteFunc(all, func(record string) bool { return record == "" })
	isPlaceholder := func(record string) bool {
		return strings.EqualFold(record, noSequence) || strings.EqualFold(record, noUTR)
	}
	return all, len(all) > 0 && !slices.ContainsFunc(all, isPlaceholder)
}

// FuzzReader holds the Reader to naiveRecords. Unless split is 0, a long comment
// comes first, so that the first buffer ends that many bytes into the text.
func FuzzReader(f *testing.F) {
	for _, seed := range []string{
		">a one\nMKV\nlaw*\n>b\nAC-GT\n", "\ufeff>a\r\nAC\r\n>b\rGT\x1a", "; >x\n#y\n>a\nMKV ;z\n>e\n>b\nA.?>c\nT",
		">é\nla\u00a0w\u200b\u2028ACGTACGTACGTACGTA", "\xff\xfe>\x00\n\x00A\x00", "ACGT\n>a\nA", ">a\nAC\x00", ">a\nA1", ">a\n", "@r\nAC\n+\nII",
		">a\nSequence unavailable\n>b\nA",
	} {
		for _, split := range []uint8{0, 3, 7} {
			f.Add(seed, split)
		}
	}
	f.Fuzz(func(t *testing.T, text string, split uint8) {
		padding := ""
		if split > 0 {
			padding = "#" + strings.Repeat(" ", textSize-int(split)-2) + "\n"
		}
		decoded, err := io.ReadAll(input.Text(strings.NewReader(padding + text)))
		if err != nil {
			t.Fatal(err)
		}
		want, ok := naiveRecords(string(decoded[len(padding):]))
		got, err := records(t, NewReader(strings.NewReader(padding+text)))
		if (err == nil) != ok || ok && !slices.Equal(got, want) {
			t.Errorf("%q gave %q, %v; want %q", text, got, err, want)
		}
	})
}
