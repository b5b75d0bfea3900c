package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/sys/exit"
	"allpairs/spmd"
)

// A kernelChoice is one value of --kernel.
type kernelChoice struct {
	name   string
	flags  []cli.Flag // that are its alone
	metric bool       // whether it takes --metric
	make   func(*cli.Context) ([]spmd.Kernel, error)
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
			Usage: "`NAME` for cvtree: hao, cosine, jaccard, dice, interset, interlist, min2max or euclidean; for vectors: cosine, pearson, covariance or euclidean"},
	}
	for _, choice := range kernelChoices() {
		flags = append(flags, choice.flags...)
	}
	return flags
}

// chooseKernels refuses another kernel's flag, which would otherwise do nothing without a word.
func chooseKernels(c *cli.Context) ([]spmd.Kernel, error) {
	name := c.String("kernel")
	if !c.IsSet("kernel") {
		if name = "cvtree"; c.IsSet("exec") {
			name = "exec"
		}
	}
	choices := kernelChoices()
	i := slices.IndexFunc(choices, func(k kernelChoice) bool { return k.name == name })
	if i < 0 {
		return nil, exit.Refuse(fmt.Errorf("--kernel takes cvtree, vectors or exec, not %q", name))
	}
	if c.IsSet("metric") && !choices[i].metric {
		return nil, exit.Refuse(fmt.Errorf("--metric means nothing to the %s kernel; leave it out", name))
	}
	for _, other := range choices {
		for _, flag := range other.flags {
			if flag := flag.Names()[0]; other.name != name && c.IsSet(flag) {
				dashes := "--"[:min(2, len(flag))]
				return nil, exit.Refuse(fmt.Errorf("%s%s is for the %s kernel, and this job uses %s; leave it out", dashes, flag, other.name, name))
			}
		}
	}
	return choices[i].make(c)
}
