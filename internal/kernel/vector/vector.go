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

	"allpairs/internal/isa"
	"allpairs/internal/kernel"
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
func (k *Kernel) Hints() kernel.Hints {
	return kernel.Hints{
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
	x, err := read(r, in.Memory)
	if err != nil {
		return err
	}
	head, err := k.metric.prepare(x)
	if err != nil {
		return err
	}
	return writeItem(w, head, x)
}

// Describe gives the vector's length as its kind, so that spmd refuses a mix.
func (k *Kernel) Describe(item spmd.Item) (kernel.Facts, error) {
	n := length(item)
	facts := kernel.Facts{Kind: fmt.Sprintf("a vector of %d numbers", n)}
	if k.metric == Covariance {
		head, err := readHeader(item, new([]byte))
		if err != nil {
			return facts, err
		}
		facts.Self = new(k.metric.value(head.squares, head, head, n))
	}
	return facts, nil
}

// Compare implements spmd.Kernel.
func (k *Kernel) Compare(ctx context.Context, b *spmd.Block) error {
	edge := partEdge(b.Tiles, b.Threads, b.Memory)
	parts := cut(b.Tiles, edge)
	workers := make([]*worker, b.Threads)
	return b.Split(len(parts), func(thread, i int) error {
		if workers[thread] == nil {
			workers[thread] = &worker{Kernel: k}
		}
		p := parts[i]
		rows, cols := sources(b.Items, p.rows), sources(b.Items, p.cols)
		return workers[thread].compare(ctx, rows, cols, p.triangle, func(row, col int, value float64) {
			p.tile.Set(p.rows.Lo+row, p.cols.Lo+col, value)
		})
	})
}

func sources(items []spmd.Item, span spmd.Span) []source {
	list := make([]source, 0, span.Hi-span.Lo)
	for i := span.Lo; i < span.Hi; i++ {
		list = append(list, &items[i])
	}
	return list
}
