package report

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/record"
	"allpairs/io/matrix"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func numbered(prefix string, n int) []string {
	labels := make([]string, n)
	for i := range labels {
		labels[i] = fmt.Sprintf("%s%04d", prefix, i)
	}
	return labels
}

// families puts file i in family i%4. Like real CVTree distances, these lie just under 0.5.
func families(i, j int) float64 {
	noise := float64((i+1)*(j+1)%97) * 1e-6
	switch {
	case i == j:
		return 0
	case i%4 == j%4:
		return [...]float64{0.2, 0.45, 0.49, 0.497}[i%4] + noise
	}
	return 0.4999 + noise
}

// A fixture describes a finished run.
type fixture struct {
	matrix.Layout
	value  func(row, col int) float64
	format matrix.Format // "" for the partial matrix
	values string
	tree   bool
	ranks  int
}

func distances(labels []string) fixture {
	return fixture{matrix.Layout{Rows: labels, Symmetric: true}, families, matrix.TSV, "distance", true, 3}
}

func (f fixture) record() *record.Run {
	run := &record.Run{
		Version: "1.2.3", Command: []string{"allpairs", "run", "my genomes/"}, Started: "2026-01-02T03:04:05Z",
		Settings: map[string]string{"kernel": "cvtree", "k": "6"}, Values: f.values, Ordered: f.Cols == nil && !f.Symmetric,
		Placement: "design", Transport: "in-process", PairsComputed: 1234, Outputs: []string{matrix.PartialFile},
	}
	if f.format != "" {
		run.Outputs = f.format.Files()
	}
	files := len(f.Rows) + len(f.Cols)
	for i, label := range slices.Concat(f.Rows, f.Cols) {
		run.Inputs = append(run.Inputs, record.Input{Label: label, Path: "/in/" + label, Hash: fmt.Sprint(i), Bytes: 1200, Letters: 1000})
	}
	run.Inputs, run.References = run.Inputs[:len(f.Rows)], run.Inputs[len(f.Rows):]
	for rank := range f.ranks {
		r := record.Rank{Host: fmt.Sprint("node", rank), Threads: 2, Files: files / 2, HostFiles: files / 2, Phases: map[record.Phase]record.Timing{}}
		r.Held = [][2]int{{rank * files / f.ranks / 2, rank*files/f.ranks/2 + files/2}}
		for i, phase := range record.Phases() {
			wall := float64(rank+1) / float64(f.ranks)
			r.Phases[phase] = record.Timing{Start: float64(i) + math.Pi/1e3, End: float64(i) + wall, Wall: wall, CPU: wall / 3}
		}
		run.Ranks = append(run.Ranks, r)
	}
	return run
}

// folder writes the matrix and the tree.
func (f fixture) folder(t testing.TB) string {
	t.Helper()
	dir := t.TempDir()
	create := func() (matrix.Sink, error) { return matrix.Create(dir, f.format, f.Layout) }
	if f.format == "" {
		create = func() (matrix.Sink, error) { return matrix.CreatePartial(dir, f.Layout) }
	}
	sink, err := create()
	check(t, err)
	var condensed []float64
	row := make([]float64, len(f.Columns()))
	for i := range f.Rows {
		for j := range row {
			row[j] = f.value(i, j)
		}
		check(t, sink.WriteRows(row))
		if f.tree {
			condensed = append(condensed, row[i+1:]...)
		}
	}
	check(t, sink.Commit())
	if f.tree {
		joined, err := tree.Join(t.Context(), f.Rows, condensed)
		check(t, err)
		support := tree.NewSupport(joined)
		support.Add(joined)
		check(t, os.WriteFile(filepath.Join(dir, "tree.nwk"), []byte(support.Tree().Newick()), 0o666))
	}
	return dir
}

// page writes the report, after any changes to the record, and returns its path.
func (f fixture) page(t testing.TB, changes ...func(*record.Run)) string {
	t.Helper()
	dir, run := f.folder(t), f.record()
	for _, change := range changes {
		change(run)
	}
	check(t, Write(t.Context(), dir, run))
	return filepath.Join(dir, FileName)
}
