package matrix

import (
	"bytes"
	"compress/gzip"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
	"golang.org/x/text/encoding/unicode"

	"allpairs/internal/sys/npy"
)

func save(t testing.TB, text string) string {
	path := filepath.Join(t.TempDir(), "saved")
	check(t, os.WriteFile(path, []byte(text), 0o666))
	return path
}

func three(labels ...string) whole {
	return whole{Layout{Rows: labels, Symmetric: true}, []float64{0, .25, .5, .25, 0, .125, .5, .125, 0}}
}

const cleanTable = "\ta\tb\tc\na\t0\t0.25\t0.5\nb\t0.25\t0\t0.125\nc\t0.5\t0.125\t0\n"

func changed(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(cleanTable) }

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write([]byte(text))
	w.Close()
	return b.String()
}

func savedForms() map[string]string {
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(changed("\n", "\r\n"))
	return map[string]string{
		"clean":               cleanTable,
		"byte-order mark":     "\ufeff" + cleanTable,
		"UTF-16":              utf16,
		"CR":                  changed("\n", "\r"),
		"no final newline":    strings.TrimSuffix(cleanTable, "\n"),
		"gzip":                gzipped(cleanTable),
		"commas":              changed("\t", ","),
		"commas and spaces":   changed("\t", ", "),
		"decimal commas":      changed("\t", ";", ".", ","),
		"quoted commas":       ",a,b,c\na,0,\"0,25\",\"0,5\"\nb,\"0,25\",0,\"0,125\"\nc,\"0,5\",\"0,125\",0\n",
		"named corner":        "genome" + cleanTable,
		"no corner":           cleanTable[1:],
		"write.csv":           `""` + changed("\t", ",", "a", `"a"`, "b", `"b"`, "c", `"c"`),
		"write.table":         changed("\t", " ", "a", `"a"`, "b", `"b"`, "c", `"c"`)[1:],
		"mash dist -t":        "#query" + cleanTable,
		"padded":              changed("\n", "\t\t\n\t\t\t\t\t\n"),
		"title":               "Distances, k = 6,,\n\n" + changed("\t", ","),
		"comments":            "# made by hand\n" + changed("\nb", "\n# note\nb"),
		"exponents":           changed("0.25", "2.5E-01", "0.5", "+.5", "\t0\n", "\t-0\n"),
		"sorted rows":         "\tc\ta\tb\na\t0.5\t0\t0.25\nb\t0.125\t0.25\t0\nc\t0\t0.5\t0.125\n",
		"lower half":          ",a,b,c\na,,,\nb,0.25,,\nc,0.5,0.125,\n",
		"lower half, ragged":  ",a,b,c\na,0\nb,0.25,0\nc,0.5,0.125,0\n",
		"upper half":          ",a,b,c\na,-,0.25,0.5\nb,,-,0.125\nc,,,-\n",
		"header only":         "a,b,c\n0,0.25,0.5\n0.25,0,0.125\n0.5,0.125,0\n",
		"labels only":         cleanTable[len("\ta\tb\tc\n"):],
		"lower half, NA":      ",a,b,c\na,0,NA,NA\nb,0.25,0,NA\nc,0.5,0.125,0\n",
		"upper half, zeros":   ",a,b,c\na,0,0.25,0.5\nb,0,0,0.125\nc,0,0,0\n",
		"lower half, trimmed": "      a     b\nb 0.250\nc 0.500 0.125\n",
		"upper half, trimmed": ",b,c\na,0.25,0.5\nb,,0.125\n",
		"lower half, labels":  "a\nb 0.25\nc 0.5 0.125\n",
		"other column labels": changed("\ta\tb\tc", "\ta:1\tb:1\tc:1"),
		"numbered rows":       changed("\na", "\n0", "\nb", "\n1", "\nc", "\n2"),
		"PHYLIP, zeros":       "3\na 0 0 0\nb 0.25 0 0\nc 0.5 0.125 0\n",
		"PHYLIP, and another": "3\na\nb 0.25\nc 0.5 0.125\n\n3\na\nb 1\nc 2 3\n",
		"pairs, long header":  "x,y,dist,name\na,b,0.25,p\na,c,0.5,q\nb,c,0.125,r\n",
		"pairs, numbered":     ",level_0,level_1,0\n1,a,b,0.25\n2,a,c,0.5\n5,b,c,0.125\n",
		"PHYLIP":              "    3\na 0 0.25 0.5\nb 0.25 0 0.125\nc 0.5 0.125 0\n",
		"PHYLIP, wrapped":     "3\na 0 0.25\n 0.5\nb\n0.25 0 0.125\nc 0.5\n0.125\n0\n",
		"PHYLIP, lower":       "3\na\nb 0.25\nc 0.5\n  0.125\n",
		"PHYLIP, diagonal":    "3\na 0.000000\nb 0.250000 0.000000\nc 0.500000 0.125000 0.000000\n",
		"PHYLIP, upper":       "3\na 0.25 0.5\nb 0.125\nc\n",
		"PHYLIP, spreadsheet": "3,,,\r\na,0,0.25,0.5\r\nb,0.25,0,0.125\r\nc,0.5,0.125,0\r\n",
		"mash, spreadsheet":   ";3;\na;;\nb;0,25;\nc;0,5;0,125\n",
		"mash triangle":       "\t3\na\nb\t0.25\nc\t0.5\t0.125\n",
		"CVTree 3, text": "3\na 0.0000000000 0.2500000000 0.5000000000 \nb 0.2500000000 0.0000000000 0.1250000000 \n" +
			"c 0.5000000000 0.1250000000 0.0000000000 \n",
		"CVTree 3, binary": gzipped("3\na\nb\nc\n" + string(npy.AppendValues(nil, []float64{.25, .5, .125}))),
		"pairs":            "a\tb\t0.25\na\tc\t0.5\nc\tb\t0.125\n",
		"pairs, titled":    "My pairs\n\na\tb\t0.25\na\tc\t0.5\nc\tb\t0.125\n",
		"pairs, headed":    "from,to,distance\na,b,0.25\na,c,0.5\nb,c,0.125\nc,b,0.125\n",
		"pairs, and more":  "a\tb\t0.25\t0\t8/10\na\tc\t0.5\t0\t6/10\nb\tc\t0.125\t0\t9/10\n",
	}
}

