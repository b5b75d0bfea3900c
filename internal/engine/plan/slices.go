package plan

import (
	"fmt"
	"strconv"
	"strings"

	"allpairs/internal/engine"
	"allpairs/internal/engine/slicing"
	"allpairs/internal/rank"
	"allpairs/placement"
)

// Slices is into how many parts the hosts divide the k-mer space. Zero is the same as one.
type Slices int

// AutoSlices leaves the number to the plan.
const AutoSlices Slices = -1

// ParseSlices reads the value of --slices.
func ParseSlices(text string) (Slices, error) {
	if text == "" {
		return 1, nil
	}
	if strings.EqualFold(text, "auto") {
		return AutoSlices, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > engine.Segments {
		return 0, fmt.Errorf("--slices takes auto or a number from 1 to %d, not %q", engine.Segments, text)
	}
	return Slices(n), nil
}

// Check refuses a number of slices for a kernel that compares only whole files.
func (s Slices) Check(k *engine.Kernel) error {
	if s > 1 && k.Slicer == nil {
		return fmt.Errorf("--slices divides the k-mer space of sequences, and the %s kernel has none; leave it out, or use --slices auto", k.Name)
	}
	return nil
}

// CountSlices returns the number of slices for some work, given the sizes of its files.
// Slices save moving items between hosts, so AutoSlices takes none where each host prepares its own.
func (o Options) CountSlices(cluster rank.Cluster, k *engine.Kernel, sizes []int64, work placement.Work) int {
	switch {
	case o.Slices != AutoSlices:
		return int(o.Slices)
	case k.Slicer == nil || o.NoExchange || o.KeepsCopies() || work.Pairs() == 0 || len(sizes) == 0:
		return 1
	}
	var bytes int64
	for _, size := range sizes {
		bytes += size
	}
	hosts := len(cluster.Hosts)
	return slicing.Job{
		Hosts: hosts, Threads: cluster.Threads() / hosts, Files: len(sizes), Pairs: work.Pairs(),
		ItemBytes: k.Expansion * float64(bytes) / float64(len(sizes)),
	}.Best()
}

// FewestTeams is the least number of parts that so many ranks may cut the pairs into.
func (s Slices) FewestTeams(ranks int) int {
	if s == AutoSlices {
		return max(1, ranks/slicing.MostAuto)
	}
	return max(1, ranks/max(1, int(s)))
}
