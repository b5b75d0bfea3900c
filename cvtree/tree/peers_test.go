package tree

import (
	"bufio"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/test/testbed"
)

// phylip writes the distances to a file.
func (p problem) phylip(t testing.TB) string {
	path := filepath.Join(t.TempDir(), "matrix.phylip")
	file, err := os.Create(path)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, len(p.labels))
	for i, label := range p.labels {
		line := []byte(label)
		for j := range p.labels {
			line = strconv.AppendFloat(append(line, ' '), p.at(i, j), 'f', 10, 64)
		}
		w.Write(append(line, '\n'))
	}
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestJoinAgreesWithQuicktree(t *testing.T) {
	quicktree := testbed.Need(t, "quicktree")
	for _, kind := range kinds() {
		if kind.tied {
			continue
		}
		p := kind.make(60, seeded(3))
		theirs := parse(t, testbed.Succeed(t, testbed.Command(t, quicktree, "-in", "m", p.phylip(t))).Stdout)
		if ours := p.join(t); !maps.Equal(branches(t, ours), branches(t, theirs)) {
			t.Errorf("%s: got %squicktree has %s", kind.name, ours.Newick(), theirs.Newick())
		}
	}
}

func TestUPGMAAgreesWithSciPy(t *testing.T) {
	const script = `
import sys, numpy
from scipy.cluster.hierarchy import cophenet, linkage
for line in sys.stdin:
    print(*cophenet(linkage(numpy.array(line.split(), float), "average")))`
	var problems []problem
	var input strings.Builder
	for _, kind := range kinds() {
		if p := kind.make(80, seeded(4)); !kind.tied {
			problems = append(problems, p)
			fmt.Fprintln(&input, strings.Trim(fmt.Sprint(p.condensed), "[]"))
		}
	}
	python := testbed.Command(t, testbed.Python(t), "-c", script)
	python.Stdin = strings.NewReader(input.String())
	lines := strings.Split(testbed.Succeed(t, python).Stdout, "\n")
	for i, p := range problems {
		want := problem{labels: p.labels}
		for word := range strings.FieldsSeq(lines[i]) {
			v, _ := strconv.ParseFloat(word, 64)
			want.condensed = append(want.condensed, v)
		}
		wantPaths(t, p.upgma(t), want, 1e-12)
	}
}

// BenchmarkJoin times the algorithm alone.
func BenchmarkJoin(b *testing.B) {
	for _, n := range []int{1024, 5000} {
		for _, kind := range kinds() {
			b.Run(fmt.Sprintf("%d/%s", n, kind.name), func(b *testing.B) {
				p := kind.make(n, seeded(1))
				scratch := slices.Clone(p.condensed)
				for b.Loop() {
					copy(scratch, p.condensed)
					if _, err := Join(b.Context(), p.labels, scratch); err != nil {
						b.Fatal(err)
					}
				}
			})
		}
	}
}

// BenchmarkAgainstQuicktree runs both programs on one PHYLIP file of 5,000
// taxa, and reports their CPU time, reading included.
func BenchmarkAgainstQuicktree(b *testing.B) {
	quicktree, allpairs := testbed.Need(b, "quicktree"), testbed.Binary(b)
	for _, kind := range kinds() {
		b.Run(kind.name, func(b *testing.B) {
			path := kind.make(5000, seeded(1)).phylip(b)
			seconds := func(program string, args ...string) float64 {
				cmd := testbed.Command(b, program, args...)
				testbed.Succeed(b, cmd)
				return (cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()).Seconds()
			}
			var ours, theirs float64
			for b.Loop() {
				ours += seconds(allpairs, "tree", path)
				theirs += seconds(quicktree, "-in", "m", path)
			}
			b.ReportMetric(0, "ns/op")
			b.ReportMetric(ours/float64(b.N), "allpairs-s")
			b.ReportMetric(theirs/float64(b.N), "quicktree-s")
			b.ReportMetric(theirs/ours, "times-faster")
		})
	}
}
