package cli

import (
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/spmd"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name:      "run",
		Usage:     "compare every pair of a set of files",
		ArgsUsage: "INPUT... -o DIR",
		Description: `Inputs are files or folders, plain or compressed. The same command run again
does only what is missing, so it resumes a job and takes in new files.

DIR gets matrix.tsv (a row and a column for each file, in input order),
tree.nwk, report.html and run.json.

Exit status: 0 done, 1 some pairs failed, 2 bad input, 75 stopped and saved.

Examples:
   allpairs run proteomes/ -o out
   mpirun -n 8 allpairs run proteomes/ -k 5,6,7 -o out
   allpairs run new/ --against references/ -o out
   allpairs run genomes/ -o ani --exec 'fastANI -q {a} -r {b} -o /dev/stdout' --field 3 --ordered`,
		Flags: slices.Concat(runFlags(), inputFlags(), kernelFlags(), rankFlags()),
		Action: func(c *cli.Context) error {
			options, kernels, err := runRequest(c)
			if err != nil {
				return err
			}
			return spmd.Run(c.Context, options, kernels...)
		},
	}
}

func runFlags() []cli.Flag {
	const input, output, placing = "Input", "Output", "Placement"
	return []cli.Flag{
		&cli.StringSliceFlag{Name: "against", Category: input, TakesFile: true, KeepSpace: true,
			Usage: "compare each input with the files of `PATH`, and not with the other inputs; may be repeated"},
		switchFlag("skip-bad", input, "go on without files that cannot be used, and record them"),

		&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Category: output, TakesFile: true, Usage: "write the results in `DIR`"},
		&cli.StringFlag{Name: "format", Category: output, DefaultText: "tsv", Usage: "`LIST` of matrix formats, from tsv,phylip,npy,pairs"},
		switchFlag("similarity", output, "write similarities, not distances"),
		switchFlag("no-tree", output, "make no tree, so that no rank holds the whole matrix"),
		switchFlag("no-report", output, "write no report.html"),
		switchFlag("overwrite", output, "discard the results in DIR and start afresh"),
		switchFlag("quiet", output, "print only warnings and errors"),

		&cli.StringFlag{Name: "placement", Category: placing, DefaultText: "design", Usage: "`METHOD`: design, or a baseline: greedy, everywhere or hadoop:R"},
		&cli.IntFlag{Name: "replicas", Category: placing, DefaultText: "1", Usage: "keep each file on at least `R` nodes"},
		&cli.StringFlag{Name: "exchange", Category: placing, DefaultText: "auto",
			Usage: "`MODE` on: one node prepares each file and sends it to the others; off: each prepares its own; auto: on, unless that proves slower"},
		&cli.StringFlag{Name: "read-limit", Category: placing, Usage: "cap each node's reads from shared storage at `RATE`, such as 100MB/s or 1Gbit/s"},
	}
}

func switchFlag(name, category, usage string) cli.Flag {
	return &cli.BoolFlag{Name: name, Category: category, Usage: usage, DisableDefaultText: true}
}

// runRequest reads the command line of run, and touches no file.
func runRequest(c *cli.Context) (spmd.Options, []spmd.Kernel, error) {
	in, err := inputRequest(c)
	if err != nil {
		return spmd.Options{}, nil, err
	}
	w, err := rankOptions(c)
	if err != nil {
		return spmd.Options{}, nil, err
	}
	o := spmd.Options{
		Inputs: in.Paths, List: in.List, ListDir: in.ListDir, Against: c.StringSlice("against"), SkipBad: c.Bool("skip-bad"),

		Output: c.String("output"), Format: c.String("format"), Similarity: c.Bool("similarity"),
		NoTree: c.Bool("no-tree"), NoReport: c.Bool("no-report"), Overwrite: c.Bool("overwrite"),

		Placement: c.String("placement"), Replicas: c.Int("replicas"), Exchange: c.String("exchange"),

		Ranks: w.Ranks, Threads: w.Threads, Memory: w.Memory, Scratch: w.Scratch, MPILibrary: w.Library, SeparateHosts: w.SeparateHosts,
		Quiet: c.Bool("quiet"), Log: w.Log,
	}
	if o.ReadLimit, err = rateFlag(c, "read-limit"); err != nil {
		return o, nil, err
	}
	kernels, err := chooseKernels(c)
	return o, kernels, err
}
