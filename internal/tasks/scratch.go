package tasks

import (
	"context"
	"slices"

	"allpairs/internal/rank"
	"allpairs/internal/result/record"
)

// checkScratchInMemory refuses a job whose preloaded data and running tasks' inputs
// would not fit in a scratch that is held in memory. Downloads are left out, as
// their sizes are unknown. It is collective.
func checkScratchInMemory(ctx context.Context, rt *rank.Runtime, tasks []task, unchanged []bool, slots []int, preloaded int64) error {
	var sizes []int64
	for i, t := range tasks {
		if !unchanged[i] {
			sizes = append(sizes, t.file.Weight())
		}
	}
	slices.Sort(sizes)
	largest := func(count int) []int64 { return sizes[max(0, len(sizes)-count):] }
	var err error
	sizes, err = rank.Broadcast(rt, record.Plan, largest(slices.Max(slots)*rt.Size()))
	if err != nil {
		return err
	}
	atOnce := 0
	for _, r := range rt.HostRanks() {
		atOnce += slots[r]
	}
	for _, size := range largest(atOnce) {
		preloaded += size
	}
	return rt.OnAll(ctx, record.Plan, func(context.Context) error { return rt.CheckScratchInMemory(preloaded) })
}
