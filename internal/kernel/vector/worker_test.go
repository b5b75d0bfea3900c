package vector

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/big"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/kernel/vector/internal/panel"
	"allpairs/internal/sys/isa"
	"allpairs/spmd"
)

var metrics = []Metric{Cosine, Pearson, Covariance, Euclidean}

// onScratch is an item that, like one on scratch, is only ever seen through the caller's buffer.
type onScratch []byte

func (s onScratch) Size() int64 { return int64(len(s)) }

func (s onScratch) Slice(off int64, n int, buf *[]byte) ([]byte, error) {
	*buf = append((*buf)[:0], s[off:][:n]...)
	return *buf, nil
}

func prepared(t testing.TB, metric Metric, vectors ...[]float64) []vector {
	t.Helper()
	var items []vector
	for _, x := range vectors {
		x = slices.Clone(x)
		head, err := metric.prepare(x)
		var item bytes.Buffer
		if err = errors.Join(err, writeItem(&item, head, x)); err != nil {
			t.Fatal(err)
		}
		v, err := open(onScratch(item.Bytes()))
		if err != nil {
			t.Fatal(err)
		}
		items = append(items, v)
	}
	return items
}

func values(t *testing.T, w *worker, rows, cols []vector, triangle bool) map[[2]int]float64 {
	t.Helper()
	got := map[[2]int]float64{}
	if err := w.compare(t.Context(), rows, cols, triangle, func(row, col int, v float64) { got[[2]int{row, col}] = v }); err != nil {
		t.Fatal(err)
	}
	return got
}

func bestWorker(metric Metric) *worker {
	return &worker{metric: metric, set: slices.Max(isa.Supported()), window: 16 * panel.Depth}
}

func normal(random *rand.Rand, count, n int) [][]float64 {
	vectors := make([][]float64, count)
	for i := range vectors {
		for range n {
			vectors[i] = append(vectors[i], random.NormFloat64())
		}
	}
	return vectors
}

// exact evaluates a metric's definition with 4,400 bits, in which sums of products of float64 do not round.
func exact(metric Metric, a, b []float64) float64 {
	number := func(v float64) *big.Float { return big.NewFloat(v).SetPrec(4400) }
	lift := func(x []float64) (list []*big.Float) {
		mean := number(0)
		for _, v := range x {
			list = append(list, number(v))
			mean.Add(mean, number(v))
		}
		mean.Quo(mean, number(float64(len(x))))
		if metric == Pearson || metric == Covariance {
			for _, v := range list {
				v.Sub(v, mean)
			}
		}
		return list
	}
	dot := func(x, y []*big.Float) *big.Float {
		sum := number(0)
		for i := range x {
			sum.Add(sum, number(0).Mul(x[i], y[i]))
		}
		return sum
	}
	x, y, v := lift(a), lift(b), number(0)
	switch metric {
	case Euclidean:
		for i := range x {
			x[i].Sub(x[i], y[i])
		}
		v.Sqrt(dot(x, x))
	case Covariance:
		v.Quo(dot(x, y), number(float64(len(x)-1)))
	default:
		v.Sqrt(v.Mul(dot(x, x), dot(y, y)))
		v.Sub(number(1), v.Quo(dot(x, y), v))
	}
	f, _ := v.Float64()
	return f
}

func TestHardInputsKeepTheirPrecision(t *testing.T) {
	for _, c := range []struct {
		name    string
		metrics []Metric
		make    func(u, v float64) (a, b float64)
	}{
		{"plain", metrics, func(u, v float64) (a, b float64) { return u, u + v }},
		{"close", metrics, func(u, v float64) (a, b float64) { return 1e3 + u, 1e3 + u + 1e-12*v }},
		{"large mean", metrics, func(u, v float64) (a, b float64) { return 1e15 + u, -3e14 + u + v }},
		{"huge", []Metric{Cosine, Pearson, Euclidean}, func(u, v float64) (a, b float64) { return 1e300 * u, 1e300 * (u + v) }},
		{"huge variance", metrics, func(u, v float64) (a, b float64) { return 1e153 * u, 1e153 * (u + v) }},
		{"tiny", metrics, func(u, v float64) (a, b float64) { return 1e-300 * u, 1e-300 * (u + v) }},
		{"subnormal", []Metric{Cosine, Pearson}, func(u, v float64) (a, b float64) { return 1e-320 * u, 1e-320 * (u + v) }},
		{"unlike", metrics, func(u, v float64) (a, b float64) { return 1e-200 * u, 1e150 * (u + v) }},
		{"apart only where tiny", metrics, func(u, v float64) (a, b float64) { return max(u, 1e-250*v*v), max(u, 0) }},
	} {
		x := normal(rand.New(rand.NewPCG(1, 2)), 2, 600)
		for i := range x[0] {
			x[0][i], x[1][i] = c.make(x[0][i], x[1][i])
		}
		for _, metric := range c.metrics {
			items := prepared(t, metric, x...)
			got, want := values(t, bestWorker(metric), items, items, true)[[2]int{0, 1}], exact(metric, x[0], x[1])
			tolerance := 4e-15
			if metric == Euclidean || metric == Covariance {
				tolerance *= math.Abs(want)
			}
			if !(math.Abs(got-want) <= tolerance) {
				t.Errorf("%s, %s: got %v, want %v", c.name, metric, got, want)
			}
		}
	}
}

