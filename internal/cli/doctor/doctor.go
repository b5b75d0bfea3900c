// Package doctor shows what a job would get from the machines, and what to
// fix. It starts its ranks exactly as a job does, so it fails where one would.
package doctor

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/dustin/go-humanize"

	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/isa"
	"allpairs/internal/sys/version"
	"allpairs/io/stage"
	"allpairs/spmd/comm"
	"allpairs/spmd/mpi"
)

// Run examines every rank, and has rank 0 write the findings to out.
func Run(ctx context.Context, o rank.Options, out io.Writer) error {
	o.KeepWarnings = true
	return rank.Run(ctx, o, func(_ context.Context, rt *rank.Runtime) error {
		mine, err := examine(rt)
		if err != nil {
			return err
		}
		f := findings{members: rt.Members, hosts: rt.Hosts, problems: rt.Warnings}
		if f.ranks, err = comm.Collect(rt, 0, mine); err != nil || rt.Rank() != 0 {
			return err
		}
		if rt.Launched {
			launch, _ := mpi.Detect()
			f.launcher, f.library = launch.Name, rt.Transport
		} else {
			f.lookForMPI(o.MPILibrary())
		}
		f.checkHosts()
		return f.write(out)
	})
}

// rankFacts are what one rank finds.
type rankFacts struct {
	CPUs            int // that it may run on
	Scratch         string
	Free            int64
	InMemory, Local bool
	InstructionSet  string
	Network         float64 // bytes a second; zero if not measured
}

func (r rankFacts) freeText() string {
	if r.Free == math.MaxInt64 { // see stage.Free
		return "unknown"
	}
	return size(r.Free)
}

func examine(rt *rank.Runtime) (r rankFacts, err error) {
	r = rankFacts{CPUs: runtime.NumCPU(), Scratch: filepath.Dir(rt.Scratch), Local: rank.OnLocalDisk(rt.Scratch)}
	set, err := isa.Choose()
	if err != nil {
		return r, exit.Refuse(err)
	}
	r.InstructionSet = set.String()
	if r.Free, r.InMemory, err = stage.Free(rt.Scratch); err != nil {
		return r, err
	}
	if rt.Launched && rt.Size() > 1 {
		r.Network, err = measureNetwork(rt)
	}
	return r, err
}

// measureNetwork has each rank send data half way round the ring of ranks, which
// takes it to another host if there is one. It returns the best speed.
func measureNetwork(c comm.Comm) (speed float64, err error) {
	const length = 8 << 20
	step := c.Size() / 2
	to, from := (c.Rank()+step)%c.Size(), (c.Rank()-step+c.Size())%c.Size()
	for round := range 3 { // the first also opens the connections
		data := func(rank int) []byte { return bytes.Repeat(fmt.Appendf(nil, "%7d%d", rank, round), length/8) }
		sent, got := data(c.Rank()), data(c.Rank())
		if err := c.Alltoall(nil, nil); err != nil { // so that all start together
			return 0, err
		}
		start := time.Now()
		if err := c.Alltoall([]comm.Parcel{{Peer: to, Data: sent}}, []comm.Parcel{{Peer: from, Data: got}}); err != nil {
			return 0, err
		}
		speed = max(speed, length/time.Since(start).Seconds())
		if !bytes.Equal(got, data(from)) {
			return 0, fmt.Errorf("data from rank %d arrived damaged; do not run jobs with this MPI library and network", from)
		}
	}
	return speed, nil
}

type findings struct {
	launcher, library string
	members           []rank.Member
	hosts             [][]int
	ranks             []rankFacts
	problems          []string
}

func (f *findings) problem(format string, args ...any) {
	f.problems = append(f.problems, fmt.Sprintf(format, args...))
}

// lookForMPI finds what a launched job would load.
func (f *findings) lookForMPI(path string) {
	f.launcher = "none; run this under mpirun or srun to check a cluster"
	f.library = "none found; one machine needs none"
	if path == rank.NoLibrary {
		f.library = "turned off"
		return
	}
	libraries, err := mpi.Installed(path)
	if len(libraries) > 0 {
		f.library = strings.Join(libraries, ", ")
	}
	if err != nil {
		f.problem("%v; load your MPI module, or name another library with --mpi-library", err)
	} else if mpirun, err := exec.LookPath("mpirun"); err == nil && len(libraries) == 0 {
		f.problem("there is %s but no MPI library; load your MPI module, or name the library with --mpi-library", mpirun)
	}
}

// checkHosts reports each kind of problem for the first host that has it.
func (f *findings) checkHosts() {
	const littleScratch, littleMemory = 1 << 30, 256 << 20
	scratch := func(i int) string { return fmt.Sprintf("scratch on %s (%s)", f.members[i].Host, f.ranks[i].Scratch) }
	if i := slices.IndexFunc(f.ranks, func(r rankFacts) bool { return r.InMemory }); i >= 0 {
		f.problem("%s is held in memory, and counts against the job's memory limit; name a local disk with --scratch", scratch(i))
	}
	if i := slices.IndexFunc(f.ranks, func(r rankFacts) bool { return !r.Local }); i >= 0 {
		f.problem("%s does not look like a local disk; name one with --scratch", scratch(i))
	}
	if i := slices.IndexFunc(f.ranks, func(r rankFacts) bool { return r.Free < littleScratch }); i >= 0 {
		f.problem("%s has only %s free; name a larger disk with --scratch", scratch(i), size(f.ranks[i].Free))
	}
	if i := slices.IndexFunc(f.ranks, func(r rankFacts) bool { return r.InstructionSet != f.ranks[0].InstructionSet }); i >= 0 {
		f.problem("%s uses %s and %s uses %s, so the job will wait for the slower; ask for nodes of one kind",
			f.members[0].Host, f.ranks[0].InstructionSet, f.members[i].Host, f.ranks[i].InstructionSet)
	}
	if i := slices.IndexFunc(f.members, func(m rank.Member) bool { return m.Memory < littleMemory }); i >= 0 {
		f.problem("rank %d has only %s of memory; start fewer ranks on %s, or ask for more with --memory or Slurm's --mem",
			i, size(f.members[i].Memory), f.members[i].Host)
	}
}

func (f *findings) write(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "version\t%s\nlauncher\t%s\nMPI library\t%s\nranks\t%d\nhosts\t%d\n",
		version.Number, f.launcher, f.library, len(f.ranks), len(f.hosts))
	if slowest := slices.MinFunc(f.ranks, func(a, b rankFacts) int { return int(a.Network - b.Network) }); slowest.Network > 0 {
		fmt.Fprintf(table, "network\t%s/s to the slowest rank\n", humanize.Bytes(uint64(slowest.Network)))
	}

	fmt.Fprintln(table, "\nhost\tranks\tCPUs\tthreads\tmemory\tinstruction set\tfree\tscratch")
	for _, ranks := range f.hosts {
		m, r := f.members[ranks[0]], f.ranks[ranks[0]]
		fmt.Fprintf(table, "%s\t%d\t%d\t%d\t%s\t%s\t%s\t%s\n",
			m.Host, len(ranks), r.CPUs, m.Threads, size(m.Memory), r.InstructionSet, r.freeText(), r.Scratch)
	}

	fmt.Fprintln(table)
	for _, problem := range f.problems {
		fmt.Fprintln(table, "problem:", problem)
	}
	if len(f.problems) == 0 {
		fmt.Fprintln(table, "No problems found.")
	}
	return table.Flush()
}

func size(bytes int64) string { return humanize.IBytes(uint64(bytes)) }