func TestSavedForms(t *testing.T) {
	for name, text := range savedForms() {
		t.Run(name, func(t *testing.T) {
			got, err := load(save(t, text))
			check(t, err)
			wantSame(t, got, three("a", "b", "c"))
		})
	}
}

func TestLabelsOfOtherPrograms(t *testing.T) {
	for text, want := range map[string]whole{
		"3\nE. coli 1 0 0.25 0.5\nSalmonella0.25 0 0.125\nB. sub    0.5 0.125 0\n": three("E. coli 1", "Salmonella", "B. sub"),
		"3\nStrain 1  \nStrain 2  0.25\nStrain 3  0.5 0.125\n":                     three("Strain 1", "Strain 2", "Strain 3"),
		"3\nA 1       \nB 2       0.25\nC 3       0.5 0.125\n":                     three("A 1", "B 2", "C 3"),
		"\t3\nmy genomes/a 1\nb 2\t0.25\n[3 seqs] c\r [...]\t0.5\t0.125\n":         three("my genomes/a 1", "b 2", "[3 seqs] c\r [...]"),
		"3\nE.  coli  \nB         0.25\nC         0.5 0.125\n":                     three("E.  coli", "B", "C"),
		"\n0 0.25 0.5\n0.25 0 0.125\n0.5 0.125 0\n":                                three("0", "1", "2"),
		"7,8,9\n0,0.25,0.5\n0.25,0,0.125\n0.5,0.125,0\n":                           three("7", "8", "9"),
		"7 8 0.25 0 5/9\n7 9 0.5 0 5/9\n8 9 0.125 0 5/9\n":                         three("7", "8", "9"),
		"3\n1\n2 0.25\n3 0.5 0.125\n":                                              three("1", "2", "3"),
		"0.0 0.25 0.5\n0.25 0.0 0.125\n0.5 0.125 0.0\n":                            three("0", "1", "2"),
		"1 2 3\n1 0 0.25 0.5\n2 0.25 0 0.125\n3 0.5 0.125 0\n":                     three("1", "2", "3"),
		"id,1,2,3\n1,0,0.25,0.5\n2,0.25,0,0.125\n3,0.5,0.125,0\n":                  three("1", "2", "3"),
		"1\t2\t0.25\n1\t3\t0.5\n2\t3\t0.125\n":                                     three("1", "2", "3"),
		changed("\t", ",", "a", `"x,y"`, "b", "p;q"):                               three("x,y", "p;q", "c"),
		changed("\t", ",", "0.5", ""):                                              three("a", "b", "c").with(0, 2, math.NaN()),
	} {
		t.Run("", func(t *testing.T) {
			got, err := load(save(t, text))
			check(t, err)
			wantSame(t, got, want)
		})
	}
}

