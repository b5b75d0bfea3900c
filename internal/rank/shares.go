package rank

import (
	"cmp"
	"fmt"
	"math"
	"os"

	"allpairs/spmd/comm"
)

// memoryPercent is how much of its share of memory a rank plans to use. The
// rest is for MPI, the page cache and the programs around it.
const memoryPercent = 75

// MemoryFor returns how much a lone rank must be given to have this budget.
func MemoryFor(budget int64) int64 { return budget * 100 / memoryPercent }

// setUp gives this rank its scratch, and tells every rank about all the others.
func (rt *Runtime) setUp() error {
	p, kernel := rt.process, kernelID()
	var mine survey
	err := p.declined
	if err == nil {
		rt.Scratch, err = p.newScratch(kernel)
	}
	if err == nil {
		mine, err = surveyMachine(p.Options, kernel, rt.Scratch)
	}
	if err := comm.Agree(rt, err); err != nil {
		return err
	}
	surveys, err := comm.Collect(rt, 0, mine)
	if err != nil {
		return err
	}
	type division struct {
		Cluster Cluster
		Memory  []int64
	}
	sharers, d := countSharers(surveys), division{Cluster: divide(surveys, p.SeparateHosts)}
	for _, s := range surveys {
		d.Memory = append(d.Memory, sharers.memory(s))
	}
	if d, err = comm.Share(rt, 0, d); err != nil {
		return err
	}
	rt.Cluster = d.Cluster
	p.memoryShares.Store(&d.Memory)
	if rt.Launched { // otherwise the binding is the user's own doing
		rt.Warnings = sharers.bindingWarning(surveys)
	}
	if !p.KeepWarnings {
		for _, warning := range rt.Warnings {
			fmt.Fprintln(rt.Log, "warning:", warning)
		}
	}
	return nil
}

// sharers counts the ranks that draw on each CPU and each limit.
type sharers struct {
	cpus                    map[string]map[int]int // by kernel and number
	cpuScopes, memoryScopes map[string]int64
}

func countSharers(surveys []survey) sharers {
	c := sharers{map[string]map[int]int{}, map[string]int64{}, map[string]int64{}}
	for _, s := range surveys {
		if c.cpus[s.Host.Kernel] == nil {
			c.cpus[s.Host.Kernel] = map[int]int{}
		}
		for _, number := range s.CPUs {
			c.cpus[s.Host.Kernel][number]++
		}
		for _, l := range s.CPULimits {
			c.cpuScopes[l.Scope]++
		}
		for _, l := range s.MemoryLimits {
			c.memoryScopes[l.Scope]++
		}
	}
	return c
}

func (c sharers) threads(s survey) int {
	cpus := 1e-9 // so that three thirds make one
	for _, number := range s.CPUs {
		cpus += 1 / float64(c.cpus[s.Host.Kernel][number])
	}
	return max(int(min(int64(cpus), leastShare(s.CPULimits, c.cpuScopes))), 1)
}

func (c sharers) memory(s survey) int64 {
	return leastShare(s.MemoryLimits, c.memoryScopes) / 100 * memoryPercent
}

func leastShare(limits []limit, ranks map[string]int64) int64 {
	least := int64(math.MaxInt64)
	for _, l := range limits {
		least = min(least, l.Amount/ranks[l.Scope])
	}
	return least
}

// bindingWarning names the first rank that its binding holds back, as Open
// MPI's does by default when there are only one or two ranks.
func (c sharers) bindingWarning(surveys []survey) []string {
	for rank, s := range surveys {
		mostlyIdle := len(c.cpus[s.Host.Kernel]) <= s.Reachable/2
		if len(s.CPUs) < s.Reachable && (s.Threads > len(s.CPUs) || s.Threads == 0 && mostlyIdle) {
			remedy := "give mpirun --bind-to none, or srun --cpus-per-task"
			for _, mvapich := range []string{"MV2_ENABLE_AFFINITY", "MVP_ENABLE_AFFINITY"} {
				if cmp.Or(os.Getenv(mvapich), "0") != "0" {
					remedy = "unset " + mvapich
				}
			}
			return []string{fmt.Sprintf("rank %d is bound to %d of the %d CPUs on %s; to use the rest, %s",
				rank, len(s.CPUs), s.Reachable, s.Host.Name, remedy)}
		}
	}
	return nil
}

// divide groups the ranks into hosts, and shares out each machine among its ranks.
func divide(surveys []survey, separateHosts bool) (l Cluster) {
	c := countSharers(surveys)
	index, names, taken := map[host]int{}, []string{}, map[string]int{}
	for rank, s := range surveys {
		h, known := index[s.Host]
		if !known || separateHosts {
			h, index[s.Host] = len(l.Hosts), len(l.Hosts)
			name := s.Host.Name
			if taken[name]++; taken[name] > 1 {
				name = fmt.Sprintf("%s#%d", name, taken[name])
			}
			l.Hosts, names = append(l.Hosts, nil), append(names, name)
		}
		l.Hosts[h] = append(l.Hosts[h], rank)
		l.Members = append(l.Members, Member{names[h], cmp.Or(s.Threads, c.threads(s)), cmp.Or(s.Memory, c.memory(s))})
	}
	return l
}
