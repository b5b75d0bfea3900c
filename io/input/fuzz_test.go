package input

import (
	"slices"
	"strings"
	"testing"
	"testing/iotest"
)

func FuzzPathList(f *testing.F) { fuzzList(f, false) }

func FuzzCVTreeList(f *testing.F) { fuzzList(f, true) }

// fuzzList checks that the rows do not depend on how reads divide the text or on
// the kind of line end, and that they come back when written as a spreadsheet would.
func fuzzList(f *testing.F, cvtree bool) {
	for _, seed := range []string{
		"z b.faa\tE. coli \"K-12\"\nd/a.txt\n", "\ufeff# strains\r\nPath\tLabel\r\n\r\na\t\t b \t\t\r\n", "a\rb\r\rc",
		"\"a \"\"1\"\"\"\t\"\"\n\"#b\"\t\"x\"\ty\tz", "a  Alpha and more\nb.1,Beta\n,\nsub/d\tD. melanogaster\n",
		"\xff\xfea\x00\r\x00\n\x00b\x00", ">a\nMKV\n", "a\x00b",
		"Title\n\nSample;note;path\n\"a;1\";;a.faa\n;x;b.faa\n;;\n", "label\tpath\n\ta.faa\n", "path,label\na,b,c\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		rows, err := parseList(strings.NewReader(text), cvtree)
		if err != nil || len(text) > maxListLine/4 {
			return
		}
		if slow, err := parseList(iotest.OneByteReader(strings.NewReader(text)), cvtree); err != nil || !slices.Equal(slow, rows) {
			t.Fatalf("%q gave %+v, but a byte at a time %+v, %v", text, rows, slow, err)
		}
		if isUTF16 := strings.HasPrefix(text, "\xff\xfe") || strings.HasPrefix(text, "\xfe\xff"); !isUTF16 {
			unix := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
			if got, err := parseList(strings.NewReader(unix), cvtree); err != nil || !slices.Equal(got, rows) {
				t.Fatalf("%q gave %+v, but with LF %+v, %v", text, rows, got, err)
			}
		}
		saved, line := "", 1
		lines, _ := readLines(strings.NewReader(text), maxListLines, maxListBytes)
		if _, found := findHeading(lines); found {
			return // its cells may hold tabs, which a list with no heading cannot
		}
		for _, r := range rows {
			if r.path == "" || r.line < line || strings.ContainsAny(r.path+r.label+r.rest, "\t\r\n\x00") {
				t.Fatalf("%q gave %+v", text, rows)
			}
			saved += strings.Repeat("\n", r.line-line)
			for _, cell := range []string{r.path, r.label, r.rest} {
				saved += `"` + strings.ReplaceAll(cell, `"`, `""`) + "\"\t"
			}
			saved, line = saved+"\n", r.line+1
		}
		if _, found := findHeading(strings.Split(saved, "\n")); found {
			return
		}
		if got, err := parseList(strings.NewReader(saved), cvtree); err != nil || !slices.Equal(got, rows) {
			t.Fatalf("%+v came back as %+v, %v", rows, got, err)
		}
	})
}
