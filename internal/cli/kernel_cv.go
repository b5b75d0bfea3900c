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
	"allpairs/internal/kernel/cv"
	"allpairs/internal/sys/exit"
	"allpairs/spmd"
)

const mostReplicates = 10000

func cvFlags() []cli.Flag {
	const sequences, support = "Sequences", "Support for the tree"
	return []cli.Flag{
		&cli.StringFlag{Category: sequences, Name: "k", DefaultText: "6 for protein, 12 for DNA",
			Usage: "word `LENGTH`: 3-14 for protein, 3-27 for DNA; a list such as 5,6,7 gives a sub-folder for each"},
		&cli.StringFlag{Category: sequences, Name: "alphabet", DefaultText: "detected", Usage: "`KIND` of sequence: protein or dna"},
		&cli.StringFlag{Category: sequences, Name: "compat", Usage: "follow the conventions of another `PROGRAM`: cvtree3"},
		&cli.StringFlag{Category: sequences, Name: "group", Usage: "count the `LETTERS` of each group as one, such as AG,CT"},
		&cli.IntFlag{Category: support, Name: "bootstrap", Base: 10, DefaultText: "none",
			Usage: "make `N` replicates, drawing each file's records with replacement"},
		&cli.Float64Flag{Category: support, Name: "jackknife", DefaultText: "none",
			Usage: "make replicates that keep this `FRACTION` of each file's records"},
		&cli.IntFlag{Category: support, Name: "replicates", Base: 10, Value: 100, Usage: "make `N` replicates for --jackknife"},
		&cli.Uint64Flag{Category: support, Name: "seed", Base: 10, Value: 1, Usage: "`NUMBER` that the replicates are drawn from"},
	}
}

// cvKernels returns a kernel for each word length.
func cvKernels(c *cli.Context) ([]spmd.Kernel, error) {
	options, err := cvOptions(c)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	var replicates int
	if options.Resampling, replicates, err = cvResampling(c); err != nil {
		return nil, exit.Refuse(err)
	}
	lengths, err := wordLengths(c)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	kernels := make([]spmd.Kernel, len(lengths))
	for i, k := range lengths {
		options.K = k
		if kernels[i], err = cv.New(options, replicates); err != nil {
			return nil, exit.Refuse(err)
		}
	}
	return kernels, nil
}

func cvOptions(c *cli.Context) (o cvtree.Options, err error) {
	switch name := c.String("alphabet"); strings.ToLower(name) {
	case "":
	case "protein":
		o.Alphabet = cvtree.Protein
	case "dna":
		o.Alphabet = cvtree.DNA
	default:
		return o, fmt.Errorf("--alphabet is %q; use protein or dna", name)
	}
	compat := c.String("compat")
	if o.Compat = compat != ""; o.Compat && !strings.EqualFold(compat, "cvtree3") {
		return o, fmt.Errorf("--compat is %q; the only choice is cvtree3", compat)
	}
	o.Groups = c.String("group")
	o.Metric, err = cvtree.ParseMetric(cmp.Or(c.String("metric"), cvtree.Hao.String()))
	return o, err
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
		return r, 0, fmt.Errorf("--jackknife is %v; give the share of the records to keep, between 0 and 1, such as 0.8", r.Jackknife)
	}
	if replicates = c.Int(count); replicates < 1 || replicates > mostReplicates {
		return r, 0, fmt.Errorf("--%s is %d; it must be from 1 to %d", count, replicates, mostReplicates)
	}
	return r, replicates, nil
}

// wordLengths reads -k. Zero stands for the alphabet's default.
func wordLengths(c *cli.Context) ([]int, error) {
	if !c.IsSet("k") {
		return []int{0}, nil
	}
	var lengths []int
	for field := range strings.FieldsSeq(strings.ReplaceAll(c.String("k"), ",", " ")) {
		k, err := strconv.Atoi(field)
		if err != nil || k < 1 {
			lengths = nil
			break
		}
		if !slices.Contains(lengths, k) {
			lengths = append(lengths, k)
		}
	}
	if lengths == nil {
		return nil, fmt.Errorf("-k is %q; give a word length (3-14 for protein, 3-27 for DNA), or several, such as 5,6,7", c.String("k"))
	}
	return lengths, nil
}
