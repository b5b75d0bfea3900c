package job

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"allpairs/internal/sys/exit"
)

// A Layout is how many nodes, ranks and threads a job gets.
type Layout struct {
	Nodes        int `json:"nodes"`
	RanksPerNode int `json:"ranks_per_node"`
	Threads      int `json:"threads"` // of each rank
}

// Ranks is the number of ranks on all nodes.
func (l Layout) Ranks() int { return l.Nodes * l.RanksPerNode }

// Cores is the number of threads on all nodes.
func (l Layout) Cores() int { return l.Ranks() * l.Threads }

// PerNode reads as the --per-node flag does: ranks, x, threads.
func (l Layout) PerNode() string { return fmt.Sprintf("%dx%d", l.RanksPerNode, l.Threads) }

func (l Layout) String() string {
	if l.Nodes == 1 {
		return "1 node of " + l.PerNode()
	}
	return fmt.Sprintf("%d nodes of %s", l.Nodes, l.PerNode())
}

// A Family is a kind of launcher. Each has its own options for a layout.
type Family string

// The families.
const (
	InProcess Family = "in-process"
	OpenMPI   Family = "Open MPI"
	MPICH     Family = "MPICH"
	Slurm     Family = "Slurm"
)

// A Launcher starts ranks.
type Launcher struct {
	Family  Family   `json:"family"`
	Command []string `json:"command"` // with the user's own options

	// Imitated says that all ranks run on one host, each as a node of its own.
	Imitated bool `json:"imitated_nodes"`

	// SharedCores is how many cores all ranks have between them when they run
	// on this machine, even under several host names. It is 0 on a cluster.
	SharedCores int `json:"shared_cores"`
}

// Local returns the launcher for in-process ranks.
func Local() Launcher {
	return Launcher{Family: InProcess, Command: []string{}, Imitated: true, SharedCores: localCores()}
}

// localCores respects the CPU affinity and the cgroup's quota.
func localCores() int { return min(runtime.NumCPU(), runtime.GOMAXPROCS(0)) }

// Discover finds out what command is, and where it puts ranks. An empty
// command means in-process ranks. It refuses layouts that the launcher cannot give.
func Discover(ctx context.Context, command []string, layouts ...Layout) (Launcher, error) {
	l := Local()
	if len(command) > 0 {
		l = Launcher{Command: command}
		widest := slices.MaxFunc(layouts, func(a, b Layout) int { return a.Nodes - b.Nodes })
		if err := l.identify(ctx); err != nil {
			return l, exit.Refuse(err)
		}
		if err := l.probeNodes(ctx, widest.Nodes); err != nil {
			return l, exit.Refuse(err)
		}
	}
	for _, layout := range layouts {
		if l.Imitated && layout.Nodes > 1 && layout.RanksPerNode > 1 {
			return l, exit.Refuse(fmt.Errorf("%v: on one host, each rank stands for a node; sweep ranks against threads with --nodes 1, or use a cluster", layout))
		}
	}
	return l, nil
}

func (l *Launcher) identify(ctx context.Context) error {
	version, err := Output(ctx, l.Command[0], "--version")
	if err != nil {
		return fmt.Errorf("the launcher does not run: %w", err)
	}
	switch {
	case strings.Contains(version, "Open MPI"), strings.Contains(version, "OpenRTE"):
		l.Family = OpenMPI
	case strings.Contains(version, "HYDRA"), strings.Contains(version, "Intel(R) MPI"):
		l.Family = MPICH
	case strings.HasPrefix(version, "slurm"):
		l.Family = Slurm
	default:
		return fmt.Errorf("by its --version, %s is not srun, nor the mpirun of Open MPI or the MPICH family", l.Command[0])
	}
	return nil
}

// bootID is the same in all the containers and virtual nodes of one machine.
const bootID = "/proc/sys/kernel/random/boot_id"

// probeNodes starts a shell on each node, to learn whether the nodes are real.
func (l *Launcher) probeNodes(ctx context.Context, nodes int) error {
	spread := l.start(Layout{Nodes: nodes, RanksPerNode: 1, Threads: 1})
	if l.Family == OpenMPI { // ppr would fail where this wraps around
		spread = append(slices.Clone(l.Command), "-n", strconv.Itoa(nodes), "--oversubscribe", "--bind-to", "none", "--map-by", "node")
	}
	out, err := Output(ctx, append(spread, "sh", "-c", `echo "node $(uname -n) $(cat `+bootID+`)"`)...)
	if err != nil {
		return fmt.Errorf("the launcher cannot start %d ranks: %w", nodes, err)
	}
	here, _ := os.ReadFile(bootID) // without it, no node counts as this machine
	hosts, allHere := map[string]bool{}, true
	for line := range strings.Lines(out) {
		var host, boot string
		if n, _ := fmt.Sscanf(line, "node %s %s", &host, &boot); n > 0 {
			hosts[host] = true
			allHere = allHere && boot+"\n" == string(here)
		}
	}
	if allHere {
		l.SharedCores = localCores()
	}
	l.Imitated = len(hosts) == 1 && allHere
	if !l.Imitated && len(hosts) < nodes {
		return fmt.Errorf("%s reaches only %d of the %d nodes wanted; give it more hosts, or ask for fewer", l.Command[0], len(hosts), nodes)
	}
	return nil
}

// Crowded says that a layout has more threads than there are cores, so that
// the clock says little about it.
func (l Launcher) Crowded(layout Layout) bool {
	return l.SharedCores > 0 && layout.Cores() > l.SharedCores
}

// start returns the arguments that go before the program.
func (l Launcher) start(layout Layout) []string {
	ranks, perNode := strconv.Itoa(layout.Ranks()), strconv.Itoa(layout.RanksPerNode)
	var words []string
	switch l.Family {
	case OpenMPI:
		words = []string{"-n", ranks, "--oversubscribe", "--bind-to", "none"}
		if !l.Imitated {
			words = append(words, "--map-by", "ppr:"+perNode+":node")
		}
	case MPICH:
		words = []string{"-n", ranks, "-ppn", perNode}
	case Slurm:
		words = []string{"--kill-on-bad-exit=1", "--nodes", strconv.Itoa(layout.Nodes), "--ntasks", ranks,
			"--ntasks-per-node", perNode, "--cpus-per-task", strconv.Itoa(layout.Threads)}
	}
	return slices.Concat(l.Command, words)
}

// flags returns the program's own flags for a layout.
func (l Launcher) flags(layout Layout) []string {
	flags := []string{"--threads", strconv.Itoa(layout.Threads)}
	if l.Family == InProcess {
		flags = append(flags, "--ranks", strconv.Itoa(layout.Ranks()))
	}
	if l.Imitated && layout.Nodes > 1 {
		flags = append(flags, "--separate-hosts")
	}
	return flags
}

func (l Launcher) String() string {
	if l.Family == InProcess {
		return "in-process ranks"
	}
	return fmt.Sprintf("%s (%s)", strings.Join(l.Command, " "), l.Family)
}
