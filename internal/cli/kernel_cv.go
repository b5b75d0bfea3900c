package cli

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree"
	"allpairs/internal/kernel/cv"
	"allpairs/spmd"
)

const mostReplicates = 10000

func cvFlags() []cli.Flag {
	const sequences, support = "Sequences", "Support for the tree"
	return []cli.Flag{
		&cli.StringFlag{Category: sequences, Name: "k", DefaultText: "6 for protein, 12 for DNA",
			Usage: "k-mer `LENGTH`: 3-14 for protein, 3-27 for DNA; a list such as 5,6,7 gives a sub-folder for each"},
		&cli.StringFlag{Category: sequences, Name: "alphabet", DefaultText: "detected", Usage: "`KIND` of sequence: protein or dna"},
		&cli.StringFlag{Category: sequences, Name: "compat", Usage: "follow the conventions of another `PROGRAM`: cvtree3"},
		&cli.StringFlag{Category: sequences, Name: "group", Usage: "count the residues or bases in each of these `GROUPS` as one, such as AG,CT"},
		&cli.IntFlag{Category: sequences, Name: "sample", Base: 10, Value: 1,
			Usage: "estimate the values from a fixed 1 in `S` of the k-mers, such as 16, in less time and memory; 1 is exact"},
		&cli.IntFlag{Category: support, Name: "bootstrap", Base: 10, DefaultText: "none",
			Usage: "make `N` replicates, drawing each file's records with replacement"},
		&cli.Float64Flag{Category: support, Name: "jackknife", DefaultText: "none",
			Usage: "make replicates that keep this `FRACTION` of each file's records"},
		&cli.IntFlag{Category: support, Name: "replicates", Base: 10, Value: 100, Usage: "make `N` replicates for --jackknife"},
		&cli.Uint64Flag{Category: support, Name: "seed", Base: 10, Value: 1, Usage: "random seed of the replicates: the same `NUMBER` gives the same support"},
	}
}

// cvKernels returns a kernel for each k-mer length.
func cvKernels(f *flagReader) (kernels []spmd.Kernel) {
	options := cvOptions(f)
	resampling, replicates, err := cvResampling(f.Context)
	f.check(err)
	lengths := []int{0} // the alphabet's default
	if f.IsSet("k") {
		if lengths = parseKmerLengths(f.String("k")); lengths == nil {
			f.refuse("-k is %q; give a k-mer length (3-14 for protein, 3-27 for DNA), or several, such as 5,6,7", f.String("k"))
		}
	}
	for _, k := range lengths {
		options.K, options.Resampling = k, resampling
		kernel, err := cv.New(options, replicates)
		f.check(err)
		kernels = append(kernels, kernel)
	}
	return kernels
}

func cvOptions(f *flagReader) cvtree.Options {
	o := cvtree.Options{Compat: f.String("compat") != "", Groups: f.String("group"), Sample: f.Int("sample")}
	if o.Sample < 1 {
		f.refuse("--sample is %d; give a whole number, such as 16 to keep 1 in 16 of the k-mers, or 1 to keep all", o.Sample)
	}
	switch name := f.String("alphabet"); strings.ToLower(name) {
	case "":
	case "protein":
		o.Alphabet = cvtree.Protein
	case "dna":
		o.Alphabet = cvtree.DNA
	default:
		f.refuse("--alphabet is %q; use protein or dna", name)
	}
	if o.Compat && !strings.EqualFold(f.String("compat"), "cvtree3") {
		f.refuse("--compat is %q; the only choice is cvtree3", f.String("compat"))
	}
	var err error
	o.Metric, err = cvtree.ParseMetric(cmp.Or(f.String("metric"), cvtree.Hao.String()))
	f.check(err)
	return o
}

func cvResampling(c *cli.Context) (r cvtree.Resampling, replicates int, err error) {
	r = cvtree.Resampling{Bootstrap: c.IsSet("bootstrap"), Jackknife: c.Float64("jackknife"), Seed: c.Uint64("seed")}
	count := "replicates"
	switch {
	case r.Bootstrap && c.IsSet("jackknife"):
		return r, 0, errors.New("choose --bootstrap N, or --jackknife FRACTION with --replicates N, not both")
	case c.IsSet("replicates") && !c.IsSet("jackknife"):
		return r, 0, errors.New("--replicates goes with --jackknife FRACTION; for a bootstrap use --bootstrap N")
	case r.Bootstrap:
		count = "bootstrap"
	case c.IsSet("seed") && !c.IsSet("jackknife"):
		return r, 0, errors.New("--seed goes with --bootstrap N or --jackknife FRACTION; nothing else is random")
	case !c.IsSet("jackknife"):
		return cvtree.Resampling{}, 0, nil
	case !(r.Jackknife > 0 && r.Jackknife < 1):
		return r, 0, fmt.Errorf("--jackknife is %v; give the fraction of the records to keep, between 0 and 1, such as 0.8", r.Jackknife)
	}
	if replicates = c.Int(count); replicates < 1 || replicates > mostReplicates {
		return r, 0, fmt.Errorf("--%s is %d; it must be from 1 to %d", count, replicates, mostReplicates)
	}
	return r, replicates, nil
}
