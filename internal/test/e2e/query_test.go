package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/inputs/evolve"
	"allpairs/internal/test/testbed"
)

// queryRows returns the cells of the table, below its heading.
func queryRows(t *testing.T, args ...string) (rows [][]string) {
	t.Helper()
	for line := range strings.Lines(testbed.Succeed(t, testbed.Allpairs(t, append([]string{"query"}, args...)...)).Stdout) {
		rows = append(rows, strings.Split(strings.TrimSuffix(line, "\n"), "\t"))
	}
	return rows[1:]
}

func TestQueryGivesTheClosestCellsOfTheMatrix(t *testing.T) {
	t.Parallel()
	// There are more references than one batch takes, and two of them are equal.
	references, queries := testbed.Proteomes(t, 150, 2000), t.TempDir()
	writeText(t, filepath.Join(references, "twin.faa"), readText(t, references, "s007.faa"))
	for _, name := range []string{"s006.faa", "s070.faa", "s149.faa"} {
		os.Rename(filepath.Join(references, name), filepath.Join(queries, name))
	}
	db, out := newIndex(t, references), runInto(t, t.TempDir(), queries, "--against", references, "--format", "npy")
	want := "query\treference\tdistance\tmatch\n"
	for line := range strings.Lines(testbed.Succeed(t, testbed.Allpairs(t, "export", out, "--nearest", "5")).Stdout) {
		cells := strings.Fields(line)
		want += strings.Join(append(cells, map[bool]string{true: "yes", false: "no"}[cells[2] <= "0.4"]), "\t") + "\n"
	}
	if strings.Count(want, "\n") != 16 || !strings.Contains(want, "yes") || !strings.Contains(want, "no") {
		t.Fatalf("the matrix gives\n%s", want)
	}
	args := []string{"query", queries, "--db", db, "--max-distance", "0.4"}
	alone := testbed.Succeed(t, testbed.Allpairs(t, append(args, "--memory", "64M")...)).Stdout
	onRanks := testbed.Succeed(t, testbed.MPIRun(t, testbed.OpenMPI, 4, testbed.Binary(t), args...)).Stdout
	if alone != want || onRanks != want {
		t.Errorf("alone:\n%son ranks:\n%swant:\n%s", alone, onRanks, want)
	}
	for _, row := range queryRows(t, queries, "--db", db) {
		if again := queryRows(t, filepath.Join(queries, row[0]+".faa"), "--db", db, "--max-distance", row[2]); !slices.ContainsFunc(again, func(r []string) bool { return r[1] == row[1] && r[3] == "yes" }) {
			t.Errorf("%v is no match at its own distance", row)
		}
	}
	if rows := queryRows(t, queries, "--db", db, "--top", "1000"); len(rows) != 3*148 {
		t.Errorf("%d rows", len(rows))
	}
}

func TestAnAssemblyIsTranslatedForAnIndexOfProteomes(t *testing.T) {
	t.Parallel()
	assemblies, proteomes := testbed.Generate(t, evolve.Set{Count: 3, Size: 20_000, Divergence: 0.06, Seed: 1, Genes: true}), t.TempDir()
	for _, name := range []string{"s1", "s2", "s3"} {
		proteins := testbed.Succeed(t, testbed.Allpairs(t, "translate", filepath.Join(assemblies, name+".fna"))).Stdout
		writeText(t, filepath.Join(proteomes, name+".faa"), proteins)
	}
	for _, row := range queryRows(t, assemblies, "--db", newIndex(t, proteomes), "--top", "1") {
		if !slices.Equal(row[1:], []string{row[0], "0.0000000000", "yes"}) {
			t.Errorf("an assembly's closest proteome is %v", row)
		}
	}
	wantMessage(t, 2, "it holds protein", "query", proteomes, "--db", newIndex(t, assemblies))
}

func TestAQueryWithNoDistanceKeepsItsLine(t *testing.T) {
	t.Parallel()
	stranger := testbed.Generate(t, evolve.Set{Count: 1, Size: 20_000, Divergence: 0.02, Seed: 9, DNA: true})
	rows := queryRows(t, stranger, "--db", newIndex(t, testbed.Genomes(t, 3, 20_000), "--metric", "snp"))
	if fmt.Sprint(rows) != "[[s1 NA NA no]]" {
		t.Errorf("got %v", rows)
	}
}

func TestQueryAddsTheReferencesMetadataAsText(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 3, 3000)
	table := writeText(t, filepath.Join(t.TempDir(), "strains.csv"), "\ufeffname,id\r\n\"=1+1\tx\",s1\r\nsecond,s2\r\nunused,s9\r\n")
	args := []string{"query", filepath.Join(in, "s1.faa"), "--db", newIndex(t, in), "--metadata", table, "--id-column", "id"}
	r := wantMessage(t, 0, "s9", args...)
	if !strings.HasPrefix(r.Stdout, "query\treference\tdistance\tmatch\tname\ns1\ts1\t0.0000000000\tyes\t'=1+1 x\n") || !strings.Contains(r.Stderr, "s3") {
		t.Errorf("%+v", r)
	}
	wantMessage(t, 2, "is an input too", append(args, "-o", table)...)
}

func TestQueryRefusals(t *testing.T) {
	t.Parallel()
	in := testbed.Proteomes(t, 3, 3000)
	db := newIndex(t, in)
	wantMessage(t, 2, "--db INDEX", "query", in)
	wantMessage(t, 2, "is not an index", "query", in, "--db", in)
	wantMessage(t, 2, "no such file", "query", in, "--db", db, "-o", filepath.Join(in, "missing", "hits.tsv"))
	wantMessage(t, 2, "--top must be", "query", in, "--db", db, "--top", "0")
	wantMessage(t, 2, "choose one with --max-distance", "query", in, "--db", newIndex(t, in, "-k", "3"))
	wantMessage(t, 0, "too small for --sample", "query", in, "--db", newIndex(t, testbed.Proteomes(t, 2, 50_000), "--sample", "4"))
	bad := writeText(t, filepath.Join(in, "bad.faa"), "no sequence\n")
	wantMessage(t, 2, bad, "query", in, "--db", db)
	if rows := queryRows(t, in, "--db", db, "--skip-bad", "--top", "1"); len(rows) != 3 {
		t.Errorf("got %v", rows)
	}
}

func TestOnlyCloseRelativesMatch(t *testing.T) {
	t.Parallel()
	files := filesIn(t, testbed.ReferenceData(t, "bacteria"))
	for _, row := range queryRows(t, append(files, "--db", newIndex(t, append(files, "--sample", "16")...), "--top", "8")...) {
		if (row[3] == "yes") != (row[0] == row[1]) {
			t.Errorf("these are of different species: %v", row)
		}
	}
}

// The folders in testdata/index1 stand for what users have stored. Never make them
// again: every release must read them, and make vectors that can be compared with theirs.
func TestIndexesOfFormat1AreWhole(t *testing.T) {
	t.Parallel()
	for name, extension := range map[string]string{"hao": "faa", "sampled": "faa", "snp": "fna"} {
		db := filepath.Join("testdata/index1", name+".db")
		got := testbed.Succeed(t, testbed.Allpairs(t, "query", "testdata/index1/genomes", "--extension", extension, "--db", db)).Stdout
		if want := readText(t, "testdata/index1", name+".tsv"); got != want {
			t.Errorf("%s gives\n%snot\n%s", db, got, want)
		}
	}
}
