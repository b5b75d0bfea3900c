package cvtree

import (
	"encoding/csv"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// The expected matrices are named SET-kK[-METRIC][-cvtree3].tsv.
func TestReferenceMatrices(t *testing.T) {
	matrices := filesIn(t, testbed.ReferenceData(t, "expected"))
	if len(matrices) == 0 {
		t.Fatal("there are no expected matrices")
	}
	loaded := map[string][]string{}
	for _, path := range matrices {
		t.Run(filepath.Base(path), func(t *testing.T) {
			set, o := describeMatrix(t, path)
			labels, want := readMatrix(t, path)
			m, files := method(t, o), referenceFiles(t, set, labels)
			var vectors []Storage
			for i, label := range labels {
				if loaded[label] == nil {
					loaded[label] = readFASTA(t, files[i])
				}
				vectors = append(vectors, build(t, m, loaded[label]...))
			}
			got := distances(t, m, Block{Vectors: vectors})
			for i := range want {
				for j := range i {
					if !(math.Abs(got[i][j]-want[i][j]) <= 1e-9) {
						t.Fatalf("%s, %s: got %.12f, want %.10f", labels[i], labels[j], got[i][j], want[i][j])
					}
				}
			}
		})
	}
}

func describeMatrix(t *testing.T, path string) (set string, o Options) {
	name := strings.TrimSuffix(filepath.Base(path), ".tsv")
	name, o.Compat = strings.CutSuffix(name, "-cvtree3")
	parts := strings.Split(name, "-")
	var err error
	if o.K, err = strconv.Atoi(parts[1][1:]); err == nil && len(parts) > 2 {
		o.Metric, err = ParseMetric(parts[2])
	}
	if err != nil {
		t.Fatal(err)
	}
	return parts[0], o
}

func readMatrix(t *testing.T, path string) (labels []string, values [][]float64) {
	file, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	r := csv.NewReader(file)
	r.Comma = '\t'
	rows, err := r.ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, row := range rows[1:] {
		numbers := make([]float64, len(row)-1)
		for i, cell := range row[1:] {
			if numbers[i], err = strconv.ParseFloat(cell, 64); err != nil {
				t.Fatal(err)
			}
		}
		labels, values = append(labels, row[0]), append(values, numbers)
	}
	return labels, values
}

// referenceFiles returns the file of each label.
func referenceFiles(t *testing.T, set string, labels []string) (paths []string) {
	dir := testbed.ReferenceData(t, set)
	if set == "shigella12" {
		dir = t.TempDir()
		testbed.Need(t, "xz")
		testbed.Succeed(t, exec.Command("tar", "-xf", testbed.ReferenceData(t, "shigella.tar.xz"), "-C", dir, "--transform", "s,.*/,,"))
	}
	all := filesIn(t, dir)
	for _, label := range labels {
		i := slices.IndexFunc(all, func(path string) bool { return strings.HasPrefix(filepath.Base(path), label+".") })
		if i < 0 {
			t.Fatalf("%s has no file for %s", dir, label)
		}
		paths = append(paths, all[i])
	}
	return paths
}
