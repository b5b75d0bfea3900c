package rank

import (
	"runtime/debug"
	"sync"
)

// LimitHeap asks Go's collector to keep this rank's heap under bytes, until
// Run returns. The limits of ranks in one process add up.
func (rt *Runtime) LimitHeap(bytes int64) {
	ranks := rt.Size()
	if rt.Launched {
		ranks = 1
	}
	rt.process.heap.set(rt.Rank(), ranks, bytes)
}

// heapLimit shares Go's one soft memory limit among the ranks of a process.
type heapLimit struct {
	mu     sync.Mutex
	before int64
	byRank map[int]int64
}

func (h *heapLimit) set(rank, ranks int, bytes int64) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.byRank == nil {
		h.before, h.byRank = debug.SetMemoryLimit(-1), map[int]int64{}
	}
	h.byRank[rank] = bytes
	if len(h.byRank) < ranks {
		return // part of the sum would starve the ranks that have yet to ask
	}
	var sum int64
	for _, limit := range h.byRank {
		sum += limit
	}
	debug.SetMemoryLimit(min(sum, h.before))
}

func (h *heapLimit) restore() {
	if h.byRank != nil {
		debug.SetMemoryLimit(h.before)
	}
}
