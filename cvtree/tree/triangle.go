package tree

import (
	"errors"
	"fmt"
	"math"
)

// Memory is about how many bytes Join or UPGMA needs, the distances included.
func Memory(taxa int) int64 {
	n := int64(taxa)
	return 8*(n*(n-1)/2) + 512*n
}

// A triangle holds the distances among n slots, row by row. A slot is a
// row and column of the matrix, and holds a taxon or a subtree.
type triangle struct {
	n      int
	values []float64
}

// newTriangle checks the distances, and returns the size of the largest too.
func newTriangle(labels []string, condensed []float64) (d triangle, largest float64, err error) {
	d = triangle{len(labels), condensed}
	if d.n < 2 {
		return d, 0, errors.New("a tree needs at least 2 taxa")
	}
	if len(condensed) != d.n*(d.n-1)/2 {
		return d, 0, fmt.Errorf("%d taxa have %d distances, not %d", d.n, d.n*(d.n-1)/2, len(condensed))
	}
	const limit = 1e290 // so that sums of distances stay finite
	for i := range d.n {
		for k, v := range d.row(i) {
			switch size := math.Abs(v); {
			case size <= largest:
			case size < limit:
				largest = size
			case math.IsNaN(v):
				return d, 0, fmt.Errorf("a tree needs every distance, and %q and %q have none", labels[i], labels[i+1+k])
			default:
				return d, 0, fmt.Errorf("the distance of %q and %q is %g, which no tree can hold", labels[i], labels[i+1+k], v)
			}
		}
	}
	return d, largest, nil
}

// origin is where row i would start if it had every column.
func (d triangle) origin(i int) int { return i*(2*d.n-i-3)/2 - 1 }

// row returns the distances of slot i to slots i+1 and up.
func (d triangle) row(i int) []float64 { return d.values[d.origin(i)+i+1 : d.origin(i)+d.n] }

// at returns the distance of two different slots.
func (d triangle) at(i, j int) *float64 { return &d.values[d.origin(min(i, j))+max(i, j)] }

// keep drops all slots but some, given in ascending order.
func (d *triangle) keep(slots []int) {
	values := d.values[:0]
	for k, i := range slots {
		origin := d.origin(i)
		for _, j := range slots[k+1:] {
			values = append(values, d.values[origin+j])
		}
	}
	d.n, d.values = len(slots), values
}
