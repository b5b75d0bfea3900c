// Package vector is the kernel for files that each hold one vector of numbers.
//
// Every value comes from one sum over the two vectors, of products or of
// squared differences. Its terms are added in a fixed order with fused
// multiply-adds, so a pair has the same bits in any tile, either way round,
// and on every instruction set.
package vector

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/isa"
	"allpairs/spmd"
)

// Kernel compares vectors by one metric.
type Kernel struct {
	metric Metric
	set    isa.Set
}

// New returns the kernel for a metric, on an instruction set that the processor has.
func New(metric Metric, set isa.Set) *Kernel { return &Kernel{metric, set} }

// Spec implements spmd.Kernel.
func (k *Kernel) Spec() spmd.Spec {
	spec := spmd.Spec{
		Name:     "vectors",
		Settings: map[string]string{"metric": string(k.metric)},
		Distance: true,
	}
	if k.metric == Covariance {
		spec.Distance, spec.Diagonal = false, math.NaN() // Describe gives each file's own
	}
	return spec
}

// Hints tells spmd how to run the kernel.
func (k *Kernel) Hints() engine.Hints {
	return engine.Hints{
		Extensions:     []string{".npy", ".txt", ".csv", ".tsv", ".dat", ".vec"},
		Expansion:      1,
		Speed:          [...]float64{isa.Portable: 1e10, isa.AVX2: 1e11, isa.AVX512: 2e11}[k.set],
		Similarity:     k.metric.similarity(),
		InstructionSet: k.set.String(),
	}
}

// Prepare implements spmd.Kernel.
func (k *Kernel) Prepare(_ context.Context, in *spmd.Input, w io.Writer) error {
	r, err := in.Open()
	if err != nil {
		return err
	}
	defer r.Close()
	x, columns, err := read(r, in.Memory)
	if err != nil {
		return err
	}
	head, err := k.metric.prepare(x)
	if err != nil {
		return err
	}
	if len(columns) == len(x) {
		head.names = hashNames(columns)
	}
	return writeItem(w, head, x)
}

// Describe gives the vector's length as its kind, so that spmd refuses a mix.
func (k *Kernel) Describe(item spmd.Item) (engine.Facts, error) {
	v, err := open(item)
	facts := engine.Facts{Kind: "a vector of " + english.Plural(v.length(), "number", "")}
	if k.metric == Covariance {
		facts.Self, facts.HasSelf = k.metric.value(v.squares, &v.header, &v.header, v.length()), true
	}
	return facts, err
}

// Compare implements spmd.Kernel.
func (k *Kernel) Compare(ctx context.Context, b *spmd.Block) error {
	vectors, err := openAll(b.Items)
	if err != nil {
		return err
	}
	memory := b.Memory / 2 // the last block's workers may not have been collected yet
	edge := partEdge(b.Tiles, b.Threads, memory)
	parts := splitTiles(b.Tiles, edge)
	workers := make([]*worker, b.Threads)
	return b.Split(len(parts), func(thread, i int) error {
		if workers[thread] == nil {
			workers[thread] = &worker{metric: k.metric, set: k.set, window: windowLength(edge, memory/int64(b.Threads))}
		}
		p := parts[i]
		rows, cols := vectors[p.rows.Lo:p.rows.Hi], vectors[p.cols.Lo:p.cols.Hi]
		return workers[thread].compare(ctx, rows, cols, p.triangle, func(row, col int, value float64) {
			p.tile.Set(p.rows.Lo+row, p.cols.Lo+col, value)
		})
	})
}

// openAll reads the headers, and checks that the vectors agree in length and column order.
func openAll(items []spmd.Item) ([]vector, error) {
	vectors := make([]vector, len(items))
	lastWith := map[float64]int{} // by set of names
	for i := range items {
		v, err := open(&items[i])
		if err != nil {
			return nil, err
		}
		vectors[i] = v
		if v.length() != vectors[0].length() {
			return nil, exit.Refuse(fmt.Errorf("%s has %d numbers and %s has %d; all vectors must have the same length",
				items[0].Label, vectors[0].length(), items[i].Label, v.length()))
		}
		if other, ok := lastWith[v.names.sorted]; ok && vectors[other].names != v.names {
			return nil, exit.Refuse(fmt.Errorf("%s and %s name the same columns in different orders; save them in one order", items[other].Label, items[i].Label))
		}
		lastWith[v.names.sorted] = i
	}
	return vectors, nil
}
