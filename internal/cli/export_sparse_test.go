package cli

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

// A fullResult is a finished job, from which export makes sparse ones.
type fullResult struct {
	*testing.T
	dir string
	run record.Run
}

func (f fullResult) must(err error) {
	f.Helper()
	if err != nil {
		f.Fatal(err)
	}
}

func newFullResult(t *testing.T, l matrix.Layout, values string, value func(i, j int) float64) fullResult {
	f := fullResult{t, t.TempDir(), record.Run{Values: values, Ordered: l.Cols == nil && !l.Symmetric, Outputs: matrix.NPY.Files()}}
	for _, label := range slices.Concat(l.Rows, l.Cols) {
		f.run.Inputs = append(f.run.Inputs, record.Input{Label: label, Hash: label})
	}
	f.run.Inputs, f.run.References = f.run.Inputs[:len(l.Rows)], f.run.Inputs[len(l.Rows):]
	sink, err := matrix.Create(f.dir, matrix.NPY, l)
	f.must(err)
	for i := range l.Rows {
		row := make([]float64, len(l.Columns()))
		for j := range row {
			if l.Cols != nil || i != j {
				row[j] = value(i, j)
			}
		}
		f.must(sink.WriteRows(row))
	}
	f.must(sink.Commit())
	f.must(f.run.Write(f.dir))
	return f
}

func (f fullResult) allpairs(args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	err := Run(f.Context(), append([]string{"allpairs"}, args...), &stdout, &stderr)
	return stdout.String(), err
}

// closestFlags returns the flags for a count, which may be 0, and a limit, which may be NaN.
func (f fullResult) closestFlags(count int, limit float64) (flags []string) {
	if count > 0 {
		flags = []string{"--nearest", fmt.Sprint(count)}
	}
	if !math.IsNaN(limit) {
		flags = append(flags, map[string]string{"distance": "--max-distance", "similarity": "--min-similarity"}[f.run.Values], fmt.Sprint(limit))
	}
	return flags
}

// sparse returns the folder that the job would have left with those flags.
func (f fullResult) sparse(count int, limit float64) string {
	dir, run := f.TempDir(), f.run
	pairs, err := f.allpairs(append([]string{"export", f.dir}, f.closestFlags(count, limit)...)...)
	f.must(err)
	f.must(os.WriteFile(filepath.Join(dir, "pairs.tsv"), []byte(pairs), 0o666))
	run.Outputs, run.Sparse = []string{"pairs.tsv"}, &record.Sparse{Nearest: count}
	run.Sparse.Lines = int64(strings.Count(pairs, "\n") - strings.Count(pairs, "two\nlines"))
	if !math.IsNaN(limit) && run.Values == "similarity" {
		run.Sparse.MinSimilarity = &limit
	} else if !math.IsNaN(limit) {
		run.Sparse.MaxDistance = &limit
	}
	f.must(run.Write(dir))
	return dir
}

// TestASparseExportIsRightOrRefused has values that tie, and that differ only past ten decimals.
func TestASparseExportIsRightOrRefused(t *testing.T) {
	t.Parallel()
	random := rand.New(rand.NewPCG(1, 2))
	labels := []string{"a", "=b", `c "d"`, "e\tf", "two\nlines", "#g", "é"}
	layouts := []matrix.Layout{{Rows: labels, Symmetric: true}, {Rows: labels}, {Rows: labels[:4], Cols: labels[2:]}}
	closest := func() (int, float64) {
		count, limit := random.IntN(7), []float64{0, 0.25, 0.3, 0.5, 0.55, 0.75, 2}[random.IntN(7)]
		switch random.IntN(3) {
		case 0:
			return 0, limit
		case 1:
			return count + 1, math.NaN()
		}
		return count + 1, limit
	}
	answered, refused := 0, 0
	for trial := range 30 {
		var cells [7][7]float64
		for i := range 49 {
			if cells[i/7][i%7] = random.Float64(); trial%5 > 1 {
				cells[i/7][i%7] = float64(random.IntN(5))/4 + float64(random.IntN(3)-1)*1e-12
			}
			if random.IntN(20) == 0 {
				cells[i/7][i%7] = math.NaN()
			}
		}
		f := newFullResult(t, layouts[trial%3], []string{"distance", "similarity"}[trial%2], func(i, j int) float64 { return cells[i][j] })
		count, limit := closest()
		dir, own := f.sparse(count, limit), f.closestFlags(count, limit)
		for request := range 20 {
			flags := own
			if request > 0 {
				flags = f.closestFlags(closest())
				for _, i := range random.Perm(7)[:[]int{0, 0, 1, 1, 3, 7}[random.IntN(6)]] {
					flags = append(flags, "--label", labels[i])
				}
			}
			want, err := f.allpairs(append([]string{"export", f.dir}, flags...)...)
			f.must(err)
			switch got, err := f.allpairs(append([]string{"export", dir}, flags...)...); {
			case err == nil && got == want:
				answered++
			case request > 0 && got == "" && exit.Status(err) == exit.Refused && strings.Contains(err.Error(), "is a sparse result"):
				refused++
			default:
				t.Fatalf("trial %d, kept with %q, asked for %q: %v\n got %q\nwant %q", trial, own, flags, err, got, want)
			}
		}
	}
	if answered < 200 || refused < 200 {
		t.Errorf("%d were answered and %d refused", answered, refused)
	}
}

