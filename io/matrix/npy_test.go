package matrix

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

func python(t *testing.T, dir, script string) {
	cmd := testbed.Command(t, testbed.Python(t), "-c", script)
	cmd.Dir = dir
	testbed.Succeed(t, cmd)
}

func TestPythonReadsEveryFormat(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"awkward labels", "rectangle", "diagonal"} {
		check(t, os.Mkdir(filepath.Join(dir, name), 0o777))
		for _, f := range []Format{TSV, NPY, Pairs} {
			store(t, filepath.Join(dir, name), f, examples()[name])
		}
	}
	labels, err := json.Marshal(awkwardLabels())
	check(t, err)
	python(t, dir, `
import csv, itertools, numpy as np
from scipy.spatial.distance import squareform
def table(path): return list(csv.reader(open(path, newline="", encoding="utf-8"), delimiter="\t"))
def values(path): return np.array([[c.replace("NA", "nan") for c in row[1:]] for row in table(path)[1:]], float)

guarded = ["=1+1", "+a", "-b", "@c", "'=d", " =f "]
want = ["'" + label if label in guarded else label for label in `+string(labels)+`]
rows = table("awkward labels/matrix.tsv")
assert rows[0] == [""] + want and [row[0] for row in rows[1:]] == want
assert [row[0] for row in table("awkward labels/labels.txt")] == want
condensed = np.load("awkward labels/matrix.npy", mmap_mode="r")
assert (squareform(condensed) == values("awkward labels/matrix.tsv")).all()
pairs = table("awkward labels/pairs.tsv")
assert [(a, b) for a, b, _ in pairs] == list(itertools.combinations(want, 2))
assert [float(v) for _, _, v in pairs] == list(condensed)

assert np.array_equal(np.load("rectangle/matrix.npy"), values("rectangle/matrix.tsv"))

with open("diagonal/matrix.npy", "rb") as f:
    square = squareform(np.load(f)) + np.diag(np.load(f))
assert np.array_equal(square, values("diagonal/matrix.tsv"), equal_nan=True)
`)
}

func TestArraysFromNumPy(t *testing.T) {
	dir := t.TempDir()
	python(t, dir, `
import gzip, numpy as np
square = np.array([[0, .25, .5], [.25, 0, .125], [.5, .125, 0]])
np.save("square", square)
np.save("single", square.astype("f4"))
np.save("half", square.astype("f2"))
np.save("big-endian", square.astype(">f8"))
np.save("condensed", [.25, .5, .125])
np.save(gzip.open("packed.npy", "wb"), [.25, .5, .125])
np.lib.format.write_array(open("version3.npy", "wb"), square, version=(3, 0))
np.save("fortran", np.asfortranarray([[1, -2, 3], [4, 5, 6]], "i2"))
np.save("four", np.zeros(4))
np.save("cube", np.zeros((2, 2, 2)))
np.save("words", ["a", "b", "c"])
np.save("empty", np.zeros((0, 3)))
open("short.npy", "wb").write(open("square.npy", "rb").read()[:-8])
`)
	path := func(name string) string { return filepath.Join(dir, name+".npy") }
	for _, name := range []string{"square", "single", "half", "big-endian", "condensed", "packed", "version3"} {
		got, err := load(path(name))
		check(t, err)
		wantSame(t, got, three("0", "1", "2"))
	}
	got, err := load(path("fortran"))
	check(t, err)
	wantSame(t, got, whole{Layout{Rows: numbered(2), Cols: numbered(3)}, []float64{1, -2, 3, 4, 5, 6}})

	check(t, os.WriteFile(filepath.Join(dir, "square.labels.txt"), []byte("\ufeffa\r\nb c\r\n\r\nd"), 0o666))
	check(t, os.WriteFile(filepath.Join(dir, "labels.txt"), []byte("x\ny\n"), 0o666))
	got, err = load(path("square"))
	check(t, err)
	wantSame(t, got, three("a", "b c", "d"))
	for name, want := range map[string]string{
		"four": "not a condensed matrix", "cube": "3 dimensions", "words": "astype", "empty": "is empty",
		"short": "64 of its 72 bytes", "single": "has 2 labels, for a matrix of 3 by 3",
	} {
		if _, err := load(path(name)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v", name, err)
		}
	}
}
