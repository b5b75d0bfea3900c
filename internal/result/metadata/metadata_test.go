package metadata

import (
	"encoding/binary"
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
		"CSV":                 "id,name,host\ns1,\"E. coli, K-12\",Kühe\ns2,b,\n",
		"Excel, CSV UTF-8":    "\ufeffid,name,host,,\r\ns1,\"E. coli, K-12\",Kühe,,\r\ns2,b,#N/A,,\r\n,,,,\r\n",
		"Excel, semicolons":   "sep=;\r\nid;name;host\r\ns1;E. coli, K-12;Kühe\r\ns2;b;",
		"Excel, Unicode text": asUTF16("id\tname\thost\r\ns1\t\"E. coli, K-12\"\tKühe\r\ns2\tb\t\r\n"),
		"Macintosh":           "id\tname\thost\rs1\tE. coli, K-12\tKühe\rs2\tb\r",
		"R, write.csv":        "\"\",\"id\",\"name\",\"host\"\n\"1\",\"s1\",\"E. coli, K-12\",\"Kühe\"\n\"2\",\"s2\",\"b\",NA\n",
		"R, write.table":      "\"name\"\t\"host\"\n\"s1\"\t\"E. coli, K-12\"\t\"Kühe\"\n\"s2\"\t\"b\"\tNA\n",
		"pandas":              ",id,name,host\n0,s1,\"E. coli, K-12\",Kühe\n1,s2,b,\n",
		"NCBI's summary":      "##  See README\n#id\tname\thost\ns1\tE. coli, K-12\tKühe\ns2\tb\tna\n",
		"typed":               "My strains\n\nid , name , host\n s1 , \"E. coli,  K-12\",Kühe\u00a0\n# to check\ns2, b\n",
		"joined with cat":     "#id\tname\thost\ns1\tE. coli, K-12\tKühe\n#id\tname\thost\ns2\tb\t\ns2\tb\t\n",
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
		"id,g\ns1,K\xfche\n":         "save the table as CSV UTF-8",
		strings.Repeat("a,", 20_000): "more than 10000 columns",
	} {
		if _, err := match(t, text, "", "s1", "A1_x", "A1_y"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %v, want %q", text, err, want)
		}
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
