package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/rank"
	"allpairs/internal/result/cluster"
	"allpairs/internal/result/protect"
	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

func clusterCommand() *cli.Command {
	return &cli.Command{
		Name:      "cluster",
		Usage:     "group the files of a finished result, and choose a representative of each group",
		ArgsUsage: "MATRIX --max-distance D",
		Description: matrixHelp + `

The table has each file's label, cluster and representative. Two clusters join if
the mean of their pairs is within D (average), if any pair is (single), or if all
are (complete). With greedy, every member is within D of its representative.
single and greedy also take a sparse result that has every pair within D. A pair
with no value counts as farther apart than any D, unless you give --fill.

The representative is the best by --best-by. Failing that it is the medoid, or in
a sparse result the member with most neighbours, or with greedy the first.

Examples:
   allpairs cluster out --max-distance 0.05
   allpairs cluster out --max-distance 0.01 --linkage greedy --representatives kept.tsv
   allpairs cluster out --max-distance 0.05 --metadata checkm.tsv --best-by Completeness
   allpairs cluster fastani.tsv --from-similarity 100 --average --max-distance 5`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "max-distance", Usage: "group files at a distance of `D` or less; required"},
			&cli.StringFlag{Name: "linkage", Value: string(cluster.Average), Usage: "`METHOD`: average, single, complete or greedy"},
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", TakesFile: true, Usage: "write the table to `FILE`; - is standard output"},
			&cli.StringFlag{Name: "representatives", TakesFile: true, Usage: "write the representatives' paths and labels to `FILE`, for run --list"},
			&cli.StringFlag{Name: "best-by", Category: metadataCategory, Usage: "prefer as representative the file with the highest number in this `COLUMN` of the metadata; blanks come last"},
			switchFlag("lowest", metadataCategory, "with --best-by, prefer the lowest number, as for contamination"),
			switchFlag("average", "", "take the mean where a pair's two directions differ"),
			&cli.StringFlag{Name: "memory", DefaultText: "from Slurm, the cgroup or the machine", Usage: "refuse to hold distances that need more than `SIZE` of memory, such as 4G"},
		}, metadataFlags(), matrixFlags()),
		Action: makeClusters,
	}
}

func makeClusters(c *cli.Context) error {
	source, err := findMatrix(c)
	if err != nil {
		return err
	}
	options, err := clusterOptions(c)
	if err != nil {
		return err
	}
	if err := checkClusterOutputs(c, source); err != nil {
		return err
	}
	in, err := openForClusters(c, source)
	if err != nil {
		return refuseMatrix(err)
	}
	defer in.close()
	var files []record.Input
	if c.IsSet("representatives") {
		if files, err = cluster.Files(source.Job(), in.labels); err != nil {
			return exit.Refuse(fmt.Errorf("--representatives: %s: %w", source.Path, err))
		}
	}
	if options.Scores, err = representativeScores(c, in.labels); err != nil {
		return exit.Refuse(err)
	}
	clusters, err := in.find(options)
	if err != nil {
		return refuseMatrix(err)
	}
	if clusters.Missing > 0 {
		fmt.Fprintf(c.App.ErrWriter, "note: %d of the pairs have no value, and count as farther apart than any distance; --fill VALUE gives them one\n", clusters.Missing)
	}
	return writeClusters(c, clusters, in.labels, files)
}

func clusterOptions(c *cli.Context) (cluster.Options, error) {
	f := &flagReader{Context: c}
	linkage, err := cluster.ParseLinkage(c.String("linkage"))
	f.check(err)
	o := cluster.Options{Linkage: linkage, Memory: cmp.Or(parsed(f, "memory", parseSize), rank.MachineMemory())}
	switch limit := f.finite("max-distance"); {
	case limit == nil:
		f.refuse("give --max-distance D, the distance within which files belong together; with --metric mash, 0.05 is about one species")
	case *limit < 0:
		f.refuse("--max-distance must be 0 or more, not %v", *limit)
	default:
		o.MaxDistance = *limit
	}
	switch {
	case c.IsSet("best-by") && c.String("metadata") == "":
		f.refuse("--best-by names a column of a table; give that with --metadata TABLE")
	case c.Bool("lowest") && !c.IsSet("best-by"):
		f.refuse("--lowest goes with --best-by COLUMN")
	}
	return o, f.err
}

