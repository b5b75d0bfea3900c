package plan

import (
	"fmt"
	"strconv"
	"strings"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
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

// chooseSlices resolves AutoSlices. Slices save moving items between hosts, so
// they gain nothing where each host prepares its own.
func chooseSlices(cluster rank.Cluster, o Options, k *engine.Kernel, c catalog.Catalog, work placement.Work) Slices {
	if k.Slicer == nil || o.NoExchange || o.KeepsCopies() || work.Pairs() == 0 {
		return 1
	}
	var bytes int64
	for _, weight := range c.Weights() {
		bytes += weight
	}
	hosts := len(cluster.Hosts)
	return Slices(slicing.Job{
		Hosts: hosts, Threads: cluster.Threads() / hosts, Files: len(c.Files), Pairs: work.Pairs(),
		ItemBytes: k.Expansion * float64(bytes) / float64(len(c.Files)),
	}.Best())
}
