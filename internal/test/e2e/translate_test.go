package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// An annotatedContig is DNA, and the proteins of its genes.
type annotatedContig struct {
	id, dna  string
	proteins []string
}

// strainContigs returns two contigs of a strain. All strains have the same genes, with their own substitutions.
func strainContigs(strain int) (contigs []annotatedContig) {
	const residues = "AAAALLLLGGGVVVEEESSIIIKKRRDDTTPPNNQFYMHWC"
	codons := map[byte]string{'A': "GCT", 'L': "CTG", 'G': "GGT", 'V': "GTT", 'E': "GAA", 'S': "TCT", 'I': "ATT", 'K': "AAA", 'R': "CGT", 'D': "GAT",
		'T': "ACT", 'P': "CCG", 'N': "AAT", 'Q': "CAA", 'F': "TTT", 'Y': "TAT", 'M': "ATG", 'H': "CAT", 'W': "TGG", 'C': "TGT"}
	shared, own := rand.New(rand.NewPCG(1, 0)), rand.New(rand.NewPCG(2, uint64(strain)))
	for number := range 2 {
		c := annotatedContig{id: fmt.Sprintf("S%dC%d", strain, number)}
		for range 6 {
			protein, gene := "M", "ATG"
			for range 200 {
				residue := residues[shared.IntN(len(residues))]
				if own.IntN(20) == 0 {
					residue = residues[own.IntN(len(residues))]
				}
				protein, gene = protein+string(residue), gene+codons[residue]
			}
			c.dna += "TTAATTAATTAATTAAGGAGGTTTAATT" + gene + "TAA"
			c.proteins = append(c.proteins, protein)
		}
		contigs = append(contigs, c)
	}
	return contigs
}

func otherStrand(dna string) string {
	bases := []byte(strings.NewReplacer("A", "T", "C", "G", "G", "C", "T", "A").Replace(dna))
	slices.Reverse(bases)
	return string(bases)
}

func contigsAsFASTA(contigs ...annotatedContig) (text string) {
	for _, c := range contigs {
		text += ">" + c.id + " a contig\n" + c.dna + "\n"
	}
	return text
}

func contigsAsGFF(contigs ...annotatedContig) string {
	return "##gff-version 3\n" + contigs[0].id + "\t.\tCDS\t29\t634\t.\t+\t0\tID=a\n##FASTA\n" + contigsAsFASTA(contigs...)
}

func contigsAsGenBank(translations bool, contigs ...annotatedContig) (text string) {
	for _, c := range contigs {
		text += fmt.Sprintf("LOCUS       name %d bp DNA\nACCESSION   %s\nVERSION     %[2]s.1\nFEATURES             Location/Qualifiers\n", len(c.dna), c.id)
		for _, protein := range c.proteins {
			if text += "     CDS             1..603\n"; translations {
				text += "                     /translation=\"" + protein + "\"\n"
			}
		}
		text += "ORIGIN\n        1 " + strings.ToLower(c.dna) + "\n//\n"
	}
	return text
}

func contigsAsProteins(contigs ...annotatedContig) (text string) {
	for _, c := range contigs {
		for i, protein := range c.proteins {
			text += fmt.Sprintf(">%s_%d\n%s\n", c.id, i, protein)
		}
	}
	return text
}

