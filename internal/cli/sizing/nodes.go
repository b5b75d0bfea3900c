package sizing

import (
	"cmp"
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Nodes are what a batch script asks for.
type Nodes struct {
	Count     int
	CPUs      int      // of each rank; zero for whole nodes
	Partition string   // a list with commas, or "" for the default one
	Options   []string // the user's own, for sbatch
}

var tasksPerNode = regexp.MustCompile(`(?:^|\s)--n?tasks-per-node[= ]+([1-9]\d{0,3})\b`)

// ranksEach is one, unless the user's options put more tasks on a node. The last of them counts.
func (n Nodes) ranksEach() (ranks int) {
	ranks = 1
	for _, match := range tasksPerNode.FindAllStringSubmatch(strings.Join(n.Options, " "), -1) {
		ranks, _ = strconv.Atoi(match[1])
	}
	return ranks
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
	cpus := mostCPUs(string(table), n.Partition)
	return max(cmp.Or(cpus, runtime.NumCPU())/n.ranksEach(), 1), cpus > 0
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
