package placement

import (
	"errors"
	"fmt"
	"slices"

	"allpairs/placement/internal/baseline"
	"allpairs/placement/internal/divide"
)

// The largest request that New takes.
const (
	MaxFiles = 2_000_000
	MaxHosts = 4096

	maxRanks   = 65536   // in all; one host may have MaxHosts
	maxThreads = 1 << 16 // of one rank
)

// A Request is some work and the hosts to do it.
type Request struct {
	Work   Work
	Sizes  []int64 // of each file, in bytes; nil means equal
	Cost   Cost
	Hosts  [][]int // for each host, the threads of each of its ranks
	Method Method

	// Replicas is the fewest hosts that store each file that a pair names.
	Replicas int
}

// Check says, at once, why New would refuse r.
func (r Request) Check() error {
	if err := r.checkHosts(); err != nil {
		return err
	}
	pairByPair := r.Method.baseline == greedy || r.Method.baseline == hadoop
	switch {
	case r.Work.files > MaxFiles:
		return fmt.Errorf("%d files are more than the %d that can be planned; split the job", r.Work.files, MaxFiles)
	case r.Sizes != nil && len(r.Sizes) != r.Work.files:
		return fmt.Errorf("there are %d sizes for %d files", len(r.Sizes), r.Work.files)
	case slices.ContainsFunc(r.Sizes, func(size int64) bool { return size < 0 }):
		return errors.New("a file's size is negative")
	case r.Cost != Sum && r.Cost != Product && r.Cost != Constant:
		return fmt.Errorf("there is no cost model %d", r.Cost)
	case r.Replicas < 0 || r.Replicas > len(r.Hosts):
		return fmt.Errorf("cannot keep %d replicas of each file; the number of nodes, and so the most, is %d", r.Replicas, len(r.Hosts))
	case pairByPair && (r.Work.set.Len() > baseline.MaxFiles || len(r.Hosts) > baseline.MaxNodes):
		return fmt.Errorf("the %s placement takes at most %d files and %d nodes, not %d and %d; use the design placement",
			r.Method, baseline.MaxFiles, baseline.MaxNodes, r.Work.set.Len(), len(r.Hosts))
	}
	return nil
}

func (r Request) checkHosts() error {
	if len(r.Hosts) < 1 || len(r.Hosts) > MaxHosts {
		return fmt.Errorf("cannot plan for %d nodes; use 1 to %d", len(r.Hosts), MaxHosts)
	}
	ranks := 0
	for _, threads := range r.Hosts {
		if len(threads) < 1 || len(threads) > MaxHosts {
			return fmt.Errorf("cannot plan for %d ranks on a node; use 1 to %d", len(threads), MaxHosts)
		}
		if slices.Min(threads) < 1 || slices.Max(threads) > maxThreads {
			return fmt.Errorf("a rank must have 1 to %d threads", maxThreads)
		}
		ranks += len(threads)
	}
	if ranks > maxRanks {
		return fmt.Errorf("cannot plan for %d ranks; use at most %d, with more threads each", ranks, maxRanks)
	}
	return nil
}

// hostThreads returns the threads of all the ranks of each host.
func (r Request) hostThreads() []int {
	sums := make([]int, len(r.Hosts))
	for host, ranks := range r.Hosts {
		sums[host] = divide.Sum(ranks)
	}
	return sums
}
