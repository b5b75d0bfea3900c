package sizing

import (
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"allpairs/internal/engine"
	"allpairs/placement"
)

// A speed is the CPU seconds that a kernel takes on this machine.
type speed struct {
	stage, prepare []float64 // by file

	// Comparing a block takes perItem for each byte of its items, and perPair for
	// each byte of the two items of each pair. Item has those bytes, by file.
	perItem, perPair float64
	item             []int64
}

// speed scales the times of the trials to all files, and times comparing.
func (s sample) speed(ctx context.Context, k *engine.Kernel, trials []trial) (*speed, error) {
	v := &speed{stage: make([]float64, len(s.files)), prepare: make([]float64, len(s.files)), item: s.itemSizes(k, trials)}
	for file := range s.files {
		t, scale := s.like(trials, file)
		v.stage[file], v.prepare[file] = t.stage*scale, t.preparing*scale
	}

	// A kernel compares many pairs at once, so a pair costs far less in a large block
	// than in a small one. Two sizes of block tell the cost of pairs from that of items.
	const largeBlock = 256
	large := min(len(s.files), largeBlock)
	small := max(large/4, 2)
	perByteLarge, err := s.timeBlock(ctx, k, trials, large)
	if err != nil || small == large {
		v.perItem = perByteLarge
		return v, err
	}
	perByteSmall, err := s.timeBlock(ctx, k, trials, small)
	v.perPair = max(0, perByteLarge-perByteSmall) / float64(large-small)
	v.perItem = max(0, perByteLarge-v.perPair*float64(large-1))
	return v, err
}

// timeBlock returns the seconds to compare every pair of n items, for each byte of
// them. The items follow the sizes of the job's files, and may repeat.
func (s sample) timeBlock(ctx context.Context, k *engine.Kernel, trials []trial, n int) (perByte float64, err error) {
	const mostParts = 24
	shuffled := func(n int) []int { return rand.New(rand.NewPCG(1, 1)).Perm(n) }
	all := placement.Span{Hi: n}
	block := &engine.Block{Memory: sampleMemory, Threads: 1, Tiles: []*engine.Tile{engine.NewTile(placement.Tile{Rows: all, Cols: all, Triangle: true})}}
	var bytes int64
	for _, i := range shuffled(n) {
		t, _ := s.like(trials, s.bySize[(2*i+1)*len(s.bySize)/(2*n)])
		block.Items, bytes = append(block.Items, engine.Item{Label: s.files[t.file].Label, Blob: t.item}), bytes+t.item.Size
	}

	// The values are not wanted, so a few of the kernel's parts can stand for all.
	var skipped float64
	block.Split = func(parts int, do func(thread, part int) error) (err error) {
		some := shuffled(parts)[:min(parts, mostParts)]
		slices.Sort(some)
		for _, part := range some {
			if err == nil {
				skipped += cpuSeconds(func() { err = do(0, part) }) * float64(parts-len(some)) / float64(len(some))
			}
		}
		return err
	}
	// The first call makes buffers, which would swamp the time of a quick block.
	const mostCalls, longEnough = 4, 0.2
	least := math.Inf(1)
	for call, spent := 0, 0.0; call < mostCalls && spent < longEnough && err == nil; call++ {
		skipped = 0
		seconds := cpuSeconds(func() { err = k.Compare(ctx, block) })
		least, spent = min(least, seconds+skipped), spent+seconds
	}
	return least / float64(max(bytes, 1)), err
}
