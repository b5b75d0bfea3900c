package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/labels"
	"allpairs/internal/result/protect"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

func exportCommand() *cli.Command {
	return &cli.Command{
		Name:      "export",
		Usage:     "convert a finished matrix, list its closest pairs, or write its tree for iTOL",
		ArgsUsage: "MATRIX",
		Description: matrixHelp + ` It may be larger than memory.

The pairs format has no header, and three columns: the row's label, the
column's label and the value. --max-distance lists a symmetric pair once.
--nearest lists each row's pairs, closest first. Both leave out NA.
With exactly one label, a list has that label's pairs with all the others.
A sparse result gives only the lists that need none of its dropped pairs.

--format itol fills the folder of -o with a tree, its labels and a colour strip
for each --color-by, or else for each column of the metadata that forms groups.
The tree is the job's, or a Newick file given as MATRIX, or else is built.

Examples:
   allpairs export out -o distances.phylip
   allpairs export out --subset labels.txt -o part.tsv
   allpairs export out --max-distance 0.05 -o edges.tsv
   allpairs export out --nearest 3 --label Salmonella
   allpairs export out --format phylip --safe-labels key.tsv -o infile
   allpairs export out --format itol --metadata strains.csv --label-by organism -o itol`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", Usage: "write to `FILE`, or into a folder that exists; - is standard output"},
			&cli.StringFlag{Name: "format", DefaultText: "by the name of the file, else tsv", Usage: "`FORMAT` to write: tsv, phylip, npy, pairs or itol"},
			&cli.Float64Flag{Name: "max-distance", DefaultText: "no limit", Usage: "list only the pairs at a distance of `D` or less"},
			&cli.Float64Flag{Name: "min-similarity", DefaultText: "no limit", Usage: "list only the pairs with a similarity of `S` or more"},
			&cli.IntFlag{Name: "nearest", DefaultText: "all", Usage: "list only each file's `K` nearest neighbours"},
			safeLabelsFlag(),
		}, matrixFlags(), itolFlags()),
		Action: export,
	}
}

func export(c *cli.Context) error {
	if err := checkFlagsFitFormat(c); err != nil {
		return err
	}
	if wantsITOL(c) {
		return exportITOL(c)
	}
	source, err := findMatrix(c)
	if err != nil {
		return err
	}
	f := &flagReader{Context: c}
	output := matrix.Output{Only: closestPairs(f, source)}
	output.Format, err = exportFormat(c, output.Only != nil)
	f.check(err)
	if output.Only != nil && output.Format != matrix.Pairs {
		f.refuse("a list of the closest pairs cannot be written as %s; use --format pairs", output.Format)
	}
	if f.err != nil {
		return f.err
	}
	path := c.String("output")
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
		path = filepath.Join(path, output.Format.Files()[0])
	}
	if err := checkOutputs(c, source, protect.Output{Path: path}); err != nil {
		return err
	}
	if source.IsSparse() {
		return exportSparse(c, source, output.Only, path)
	}
	m, wanted, err := openWithLabels(c, source)
	if err != nil {
		return err
	}
	defer m.Close()
	part, err := partToExport(m, wanted, output)
	if err != nil {
		return err
	}
	layout, names := withSafeLabels(c, part.Layout)
	if side := output.SideFile(path, layout); side != "" && path != "-" {
		if err := checkOutputs(c, source, protect.Output{Path: side}); err != nil {
			return err
		}
	}

	ctx, stop := exportContext(c, path)
	defer stop()
	err = withKey(c, names, func() error {
		sink, err := createSink(c, output, path, layout)
		if err != nil {
			return exit.Refuse(err)
		}
		return part.Write(ctx, sink)
	})
	if why := part.WhyEmpty(); err == nil && why != "" {
		fmt.Fprintln(c.App.ErrWriter, "note:", why)
	}
	return err
}

// withSafeLabels renames the labels, if --safe-labels asks for that.
func withSafeLabels(c *cli.Context, l matrix.Layout) (matrix.Layout, labels.Names) {
	if !c.IsSet("safe-labels") {
		return l, nil
	}
	names := labels.SafeNames(slices.Concat(l.Rows, l.Cols))
	l.Rows, l.Cols = names.Of(l.Rows), names.Of(l.Cols)
	return l, names
}

// exportContext ends at Ctrl-C, so that no file is left half written. A second one ends the program at once.
func exportContext(c *cli.Context, path string) (ctx context.Context, stop func()) {
	if path == "-" && !c.IsSet("safe-labels") {
		return c.Context, func() {}
	}
	ctx, stop = signal.NotifyContext(c.Context, os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

// partToExport takes several labels as a subset. One label has no pair with
// itself, so in a list it stands for its pairs with all the others.
func partToExport(m *resultdir.Matrix, wanted []string, o matrix.Output) (*resultdir.Export, error) {
	square := m.Layout.Cols == nil
	if len(wanted) == 1 && (square && o.Format == matrix.Pairs && len(m.Layout.Rows) > 1 || !square && o.Only != nil) {
		return m.ExportPairsOf(wanted[0], o)
	}
	if err := keep(m, wanted); err != nil {
		return nil, err
	}
	return m.Export(o), nil
}

func createSink(c *cli.Context, o matrix.Output, path string, l matrix.Layout) (matrix.Sink, error) {
	if path == "-" {
		return o.Stream(c.App.Writer, l)
	}
	return o.Create(path, l)
}

func exportFormat(c *cli.Context, listing bool) (matrix.Format, error) {
	if c.IsSet("format") {
		formats, err := matrix.ParseFormats(c.String("format"))
		if err != nil {
			return "", fmt.Errorf("%w; export also writes itol", err)
		}
		if len(formats) > 1 {
			return "", errors.New("export writes one format at a time")
		}
		return formats[0], nil
	}
	switch name := strings.ToLower(filepath.Base(c.String("output"))); filepath.Ext(name) {
	case ".npy":
		return matrix.NPY, nil
	case ".phylip", ".phy":
		return matrix.PHYLIP, nil
	case ".csv", ".xlsx", ".gz", ".zst", ".xz", ".bz2":
		return "", fmt.Errorf("export does not write %s files; choose another name, or say what to put in this one with --format", filepath.Ext(name))
	default:
		if listing || strings.HasSuffix(name, "pairs.tsv") {
			return matrix.Pairs, nil
		}
		return matrix.TSV, nil
	}
}

// closestPairs returns nil if all pairs are wanted.
func closestPairs(f *flagReader, source resultdir.Source) *matrix.Closest {
	count := f.bounded("nearest", math.MaxInt32)
	distance, similarity := f.Float64("max-distance"), f.Float64("min-similarity")
	switch {
	case math.IsNaN(distance) || math.IsNaN(similarity):
		f.refuse("the limit must be a number")
	case f.IsSet("max-distance") && f.IsSet("min-similarity"):
		f.refuse("give --max-distance or --min-similarity, not both")
	case f.IsSet("max-distance"):
		f.check(source.Holds(resultdir.Distances, "--max-distance"))
		return &matrix.Closest{Limit: distance, Count: count}
	case f.IsSet("min-similarity"):
		f.check(source.Holds(resultdir.Similarities, "--min-similarity"))
		return &matrix.Closest{Similar: true, Limit: similarity, Count: count}
	case count > 0 && source.Similar():
		return &matrix.Closest{Similar: true, Limit: math.Inf(-1), Count: count}
	case count > 0:
		f.check(source.Holds(resultdir.Distances, "--nearest"))
		return &matrix.Closest{Limit: math.Inf(1), Count: count}
	}
	return nil
}
