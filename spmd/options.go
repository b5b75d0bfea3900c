package spmd

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
	"allpairs/placement"
)

// Options describe a job. Each field means what the like-named flag of
// "allpairs run" does, and its zero value is that flag's default.
type Options struct {
	Inputs  []string // files and folders
	List    string
	ListDir string
	Against []string
	SkipBad bool

	Output     string
	Format     string // such as "tsv,npy"
	Similarity bool
	NoTree     bool
	NoReport   bool
	Overwrite  bool

	Placement string // "design", "greedy", "everywhere" or "hadoop:R"
	Replicas  int
	Exchange  string // "auto", "on" or "off"
	ReadLimit int64  // bytes a second for each host

	Ranks         int // in this process, with no launcher
	Threads       int
	Memory        int64 // bytes for each rank
	Scratch       string
	MPILibrary    string
	SeparateHosts bool

	Quiet bool
	Log   io.Writer // for progress and errors; os.Stderr if nil
}

// Check returns the error that Run would give for these options and kernels
// before it looks at any file. It starts no ranks.
func (o Options) Check(kernels ...Kernel) error {
	_, err := newRequest(o, kernels)
	return exit.Refuse(err)
}

func (o Options) world() rank.Options {
	return rank.Options{
		Ranks: o.Ranks, Threads: o.Threads, Memory: o.Memory,
		Scratch: o.Scratch, Library: o.MPILibrary, SeparateHosts: o.SeparateHosts, Log: o.Log,
	}
}

// A request is Options, checked and parsed, and the kernels to run.
type request struct {
	Options
	methods    []method
	formats    []matrix.Format
	placement  placement.Method
	checkpoint time.Duration // the most comparison that a crash should lose
}

func newRequest(o Options, kernels []Kernel) (*request, error) {
	r := &request{Options: o}
	r.Exchange = cmp.Or(o.Exchange, "auto")
	switch {
	case len(kernels) == 0:
		return nil, errors.New("there is no kernel to run")
	case o.Output == "":
		return nil, errors.New("give an output folder with -o DIR")
	case !slices.Contains([]string{"auto", "on", "off"}, r.Exchange):
		return nil, fmt.Errorf("--exchange takes auto, on or off, not %q", o.Exchange)
	case min(o.Replicas, o.Ranks, o.Threads) < 0 || min(o.ReadLimit, o.Memory) < 0:
		return nil, errors.New("replicas, ranks, threads, memory and the read limit cannot be negative")
	}
	var err error
	if r.formats, err = matrix.ParseFormats(cmp.Or(o.Format, string(matrix.TSV))); err != nil {
		return nil, err
	}
	if r.placement, err = placement.ParseMethod(cmp.Or(o.Placement, placement.Method{}.String())); err != nil {
		return nil, err
	}
	interval := cmp.Or(os.Getenv("ALLPAIRS_CHECKPOINT"), "45s")
	if r.checkpoint, err = time.ParseDuration(interval); err != nil || r.checkpoint <= 0 {
		return nil, fmt.Errorf("ALLPAIRS_CHECKPOINT=%s is not a time; write it like 45s or 5m", interval)
	}
	for _, k := range kernels {
		if err := r.add(newMethod(k)); err != nil {
			return nil, err
		}
	}
	return r, nil
}

func (r *request) add(m method) error {
	switch {
	case m.Name == "":
		return errors.New("the kernel's Spec has no Name")
	case slices.ContainsFunc(r.methods, func(other method) bool { return other.Variant == m.Variant }):
		return fmt.Errorf("%s is asked for twice", m.Variant)
	case r.Similarity && m.Similarity == nil:
		return fmt.Errorf("these %s values have no similarity form; leave out --similarity", m.Name)
	case m.replicates() != nil && (r.NoTree || r.Against != nil):
		return errors.New("resampling gives support to a tree, so it cannot go with --no-tree or --against")
	case r.Exchange == "on" && m.Local:
		return errors.New("--exchange on does not suit a command, which needs its files on each node; leave it out")
	}
	r.methods = append(r.methods, m)
	return nil
}

// keepsCopies reports whether the user asked for files to be on certain hosts,
// whether or not those hosts have to read them.
func (r *request) keepsCopies() bool { return r.Replicas > 1 || r.placement != placement.Method{} }
