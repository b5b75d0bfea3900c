package engine

import (
	"context"
	"math"
	"sync/atomic"
)

// CountingNoValues returns a copy of the kernel that counts the pairs to which it
// gives no value. A sparse job saves no such pair, so it cannot count them later.
func (k *Kernel) CountingNoValues() *Kernel {
	counting := *k
	counting.NoValues = new(atomic.Int64)
	counting.Compare = func(ctx context.Context, b *Block) error {
		defer countNoValues(b, counting.NoValues)
		return k.Compare(ctx, b)
	}
	if k.Slicer != nil {
		counting.Slicer = countingSlicer{k.Slicer, counting.NoValues}
	}
	return &counting
}

type countingSlicer struct {
	Slicer
	noValues *atomic.Int64
}

func (s countingSlicer) Finish(b *Block) error {
	defer countNoValues(b, s.noValues)
	return s.Slicer.Finish(b)
}

func countNoValues(b *Block, total *atomic.Int64) {
	var count int64
	for _, t := range b.Tiles {
		for _, v := range t.Values {
			if math.IsNaN(v) && !IsUnset(v) {
				count++
			}
		}
	}
	total.Add(count)
}
