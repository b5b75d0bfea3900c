package input

import (
	"os"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"allpairs/io/internal/suffix"
)

func listOf(t *testing.T, path, text string) Request {
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return Request{List: path, Extensions: suffix.Fasta()}
}

func TestListsAsPeopleSaveThem(t *testing.T) {
	root := inTree(t, "z b.faa", "d/a.txt")
	const clean = "z b.faa\tE. coli \"K-12\"\nd/a.txt\n"
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	check(t, err)
	for _, text := range []string{
		clean, wide, "\ufeff" + clean, strings.TrimSpace(clean),
		strings.ReplaceAll(clean, "\n", "\r\n"),
		strings.ReplaceAll(clean, "\n", "\r"),
		strings.ReplaceAll(clean, "\n", "\t\t\n\t\t\n"),
		strings.ReplaceAll(clean, "\n", " \n\n\ufeff "),
		strings.ReplaceAll(clean, "\t", " \t\t "),
		strings.ReplaceAll(clean, "d/", root+"/d/"),
		"# strains\nPath\tLabel\n" + clean,
		`"z b.faa"` + "\t" + `"E. coli ""K-12"""` + "\n" + `"d/a.txt"` + "\t" + `""`,
		"My strains\n\t\nValues\nPath\tLabel\n" + strings.ReplaceAll(clean, "\t", "\t\t"),
		"label\tpath\nE. coli \"K-12\"\tz b.faa\n\td/a.txt\n",
		"file\tname\tremarks\nz b.faa\tE. coli \"K-12\"\tnew\n\t\t\nd/a.txt\t\told\n",
		"sep=;\r\nID;Sample;Path;\r\n1;\"E. coli \"\"K-12\"\"\";z b.faa;\r\n;;;\r\n2;;d/a.txt;\r\n",
		"path, label\nz b.faa, \"E. coli \"\"K-12\"\"\"\npath, label\nd/a.txt\n",
		string(pack(t, "gzip", []byte(clean))),
	} {
		expect(t, root, listOf(t, "list", text), `z b.faa = E. coli "K-12"`, "d/a.txt = a.txt")
	}
}

func TestListOnStandardInputFollowsPaths(t *testing.T) {
	root := inTree(t, "a.faa", "b.faa", "d/c.faa")
	defer func(usual *os.File) { os.Stdin = usual }(os.Stdin)
	const plain = "d\na.faa\n"
	for _, text := range []string{plain, string(pack(t, "gzip", []byte(plain)))} {
		r := listOf(t, "list", text)
		list, err := os.Open(r.List)
		check(t, err)
		os.Stdin, r.List, r.Paths = list, "-", []string{"b.faa"}
		expect(t, root, r, "b.faa = b", "d/c.faa = c", "a.faa = a")
		list.Close()
	}
}

func TestRelativePathsShareOneBase(t *testing.T) {
	root := inTree(t, "a.faa", "d/a.faa", "d/b.faa", "d/c.faa")
	expect(t, root, listOf(t, "d/list", "b.faa\nc.faa\n"), "d/b.faa = b", "d/c.faa = c")
	expect(t, root, listOf(t, "d/list", "d/b.faa\n"), "d/b.faa = b")
	expect(t, root, listOf(t, "d/list", "a.faa\nb.faa\n"), "a.faa = a",
		"problem: b.faa: no such file or directory (line 2 of the list)", "warning: also fit the list's own folder")
}

func TestAFolderAboveAHeadingIsNoTitle(t *testing.T) {
	root := inTree(t, "d/a.faa", "b.faa")
	expect(t, root, listOf(t, "list", "Title\nd\npath\tlabel\nb.faa\tBeta\n"), "d/a.faa = a", "b.faa = Beta")
}

func TestGivenLabelsStand(t *testing.T) {
	root := inTree(t, "d/a.faa", "d/b.faa")
	expect(t, root, listOf(t, "list", "d/a.faa\nd/b.faa\ta\n"), "d/a.faa = d/a", "d/b.faa = a")
	expect(t, root, listOf(t, "list", "d/a.faa\tx\nd/b.faa\tx\n"), `error: d/a.faa and d/b.faa both have the label "x"`)
}