func TestTranslateWritesWhatRunCompares(t *testing.T) {
	a, b := strainContigs(1), strainContigs(2)
	files := map[string]string{
		"a.fna":         ">empty\n" + contigsAsFASTA(a...),
		"turned.fna":    contigsAsFASTA(annotatedContig{id: "x", dna: otherStrand(a[1].dna)}, a[0]),
		"bare.gbk":      contigsAsGenBank(false, a...),
		"features.gff3": contigsAsGFF(a...),
		"b.faa":         contigsAsProteins(b...),
		"annotated.gb":  contigsAsGenBank(true, b...),
	}
	dir := inputFolder(t, files)
	runIn(t, dir, 0, "--translate", "--extension", "fna,faa,gb,gbk,gff3")
	cells := readCells(t, dir, "out", "matrix.tsv")
	between := cells[[2]string{"a", "b"}]
	if d, err := strconv.ParseFloat(between, 64); err != nil || d < 0.01 || d > 0.45 {
		t.Errorf("two strains are at %q", between)
	}
	for _, same := range [][2]string{{"turned", "b"}, {"bare", "b"}, {"features", "b"}, {"a", "annotated"}} {
		if cells[same] != between {
			t.Errorf("%q are at %s, want %s", same, cells[same], between)
		}
	}

	proteins, logs := map[string]string{}, map[string]string{}
	for name := range files {
		r := testbed.Succeed(t, testbed.Allpairs(t, "translate", filepath.Join(dir, "in", name)))
		proteins[strings.TrimSuffix(name, filepath.Ext(name))+".faa"], logs[name] = r.Stdout, r.Stderr
	}
	again := inputFolder(t, proteins)
	runIn(t, again, 0)
	if got := readCells(t, again, "out", "matrix.tsv"); !maps.Equal(got, cells) {
		t.Errorf("the written proteins give %v, want %v", got, cells)
	}
	if proteins["b.faa"] != files["b.faa"] || !strings.Contains(proteins["annotated.faa"], ">S2C1.1_7\n"+b[1].proteins[0][:60]+"\n") {
		t.Errorf("given proteins became\n%s\nand\n%s", proteins["b.faa"], proteins["annotated.faa"])
	}
	for name, heading := range map[string]string{"a.faa": `>S1C0_\d+ S1C0:29-634\(\+\)`, "bare.faa": `S1C1\.1:29-634\(\+\)`, "turned.faa": `x:1-606\(-\)`} {
		if !regexp.MustCompile(heading).MatchString(proteins[name]) {
			t.Errorf("%s lacks %s:\n%s", name, heading, proteins[name])
		}
	}
	if want := "12 proteins, found with genetic code 11\n"; logs["a.fna"] != want {
		t.Errorf("the log is %q, want %q", logs["a.fna"], want)
	}
}

func TestSequenceFilesAndFlagsThatAreRefused(t *testing.T) {
	bare := annotatedContig{id: "bare", dna: strings.Repeat("TTAA", 30000)}
	dir := inputFolder(t, map[string]string{
		"a.gbk": contigsAsGenBank(true, strainContigs(1)...), "b.gff": contigsAsGFF(strainContigs(2)...),
		"part.gb": contigsAsGenBank(true, strainContigs(1)[0], bare), "sparse.gff": contigsAsGFF(strainContigs(1)[0], bare),
	})
	for line, want := range map[string]string{
		"run in -o out":                                     "add --extension gb,gbk,gff",
		"run in/a.gbk -o out":                               "add --per-record",
		"run in -o out --genetic-code 4":                    "goes with --translate",
		"run in -o out --translate --alphabet dna":          "leave out --alphabet",
		"run in -o out --translate --kernel vectors":        "--translate is for the cvtree kernel",
		"run in -o out --per-record --kernel vectors":       "--per-record is for the cvtree kernel",
		"run in -o out --per-record --exec true":            "--per-record is for the cvtree kernel",
		"run in/a.gbk in/b.gff in/part.gb -o o --translate": "only 1 of its 2 records have translations",
		"translate in/sparse.gff":                           "seem to be in genes",
		"translate in/a.gbk --genetic-code 99":              "--genetic-code is",
		"translate in/a.gbk in/b.gff":                       "one sequence file",
		"translate in":                                      "one regular file",
		"translate in/a.gbk -o in/a.gbk":                    "input",
		"translate in/a.gbk -o in/b.gff":                    "is a GFF3 file",
		"translate in/b.gff -o in/a.gbk":                    "is a GenBank file",
	} {
		cmd := testbed.Allpairs(t, strings.Fields(line)...)
		cmd.Dir = dir
		if r := testbed.Run(t, cmd); r.Status != 2 || r.Stdout != "" || !strings.Contains(r.Stderr, want) {
			t.Errorf("%s: status %d, want 2 and %q:\n%s", line, r.Status, want, r.Stderr)
		}
	}
}

func TestLabelsOfNamedGenBankAndGFFFiles(t *testing.T) {
	in := filepath.Join(inputFolder(t, map[string]string{"a.GBFF": contigsAsGenBank(false, strainContigs(1)...), "b.gff3": contigsAsGFF(strainContigs(2)...)}), "in")
	inputs := readRecord(t, runInto(t, t.TempDir(), filesIn(t, in)...)).Inputs
	if inputs[0].Label != "a" || inputs[1].Label != "b" {
		t.Errorf("the inputs are %+v", inputs)
	}
}

func TestTranslateDoesNotAppendToItsInput(t *testing.T) {
	text := contigsAsProteins(strainContigs(1)...)
	path := writeText(t, filepath.Join(t.TempDir(), "a.faa"), text)
	r := testbed.Run(t, testbed.Command(t, "sh", "-c", `"$0" translate "$1" >> "$1"`, testbed.Binary(t), path))
	if r.Status != 2 || readText(t, path) != text {
		t.Errorf("it gave %+v, and left\n%s", r, readText(t, path))
	}
}
