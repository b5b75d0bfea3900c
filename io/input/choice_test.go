package input

import (
	"fmt"
	"testing"
)

func choosing(r Request, extensions string, patterns ...string) Request {
	if r.Omit = patterns; extensions != "" {
		r.Only = []string{extensions}
	}
	return r
}

func TestOneLineSaysWhatWasPassedOver(t *testing.T) {
	root := inTree(t, "in/A.faa", "in/B.fasta", "in/C.aa", "in/D.fasta.txt", "in/.hidden", "in/E.aa -> C.aa")
	expect(t, root, fastaIn("in"), "in/A.faa = A", "in/B.fasta = B",
		"warning: took the .faa and .fasta files, and passed over 3 files with other extensions (C.aa, E.aa, D.fasta.txt); "+
			"to choose differently, list the extensions to take with --extension")
	expect(t, root, choosing(fastaIn("in", "in/D.fasta.txt"), "", "E.*", "C.*"), "in/A.faa = A", "in/B.fasta = B", "in/D.fasta.txt = D.fasta.txt",
		`warning: passed over 1 match for --exclude "E.*" and 1 match for --exclude "C.*"`)

	files := []string{"a.faa", "1.gff", "2.gff", "3.GFF.gz", "line\nbreak.0"}
	for i := range 20 {
		files = append(files, fmt.Sprint("x.", i+10))
	}
	root = inTree(t, files...)
	expect(t, root, fastaIn("."), "a.faa = a",
		"warning: 24 files with other extensions (3 like 1.gff, line%0Abreak.0, x.10, x.11, x.12, x.13, x.14, x.15, x.16, x.17, and 12 more)")
}

func TestExtensionReplacesTheUsualOnesInFolders(t *testing.T) {
	root := inTree(t, "in/A.faa", "in/B.AA.gz", "in/C.fasta.txt", "other.fna")
	for _, list := range []string{"aa,fasta.txt", ".AA, .txt, *.fasta.txt", "txt fasta.txt aa.gz"} {
		expect(t, root, choosing(fastaIn("in", "other.fna"), list), "in/B.AA.gz = B", "in/C.fasta.txt = C", "other.fna = other",
			"warning: passed over 1 file with another extension (A.faa)")
	}
	expect(t, root, choosing(Request{Paths: []string{"in"}}, "gz"), "in/B.AA.gz = B.AA", "warning: passed over 2 files")
	expect(t, root, choosing(fastaIn("in"), "fna"), "problem: in: the folder has no files ending in .fna (", "warning: passed over 3 files")
	expect(t, root, choosing(fastaIn("in"), ","), "error: --extension is empty")
	expect(t, root, choosing(fastaIn("in"), "f*a"), "error: patterns are for --exclude")
}

func TestExtensionSettlesACVTreeName(t *testing.T) {
	root := inTree(t, "g/a.faa", "g/a.ffn")
	r := choosing(listOf(t, "list", "a\n"), "ffn")
	r.ListDir = "g"
	expect(t, root, r, "g/a.ffn = a")
}

func TestExcludeLeavesOutFilesAndFolders(t *testing.T) {
	root := inTree(t, "d/a.faa", "d/old/b[1].faa.gz")
	for _, pattern := range []string{"old", "old/", "b*", "*.gz", "b*.faa", "b[1].faa", `b\[1].faa.gz`, "[!ado]*", "old/*", "./d/old", "../*/d/old", root + "/d/old"} {
		expect(t, root, choosing(fastaIn("d"), "", pattern), "d/a.faa = a", "warning: passed over 1 match for --exclude")
	}
	for _, pattern := range []string{"b", "OLD", "/old", "d/b*"} {
		expect(t, root, choosing(fastaIn("d"), "", pattern), "d/a.faa = a", "d/old/b[1].faa.gz = b[1]", "warning: matches nothing in d;")
	}
	expect(t, root, choosing(fastaIn("d/a.faa", "d/old", "d/old/b[1].faa.gz"), "", "b*"), "d/a.faa = a", "warning: passed over 2 matches")
	expect(t, root, choosing(listOf(t, "list", "d/a.faa\nd/old\nd/oldest.faa\n"), "", "old*"), "d/a.faa = a", "warning: passed over 2 matches")
	expect(t, root, choosing(fastaIn("d"), "", "x*[a"), "error: is not a shell pattern")
	expect(t, root, choosing(fastaIn("d"), "", ""), "error: names nothing")
}