func TestFaultyListsAreExplained(t *testing.T) {
	root := inTree(t, "d/a.faa")
	for text, want := range map[string]string{
		"\n# nothing\n":              "error: names no files",
		"path\n":                     "error: names no files",
		">a\nMKV\n":                  "error: line 1 is a FASTA header",
		"d/a.faa\x00d/b.faa\x00":     "error: line 1 has NUL bytes",
		"\r\nd/a.faa\ta\t4600000":    "error: line 2 has more than two columns",
		"\ta label with no path\n":   "problem: no such file",
		"d\tlabel":                   "error: line 1: d is a folder",
		strings.Repeat("a", 100_000): "error: line 1 is longer than the limit",
		"path,label\nd/a.faa,a,b":    "error: line 2 does not fit the heading",
		"label,path\nAlpha,":         "error: line 2 has no path",
		"gone.faa\npath,label":       "problem: gone.faa: no such file\nproblem: line 2",
		strings.Repeat("1.5\n", 21):  "problem: 1.5: no such file or directory (line 21 of the list list), and none of its other 20 names",
		"d/a.faa,label":              "problem: put a tab between",
		"d/a.faa label":              "problem: put a tab between",
		`d\a.faa`:                    `problem: not \`,
		"label\td/a.faa":             "problem: put the path first",
		"d/caf\xe9.faa":              "problem: accents must be encoded",
		"d/*.faa":                    "problem: does not expand",
		"d/a":                        "problem: add --list-dir",
	} {
		expect(t, root, listOf(t, "list", text), strings.Split(want, "\n")...)
	}
	wideTable := strings.Repeat(strings.Repeat("0.5,", 100)+"\n", 21)
	expect(t, root, listOf(t, "list", wideTable), "problem: none of its other 20 names exists; the line is too long for a path")
	expect(t, root, Request{List: "absent"}, "error: list absent: no such file")
	expect(t, root, Request{List: "d"}, "error: list d: is a directory")
}

// endless repeats its text, and counts the bytes.
type endless struct {
	line string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.line[e.read%len(e.line):])
	e.read += n
	return n, nil
}

func TestAnEndlessListMeetsALimit(t *testing.T) {
	const mostLines, mostBytes = 10_000, 2 << 20
	for _, line := range []string{strings.Repeat("\n", 4096), strings.Repeat("1\n", 2048), "#" + strings.Repeat("-", 4094) + "\n"} {
		list := &endless{line: line}
		_, err := readLines(list, mostLines, mostBytes)
		most := min(mostBytes, len(line)/strings.Count(line, "\n")*mostLines) + maxListLine
		if err == nil || !strings.Contains(err.Error(), "limit of 10,000 lines or 2 MiB") || list.read > most {
			t.Errorf("%.10q: %v after %d bytes", line, err, list.read)
		}
	}
}

func TestAListOfMostlyNumbersIsRefused(t *testing.T) {
	root := inTree(t, "a.faa")
	r := listOf(t, "list", "a.faa\n"+strings.Repeat("1.5\n", maxListBad+2))
	expect(t, root, r, `error: more than the limit of 100,000 of its paths cannot be used, such as "1.5"`)
	r.ListDir = "."
	expect(t, root, r, "error: more than the limit of 100,000")
}

func TestCVTreeLists(t *testing.T) {
	root := inTree(t, "g/a.faa", "g/a.txt", "g/a/", "g/b.1.faa.gz", "g/c.faa.xz", "g/sub/d.faa", "g/e.faa", "g/f.faa", "g/f.ffn")
	r := listOf(t, "list", "a  Alpha and more\r\nb.1,Beta\r\nc.faa\r\nsub/d\tD. melanogaster\r\ne.faa\r\nf\r\nnone\r\n")
	r.ListDir = "g"
	expect(t, root, r,
		"g/a.faa = Alpha", "g/b.1.faa.gz = Beta", "g/c.faa.xz = c", "g/sub/d.faa = D. melanogaster", "g/e.faa = e",
		"problem: line 6 of the list could mean f.faa or f.ffn", "problem: g/none: no such file",
		`warning: line 1 of the list has more than a name and a label, so "and more" is left out`)
	r = choosing(listOf(t, "list", "f\nnone\n"), "", "*.ffn", "none")
	r.ListDir = "g"
	expect(t, root, r, "g/f.faa = f", "warning: passed over")
	r = listOf(t, "list", strings.Repeat("none\n", 21))
	r.ListDir = "g"
	expect(t, root, r, "problem: none of its other 20 names")
	r.ListDir = "absent"
	expect(t, root, r, "error: its folder absent: no such file")
}
