package cli

import (
	"cmp"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/unpaired"
	"allpairs/internal/inputs/index"
	"allpairs/internal/kernel/cv"
	"allpairs/internal/rank"
	"allpairs/internal/tasks/indexer"
	"allpairs/io/input"
)

func indexCommand() *cli.Command {
	return &cli.Command{
		Name:      "index",
		Usage:     "prepare a set of genomes once, and store their vectors",
		ArgsUsage: "INPUT... -o INDEX",
		Description: `INDEX is a folder, for allpairs query, or as an input of allpairs run. It holds
its settings, and needs the original files no longer.

Running the command again resumes it, repairs damage, and makes the index hold
just the inputs given: new and changed files are prepared, and others removed.
To add genomes without the old files, name the index as an input too.

Examples:
   mpirun -n 8 allpairs index references/ --translate --sample 16 -o refs.db
   allpairs index refs.db more/ -o refs.db`,
		Flags: slices.Concat([]cli.Flag{
			outputFlag("Output", "write the index in the folder `INDEX`"),
			switchFlag("overwrite", "Output", "make the index again, instead of updating it"),
			switchFlag("quiet", "Output", "print only warnings and errors"),
			&cli.StringFlag{Name: "metric", Category: "Sequences", DefaultText: "hao", Usage: "`NAME` of the distance, as for allpairs run"},
			perRecordFlag(),
		}, sequenceFlags(), inputFlags(), downloadFlags(), rankFlags()),
		Action: func(c *cli.Context) error {
			f := &flagReader{Context: c}
			return runOnRanks(f, indexJob(f).Run)
		},
	}
}

// indexJob reads the command line of index.
func indexJob(f *flagReader) indexer.Job {
	job := indexer.Job{Dir: f.String("output"), Overwrite: f.Bool("overwrite")}
	indexes := f.Args().Slice()
	if job.Dir == "" {
		f.refuse("give a folder for the index with -o INDEX")
	} else if _, err := index.ReadSettings(job.Dir); err == nil && !job.Overwrite {
		indexes = append([]string{job.Dir}, indexes...)
	}
	kernels := cvKernelsFrom(f, indexedOptions(f, indexes))
	if len(kernels) > 1 {
		f.refuse("an index has one k-mer length; make an index for each")
	}
	job.Request = unpairedRequest(f, kernels, job.Dir)
	return job
}

// unpairedRequest reads the inputs of index or query. The output folder is never searched.
func unpairedRequest(f *flagReader, kernels []*cv.Kernel, output string) unpaired.Request {
	r, downloads := f.inputs(), f.downloads()
	if downloads.Enabled() && (f.Bool("per-record") || r.ListDir != "") {
		f.refuse("--per-record and --list-dir are for local files, so they cannot go with --download")
	}
	if f.err != nil {
		return unpaired.Request{}
	}
	k := kernels[0]
	r.Extensions, r.OtherExtensions, r.Exclude, r.Download = k.Hints().Extensions, k.OtherExtensions(), output, downloads.Enabled()
	inputs := catalog.Inputs{Requests: []input.Request{r}, SkipBad: f.Bool("skip-bad"), PerRecord: f.Bool("per-record"), Checker: k}
	return unpaired.Request{Inputs: inputs, Download: downloads, Kernel: engine.Adapt(k)}
}

// runOnRanks runs a job, unless its command line had a mistake.
func runOnRanks(f *flagReader, job rank.Body) error {
	o := f.rankOptions()
	if o.Quiet = f.Bool("quiet"); f.err != nil {
		return f.err
	}
	return rank.Run(f.Context.Context, o, job)
}

// indexedOptions returns the options of the first index among the paths, or the usual
// ones if there is none. An index of proteomes gives way to one that translates.
func indexedOptions(f *flagReader, paths []string) (options cv.Options) {
	for i, dir := range slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !index.Is(path) }) {
		settings, err := index.ReadSettings(dir)
		own, unknown := cv.ParseSettings(settings)
		if f.check(cmp.Or(err, unknown)); i == 0 {
			options = own
		} else if own.Translate && !options.Translate && options.Alphabet == cvtree.Protein {
			options.Translate, options.GeneticCode = true, own.GeneticCode
		}
	}
	return options
}