// onALine has files at 1, 2, 4, 8 and 16.
func onALine(t *testing.T) fullResult {
	l := matrix.Layout{Rows: []string{"a", "b", "c", "d", "a long label"}, Symmetric: true}
	return newFullResult(t, l, "distance", func(i, j int) float64 { return math.Abs(float64(int(1)<<i - int(1)<<j)) })
}

func TestNarrowingASparseResult(t *testing.T) {
	t.Parallel()
	f := onALine(t)
	nearest, within := f.sparse(2, math.NaN()), f.sparse(0, 8)
	key := filepath.Join(t.TempDir(), "key.tsv")
	for _, c := range []struct{ dir, flags string }{
		{nearest, "--nearest 1"}, {nearest, "--max-distance 1.5"}, {nearest, "--nearest 2 --label d"}, {nearest, "--nearest 1 --safe-labels " + key},
		{nearest, "--nearest 5 --label c --label a --label b"}, {within, "--max-distance 3.5"}, {within, "--nearest 1"},
		{within, "--max-distance 8 --label d"}, {within, "--max-distance 99 --label d --label a"}, {within, "--max-distance 0.5"},
	} {
		want, err := f.allpairs(append([]string{"export", f.dir}, strings.Fields(c.flags)...)...)
		f.must(err)
		path := filepath.Join(t.TempDir(), "edges.tsv")
		_, err = f.allpairs(append([]string{"export", c.dir, "-o", path}, strings.Fields(c.flags)...)...)
		f.must(err)
		if got, err := os.ReadFile(path); err != nil || string(got) != want {
			t.Errorf("%s: %v\n got %q\nwant %q", c.flags, err, got, want)
		}
	}
}

func TestWhatASparseResultRefuses(t *testing.T) {
	t.Parallel()
	f := onALine(t)
	dir, link := f.sparse(0, 4), filepath.Join(t.TempDir(), "linked.tsv")
	pairs := filepath.Join(dir, "pairs.tsv")
	f.must(os.Symlink(pairs, link))
	refuses := func(command, source, want string) {
		t.Helper()
		if got, err := f.allpairs(append(strings.Fields(command), source)...); got != "" || exit.Status(err) != exit.Refused || !strings.Contains(err.Error(), want) {
			t.Errorf("%s %s: %q, %v", command, source, got, err)
		}
	}
	const noTree = "a tree needs every pair; run the job again without --max-distance 4"
	for command, want := range map[string]string{
		"tree": noTree, "tree --fill 9": noTree, "tree --from-similarity 9": noTree, "tree --label a --label b": noTree,
		"export": "needs every pair", "export --format pairs": "needs every pair", "export --fill 9": "leave out --fill",
		"export --max-distance 5": "was dropped", "export --nearest 1": `"a long label" that was dropped`,
		"export --max-distance 3": "give 3.0000000001 to include them", "export --nearest 1 --values similarity": "leave out --values",
		"export --min-similarity 1": "holds distances", "report --fill 9": "leave out --fill",
	} {
		for _, source := range []string{dir, pairs, link} {
			refuses(command, source, want)
		}
	}
	refuses("tree", f.sparse(0, 0.5), "a tree needs every pair")

	text, err := os.ReadFile(pairs)
	f.must(err)
	lines := strings.SplitAfter(string(text), "\n")
	for want, edited := range map[string]string{
		"it has 3 lines, and run.json says 4": strings.Join(lines[1:], ""),
		"line 2 is out of order":              lines[1] + lines[0] + lines[2] + lines[3],
		"line 4 has no end":                   string(text[:len(text)-3]),
		"not two of the job's labels":         "x" + string(text),
	} {
		f.must(os.WriteFile(pairs, []byte(edited), 0o666))
		refuses("export --max-distance 4", dir, want)
		refuses("report", dir, want)
	}
}

func TestASampledResultIsAMatrixLikeAnyOther(t *testing.T) {
	t.Parallel()
	exact, sampled := onALine(t), onALine(t)
	sampled.run.Estimate = &record.Estimate{Sample: 16, TypicalError: 0.002, Pairs: 6}
	sampled.must(sampled.run.Write(sampled.dir))
	for _, command := range []string{"tree", "export"} {
		want, _ := exact.allpairs(command, exact.dir)
		if got, err := sampled.allpairs(command, sampled.dir); err != nil || got != want {
			t.Errorf("%s: %v\n got %q\nwant %q", command, err, got, want)
		}
	}
}
