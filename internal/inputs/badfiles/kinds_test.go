package badfiles

import (
	"strings"
	"testing"
)

func TestChooseKind(t *testing.T) {
	for _, c := range []struct{ protein, dna, want string }{
		{"a/a.faa b/b.faa", "a/a.ffn a/a.fna a/a.fsa b/b.ffn b/b.fna b/b.fsa", "--extension faa for protein, or --extension fna for DNA"},
		{"a.FAA.gz b.pep", "a.ffn b.fna.xz", "--extension faa,pep for protein, or --extension ffn,fna for DNA"},
		{"a.faa b.fasta", "c.fna d.fasta", ""},
		{"a.faa b", "c.fna d.fna", ""},
		{"a.faa b.faa", "stray.fna", ""},
		{"a.faa b.faa", "", ""},
	} {
		got := ChooseKind(map[string][]string{"protein": strings.Fields(c.protein), "DNA": strings.Fields(c.dna)})
		if !strings.HasSuffix(got, c.want) || (got == "") != (c.want == "") {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
