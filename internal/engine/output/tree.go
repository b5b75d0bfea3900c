package output

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"allpairs/cvtree/tree"
	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
)

func (f *Folder) wantsTree(c catalog.Catalog) bool {
	return f.kernel.Distance && !f.options.NoTree && !c.Rectangular && f.options.Only == nil
}

func (f *Folder) hasMemoryForTree(c catalog.Catalog) bool {
	need := budget.ForTree(len(c.Files))
	if need > f.budget.Total {
		f.rt.Note(fmt.Sprintf("no tree was made: it needs %s of memory on rank 0, which has %s; give it more with --memory, or use allpairs tree",
			budget.Text(need), budget.Text(f.budget.Total)))
	}
	return need <= f.budget.Total
}

// WriteTree writes the neighbour-joining tree of rank 0's distances, if it has
// any. If the kernel has replicates it has compute fill the store for each
// whose tree is not saved yet.
func (f *Folder) WriteTree(ctx context.Context, c catalog.Catalog, distances *Distances, store *results.Store, compute func(*engine.Kernel) error) error {
	var best *tree.Tree
	hasTree, err := rank.FromRoot(ctx, f.rt, record.Tree, func(ctx context.Context) (_ bool, err error) {
		if distances == nil {
			return false, nil
		}
		if best, err = distances.join(ctx); errors.Is(err, errNoDistance) {
			f.rt.Note("no tree was made, because " + err.Error())
			return false, nil
		}
		return true, err
	})
	if err == nil && hasTree && f.kernel.Replicates != nil {
		err = f.writeReplicates(ctx, best, c, store, compute)
	}
	if err != nil {
		return err
	}
	return f.rt.OnRoot(ctx, record.Tree, func(context.Context) error {
		if !hasTree {
			return f.saveTree(c, "")
		}
		best = f.root(best)
		if err := f.saveTree(c, best.Newick()); err != nil {
			return err
		}
		return f.saveLabelledTree(best)
	})
}

// Distances collects the upper triangle of a matrix, for a tree. Of an ordered
// matrix it takes the mean of each pair's two values.
type Distances struct {
	labels    []string
	ordered   bool
	condensed []float64
	rows      int
}

func newDistances(c catalog.Catalog, k *engine.Kernel) *Distances {
	n := len(c.Files)
	return &Distances{labels: c.Layout(k).Rows, ordered: k.Ordered, condensed: make([]float64, 0, n*(n-1)/2)}
}

// WriteRows makes Distances a results.RowWriter.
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

var errNoDistance = errors.New("some pairs have no distance")

// join returns the neighbour-joining tree, and uses the distances up.
func (d *Distances) join(ctx context.Context) (*tree.Tree, error) {
	condensed := d.condensed
	d.condensed = nil
	if slices.ContainsFunc(condensed, func(v float64) bool { return math.IsNaN(v) || math.IsInf(v, 0) }) {
		return nil, errNoDistance
	}
	return tree.Join(ctx, d.labels, condensed)
}
