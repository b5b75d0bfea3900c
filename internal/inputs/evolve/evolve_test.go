package evolve

import (
	"bytes"
	"context"
	"errors"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/sys/exit"
)

// written returns the records of each of a set's files.
func written(t *testing.T, s Set) (files [][][]byte, tree string) {
	t.Helper()
	dir := t.TempDir()
	if err := s.Write(t.Context(), dir); err != nil {
		t.Fatal(err)
	}
	if entries, _ := os.ReadDir(dir); len(entries) != s.Count+1 {
		t.Fatalf("%d entries for %d files and a tree", len(entries), s.Count)
	}
	for i := range s.Count {
		var records [][]byte
		for _, record := range bytes.Split(read(t, dir, s.fileName(i)), []byte(">"))[1:] {
			records = append(records, bytes.Join(bytes.Split(record, []byte("\n"))[1:], nil))
		}
		files = append(files, records)
	}
	return files, string(read(t, dir, TreeFile))
}

func read(t *testing.T, dir, name string) []byte {
	t.Helper()
	b, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func differing(a, b [][]byte) float64 {
	x, y, n := slices.Concat(a...), slices.Concat(b...), 0
	for i := range x {
		if x[i] != y[i] {
			n++
		}
	}
	return float64(n) / float64(len(x))
}

func TestResiduesChangeAsTheTreeSays(t *testing.T) {
	files, tree := written(t, Set{Count: 5, Size: 200_000, Divergence: 0.1, DNA: true, Seed: 7})
	if want := "(((s1:0.1,s2:0.1):0.1,s3:0.1):0.1,(s4:0.1,s5:0.1):0.1);\n"; tree != want {
		t.Errorf("tree %q, want %q", tree, want)
	}
	for _, c := range []struct{ a, b, branches int }{{0, 1, 2}, {3, 4, 2}, {0, 2, 3}, {2, 4, 4}, {1, 3, 5}} {
		want := 0.75 * (1 - math.Pow(0.9, float64(c.branches))) // a quarter of redrawn bases stay the same
		if got := differing(files[c.a], files[c.b]); math.Abs(got-want) > 0.005 {
			t.Errorf("files %d and %d differ in %.4f of their residues, want %.4f", c.a, c.b, got, want)
		}
	}
	if len(files[0]) != 1 || len(files[0][0]) != 200_000 {
		t.Errorf("a genome has %d records, the first of %d bases", len(files[0]), len(files[0][0]))
	}
}

func TestExtremesOfDivergence(t *testing.T) {
	for divergence, want := range map[float64]float64{0: 0, 1e-300: 0, 1: 0.75} {
		files, _ := written(t, Set{Count: 2, Size: 50_000, Divergence: divergence, DNA: true})
		if got := differing(files[0], files[1]); math.Abs(got-want) > want/50 {
			t.Errorf("divergence %g: %.4f of the residues differ, want %g", divergence, got, want)
		}
	}
}

func TestProteomesLookBacterial(t *testing.T) {
	files, _ := written(t, Set{Count: 1, Size: 1_000_000, Seed: 3})
	if mean := 1_000_000 / len(files[0]); mean < 280 || mean > 340 {
		t.Errorf("the mean protein has %d residues", mean)
	}
	all := slices.Concat(files[0]...)
	for residue, want := range map[string]float64{"L": 0.101, "C": 0.008, "Y": 0.034} {
		if got := float64(bytes.Count(all, []byte(residue))) / 1e6; math.Abs(got-want) > 0.002 {
			t.Errorf("%s is %.4f of the residues, want %.3f", residue, got, want)
		}
	}
	kmers := map[[12]byte]bool{}
	for i := range len(all) - 12 {
		kmers[[12]byte(all[i:])] = true
	}
	if repeated := 1 - float64(len(kmers))/1e6; repeated < 0.005 || repeated > 0.05 {
		t.Errorf("%.4f of the 12-mers are repeats", repeated)
	}
}

func TestSizesAreLogNormal(t *testing.T) {
	s := Set{Count: 20_000, Size: 10_000, Spread: 0.5}
	var sum, squares float64
	for i := range s.Count {
		log := math.Log(float64(s.size(i)))
		sum, squares = sum+log, squares+log*log
	}
	n := float64(s.Count)
	sigma, mean := math.Sqrt(squares/n-sum*sum/n/n), float64(s.Residues())/n
	if math.Abs(sigma-0.5) > 0.01 || math.Abs(mean-10_000) > 150 {
		t.Errorf("sigma %.3f and mean %.0f, want 0.5 and 10000", sigma, mean)
	}
}

func TestOnlyTheSeedChangesTheFiles(t *testing.T) {
	s := Set{Count: 7, Size: 3000, Spread: 0.3, Divergence: 0.05}
	flat := func() []byte {
		files, _ := written(t, s)
		return bytes.Join(slices.Concat(files...), []byte(">"))
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	first := flat()
	if runtime.GOMAXPROCS(3); !bytes.Equal(first, flat()) {
		t.Error("the files depend on the threads")
	}
	if s.Seed++; bytes.Equal(first, flat()) {
		t.Error("the files do not depend on the seed")
	}
}

func TestGivenAncestors(t *testing.T) {
	long := bytes.Repeat([]byte("MKV"), 50_000)
	ancestors := []Ancestor{{"a (x)/'y'", [][]byte{long, []byte("MW")}}, {"b", [][]byte{[]byte("MAAAAA")}}}
	files, tree := written(t, Set{Count: 3, Divergence: 0.1, Ancestors: ancestors})
	if want := "((s1_a__x___y_:0.1,s2_a__x___y_:0.1),s3_b);\n"; tree != want {
		t.Errorf("tree %q, want %q", tree, want)
	}
	if len(files[1]) != 2 || string(files[2][0]) != "MAAAAA" {
		t.Errorf("the records were not kept: %d, %q", len(files[1]), files[2])
	}
	if got := differing(ancestors[0].Records, files[1]); got < 0.085 || got > 0.1 {
		t.Errorf("%.4f of the residues differ from the ancestor's", got)
	}
}

func TestBadSetsAreRefused(t *testing.T) {
	for want, s := range map[string]Set{
		"count":      {Size: 100},
		"from 2 to":  {Count: 1, Ancestors: make([]Ancestor, 2)},
		"size":       {Count: 1, Size: 5},
		"divergence": {Count: 1, Size: 100, Divergence: 6},
		"spread":     {Count: 1, Size: 100, Spread: math.NaN()},
		"space":      {Count: maxCount, Size: maxSize},
	} {
		dir := filepath.Join(t.TempDir(), "new")
		if err := s.Write(t.Context(), dir); exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want a refusal that names the %s", err, want)
		}
	}
}

func TestNothingIsOverwrittenOrLeftHalfMade(t *testing.T) {
	s, dir := Set{Count: 2, Size: 100}, t.TempDir()
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	if err := s.Write(stopped, dir); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
	if left, _ := os.ReadDir(dir); len(left) > 0 {
		t.Errorf("left %v", left)
	}
	if err := os.WriteFile(filepath.Join(dir, "s1.faa"), []byte("mine"), 0o666); err != nil {
		t.Fatal(err)
	}
	if err := s.Write(t.Context(), dir); exit.Status(err) != exit.Refused || string(read(t, dir, "s1.faa")) != "mine" {
		t.Errorf("got %v, want a refusal and the file as it was", err)
	}
}