// R writes no corner cell, so the header of one column looks like a title.
func TestOneColumn(t *testing.T) {
	column := func(label string, values ...float64) whole {
		return whole{Layout{Rows: []string{"a", "b"}, Cols: []string{label}}, values}
	}
	for text, want := range map[string]whole{
		"\"ref 1\"\n\"a\" 10\n\"b\" 29\n": column("ref 1", 10, 29),
		"ref\na\t0\nb\t0.5\n":             column("ref", 0, .5),
		"ref\na\t0.25\nb\t0.5\n":          column("ref", .25, .5),
		"Title\nid,ref\na,10\nb,29\n":     column("ref", 10, 29),
		"Title\n,7\na,10\nb,29\n":         column("7", 10, 29),
		"Title\n\nid,7\na,10\nb,29\n":     column("7", 10, 29),
		"Title\n0,0.5\n0.5,0\n":           {Layout{Rows: numbered(2), Symmetric: true}, []float64{0, .5, .5, 0}},
	} {
		t.Run("", func(t *testing.T) {
			got, err := load(save(t, text))
			check(t, err)
			wantSame(t, got, want)
		})
	}
}

func TestFaultsAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"\n \n":                                    "the file is empty",
		">seq 1\nACGT\n":                           "not a matrix",
		"a\tb\t#VALUE!\na\tc\t0.5\nb\tc\t0.1\n":    `line 1: "#VALUE!" is not a number`,
		"PK\x03\x04":                               "workbook",
		changed("b\t0.25", "b\t0.2x"):              `line 3: "0.2x" is not a number`,
		changed("0.125", "12.5%"):                  `line 3: "12.5%" is not a number`,
		changed("\t0\t0.125", "\t0.125"):           "line 3: the row has 2 values, for 3 columns",
		changed("\t0\t0.125", "\t0\t0.125\t1"):     "line 3: the row has 4 values, for 3 columns",
		changed("\nc", "\nb"):                      `rows 2 and 3 are both labelled "b"`,
		changed("\nc", "\n"):                       "line 4: the row has no label",
		changed("\tb", "\t"):                       "line 1: column 2 has no label",
		changed("\nb", "\n\"b"):                    "line 3: a quote is never closed",
		changed("0.125", "0,125"):                  `line 3: "0,125" has a decimal comma, but line 2 has a point`,
		"\ta\tb\na\t0\t1,234\nb\t1,234\t0\n":       `line 2: the comma in "1,234" may mark decimals or thousands`,
		"a\t0\t0.25\t0.5\nb\t0.25\t0\t0.125\n":     "line 1 has values where the labels",
		gzipped(cleanTable)[:40]:                   "truncated",
		"3\na 0 0.25 0.5\nb 0.25 0 0.125\n":        "ends after 2 of its 3 rows",
		"3\na 0 0.25 0.5\nb 0.25 0\nc 0.5 0.1 0\n": `line 3: the row of "b" has 2 values, and should have 3`,
		"2\na\nb 0.25\nc 0.5 0.125\n":              "line 4: the file has more than the 2 rows",
		"2\na 0 1\na 1 0\n":                        `both labelled "a"`,
		"query,match,dist\n11,12,0.5\n12,13,0.25\n13,14,0.5\n14,11,0.1\n": "ambiguous",
		"11 21 98.5 30 40\n12 22 97.25 31 40\n13 23 99 35 41\n":           "ambiguous",
		"10\n40 45\n50 55 20\n":                            "line 1 is taken for the number of rows",
		"1,2,10\n1,3,40\n2,3,45\n":                         "ambiguous",
		"x,md5,y,d\na,f0,b,0.1\na,f0,c,0.2\n":              `line 2: "b" is not a number; if this is a list of pairs, name its columns with --columns`,
		"id,name,a,b\na,x,0,1\nb,y,1,0\n":                  "column 2 has labels where a table has values",
		"id,a,b,note\na,0,1,x\nb,1,0,y\n":                  `line 2: "x" is not a number`,
		"a,b,c\n0,0.25,0.5\n0.25,0,0.125\n":                "the first column has values where the labels",
		"a,b,c\n0,0.25,0.5\n0.25,0,0.125\n#REF!,0.125,0\n": `line 4: "#REF!" is not a number`,
		"1,2,#REF!\n1,3,0.5\n1,4,0.5\n2,3,0.1\n":           `line 1: "#REF!" is not a number`,
		"999999999999\na 0 1\n":                            "should have 999999999999",
		"a\tb\t0.25\na\tc\t1\na\tb\t0.5\n":                 `line 3: "a" and "b" have had another value`,
	} {
		path := save(t, text)
		if m, err := load(path); err == nil || !strings.Contains(err.Error(), want) || !strings.HasPrefix(err.Error(), path) {
			t.Errorf("%q gave %v, %v; want %s", text, m, err, want)
		}
	}
}

