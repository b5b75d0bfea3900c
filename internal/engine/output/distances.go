package output

import (
	"context"
	"errors"
	"math"
	"slices"

	"allpairs/cvtree/tree"
)

// Distances collects a square matrix for a tree. Of an ordered matrix it takes
// the mean of each pair's two values.
type Distances struct {
	labels    []string
	ordered   bool
	condensed []float64
	rows      int
}

// NewDistances returns a collector, which holds the whole upper triangle.
func NewDistances(labels []string, ordered bool) *Distances {
	n := len(labels)
	return &Distances{labels: labels, ordered: ordered, condensed: make([]float64, 0, n*(n-1)/2)}
}

// WriteRows adds whole rows.
func (d *Distances) WriteRows(values []float64) error {
	n := len(d.labels)
	for row := range slices.Chunk(values, n) {
		for col := 0; d.ordered && col < d.rows; col++ {
			mirror := &d.condensed[col*n+d.rows-(col+1)*(col+2)/2]
			*mirror = (*mirror + row[col]) / 2
		}
		d.rows++
		d.condensed = append(d.condensed, row[d.rows:]...)
	}
	return nil
}

// ErrNoDistance is why a matrix with gaps has no tree.
var ErrNoDistance = errors.New("some pairs have no distance")

// Join returns the neighbour-joining tree, and uses the distances up.
func (d *Distances) Join(ctx context.Context) (*tree.Tree, error) {
	condensed := d.condensed
	d.condensed = nil
	if slices.ContainsFunc(condensed, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		return nil, ErrNoDistance
	}
	return tree.Join(ctx, d.labels, condensed)
}
