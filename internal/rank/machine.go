package rank

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/zeebo/xxh3"
	"go.uber.org/automaxprocs/maxprocs"
	"golang.org/x/sys/unix"

	"allpairs/slurm"
)

// A survey is what one rank finds out about the machine where it runs.
type survey struct {
	Host host
	CPUs []int // those that it may run on

	// Reachable is how many CPUs it could run on if it were not bound.
	Reachable int

	CPULimits, MemoryLimits []limit

	// The user's choices for this rank.
	Threads int
	Memory  int64
}

// A host is a set of ranks that can read each other's scratch. A name alone
// does not tell: machines may share one, and so may containers on one kernel.
type host struct {
	Name, SlurmNode, Kernel string

	Scratch  string // the folder that holds the ranks' own
	FolderID string
}

// A limit is an amount for all the ranks that name the same scope to share.
type limit struct {
	Scope  string
	Amount int64
}

// kernelID tells running kernels apart.
func kernelID() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return shortHash(string(boot))
}

// hostID stands for the host's name, which outlasts a restart.
func hostID() string {
	name, _ := os.Hostname()
	return shortHash(name)
}

func shortHash(s string) string { return fmt.Sprintf("%012x", xxh3.HashString(s)>>16) }

// folderID tells the folders of one kernel apart, whatever they are called.
func folderID(path string) string {
	var stat unix.Stat_t
	unix.Stat(path, &stat)
	return fmt.Sprintf("%d:%d", stat.Dev, stat.Ino)
}

func surveyMachine(o Options, kernel, scratch string) (survey, error) {
	name, err := os.Hostname()
	job, place := slurm.NodeAllocation(), filepath.Dir(scratch)
	s := survey{
		Host:      host{name, job.Node, kernel, place, folderID(place)},
		CPUs:      allowedCPUs(),
		Reachable: reachableCPUs(),
		Threads:   o.Threads,
		Memory:    o.Memory,
	}
	node := fmt.Sprint("node ", kernel, name, job.Node)
	// A cgroup's limit may be set on any of its ancestors. Ranks that see one
	// amount from one container are taken to share it, which errs on the safe side.
	cgroup := func(amount int64) limit {
		return limit{fmt.Sprint("cgroup ", kernel, folderID("/sys/fs/cgroup"), " ", amount), amount}
	}

	if job.CPUs > 0 && len(s.CPUs) >= s.Reachable { // where ranks are bound, that is the better guide
		s.CPULimits = append(s.CPULimits, limit{node, int64(job.CPUs)})
	}
	if job.CPUs > 0 {
		s.Reachable = min(s.Reachable, job.CPUs)
	}
	if procs := int64(runtime.GOMAXPROCS(0)); os.Getenv("GOMAXPROCS") != "" {
		s.CPULimits = append(s.CPULimits, limit{fmt.Sprint(node, " process ", os.Getpid()), procs})
	} else if quota := cpuQuota(); quota > 0 {
		s.CPULimits = append(s.CPULimits, cgroup(quota))
	}

	s.MemoryLimits = []limit{{"machine " + kernel, freeMemory()}}
	if job.Memory > 0 {
		s.MemoryLimits = append(s.MemoryLimits, limit{node, job.Memory})
	}
	if bytes, err := memlimit.FromCgroup(); err == nil && int64(bytes) > 0 {
		s.MemoryLimits = append(s.MemoryLimits, cgroup(int64(bytes)))
	}
	return s, err
}

// MachineMemory is the most that a process on its own can have: the least of
// the machine's free memory, its cgroup's limit and Slurm's.
func MachineMemory() int64 {
	s, _ := surveyMachine(Options{}, kernelID(), "")
	return slices.MinFunc(s.MemoryLimits, func(a, b limit) int { return cmp.Compare(a.Amount, b.Amount) }).Amount
}

// cpuQuota returns the cgroup's quota in whole CPUs, or zero. GOMAXPROCS would
// not tell: Go never lowers it below 2.
func cpuQuota() (cpus int64) {
	maxprocs.Set(maxprocs.RoundQuotaFunc(func(quota float64) int {
		cpus = int64(math.Ceil(quota))
		return runtime.GOMAXPROCS(0) // leave it as it is
	}))
	return cpus
}

func allowedCPUs() []int {
	var set unix.CPUSet
	known := unix.SchedGetaffinity(0, &set) == nil
	count := runtime.NumCPU()
	if known {
		count = set.Count()
	}
	var cpus []int
	for cpu := 0; len(cpus) < count; cpu++ {
		if !known || set.IsSet(cpu) {
			cpus = append(cpus, cpu)
		}
	}
	return cpus
}

// reachableCPUs unbinds this thread for a moment, to see what its cpuset allows.
func reachableCPUs() int {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var bound, all unix.CPUSet
	if unix.SchedGetaffinity(0, &bound) != nil {
		return runtime.NumCPU()
	}
	defer unix.SchedSetaffinity(0, &bound)
	all.Fill()
	unix.SchedSetaffinity(0, &all)
	return len(allowedCPUs())
}

// freeMemory is what the machine can give without swapping.
func freeMemory() int64 {
	info, _ := os.ReadFile("/proc/meminfo")
	_, rest, _ := strings.Cut(string(info), "MemAvailable:")
	var kibibytes int64
	if _, err := fmt.Sscan(rest, &kibibytes); err == nil {
		return kibibytes << 10
	}
	var system unix.Sysinfo_t
	unix.Sysinfo(&system)
	return int64(system.Totalram) * int64(system.Unit)
}
