package sizing

import (
	"context"
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"
)

// Nodes are what a batch script asks for, with one rank on each.
type Nodes struct {
	Count     int
	CPUs      int    // zero for whole nodes
	Partition string // a list with commas, or "" for the default one
}

// threads returns how many a rank will have, since each needs memory. For whole
// nodes it asks Slurm, and failing that takes them to be like this machine.
func (n Nodes) threads(ctx context.Context) (threads int, known bool) {
	if n.CPUs > 0 {
		return n.CPUs, true
	}
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second) // sinfo waits long for a missing controller
	defer cancel()
	sinfo := exec.CommandContext(ctx, "sinfo", "--noheader", "--exact", "--format=%P %c")
	sinfo.WaitDelay = time.Second
	table, _ := sinfo.Output() // where it fails, it lists no nodes
	if threads = mostCPUs(string(table), n.Partition); threads > 0 {
		return threads, true
	}
	return runtime.NumCPU(), false
}

// mostCPUs reads sinfo's lines of a partition and a number of CPUs. A star marks the default partition.
func mostCPUs(table, partitions string) (most int) {
	for line := range strings.Lines(table) {
		var name string
		var cpus uint16
		fmt.Sscan(line, &name, &cpus) // any other line leaves no CPUs
		name, isDefault := strings.CutSuffix(name, "*")
		if partitions == "" && isDefault || slices.Contains(strings.Split(partitions, ","), name) {
			most = max(most, int(cpus))
		}
	}
	return most
}
