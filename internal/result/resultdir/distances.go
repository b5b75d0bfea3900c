package resultdir

import (
	"fmt"
	"math"

	"github.com/dustin/go-humanize"

	"allpairs/cvtree/tree"
)

// Condensed returns the upper triangle, for a tree that must fit in memory
// bytes. With average, a pair may have a different distance each way.
func (m *Matrix) Condensed(memory int64, average bool) ([]float64, error) {
	if m.Layout.Cols != nil {
		return nil, fmt.Errorf("%s: a tree needs each file against every other, but %s", m.Path, m.Layout.WhyNotSquare())
	}
	labels := m.Layout.Rows
	n := len(labels)
	if need := tree.Memory(n); need > memory {
		return nil, fmt.Errorf("a tree of %d taxa needs %s of memory, and there is %s; use a larger machine or --memory, or fewer taxa with --subset",
			n, humanize.IBytes(uint64(need)), humanize.IBytes(uint64(memory)))
	}
	// A distance measured in one direction is better than its mean with a guess, so filling comes last.
	fillRows := m.reading.Fill
	if average {
		fillRows = nil
	}
	m.SkipLower()
	condensed := make([]float64, 0, n*(n-1)/2)
	for i := range n {
		row, err := m.nextFilledWith(fillRows)
		if err != nil {
			return nil, err
		}
		if err := m.checkDistances(i, row); err != nil {
			return nil, err
		}
		for j, at := 0, i-1; j < i && !m.Layout.Symmetric; j, at = j+1, at+n-j-2 {
			there, back := condensed[at], row[j]
			if !average && math.Abs(there-back) > rounding*max(1, math.Abs(there)) {
				return nil, fmt.Errorf("%s is not symmetric: %q to %q is %g, and back is %g; --average takes the mean of the two", m.Path, labels[j], labels[i], there, back)
			}
			condensed[at] = meanOfKnown(there, back)
		}
		condensed = append(condensed, row[i+1:]...)
	}
	fillGaps(condensed, m.reading.Fill)
	return condensed, nil
}

// whyNoValue is a further line of a message, if the job that wrote the source said why pairs have no value.
func (s Source) whyNoValue() string {
	_, run := s.origin()
	if run == nil || run.NoValue == nil {
		return ""
	}
	return fmt.Sprintf("\nThe job gave no value to %s of its pairs: %s", humanize.Comma(run.NoValue.Pairs), run.NoValue.Reason)
}

// meanOfKnown leaves out a missing value, and is missing only if both are.
func meanOfKnown(a, b float64) float64 {
	switch {
	case math.IsNaN(a):
		return b
	case math.IsNaN(b):
		return a
	}
	return (a + b) / 2
}

func (m *Matrix) checkDistances(i int, row []float64) error {
	if err := m.checkSelf(i, row); err != nil {
		return err
	}
	first := 0
	if m.Layout.Symmetric {
		first = i
	}
	for j := first; j < len(row); j++ {
		switch v := row[j]; {
		case math.IsNaN(v) && j != i && m.reading.Fill == nil:
			return fmt.Errorf("%s: a tree needs every distance, and %q and %q have none; --fill VALUE puts that distance wherever one is missing%s",
				m.Path, m.Layout.Rows[i], m.Layout.Rows[j], m.whyNoValue())
		case v < -rounding && j >= i && m.values() == "":
			return fmt.Errorf("%s has %g for %q and %q, so it does not seem to hold distances; if it does, add --values distance, and if they are similarities, --from-similarity MAX", m.Path, v, m.Layout.Rows[i], m.Layout.Rows[j])
		}
	}
	return nil
}
