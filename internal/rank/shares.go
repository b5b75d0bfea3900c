package rank

import (
	"cmp"
	"fmt"
	"math"

	"allpairs/spmd/comm"
)

// memoryPercent is how much of its share of memory a rank plans to use. The
// rest is for MPI, the page cache and the programs around it.
const memoryPercent = 75

// MemoryFor returns how much a lone rank must be given to have this budget.
func MemoryFor(budget int64) int64 { return budget * 100 / memoryPercent }

// settle gives this rank its scratch, and tells every rank about all the others.
func (w *Runtime) settle() error {
	p, kernel := w.process, kernelID()
	var mine seat
	err := p.declined
	if err == nil {
		w.Scratch, err = p.newScratch(kernel)
	}
	if err == nil {
		mine, err = findSeat(p.Options, kernel, w.Scratch)
	}
	if err := comm.Agree(w, err); err != nil {
		return err
	}
	seats, err := comm.Collect(w, 0, mine)
	if err != nil {
		return err
	}
	l, err := comm.Share(w, 0, divide(seats, p.SeparateHosts))
	if err != nil {
		return err
	}
	w.Members, w.Hosts = l.Members, l.Hosts
	if w.Launched { // otherwise the binding is the user's own doing
		w.Warnings = l.Warnings
	}
	if !p.KeepWarnings {
		for _, warning := range w.Warnings {
			fmt.Fprintln(w.Log, "warning:", warning)
		}
	}
	return nil
}

// A layout is how the ranks share their machines.
type layout struct {
	Members  []Member
	Hosts    [][]int
	Warnings []string
}

// A crowd counts the ranks that draw on each thing.
type crowd struct {
	cpus                    map[string]map[int]int // by kernel and number
	cpuScopes, memoryScopes map[string]int64
}

func countCrowd(seats []seat) crowd {
	c := crowd{map[string]map[int]int{}, map[string]int64{}, map[string]int64{}}
	for _, s := range seats {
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

func (c crowd) threads(s seat) int {
	cpus := 1e-9 // so that three thirds make one
	for _, number := range s.CPUs {
		cpus += 1 / float64(c.cpus[s.Host.Kernel][number])
	}
	return max(int(min(int64(cpus), leastShare(s.CPULimits, c.cpuScopes))), 1)
}

func (c crowd) memory(s seat) int64 {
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
func (c crowd) bindingWarning(seats []seat) []string {
	for rank, s := range seats {
		mostlyIdle := len(c.cpus[s.Host.Kernel]) <= s.Reach/2
		if len(s.CPUs) < s.Reach && (s.Threads > len(s.CPUs) || s.Threads == 0 && mostlyIdle) {
			return []string{fmt.Sprintf("rank %d is bound to %d of the %d CPUs on %s; "+
				"to use the rest, give mpirun --bind-to none, or srun --cpus-per-task", rank, len(s.CPUs), s.Reach, s.Host.Name)}
		}
	}
	return nil
}

func divide(seats []seat, separateHosts bool) layout {
	c := countCrowd(seats)
	l := layout{Warnings: c.bindingWarning(seats)}
	index, names, taken := map[host]int{}, []string{}, map[string]int{}
	for rank, s := range seats {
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
