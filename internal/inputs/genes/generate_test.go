package genes

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// pieces gives contigs in pieces of at most size letters.
type pieces struct {
	contigs    [][]byte
	size, done int
}

func (p *pieces) Next() ([]byte, bool, error) {
	if len(p.contigs) == 0 {
		return nil, false, io.EOF
	}
	rest := p.contigs[0][p.done:]
	if len(rest) > p.size {
		p.done += p.size
		return rest[:p.size], true, nil
	}
	p.contigs, p.done = p.contigs[1:], 0
	return rest, false, nil
}

func contigsOf(contigs ...[]byte) *pieces { return &pieces{contigs: contigs, size: 1001} }

type protein struct {
	Gene
	residues string
}

// stop is the same for two versions of a gene that differ only in their start.
func (g Gene) stop() Gene {
	if g.Reverse {
		g.End = 0
	} else {
		g.Start = 0
	}
	return g
}

func readAll(p *Proteins) (all []protein) {
	defer p.Close()
	for {
		residues, _, err := p.Next()
		if err != nil {
			return all
		}
		all = append(all, protein{p.Gene(), string(residues)})
	}
}

func mustFind(t testing.TB, code int, contigs ...[]byte) (*Proteins, []protein) {
	t.Helper()
	p, err := Find(t.Context(), contigsOf(contigs...), code)
	if err != nil {
		t.Fatal(err)
	}
	return p, readAll(p)
}

func sameResidues(a, b []protein) bool {
	return slices.EqualFunc(a, b, func(a, b protein) bool { return a.residues == b.residues })
}

func reverseComplement(dna []byte) []byte {
	out := bytes.Clone(dna)
	slices.Reverse(out)
	for i, letter := range out {
		if at := strings.IndexByte("ACGT", letter); at >= 0 {
			out[i] = "TGCA"[at]
		}
	}
	return out
}

// translate states the genetic codes apart from the package's tables: the standard one
// in alphabetical order, and how each of the others differs.
func translate(codon string, code int) byte {
	const standard = "KNKNTTTTRSRSIIMIQHQHPPPPRRRRLLLLEDEDAAAAGGGGVVVV*Y*YSSSS*CWCLFLF"
	switch {
	case codon == "TGA" && code == 4:
		return 'W'
	case codon == "TGA" && code == 25:
		return 'G'
	case codon == "TAG" && code == 15:
		return 'Q'
	case codon == "TAG" && code == 16:
		return 'L'
	}
	index := 0
	for _, letter := range []byte(codon) {
		base := strings.IndexByte("ACGT", letter)
		if base < 0 {
			return 'X'
		}
		index = 4*index + base
	}
	return standard[index]
}

// generate returns a contig and its genes. GC is the percentage between genes, and
// synonymous codons lean the same way.
func generate(seed uint64, count, gc, code int) (dna []byte, genes []protein) {
	random := rand.New(rand.NewPCG(seed, 1))
	bases := func(n int) (s []byte) {
		for range n {
			pair := "AT"
			if random.IntN(100) < gc {
				pair = "CG"
			}
			s = append(s, pair[random.IntN(2)])
		}
		return s
	}
	var synonyms [256][]string
	for range 5000 {
		codon := string(bases(3))
		aminoAcid := translate(codon, code)
		synonyms[aminoAcid] = append(synonyms[aminoAcid], codon)
	}
	var aminoAcids []byte
	for aminoAcid, n := range aminoAcidFrequency {
		aminoAcids = append(aminoAcids, bytes.Repeat([]byte{byte(aminoAcid)}, int(n))...)
	}
	for range count {
		residues := []byte("M")
		for range 100 + random.IntN(400) {
			residues = append(residues, aminoAcids[random.IntN(len(aminoAcids))])
		}
		unit := slices.Concat(bases(30+random.IntN(100)), []byte("AAGGAGG"), bases(7))
		g := Gene{Contig: 1, Start: len(dna) + len(unit) + 1, Reverse: random.IntN(2) == 0}
		for _, aminoAcid := range append(residues, '*') {
			unit = append(unit, synonyms[aminoAcid][random.IntN(len(synonyms[aminoAcid]))]...)
		}
		if g.Reverse {
			g.Start, unit = len(dna)+1, reverseComplement(unit)
		}
		g.End = g.Start + 3*len(residues) + 2
		dna, genes = append(dna, unit...), append(genes, protein{g, string(residues)})
	}
	return append(dna, bases(50)...), genes
}

// checkPlaces fails unless each protein is the translation of the place given for it.
func checkPlaces(t testing.TB, found []protein, code int, contigs ...[]byte) {
	t.Helper()
	for _, p := range found {
		dna := contigs[p.Contig-1][p.Start-1 : p.End]
		if p.Reverse {
			dna = reverseComplement(dna)
		}
		var want []byte
		for codon := range slices.Chunk(dna, 3) {
			want = append(want, translate(string(codon), code))
		}
		if p.residues[0] == 'M' && string(dna[1:3]) == "TG" && dna[0] != 'C' {
			want[0] = 'M'
		}
		if string(bytes.TrimSuffix(want, []byte("*"))) != p.residues || len(dna)%3 != 0 || strings.Contains(p.residues, "*") {
			t.Fatalf("%+v is\n%s, but its bases give\n%s", p.Gene, p.residues, want)
		}
	}
}