func checkClusterOutputs(c *cli.Context, source resultdir.Source) error {
	table, list := c.String("output"), c.String("representatives")
	switch {
	case table == "" || c.IsSet("representatives") && list == "":
		return exit.Refuse(errors.New("the name of an output is empty; is a shell variable unset?"))
	case table == "-" && list == "-":
		return exit.Refuse(errors.New("the table and the representatives cannot share standard output; give -o FILE for the table"))
	}
	outputs := slices.DeleteFunc([]protect.Output{{Path: table}, {Path: list}}, func(o protect.Output) bool { return o.Path == "-" || o.Path == "" })
	return protect.Check(append(matrix.Files(source.Path), c.String("subset"), c.String("metadata")), outputs...)
}

// A clusterInput is an open matrix or sparse result, narrowed to the wanted labels.
type clusterInput struct {
	labels []string
	find   func(cluster.Options) (cluster.Clusters, error)
	close  func()
}

func openForClusters(c *cli.Context, source resultdir.Source) (clusterInput, error) {
	if source.IsSparse() {
		return openSparseForClusters(c, source)
	}
	if err := source.Holds(resultdir.Distances, cluster.Task); err != nil {
		return clusterInput{}, err
	}
	m, wanted, err := openWithLabels(c, source)
	if err != nil {
		return clusterInput{}, err
	}
	if err := keep(m, wanted); err != nil {
		m.Close()
		return clusterInput{}, err
	}
	return clusterInput{m.Layout.Rows, func(o cluster.Options) (cluster.Clusters, error) {
		return cluster.OfMatrix(c.Context, m, c.Bool("average"), o)
	}, m.Close}, nil
}

func openSparseForClusters(c *cli.Context, source resultdir.Source) (clusterInput, error) {
	list, most, err := source.SparseDistances(cluster.Task)
	if err != nil {
		return clusterInput{}, err
	}
	subset, err := readSubset(c)
	if err != nil {
		return clusterInput{}, err
	}
	labels, err := wantedLabels(c, subset, list.Layout, source.Path)
	if labels == nil {
		labels = list.Layout.Rows
	}
	return clusterInput{labels, func(o cluster.Options) (cluster.Clusters, error) {
		return cluster.OfSparse(c.Context, list, most, labels, o)
	}, func() {}}, err
}

// representativeScores returns nil without --best-by.
func representativeScores(c *cli.Context, labels []string) ([]float64, error) {
	table, err := readMetadata(c, labels)
	if err != nil || table == nil {
		return nil, err
	}
	if !c.IsSet("best-by") {
		fmt.Fprintln(c.App.ErrWriter, "note: the metadata chooses the representatives only with --best-by COLUMN")
		return nil, nil
	}
	column, err := table.Column(c.String("best-by"))
	if err != nil {
		return nil, fmt.Errorf("--best-by: %w", err)
	}
	scores, err := column.Numbers()
	if err != nil {
		return nil, fmt.Errorf("--best-by: %w", err)
	}
	if !slices.ContainsFunc(scores, func(v float64) bool { return !math.IsNaN(v) }) {
		return nil, fmt.Errorf("--best-by: %s: column %q is blank for all of these files; choose another", table.Path, column.Name)
	}
	if c.Bool("lowest") {
		for i := range scores {
			scores[i] = -scores[i]
		}
	}
	return scores, nil
}

// writeClusters writes neither output unless both can be created.
func writeClusters(c *cli.Context, clusters cluster.Clusters, labels []string, files []record.Input) error {
	write := func(flag string, text []byte, first func() error) error {
		fill := func(w io.Writer) error {
			if err := first(); err != nil {
				return err
			}
			_, err := w.Write(text)
			return err
		}
		if c.String(flag) == "-" {
			return fill(c.App.Writer)
		}
		return outfile.Write(c.String(flag), exit.Refused, fill)
	}
	writeTable := func() error { return write("output", clusters.Table(labels), func() error { return nil }) }
	if !c.IsSet("representatives") {
		return writeTable()
	}
	list, notes, err := clusters.List(files)
	if err != nil {
		return exit.Refuse(fmt.Errorf("--representatives: %w", err))
	}
	for _, note := range notes {
		fmt.Fprintln(c.App.ErrWriter, "note:", note)
	}
	return write("representatives", list, writeTable)
}
