package cli

import (
	"math"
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
does only what is missing, so it resumes a job and adds new files.

DIR gets matrix.tsv (a row and a column for each file, in input order),
tree.nwk, report.html and run.json. With --nearest, --max-distance or
--min-similarity it gets pairs.tsv, and no matrix or tree.

Exit status: 0 done, 1 some pairs failed, 2 bad input, 75 stopped at a checkpoint.

Examples:
   allpairs run proteomes/ -o out
   mpirun -n 8 allpairs run proteomes/ -k 5,6,7 -o out
   allpairs run proteomes/ --nearest 10 -o out
   allpairs run viruses.fna --per-record -o out
   allpairs run new/ --against references/ -o out
   allpairs run --list urls.txt --download 'curl -fsSL {url} -o {out}' -o out
   allpairs run genomes/ -o ani --exec 'fastANI -q {a} -r {b} -o /dev/stdout' --field 3 --ordered`,
		Flags: slices.Concat(runFlags(), []cli.Flag{perRecordFlag()}, inputFlags(), downloadFlags(), kernelFlags(), figureFlags(), rankFlags()),
		Action: func(c *cli.Context) error {
			options, kernels, err := runRequest(c)
			if err != nil {
				return err
			}
			return spmd.Run(c.Context, options, kernels...)
		},
	}
}

// againstFlag, perRecordFlag and placementHelp are shared with plan.
func againstFlag() cli.Flag {
	return &cli.StringSliceFlag{Name: "against", Category: "Input", TakesFile: true, KeepSpace: true,
		Usage: "compare each input (a row) only with the references at `PATH` (the columns); may be repeated"}
}

func perRecordFlag() cli.Flag {
	return switchFlag("per-record", "Input", "make each record of the sequence files a genome, labelled by its ID")
}

const placementHelp = "`METHOD` of placing files on nodes: design (our planner), or a baseline: greedy, everywhere or hadoop:R (R random copies)"

func runFlags() []cli.Flag {
	const output, placing = "Output", "Placement"
	return []cli.Flag{
		againstFlag(),
		outputFlag(output, "write the results in `DIR`"),
		&cli.StringFlag{Name: "format", Category: output, DefaultText: "tsv", Usage: "`LIST` of matrix formats, from tsv,phylip,npy,pairs"},
		switchFlag("similarity", output, "write similarities, not distances"),
		&cli.Float64Flag{Name: "max-distance", Category: output, DefaultText: "no limit", Usage: "keep only the pairs at a distance of `D` or less, in pairs.tsv"},
		&cli.Float64Flag{Name: "min-similarity", Category: output, DefaultText: "no limit", Usage: "the values are similarities; keep only the pairs with `S` or more, in pairs.tsv"},
		&cli.IntFlag{Name: "nearest", Category: output, DefaultText: "all", Usage: "keep only each file's `K` nearest neighbours, in pairs.tsv"},
		switchFlag("no-tree", output, "make no tree, so that no rank holds the whole matrix"),
		switchFlag("no-report", output, "write no report.html"),
		switchFlag("overwrite", output, "discard the results in DIR instead of resuming"),
		switchFlag("quiet", output, "print only warnings and errors"),

		&cli.StringFlag{Name: "placement", Category: placing, DefaultText: "design", Usage: placementHelp},
		&cli.IntFlag{Name: "replicas", Category: placing, DefaultText: "1", Usage: "keep each file on at least `R` nodes"},
		&cli.StringFlag{Name: "exchange", Category: placing, DefaultText: "auto",
			Usage: "`MODE` on: one node prepares each file and sends it to the others; off: each prepares its own; auto: on, until sending proves slower"},
		slicesFlag(placing),
		&cli.StringFlag{Name: "schedule", Category: placing, DefaultText: "static",
			Usage: "`HOW` to share the pairs: static (as planned) or steal (a rank that runs out takes pairs from the one furthest behind)"},
		&cli.StringFlag{Name: "read-limit", Category: placing, Usage: "cap each node's reads from shared storage at `RATE`, such as 100MB/s or 1Gbit/s"},
	}
}

// runRequest reads the command line of run, and touches no file.
func runRequest(c *cli.Context) (spmd.Options, []spmd.Kernel, error) {
	f := &flagReader{Context: c}
	in, d, r, figure := f.inputs(), f.downloads(), f.rankOptions(), f.figure()
	o := spmd.Options{
		Inputs: in.Paths, List: in.List, ListDir: in.ListDir, Against: c.StringSlice("against"), SkipBad: c.Bool("skip-bad"),
		Extension: in.Only, Exclude: in.Omit, PerRecord: c.Bool("per-record"),
		Download: d.Command, DownloadsPerNode: d.PerNode, DownloadTimeout: d.Timeout, DownloadRetries: d.Retries,

		Output: c.String("output"), Format: c.String("format"), Similarity: c.Bool("similarity"),
		NoTree: c.Bool("no-tree"), NoReport: c.Bool("no-report"), Overwrite: c.Bool("overwrite"),
		MaxDistance: f.limit("max-distance"), MinSimilarity: f.limit("min-similarity"), Nearest: f.bounded("nearest", math.MaxInt32),

		Metadata: figure.Metadata, IDColumn: figure.IDColumn, LabelBy: figure.LabelBy, ColorBy: figure.ColorBy,
		Outgroup: figure.Outgroup, OutgroupBy: figure.OutgroupBy, Midpoint: figure.Midpoint,

		Schedule: c.String("schedule"), Placement: c.String("placement"), Replicas: c.Int("replicas"), Exchange: c.String("exchange"),
		Slices: c.String("slices"), ReadLimit: parsed(f, "read-limit", parseRate),

		Ranks: r.Ranks, Threads: r.Threads, Memory: r.Memory, Scratch: r.Scratch, MPILibrary: r.Library, SeparateHosts: r.SeparateHosts,
		Quiet: c.Bool("quiet"), Log: r.Log,
	}
	kernels := chooseKernels(f)
	return o, kernels, f.err
}

// limit returns nil for a flag that was not given.
func (f *flagReader) limit(name string) *float64 {
	if !f.IsSet(name) {
		return nil
	}
	return new(f.Float64(name))
}
