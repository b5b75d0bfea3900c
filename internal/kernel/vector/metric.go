package vector

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"allpairs/internal/kernel/vector/internal/panel"
)

// A Metric is a way to compare two vectors.
type Metric string

// The metrics. The distances are those of SciPy's pdist.
const (
	Cosine     Metric = "cosine"     // 1 - the cosine of the angle
	Pearson    Metric = "pearson"    // 1 - the correlation
	Covariance Metric = "covariance" // of a sample, over n - 1; not a distance
	Euclidean  Metric = "euclidean"  // the length of the difference
)

// ParseMetric returns the metric of that name.
func ParseMetric(name string) (Metric, error) {
	if !slices.Contains([]Metric{Cosine, Pearson, Covariance, Euclidean}, Metric(name)) {
		return "", fmt.Errorf("vectors have no metric %q; use cosine, pearson, covariance or euclidean", name)
	}
	return Metric(name), nil
}

func (m Metric) term() panel.Term {
	if m == Euclidean {
		// Not |a|² + |b|² - 2a·b, which cancels when the vectors are close.
		return panel.SquaredDifference
	}
	return panel.Product
}

func (m Metric) similarity() func(float64) float64 {
	switch m {
	case Cosine, Pearson:
		return func(distance float64) float64 { return 1 - distance }
	case Covariance:
		return func(covariance float64) float64 { return covariance }
	}
	return nil
}

// prepare turns x, in place, into the numbers whose terms are summed.
func (m Metric) prepare(x []float64) (header, error) {
	if m == Euclidean {
		return prepareEuclidean(x)
	}
	if m != Cosine && len(x) < 2 {
		return header{}, fmt.Errorf("it holds one number, and --metric %s needs at least two", m)
	}
	h := header{exponent: scale(x)}
	if m != Cosine {
		centre(x)
	}
	h.squares = sumSquares(x)
	switch {
	case m == Cosine && h.squares == 0:
		return h, errors.New("all its numbers are zero, so it has no cosine with any vector")
	case m == Pearson && h.squares == 0:
		return h, errors.New("all its numbers are equal, so it has no correlation with any vector")
	case m == Covariance && m.value(h.squares, &h, &h, len(x)) > largest:
		return h, errors.New("its variance is too large for a 64-bit number; rescale the data")
	}
	return h, nil
}

// largest bounds a vector's variance or length, so that no pair's value overflows.
const largest = math.MaxFloat64 / 4

func prepareEuclidean(x []float64) (header, error) {
	h, top := header{smallest: math.Inf(1)}, 0.0
	for _, v := range x {
		if v = math.Abs(v); v != 0 {
			h.smallest, top = min(h.smallest, v), max(top, v)
		}
	}
	if top*math.Sqrt(float64(len(x))) > largest {
		return h, errors.New("its numbers are so large that a distance may not fit a 64-bit number; rescale the data")
	}
	return h, nil
}

// value turns the sum of a pair of vectors of n numbers into the metric.
func (m Metric) value(sum float64, a, b *header, n int) float64 {
	switch m {
	case Euclidean:
		return math.Sqrt(sum)
	case Covariance:
		return math.Ldexp(sum/float64(n-1), a.exponent+b.exponent)
	}
	// Equal vectors give exactly 0, as the root of s*s is s.
	return min(max(1-sum/math.Sqrt(a.squares*b.squares), 0), 2)
}

// outOfRange says whether a sum of squared differences overflowed, or may have
// lost terms to underflow. Numbers above 2^-400 differ by 0 or by over 2^-453.
func outOfRange(sum float64, a, b *header) bool {
	return sum > math.MaxFloat64 || sum < 0x1p-900 && min(a.smallest, b.smallest) < 0x1p-400
}

// scale divides x by the power of two that brings it just under 1, and returns
// the power. That rounds nothing, and no sum can then overflow.
func scale(x []float64) int {
	var top uint64 // magnitudes order as their bits do
	for _, v := range x {
		top = max(top, math.Float64bits(v)&^(1<<63))
	}
	_, exponent := math.Frexp(math.Float64frombits(top))
	// In two steps, as the whole factor may be out of range.
	first, second := math.Ldexp(1, -exponent/2), math.Ldexp(1, exponent/2-exponent)
	for i, v := range x {
		x[i] = v * first * second
	}
	return exponent
}

// centre subtracts the mean. The second round removes the error of the first,
// which matters when the mean dwarfs the spread, and leaves a constant vector zero.
func centre(x []float64) {
	for range 2 {
		first, sum := x[0], 0.0
		for _, v := range x {
			sum += v - first
		}
		mean := first + sum/float64(len(x))
		for i := range x {
			x[i] -= mean
		}
	}
}

// sumSquares adds in the same order as a worker does.
func sumSquares(x []float64) float64 {
	total := 0.0
	for run := range slices.Chunk(x, panel.Depth) {
		sum := 0.0
		for _, v := range run {
			sum = math.FMA(v, v, sum)
		}
		total += sum
	}
	return total
}