func TestAssumptionsAreNoted(t *testing.T) {
	for text, want := range map[string]string{
		cleanTable[:strings.Index(cleanTable, "\nc")]: `"c" has a column and no row`,
		cleanTable + "Total\t1\t1\t1\n":               `"Total" has a row and no column`,
		changed("\ta\tb\tc", "\tA\tB\tC"):             `column "A" and row "a" are both read as "a"`,
		savedForms()["lower half, NA"]:                "every value above the diagonal is NA",
		savedForms()["upper half, zeros"]:             "every value below the diagonal is 0",
		savedForms()["PHYLIP, and another"]:           "another matrix begins on line 6",
		savedForms()["pairs, long header"]:            `the values are those under "dist"`,
		"id,x,y\n7,1,2\n8,3,4\n":                      `the numbers under "id" are read as the labels`,
		"a,1,2\nb,3,4\nc,5,6\n":                       `the numbers after "a" are read as the labels of the columns`,
		"1 2 30\n2 3 40\n3 4 50\n4 1 60\n":            "give --layout pairs",
		"x,y,0\na,b,1\na,c,2\nb,c,3\n":                "line 1 is read as a header",
		"0 0.5\n0.5 0\n":                              "numbered from 0",
		"a\tb\t0.25\nb\tc\t0.5\n":                     "lacks 1 pairs",
	} {
		r, err := Open(save(t, text))
		check(t, err)
		if r.Close(); len(r.Notes) != 1 || !strings.Contains(r.Notes[0], want) {
			t.Errorf("%q: the notes are %q", text, r.Notes)
		}
	}
}

