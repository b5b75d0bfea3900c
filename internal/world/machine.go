package world

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"allpairs/slurm"
)

// A seat is what one rank finds out about the place where it runs.
type seat struct {
	Host   host
	CPUs   []int // those that it may run on
	Online int   // how many the machine has

	// Limits that it shares with the other ranks of its host. Zero is none.
	HostCPUs   int
	HostMemory int64

	FreeMemory int64 // of the machine, which containers and virtual nodes share

	// The user's choices for this rank.
	Threads int
	Memory  int64
}

// A host is a set of ranks that can read each other's scratch. A name alone
// does not tell: machines may share one, and so may containers on one kernel.
type host struct {
	Name, Kernel  string
	Scratch       string // the folder that holds the ranks' own
	Device, Inode uint64 // of that folder
}

// kernelID tells running kernels apart.
func kernelID() string {
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return fmt.Sprintf("%012x", xxh3.Hash(boot)>>16)
}

func findSeat(o Options, kernel, scratch string) (seat, error) {
	name, err := os.Hostname()
	if err != nil {
		return seat{}, err
	}
	var folder unix.Stat_t
	if err := unix.Stat(filepath.Dir(scratch), &folder); err != nil {
		return seat{}, err
	}
	s := seat{
		Host:       host{name, kernel, filepath.Dir(scratch), folder.Dev, folder.Ino},
		CPUs:       allowedCPUs(),
		Online:     onlineCPUs(),
		FreeMemory: freeMemory(),
		Threads:    o.Threads,
		Memory:     o.Memory,
	}
	job := slurm.NodeAllocation()
	if len(s.CPUs) >= s.Online { // where Slurm binds ranks, the binding is the better guide
		s.HostCPUs = job.CPUs
	}
	if quota := runtime.GOMAXPROCS(0); quota < len(s.CPUs) { // Go has read the cgroup's quota
		s.HostCPUs = tighter(s.HostCPUs, quota)
	}
	s.HostMemory = job.Memory
	if limit, err := memlimit.FromCgroup(); err == nil {
		s.HostMemory = tighter(s.HostMemory, int64(limit))
	}
	return s, nil
}

// tighter returns the lower of two limits, where zero is no limit.
func tighter[T int | int64](a, b T) T {
	if a <= 0 || b <= 0 {
		return max(a, b, 0)
	}
	return min(a, b)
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

func onlineCPUs() int {
	stat, _ := os.ReadFile("/proc/stat")
	return strings.Count(string(stat), "\ncpu") // the first line is their sum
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
