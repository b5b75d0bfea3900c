package cluster

import (
	"cmp"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir/sparse"
)

// sparseList writes what a job with --max-distance, and perhaps --nearest, would keep.
func sparseList(t *testing.T, path string, d triangle, limit float64, nearest int) *sparse.List {
	run := &record.Run{Sparse: &record.Sparse{MaxDistance: &limit, Nearest: nearest}}
	for i := range d.n {
		run.Inputs = append(run.Inputs, record.Input{Label: strconv.Itoa(i)})
	}
	list := sparse.NewList(path, run)
	var text []byte
	for i := range d.n {
		others := slices.DeleteFunc(positions(d.n), func(j int) bool { return j == i || nearest == 0 && j < i || *d.at(i, j) > limit })
		if nearest > 0 {
			slices.SortStableFunc(others, func(a, b int) int { return cmp.Compare(*d.at(i, a), *d.at(i, b)) })
			others = others[:min(nearest, len(others))]
		}
		for _, j := range others {
			text = list.Layout.AppendPair(text, i, j, *d.at(i, j))
			run.Sparse.Lines++
		}
	}
	if err := os.WriteFile(path, text, 0o666); err != nil {
		t.Fatal(err)
	}
	return list
}

func TestSparseIsRefusedOrAgreesWithTheMatrix(t *testing.T) {
	r, path := rand.New(rand.NewPCG(3, 3)), filepath.Join(t.TempDir(), "pairs.tsv")
	var refused, acceptedNearest int
	for round := range 600 {
		n := 3 + r.IntN(12)
		d := triangle{n, randomTriangle(r, n, true)}
		limit, nearest := []float64{2, 5, math.Inf(1)}[r.IntN(3)], r.IntN(5)
		list := sparseList(t, path, d, limit, nearest)
		o := Options{Linkage: []Linkage{Single, Greedy}[round%2], MaxDistance: float64(r.IntN(6))}

		files := r.Perm(n)[:2+r.IntN(n-1)]
		if round%3 > 0 {
			slices.Sort(files)
		}
		var labels []string
		var closeOnly []float64
		for at, i := range files {
			labels = append(labels, strconv.Itoa(i))
			for _, j := range files[at+1:] {
				if closeOnly = append(closeOnly, *d.at(i, j)); *d.at(i, j) > o.MaxDistance {
					closeOnly[len(closeOnly)-1] = nan
				}
			}
		}
		got, err := OfSparse(t.Context(), list, nil, labels, o)
		if err != nil {
			if refused++; nearest == 0 && o.MaxDistance <= limit || !strings.Contains(err.Error(), "run the job again with --max-distance") {
				t.Fatalf("round %d: %v", round, err)
			}
			continue
		}
		if nearest > 0 {
			acceptedNearest++
		}
		if want := mustCluster(t, len(files), closeOnly, o); !slices.Equal(got.Representative, want.Representative) {
			t.Fatalf("round %d, %s: got %v, want %v", round, list.Flags(), got.Representative, want.Representative)
		}
	}
	if refused < 100 || acceptedNearest < 100 {
		t.Errorf("%d were refused, and %d accepted with --nearest; both should be common", refused, acceptedNearest)
	}
}
