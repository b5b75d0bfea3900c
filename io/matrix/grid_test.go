package matrix

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/sys/npy"
)

// counting is a file of any size whose every value is its own position.
type counting struct{}

func (counting) ReadAt(b []byte, at int64) (int, error) {
	for i := 0; i < len(b); i += 8 {
		npy.AppendValues(b[i:i], []float64{float64((at + int64(i)) / 8)})
	}
	return len(b), nil
}

func TestGridAcrossBands(t *testing.T) {
	const n = 2000
	if bandRows(n) >= n {
		t.Fatal("one band holds it all")
	}
	for stored, position := range map[shape]func(i, j int) int{
		full:             func(i, j int) int { return i*n + j },
		transposed:       func(i, j int) int { return j*n + i },
		lower:            func(i, j int) int { i, j = max(i, j), min(i, j); return i*(i-1)/2 + j },
		lowerAndDiagonal: func(i, j int) int { i, j = max(i, j), min(i, j); return i*(i+1)/2 + j },
		upper:            func(i, j int) int { i, j = min(i, j), max(i, j); return i*n - i*(i+1)/2 + j - i - 1 },
		upperAndDiagonal: func(i, j int) int { i, j = min(i, j), max(i, j); return i*n - i*(i-1)/2 + j - i },
	} {
		g := &grid{file: counting{}, element: npy.Float64, shape: stored, rows: n, cols: n}
		for _, i := range []int{0, 1, bandRows(n) - 1, bandRows(n), n - 2, n - 1} {
			row, err := g.row(i, false)
			check(t, err)
			for j, v := range row {
				want := position(i, j)
				if i == j && (stored == lower || stored == upper) {
					want = 0
				}
				if v != float64(want) {
					t.Fatalf("shape %d: cell %d, %d is value %v, not %d", stored, i, j, v, want)
				}
			}
		}
	}
}

func TestGridBeyond32Bits(t *testing.T) {
	const n = 100_000
	g := &grid{file: counting{}, element: npy.Float64, shape: upper, rows: n, cols: n}
	row, err := g.row(n-2, true)
	check(t, err)
	if row[n-1] != n*(n-1)/2-1 || bandRows(n)*n*8 > 256<<20 {
		t.Errorf("the last pair is value %v, and a band has %d rows", row[n-1], bandRows(n))
	}
}

func TestKeep(t *testing.T) {
	square := random(Layout{Rows: numbered(6), Symmetric: true}).with(4, 4, 1)
	rectangle := random(Layout{Rows: numbered(3), Cols: []string{"x", "y", "z"}})
	for _, c := range []struct {
		from             whole
		keep, rows, cols string
	}{
		{square, "1 3 4", "1 3 4", ""},
		{square, "4 0 4 2", "4 0 2", ""},
		{rectangle, "z 2 x 0", "2 0", "z x"},
		{rectangle, "1", "1", "x y z"},
		{rectangle, "y", "0 1 2", "y"},
	} {
		want := whole{Layout: Layout{Rows: strings.Fields(c.rows), Symmetric: c.from.Symmetric}}
		if c.cols != "" {
			want.Cols = strings.Fields(c.cols)
		}
		for _, row := range want.Rows {
			for _, col := range want.Columns() {
				want.values = append(want.values, c.from.values[slices.Index(c.from.Rows, row)*len(c.from.Columns())+slices.Index(c.from.Columns(), col)])
			}
		}
		for _, f := range []Format{TSV, NPY} {
			dir := t.TempDir()
			store(t, dir, f, c.from)
			r, err := Open(dir)
			check(t, err)
			check(t, r.Keep(strings.Fields(c.keep)))
			got, err := drain(r)
			check(t, err)
			wantSame(t, got, want)
		}
	}
}

func TestClosestIsASort(t *testing.T) {
	m := random(Layout{Rows: numbered(40), Symmetric: true}).with(3, 7, math.NaN())
	for k, v := range m.values {
		m.values[k] = math.Round(v*20) / 20 // for ties
	}
	for _, only := range []Closest{
		{Limit: 0.2}, {Limit: 0.3, Similar: true}, {Limit: 0.05, Count: 5},
		{Limit: math.Inf(1), Count: 1}, {Limit: math.Inf(1), Count: 7}, {Limit: math.Inf(-1), Count: 99, Similar: true},
	} {
		var got, want bytes.Buffer
		sink, err := Output{Pairs, &only}.Stream(&got, m.Layout)
		check(t, err)
		check(t, errors.Join(sink.WriteRows(m.values), sink.Commit()))
		for i := range m.Rows {
			row := m.values[i*40:][:40]
			near := slices.DeleteFunc(indices(40), func(j int) bool {
				within := !only.Similar && row[j] <= only.Limit || only.Similar && row[j] >= only.Limit
				return !within || j == i || j < i && only.Count == 0
			})
			if only.Count > 0 {
				slices.SortStableFunc(near, func(a, b int) int {
					if only.Similar {
						a, b = b, a
					}
					return cmp.Compare(row[a], row[b])
				})
				near = near[:min(len(near), only.Count)]
			}
			for _, j := range near {
				fmt.Fprintf(&want, "%d\t%d\t%.10f\n", i, j, row[j])
			}
		}
		if got.String() != want.String() {
			t.Errorf("%+v gave\n%.200s", only, &got)
		}
	}
}