func TestBitsDoNotDependOnTheLayout(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for _, n := range []int{2, 255, 257, 700} {
		vectors := normal(random, 53, n)
		vectors[52] = vectors[0]
		for _, metric := range metrics {
			items := prepared(t, metric, vectors...)
			want := values(t, bestWorker(metric), items, items, true)
			if len(want) != 53*52/2 {
				t.Fatalf("a triangle of 53 has %d pairs", len(want))
			}
			if same := want[[2]int{0, 52}]; metric != Covariance && same != 0 {
				t.Errorf("%s of equal vectors is %v", metric, same)
			}
			for _, set := range isa.Supported() {
				w := &worker{metric: metric, set: set, window: panel.Depth * (1 + random.IntN(2))}
				for range 3 {
					at := 1 + random.IntN(52)
					for pair, v := range values(t, w, items[at:], items[:at], false) {
						if want := want[[2]int{pair[1], at + pair[0]}]; v != want {
							t.Fatalf("%s on %v, %d numbers: %v as a column and %v as a row", metric, set, n, want, v)
						}
					}
				}
			}
		}
	}
}

func TestUndefinedMetricsAreRefused(t *testing.T) {
	for _, c := range []struct {
		metric Metric
		x      []float64
		want   string // "" if the vector is good
	}{
		{Cosine, []float64{0, 0}, "zero"},
		{Cosine, []float64{0.1, 0.1}, ""},
		{Pearson, slices.Repeat([]float64{0.1}, 1001), "equal"},
		{Pearson, []float64{1, math.Nextafter(1, 2)}, ""},
		{Pearson, []float64{3}, "at least two"},
		{Covariance, []float64{3}, "at least two"},
		{Covariance, []float64{0.1, 0.1, 0.1}, ""},
		{Covariance, []float64{1e200, -1e200}, "variance is too large"},
		{Euclidean, []float64{0}, ""},
		{Euclidean, []float64{1e308, 1e308}, "so large"},
	} {
		_, err := c.metric.prepare(slices.Clone(c.x))
		if (err == nil) != (c.want == "") || err != nil && !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s of %.3v: got %v, want %q", c.metric, c.x[:min(len(c.x), 3)], err, c.want)
		}
	}
}

func TestCompareStops(t *testing.T) {
	items := prepared(t, Cosine, []float64{1, 2})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if err := bestWorker(Cosine).compare(ctx, items[:1], items[:1], false, nil); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled comparison gives %v", err)
	}
}

func TestPartsCoverEachPairOnceWithinMemory(t *testing.T) {
	tiles := []*spmd.Tile{
		{Rows: spmd.Span{Lo: 3, Hi: 500}, Cols: spmd.Span{Lo: 3, Hi: 500}, Triangle: true},
		{Rows: spmd.Span{Lo: 500, Hi: 531}, Cols: spmd.Span{Lo: 0, Hi: 450}},
	}
	for _, memory := range []int64{2 << 20, 4 << 20, 1 << 30} {
		const threads = 4
		edge := partEdge(tiles, threads, memory)
		parts := splitTiles(tiles, edge)
		if threads*workerBytes(edge, windowLength(edge, memory/threads)) > memory || len(parts) < threads {
			t.Errorf("%d bytes give %d parts of edge %d", memory, len(parts), edge)
		}
		var count [531][531]int8
		for _, tile := range tiles {
			for row, col := range tile.Pairs() {
				count[row][col]++
			}
		}
		for _, p := range parts {
			for row, col := range (&spmd.Tile{Rows: p.rows, Cols: p.cols, Triangle: p.triangle}).Pairs() {
				count[row][col]--
			}
		}
		if count != [531][531]int8{} {
			t.Errorf("parts of edge %d miss or repeat a pair", edge)
		}
	}
}
