package metadata

import (
	"encoding/binary"
	"errors"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"
)

func match(t *testing.T, text, idColumn string, labels ...string) (*Matched, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "table")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	table, err := Read(path, idColumn)
	if err != nil {
		return nil, err
	}
	return table.Match(labels)
}

// wantColumns compares with text such as "genus=A||B host=x|y|z".
func wantColumns(t *testing.T, want, text, idColumn string, labels ...string) *Matched {
	t.Helper()
	m, err := match(t, text, idColumn, labels...)
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, c := range m.Columns {
		got = append(got, c.Name+"="+strings.Join(c.Values, "|"))
	}
	if strings.Join(got, " ") != want {
		t.Errorf("got %q, want %q", got, want)
	}
	return m
}

func asUTF16(text string) string {
	data, _ := binary.Append(nil, binary.LittleEndian, utf16.Encode([]rune("\ufeff"+text)))
	return string(data)
}

func TestTablesAsProgramsSaveThem(t *testing.T) {
	for name, text := range map[string]string{
		"CSV":                  "id,name,host\ns1,\"E. coli, K-12\",Kühe\ns2,b,\n",
		"Excel, CSV UTF-8":     "\ufeffid,name,host,,\r\ns1,\"E. coli, K-12\",Kühe,,\r\ns2,b,#N/A,,\r\n,,,,\r\n",
		"Excel, semicolons":    "sep=;\r\nid;name;host\r\ns1;E. coli, K-12;Kühe\r\ns2;b;",
		"Excel, Unicode text":  asUTF16("id\tname\thost\r\ns1\t\"E. coli, K-12\"\tKühe\r\ns2\tb\t\r\n"),
		"Macintosh":            "id\tname\thost\rs1\tE. coli, K-12\tKühe\rs2\tb\r",
		"R, write.csv":         "\"\",\"id\",\"name\",\"host\"\n\"1\",\"s1\",\"E. coli, K-12\",\"Kühe\"\n\"2\",\"s2\",\"b\",NA\n",
		"R, write.table":       "\"name\"\t\"host\"\n\"s1\"\t\"E. coli, K-12\"\t\"Kühe\"\n\"s2\"\t\"b\"\tNA\n",
		"pandas":               ",id,name,host\n0,s1,\"E. coli, K-12\",Kühe\n1,s2,b,\n",
		"NCBI's summary":       "##  See README\n#id\tname\thost\ns1\tE. coli, K-12\tKühe\ns2\tb\tna\n",
		"typed":                "My strains\n\nid , name , host\n s1 , \"E. coli,  K-12\",Kühe\u00a0\n# to check\ns2, b\n",
		"from cell C2":         ",,My strains,,\n,,id,name,host\n,,s1,\"E. coli, K-12\",Kühe\n,,s2,b,\n",
		"QIIME 2":              "#SampleID\tname\thost\n#q2:types\tcategorical\tcategorical\ns1\tE. coli, K-12\tKühe\ns2\tb\t\n",
		"accents stored apart": "id,name,host\ns1,\"E. coli, K-12\",Ku\u0308he\ns2,b,\n",
		"joined with cat":      "#id\tname\thost\ns1\tE. coli, K-12\tKühe\n#id\tname\thost\ns2\tb\t\ns2\tb\t\n",
	} {
		t.Run(name, func(t *testing.T) {
			if m := wantColumns(t, "name=b|E. coli, K-12 host=|Kühe", text, "", "s2", "s1"); m.Notes != nil {
				t.Error(m.Notes)
			}
		})
	}
}

func TestIDsAndLineages(t *testing.T) {
	const coli, lineage = "GCF_000005845.2_ASM584v2_protein", "d__Bacteria;p__P;c__C;o__O;f__F;g__Escherichia;s__"
	for _, c := range []struct{ name, text, idColumn, labels, want string }{
		{"no prefix of a number", "id,g\ns1,a\n", "", "s10 s1", "g=|a"},
		{"accession", "id,g\nGCF_000005845.2,a\n", "", coli + " GCF_000005845.21", "g=a|"},
		{"ID without version", "id,g\nGCF_000005845,a\n", "", coli, "g=a"},
		{"label without version", "id,g\nGCF_000005845.2,a\n", "", "GCF_000005845", "g=a"},
		{"whole labels first", "id,g\nS1,a\nS1_rerun,b\n", "", "S1 S1_rerun", "g=a|b"},
		{"another column", "g,Bin Id\na,s1\n", "bin id", "s1", "g=a"},
		{"numbers as row names", ",g,h\n17,a,b\n", "column 1", "17", "g=a h=b"},
		{"pandas' index beside numbers", ",id,g\n0,1,a\n1,2,b\n", "", "1 2", "g=a|b"},
		{"a decimal comma in every row", "id;GC, %\ns1;50,1\n", "", "s1", "GC, %=50,1"},
		{"lineages in CSV with no headings", "s1," + lineage + "\n", "", "s1", "domain=Bacteria phylum=P class=C order=O family=F genus=Escherichia species="},
		{"a longer ID of the same genome", "id,g\nGCF_000005845.2,a\nGCF_000005845.2_ASM584v2,a\n", "", coli, "g=a"},
		{"a value like its heading", "id,host\ns1,host\ns2,free\n", "", "s1 s2", "host=host|free"},
		{"quotes that are text", "id\tg\ns1\t\"Candidatus P\" sp.\ns2\tb\n", "", "s1 s2", `g="Candidatus P" sp.|b`},
		{"CheckM's marker lineage", "Bin Id\tlineage\ns1\tk__Bacteria (UID203)\n", "", "s1", "lineage=k__Bacteria (UID203)"},
		{"GTDB's taxonomy", "RS_GCF_000005845.2\t" + lineage + "\n", "", coli, "domain=Bacteria phylum=P class=C order=O family=F genus=Escherichia species="},
		{"a rank that is taken", "id,genus,gtdb\ns1,Shigella," + lineage + "\n", "", "s1", "genus=Shigella domain=Bacteria phylum=P class=C order=O family=F gtdb_genus=Escherichia species="},
	} {
		t.Run(c.name, func(t *testing.T) { wantColumns(t, c.want, c.text, c.idColumn, strings.Fields(c.labels)...) })
	}
}