// Whatever Open accepts, it can read to the end.
func TestDamageNeverCrashes(t *testing.T) {
	path := save(t, "")
	forms := savedForms()
	forms["npy"] = string(npy.AppendValues(npy.AppendHeader(nil, "3,"), []float64{.25, .5, .125}))
	for _, text := range forms {
		random := rand.New(rand.NewPCG(uint64(len(text)), 1))
		for range 25 {
			const litter = "\t\n\r,;\"# 09.a\x00"
			at := random.IntN(len(text))
			damaged := text[:at] + string(litter[random.IntN(len(litter))]) + text[min(len(text), at+random.IntN(1<<random.IntN(7))):]
			check(t, os.WriteFile(path, []byte(damaged), 0o666))
			r, err := Open(path)
			if err != nil {
				continue
			}
			if m, err := drain(r); err != nil || len(m.values) != len(m.Rows)*len(m.Columns()) || len(m.values) == 0 {
				t.Errorf("%q gave %v, %v", damaged, m, err)
			}
		}
	}
}

func TestPipe(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, unix.Mkfifo(path, 0o666))
	go os.WriteFile(path, []byte(savedForms()["mash triangle"]), 0o666)
	got, err := load(path)
	check(t, err)
	wantSame(t, got, three("a", "b", "c"))
}

// pipeOf feeds a pipe with copies of a text, until its reader closes it.
func pipeOf(t *testing.T, text string, copies int) string {
	path := filepath.Join(t.TempDir(), "pipe")
	check(t, unix.Mkfifo(path, 0o666))
	go func() {
		pipe, err := os.OpenFile(path, os.O_WRONLY, 0)
		for ; err == nil && copies > 0; copies-- {
			_, err = pipe.WriteString(text)
		}
		pipe.Close()
	}()
	return path
}

func TestPipeHasALimit(t *testing.T) {
	pairs := strings.Repeat("a\tb\t0.5\n", 1<<17) // 1 MiB
	for _, c := range []struct {
		text   string
		copies int
		want   string
	}{
		{pairs, 2, ""},
		{pairs, math.MaxInt, "at most 2.0 MiB; save the matrix as a file"},
		{strings.Repeat("ACGT\n", 1000), math.MaxInt, "not a matrix"},
	} {
		r := &Reader{ctx: t.Context(), path: pipeOf(t, c.text, c.copies)}
		err := r.savePipe(2 << 20)
		if r.Close(); (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%d of %.8q gave %v, not %s", c.copies, c.text, err, c.want)
		}
	}
}

// A long line comes in many reads. Spoiling those that were searched shows any second search.
func TestALineIsSearchedOnce(t *testing.T) {
	for _, before := range []string{"", "first\n"} {
		split, line := splitLines(), []byte("abcdef\n")
		split([]byte(before), false)
		split(line[:3], false)
		line[0] = '\n'
		if length, _, _ := split(line, false); length != len(line) {
			t.Errorf("the line has %d bytes", length)
		}
	}
}

func TestTemporaryFolder(t *testing.T) {
	square, triangle, dir := save(t, cleanTable), save(t, savedForms()["mash triangle"]), t.TempDir()
	t.Setenv("TMPDIR", dir)
	r, err := Open(triangle)
	check(t, err)
	defer r.Close()
	if left := listing(t, dir); left != nil {
		t.Errorf("a kill would leave %q", left)
	}
	t.Setenv("TMPDIR", filepath.Join(dir, "missing"))
	if _, err := load(triangle); !errors.Is(err, ErrTemporary) {
		t.Errorf("got %v", err)
	}
	_, err = load(square)
	check(t, err)
}

func TestPartialMatrix(t *testing.T) {
	dir, m := t.TempDir(), three("a", "b", "c").with(0, 1, Failed()).with(0, 2, math.NaN())
	sink, err := CreatePartial(dir, m.Layout)
	check(t, err)
	check(t, errors.Join(sink.WriteRows(m.values), sink.Commit()))
	if _, err := Open(dir); err == nil {
		t.Error("a partial matrix passed for the folder's matrix")
	}
	got, err := load(filepath.Join(dir, PartialFile))
	check(t, err)
	if wantSame(t, got, m); !IsFailed(got.values[1]) || IsFailed(got.values[2]) {
		t.Error("FAILED and NA were mixed up")
	}
}
