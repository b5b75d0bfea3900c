package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/report"
)

func reportCommand() *cli.Command {
	return &cli.Command{
		Name:      "report",
		Usage:     "make the page that shows a finished matrix, its tree and its job",
		ArgsUsage: "FOLDER | MATRIX",
		Description: `Writes report.html in an output folder, or in each of its sub-folders after a run
with several k. For a matrix file NAME.tsv it writes NAME.report.html beside it,
with a tree if the values are distances. Prints the path of each page.
The page of a sparse result shows each file's nearest neighbours instead.

The page has the metadata and columns that the job was given, unless others are
given here. These flags change only the page, and never tree.nwk.

Examples:
   allpairs report out
   allpairs report out --metadata strains.csv --label-by organism --color-by phylogroup
   allpairs report mash.phylip -o mash.html`,
		Flags: slices.Concat([]cli.Flag{
			outputFlag("", "write the page to `FILE`"),
			&cli.Float64Flag{Name: "max-distance", DefaultText: "by the metric", Usage: "show first the clusters at a distance of `D`; with --against, call D or less a match"},
		}, readingFlags(), figureFlags()),
		Action: func(c *cli.Context) error {
			if c.NArg() != 1 {
				return usageError(c, errors.New("name one output folder or matrix file"), false)
			}
			if output := c.String("output"); output == "-" || output == "" && c.IsSet("output") {
				return usageError(c, errors.New("-o needs the name of a file"), false)
			}
			reading, err := parseReading(c)
			if err != nil {
				return err
			}
			f := flagReader{Context: c}
			request := report.Request{Reading: reading, Notes: c.App.ErrWriter, Figure: f.figure(), MaxDistance: f.finite("max-distance")}
			if request.MaxDistance != nil && *request.MaxDistance < 0 {
				f.refuse("--max-distance cannot be negative")
			}
			if f.err != nil {
				return f.err
			}
			pages, err := request.Rebuild(c.Context, c.Args().First(), c.String("output"))
			for _, page := range pages {
				fmt.Fprintln(c.App.Writer, page)
			}
			return err
		},
	}
}
