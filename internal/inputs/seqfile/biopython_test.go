package seqfile

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
	"allpairs/io/input"
)

const writeFixtures = `
import random, sys
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import FeatureLocation, SeqFeature
from Bio.SeqRecord import SeqRecord
random.seed(1)
def record(length, molecule, letters):
    r = SeqRecord(Seq("".join(random.choices(letters, k=length))), id="X%d" % length, annotations={"molecule_type": molecule})
    for start in range(0, length - 900, 2000) if molecule == "DNA" else []:
        place = FeatureLocation(start, start + 3 * random.randint(1, 300), random.choice([1, -1]))
        qualifiers = {"note": ['the "CDS" at ORIGIN // ' * random.randint(1, 9)], "translation": [str(place.extract(r.seq).translate())]}
        r.features.append(SeqFeature(place, type=random.choice(["CDS", "CDS", "gene"]), qualifiers=qualifiers))
    return r
SeqIO.write([record(n, "DNA", "ACGT") for n in (1, 60, 61, 300000, 5000)], sys.argv[1] + "/genome.gbk", "genbank")
SeqIO.write([record(n, "DNA", "ACGTNRY") for n in range(1, 200)], sys.argv[1] + "/contigs.gbff", "genbank")
SeqIO.write([record(n, "protein", "ACDEFGHIKL") for n in (70, 400)], sys.argv[1] + "/proteins.gp", "genbank")
`

// readFixtures leaves out a file that Biopython cannot parse, or whose end it
// finds premature. A file with an undefined sequence has no Sequences.
const readFixtures = `
import json, sys, warnings
from Bio import SeqIO
warnings.simplefilter("ignore")
warnings.filterwarnings("error", "Premature end")
files = []
for path in sys.argv[1:]:
    try:
        records = list(SeqIO.parse(path, "genbank"))
    except Exception:
        continue
    files.append({
        "Path": path,
        "Sequences": [str(r.seq) for r in records] if all(r.seq.defined for r in records) else [],
        "Translations": [t for r in records for f in r.features if f.type == "CDS" for t in f.qualifiers.get("translation", [])]})
json.dump(files, sys.stdout)
`

func biopython(t *testing.T, script string, args ...string) string {
	python := testbed.Python(t)
	if testbed.Run(t, testbed.Command(t, python, "-c", "import Bio")).Status != 0 {
		testbed.Lacks(t, "Biopython")
	}
	return testbed.Succeed(t, testbed.Command(t, python, append([]string{"-c", script}, args...)...)).Stdout
}

// compareWithBiopython returns how many of a folder's files it compared.
func compareWithBiopython(t *testing.T, dir string) int {
	var paths []string
	for _, extension := range slices.Concat(GenBank.Extensions(), GenPept.Extensions(), []string{".seq", ".gbwithparts"}) {
		found, err := filepath.Glob(filepath.Join(dir, "*"+extension))
		if err != nil {
			t.Fatal(err)
		}
		paths = append(paths, found...)
	}
	var files []struct {
		Path                    string
		Sequences, Translations []string
	}
	if err := json.Unmarshal([]byte(biopython(t, readFixtures, paths...)), &files); err != nil {
		t.Fatal(err)
	}
	for _, want := range files {
		file := func() (io.ReadCloser, error) { return input.Open(want.Path) }
		if got, _, err := read(t, Open, file); !slices.EqualFunc(got, want.Sequences, strings.EqualFold) {
			t.Errorf("%s: got %.20q, %v; want %.20q", want.Path, got, err, want.Sequences)
		}
		if got, _, err := read(t, OpenTranslations, file); !slices.Equal(got, want.Translations) {
			t.Errorf("%s: got %.20q, %v; want %.20q", want.Path, got, err, want.Translations)
		}
	}
	return len(files)
}

func TestGeneratedFilesAgainstBiopython(t *testing.T) {
	dir := t.TempDir()
	biopython(t, writeFixtures, dir)
	if n := compareWithBiopython(t, dir); n != 3 {
		t.Errorf("compared %d files, want 3", n)
	}
}

func TestRealFilesAgainstBiopython(t *testing.T) {
	dir := testbed.ReferenceData(t, "genbank")
	if _, err := os.Stat(dir); err != nil {
		t.Skip(err)
	}
	if compareWithBiopython(t, dir) == 0 {
		t.Errorf("%s has no GenBank files", dir)
	}
}
