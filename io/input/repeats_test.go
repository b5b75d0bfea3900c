package input

import (
	"slices"
	"strings"
	"testing"
)

// TestFollowingTheAdviceLeavesOneFileForEachGenome uses the file names of each source.
func TestFollowingTheAdviceLeavesOneFileForEachGenome(t *testing.T) {
	const ftp = "g/GCF_000005845.2_ASM584v2"
	for source, c := range map[string]struct {
		files     []string
		extension string
		want      string
	}{
		"NCBI Datasets": {[]string{ftp + "_genomic.fna", "g/cds_from_genomic.fna", "g/rna.fna", "g/protein.faa", "g/genomic.gff"}, "fna", ftp + "_genomic.fna"},
		"NCBI FTP, DNA": {[]string{
			ftp + "_genomic.fna.gz", ftp + "_cds_from_genomic.fna.gz", ftp + "_rna_from_genomic.fna.gz", ftp + "_rna.fna.gz", ftp + "_protein.faa.gz",
			ftp + "_assembly_structure/Primary_Assembly/assembled_chromosomes/FASTA/chr1.fna.gz",
		}, "fna", ftp + "_genomic.fna.gz"},
		"NCBI FTP, protein": {[]string{ftp + "_genomic.fna.gz", ftp + "_protein.faa.gz", ftp + "_translated_cds.faa.gz"}, "faa", ftp + "_protein.faa.gz"},
		"Bakta":             {[]string{"g/A.faa", "g/A.ffn", "g/A.fna", "g/A.hypotheticals.faa", "g/A.hypotheticals.tsv"}, "", "g/A.faa"},
		"Prokka":            {[]string{"g/A.faa", "g/A.ffn", "g/A.fna", "g/A.fsa", "g/A.gbk"}, "", "g/A.faa"},
		"Prokka's DNA":      {[]string{"g/A.ffn", "g/A.fna", "g/A.fsa"}, "", "g/A.fna"},
	} {
		root := inTree(t, c.files...)
		r := choosing(fastaIn("."), c.extension)
		first, err := Find(r)
		check(t, err)
		advice := slices.DeleteFunc(first.Warnings, func(w string) bool { return strings.Contains(w, "passed over") })
		words := strings.Fields(strings.Join(advice, " "))
		for i, word := range words {
			if word == "--exclude" {
				r.Omit = append(r.Omit, strings.Trim(words[i+1], "'"))
			} else if word == "--extension" {
				r.Only = append(r.Only, words[i+1])
			}
		}
		second, err := Find(r)
		if err != nil || len(second.Files) != 1 || second.Files[0].Path != root+"/"+c.want || len(second.Warnings) != 1 {
			t.Errorf("%s: after %q, got %+v, %v", source, advice, second, err)
		}
	}
}

func TestCompanionsAreNamedOnlyBesideAGenome(t *testing.T) {
	root := inTree(t, "A/A.faa", "A/A.hypotheticals.faa", "B/cds_from_genomic.fna", "C/phage.fna", "C/virus_rna.fna")
	expect(t, root, fastaIn("A"), "A/A.faa = A", "A/A.hypotheticals.faa = A.hypotheticals", "warning: of their own: A/A.hypotheticals.faa; to leave")
	expect(t, root, fastaIn("B", "C"), "B/cds_from_genomic.fna = cds_from_genomic", "C/phage.fna = phage", "C/virus_rna.fna = virus_rna")
}

func TestTheAdviceAlsoSuitsNamedFiles(t *testing.T) {
	files := []string{"g/A_genomic.fna", "g/A_assembly_structure/Primary_Assembly/assembled_chromosomes/FASTA/chr1.fna"}
	root := inTree(t, files...)
	const pattern = "*_assembly_structure/*/*/*/*"
	expect(t, root, fastaIn(files...), files[0]+" = A_genomic", files[1]+" = chr1", "warning: add --exclude '"+pattern+"'")
	expect(t, root, choosing(fastaIn(files...), "", pattern), files[0]+" = A_genomic", "warning: passed over 1 match")
}
