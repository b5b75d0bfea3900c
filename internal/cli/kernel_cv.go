package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree"
	"allpairs/internal/inputs/genes"
	"allpairs/internal/kernel/cv"
	"allpairs/spmd"
)

const mostReplicates = 10000

func cvFlags() []cli.Flag { return append(sequenceFlags(), supportFlags()...) }

// sequenceFlags are those that the vectors depend on, with --metric.
func sequenceFlags() []cli.Flag {
	const sequences = "Sequences"
	return []cli.Flag{
		&cli.StringFlag{Category: sequences, Name: "k", DefaultText: "6 for protein and 12 for DNA; 11 and 21 for snp; 9 and 21 for mash",
			Usage: "k-mer `LENGTH`: 3-14 for protein, 3-27 for DNA, or auto to suit the size of the inputs; for run, a list such as 5,6,7 gives a sub-folder for each"},
		&cli.StringFlag{Category: sequences, Name: "alphabet", DefaultText: "detected", Usage: "`KIND` of sequence: protein or dna"},
		switchFlag("translate", sequences, "find the genes in prokaryotic and phage DNA, and compare the proteins; protein files are taken as they are"),
		geneticCodeFlag(sequences),
		&cli.StringFlag{Category: sequences, Name: "compat", Usage: "follow the conventions of another `PROGRAM`: cvtree3"},
		&cli.StringFlag{Category: sequences, Name: "group", Usage: "count the residues or bases in each of these `GROUPS` as one, such as AG,CT"},
		&cli.IntFlag{Category: sequences, Name: "sample", Base: 10, Value: 1,
			Usage: "estimate the values from a fixed 1 in `S` of the k-mers, such as 16, in less time and memory; 1 is exact"},
	}
}

func supportFlags() []cli.Flag {
	const support = "Support for the tree"
	return []cli.Flag{
		&cli.IntFlag{Category: support, Name: "bootstrap", Base: 10, DefaultText: "none",
			Usage: "make `N` replicates, drawing each file's records with replacement, or windows if it has under 10"},
		&cli.Float64Flag{Category: support, Name: "jackknife", DefaultText: "none",
			Usage: "make replicates that keep this `FRACTION` of each file's records"},
		&cli.IntFlag{Category: support, Name: "replicates", Base: 10, Value: 100, Usage: "make `N` replicates for --jackknife"},
		&cli.Uint64Flag{Category: support, Name: "seed", Base: 10, Value: 1, Usage: "random seed of the replicates: the same `NUMBER` gives the same support"},
	}
}

// cvKernels returns a kernel for each k-mer length.
func cvKernels(f *flagReader) (kernels []spmd.Kernel) {
	for _, k := range cvKernelsFrom(f, indexedOptions(f, slices.Concat(f.Args().Slice(), f.StringSlice("against")))) {
		kernels = append(kernels, k)
	}
	return kernels
}

// cvKernelsFrom takes the options to which the flags default.
func cvKernelsFrom(f *flagReader, options cv.Options) (kernels []*cv.Kernel) {
	options.Options, options.Translate = cvOptions(f, options.Options), options.Translate || f.Bool("translate")
	if f.IsSet("genetic-code") {
		options.GeneticCode = geneticCode(f)
	}
	var err error
	options.Resampling, options.Replicates, err = cvResampling(f.Context)
	switch f.check(err); {
	case f.IsSet("genetic-code") && !options.Translate:
		f.refuse("--genetic-code goes with --translate")
	case f.IsSet("alphabet") && options.Translate:
		f.refuse("--translate finds out for each file whether it is DNA or protein; leave out --alphabet")
	}
	lengths := []int{options.K} // an index's, or 0 for the alphabet's default
	switch words := splitList(strings.ToLower(f.String("k"))); {
	case slices.Equal(words, []string{"auto"}):
		options.AutoK = options.K == 0
	case slices.Contains(words, "auto"):
		f.refuse("-k is %q, but auto chooses one length and cannot be in a list; give -k auto alone, or only numbers", f.String("k"))
	case f.IsSet("k"):
		if lengths = parseKmerLengths(f.String("k")); lengths == nil {
			f.refuse("-k is %q; give a k-mer length (3-14 for protein, 3-27 for DNA), or several, such as 5,6,7, or auto", f.String("k"))
		}
	}
	for _, k := range lengths {
		options.K = k
		kernel, err := cv.New(options)
		f.check(err)
		kernels = append(kernels, kernel)
	}
	return kernels
}

// geneticCodeFlag is shared with translate.
func geneticCodeFlag(category string) cli.Flag {
	return &cli.StringFlag{Category: category, Name: "genetic-code", DefaultText: "11 or 4, detected for each file",
		Usage: "translate with the NCBI genetic code of this `NUMBER`: " + strings.Trim(fmt.Sprint(genes.Codes()), "[]")}
}

func geneticCode(f *flagReader) int {
	if !f.IsSet("genetic-code") {
		return genes.Detect
	}
	code, err := strconv.Atoi(f.String("genetic-code"))
	if err != nil || !slices.Contains(genes.Codes(), code) {
		f.refuse("--genetic-code is %q; use one of %s, or leave it out", f.String("genetic-code"), strings.Trim(fmt.Sprint(genes.Codes()), "[]"))
	}
	return code
}

// cvOptions returns o with what the flags change.
func cvOptions(f *flagReader, o cvtree.Options) cvtree.Options {
	o.Compat, o.Groups = o.Compat || f.String("compat") != "", cmp.Or(f.String("group"), o.Groups)
	if f.IsSet("sample") {
		if o.Sample = f.Int("sample"); o.Sample < 1 {
			f.refuse("--sample is %d; give a whole number, such as 16 to keep 1 in 16 of the k-mers, or 1 to keep all", o.Sample)
		}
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
	if f.String("compat") != "" && !strings.EqualFold(f.String("compat"), "cvtree3") {
		f.refuse("--compat is %q; the only choice is cvtree3", f.String("compat"))
	}
	var err error
	o.Metric, err = cvtree.ParseMetric(cmp.Or(f.String("metric"), o.Metric.String()))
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
