package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/spmd"
)

// A kernelChoice is one value of --kernel.
type kernelChoice struct {
	name   string
	flags  []cli.Flag // that no other kernel takes
	metric bool       // whether it takes --metric
	make   func(*flagReader) []spmd.Kernel
}

func kernelChoices() []kernelChoice {
	return []kernelChoice{
		{"cvtree", cvFlags(), true, cvKernels},
		{"vectors", nil, true, vectorKernels},
		{"exec", execFlags(), false, execKernels},
	}
}

func kernelFlags() []cli.Flag {
	const category = "Comparison"
	flags := []cli.Flag{
		&cli.StringFlag{Name: "kernel", Category: category, DefaultText: "cvtree, or exec with --exec",
			Usage: "`NAME`: cvtree for FASTA files, vectors for files of numbers, exec for any program"},
		&cli.StringFlag{Name: "metric", Category: category, DefaultText: "hao, or cosine for vectors",
			Usage: "`NAME` for cvtree: hao (the CVTree distance); snp or snp-count, for strains of one species; mash; or, on plain k-mer counts, cosine, jaccard, dice, interset, interlist, min2max or euclidean; for vectors: cosine, pearson, covariance or euclidean"},
	}
	for _, choice := range kernelChoices() {
		flags = append(flags, choice.flags...)
	}
	return flags
}

// chooseKernels refuses another kernel's flag, which would be silently ignored.
func chooseKernels(f *flagReader) []spmd.Kernel {
	name := f.String("kernel")
	if !f.IsSet("kernel") {
		if name = "cvtree"; f.IsSet("exec") {
			name = "exec"
		}
	}
	choices := kernelChoices()
	i := slices.IndexFunc(choices, func(k kernelChoice) bool { return k.name == name })
	if i < 0 {
		f.refuse("--kernel takes cvtree, vectors or exec, not %q", name)
		return nil
	}
	if f.IsSet("metric") && !choices[i].metric {
		f.refuse("--metric means nothing to the %s kernel; leave it out", name)
	}
	for _, other := range choices {
		for _, flag := range other.flags {
			if flag := flag.Names()[0]; other.name != name && f.IsSet(flag) {
				dashes := "--"[:min(2, len(flag))]
				f.refuse("%s%s is for the %s kernel, and this job uses %s; leave it out", dashes, flag, other.name, name)
			}
		}
	}
	return choices[i].make(f)
}
