package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree"
	"allpairs/internal/inputs/index"
	"allpairs/internal/result/match"
	"allpairs/internal/result/protect"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/internal/tasks/query"
)

func queryCommand() *cli.Command {
	const output = "Output"
	return &cli.Command{
		Name:      "query",
		Usage:     "find each genome's closest relatives in an index",
		ArgsUsage: "INPUT... --db INDEX",
		Description: `Prints a table of each input's closest references, with the columns query,
reference, distance and match, and then those of the references' metadata.
match is yes for a close relative.

The settings are the index's. An assembly queried against proteomes is translated.

Examples:
   allpairs query isolates/ --db refs.db
   allpairs query new.fna --db refs.db --top 1 --metadata strains.csv`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "db", Category: "Input", TakesFile: true, Usage: "the `INDEX` that allpairs index made of the references"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Category: output, Value: "-", TakesFile: true, Usage: "write to `FILE`; - is standard output"},
			&cli.IntFlag{Name: "top", Category: output, Value: 5, Usage: "list the `N` closest references of each query"},
			&cli.StringFlag{Name: "max-distance", Category: output, DefaultText: "the metric's own threshold", Usage: "a match is at a distance of `D` or less"},
			switchFlag("quiet", output, "print only the table, warnings and errors"),
			perRecordFlag(), geneticCodeFlag("Input"),
		}, inputFlags(), downloadFlags(), metadataFlags(), rankFlags()),
		Action: func(c *cli.Context) error {
			f := &flagReader{Context: c}
			return runOnRanks(f, queryJob(f).Run)
		},
	}
}

// queryJob reads the command line of query.
func queryJob(f *flagReader) query.Job {
	job := query.Job{Dir: f.String("db"), Top: f.bounded("top", math.MaxInt32), Metadata: f.String("metadata"), IDColumn: f.String("id-column")}
	switch _, err := os.ReadDir(job.Dir); {
	case job.Dir == "":
		f.refuse("name the references with --db INDEX, which allpairs index makes")
	case errors.Is(err, fs.ErrPermission), errors.Is(err, fs.ErrNotExist):
		f.refuse("--db: %w", err)
	case !index.Is(job.Dir):
		f.refuse("%s is not an index; make one with allpairs index REFERENCES -o INDEX, or use allpairs run --against", job.Dir)
	case job.IDColumn != "" && job.Metadata == "":
		f.refuse("--id-column needs --metadata TABLE")
	}
	options := indexedOptions(f, []string{job.Dir})
	options.Translate = options.Alphabet == cvtree.Protein
	if f.IsSet("genetic-code") && !options.Translate {
		f.refuse("%s holds DNA, so nothing is translated; leave out --genetic-code", job.Dir)
	}
	if job.Request = unpairedRequest(f, cvKernelsFrom(f, options), ""); f.err != nil {
		return job
	}
	job.MaxDistance = matchDistance(f, job.Kernel.Settings(options.Alphabet.String()))
	job.Write = queryOutput(f, append([]string{f.String("list"), job.Metadata}, f.Args().Slice()...))
	return job
}

func matchDistance(f *flagReader, settings map[string]string) float64 {
	if given := f.finite("max-distance"); given != nil {
		if *given < 0 {
			f.refuse("--max-distance cannot be negative")
		}
		return *given
	}
	distance, ok := match.Threshold(settings)
	if !ok {
		f.refuse("no distance is known to mean a close relative with this index's settings (%s, k=%s); choose one with --max-distance", settings["metric"], settings["k"])
	}
	return distance
}

// queryOutput refuses an -o that would destroy something, and returns a query.Job's Write.
func queryOutput(f *flagReader, inputs []string) func(func(io.Writer) error) error {
	path := f.String("output")
	if path == "-" {
		return func(table func(io.Writer) error) error {
			w := bufio.NewWriter(f.App.Writer)
			return cmp.Or(table(w), w.Flush())
		}
	}
	if path == "" {
		f.refuse("-o is empty; is a shell variable unset?")
	}
	if _, err := os.Stat(filepath.Dir(path)); err != nil { // now, and not after the search
		f.refuse("-o: %w", err)
	}
	f.check(protect.Check(inputs, protect.Output{Path: path}))
	return func(table func(io.Writer) error) error { return outfile.Write(path, exit.Refused, table) }
}
