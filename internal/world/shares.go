package world

import (
	"cmp"
	"fmt"

	"allpairs/spmd/comm"
)

// memoryPercent is how much of its share of memory a rank plans to use. The
// rest is for MPI, the page cache and the programs around it.
const memoryPercent = 75

// settle gives this rank its scratch, and tells every rank about all the others.
func (w *World) settle() error {
	p, kernel := w.process, kernelID()
	var mine seat
	var err error
	if w.Scratch, err = p.newScratch(kernel); err == nil {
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
	w.Members, w.Hosts, w.Warnings = l.Members, l.Hosts, l.Warnings
	for _, warning := range w.Warnings {
		fmt.Fprintln(w.Log, "warning:", warning)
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
	host   map[host]int
	kernel map[string]int
	cpu    map[cpu]int
}

type cpu struct {
	kernel string
	number int
}

func countCrowd(seats []seat) crowd {
	c := crowd{map[host]int{}, map[string]int{}, map[cpu]int{}}
	for _, s := range seats {
		c.host[s.Host]++
		c.kernel[s.Host.Kernel]++
		for _, number := range s.CPUs {
			c.cpu[cpu{s.Host.Kernel, number}]++
		}
	}
	return c
}

func (c crowd) threads(s seat) int {
	share := 1e-9 // so that three thirds make one
	for _, number := range s.CPUs {
		share += 1 / float64(c.cpu[cpu{s.Host.Kernel, number}])
	}
	if s.HostCPUs > 0 {
		share = min(share, float64(s.HostCPUs/c.host[s.Host]))
	}
	return max(int(share), 1)
}

func (c crowd) memory(s seat) int64 {
	share := tighter(s.FreeMemory/int64(c.kernel[s.Host.Kernel]), s.HostMemory/int64(c.host[s.Host]))
	return share / 100 * memoryPercent
}

func divide(seats []seat, separateHosts bool) layout {
	c := countCrowd(seats)
	l := layout{Warnings: c.warnings(seats)}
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

func (c crowd) warnings(seats []seat) []string { return nil }