func TestUnmatchedRowsAndFilesAreCountedAndNamed(t *testing.T) {
	m := wantColumns(t, "g=a||", "id,g\ns1,a\ns7,b\n", "", "s1", "s10", "s70")
	want := []string{m.Path + `: no file matches 1 of its 2 rows: "s7"`, m.Path + `: no row matches 2 of the 3 files: "s10", "s70"`}
	if !slices.Equal(m.Notes, want) {
		t.Errorf("got %q", m.Notes)
	}
}

func TestBadTablesAreExplained(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "is empty",
		"PK\x03\x04\x14\x00":         "save the sheet as CSV or TSV",
		">s1\nMKV\n":                 "looks like FASTA",
		"id\ns1\n":                   "only one column",
		"id,g\n":                     "no rows",
		"s1,a\nA1_x,b\n":             "has no headings",
		"id,g,g\ns1,a,b\n":           `the heading "g" twice`,
		"id,g\ns1,a\ns1,b\n":         "lines 2 and 3 are duplicate rows",
		"id,g\nA1,a\n":               `"A1" matches both "A1_x" and "A1_y"`,
		"id,g\nz,a\n":                `IDs such as "z", and the labels look like "s1"`,
		"g,id\na,s1\n":               `try --id-column "id"`,
		"id,g\ns1,a\nA1_x,b,c\n":     "line 3 has 3 cells",
		"id,g\ns1,\"a\nA1_x,b\n":     "line 2 has a quote that does not close",
		"id,Gr\xf6\xdfe\ns1,a\n":     `line 1: "Gr\xf6\xdfe" is not UTF-8`,
		"id,g\ns1,a\nA1_x\xa0,b\n":   `line 3: "A1_x\xa0" is not UTF-8`,
		"id,g\ns1,K\xfche\n":         "save the table as CSV UTF-8",
		strings.Repeat("a,", 20_000): "more than 10000 columns",
	} {
		if _, err := match(t, text, "", "s1", "A1_x", "A1_y"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
	}
}

func TestRowsThatMayBeAnotherFilesAreRefused(t *testing.T) {
	for _, c := range []struct{ text, labels, want string }{
		{"id,g\nS1,a\nS1_2,b\n", "S1_2_contigs", `begins with both "S1" and "S1_2"`},
		{"id,g\n12345_1,a\n12345,b\n", "12345_1 12345_1#7", `begins with both "12345" and "12345_1"`},
		{",mother,g\n2,1,a\n3,2,b\n1,3,c\n", "1 2 3", `could be in "column 1" or in "mother"`},
	} {
		if _, err := match(t, c.text, "", strings.Fields(c.labels)...); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
}

func TestIDsThatBecameNumbersAreExplained(t *testing.T) {
	for _, c := range []struct{ text, labels, want string }{
		{"id,g\n1,a\n", "001_contigs", `"001" into "1"`},
		{"id,g\n99,a\n100,b\n", "099 100", `"099" into "99"`},
		{"id,g\n1.23457E+11,a\n", "123456789012", `"123456789012" into "1.23457E+11"`},
		{"id;g\n1,20E+04;a\n", "12E3", `"12E3" into "1,20E+04"`},
		{"id,g\n562.1,a\n", "562.1 562.10", `"562.10" into "562.1"`},
		{"id,g\n562.1,a\n562.1,b\n", "562.1 562.10", `"562.10" into "562.1"`},
	} {
		m, err := match(t, c.text, "", strings.Fields(c.labels)...)
		if err == nil {
			err = errors.New(strings.Join(m.Notes, "\n"))
		}
		if !strings.Contains(err.Error(), "taken IDs for numbers, and turned "+c.want) {
			t.Errorf("%q: got %v, want %q", c.text, err, c.want)
		}
	}
	if m := wantColumns(t, "g=a|b", "id,g\n562.1,a\n562.10,b\n", "", "562.1", "562.10"); m.Notes != nil {
		t.Error(m.Notes)
	}
}

func TestNumbers(t *testing.T) {
	m, err := match(t, "id,good,bad\ns1,99.5%,1\ns2,NA,high\n", "", "s1", "s2")
	if err != nil {
		t.Fatal(err)
	}
	if got, err := m.Columns[0].Numbers(); err != nil || got[0] != 99.5 || !math.IsNaN(got[1]) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := m.Columns[1].Numbers(); err == nil || !strings.Contains(err.Error(), `line 3: "high" in column "bad"`) {
		t.Errorf("got %v", err)
	}
}
