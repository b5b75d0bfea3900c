package spmd_test

import (
	"sync/atomic"
	"testing"

	"allpairs/internal/test/testbed"
	"allpairs/spmd"
)

func TestASlowRankHandsOverTheFilesThatItHasNotBegun(t *testing.T) {
	const files, begun = 45, 4 // by the slow rank: one in Prepare, one waiting for it, and two being staged
	var calls atomic.Int64
	k := &toy{beforeReading: func(string) {
		if calls.Add(1) == 1 {
			testbed.Await(t, "the other files", func() bool { return calls.Load() > files-begun })
		}
	}}
	run := succeed(t, spmd.Options{Inputs: numbered(t, files), Output: t.TempDir(), Ranks: 3, Threads: 1, SeparateHosts: true, Exchange: "on", Schedule: "steal"}, k)
	handedOver := 0
	for _, m := range run.Moves {
		handedOver += m.Prepared
	}
	if calls.Load() != files || k.calls(t) != files*(files-1)/2 || handedOver < files/3-begun {
		t.Errorf("%d files were prepared, and %d handed over", calls.Load(), handedOver)
	}
}
