package cli

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

const matrixHelp = `MATRIX is an output folder, or a file: a table (tabs, commas or semicolons),
PHYLIP, npy, a list of pairs, or a matrix from CVTree 3 or mash triangle,
compressed or not; - is standard input.`

// matrixFlags are those of the commands that work on a finished matrix, or on part of it.
func matrixFlags() []cli.Flag {
	return append([]cli.Flag{
		&cli.StringFlag{Name: "subset", Usage: "keep only the labels in `FILE`, one on each line, in that order"},
		&cli.StringSliceFlag{Name: "label", KeepSpace: true, Usage: "keep only this `LABEL`; repeat it for more"},
	}, readingFlags()...)
}

// readingFlags say how to read a matrix.
func readingFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "values", DefaultText: "as run.json says, else distance", Usage: "`KIND` of value in the matrix: distance or similarity"},
		&cli.StringFlag{Name: "from-similarity", Usage: "turn each similarity s into the distance `MAX` - s; 100 for ANI, 1 for a fraction"},
		&cli.StringFlag{Name: "fill", Usage: "put the distance `VALUE` wherever one is missing, after any --from-similarity"},
		&cli.StringFlag{Name: "layout", DefaultText: "the one that fits", Usage: "`LAYOUT` of the file: square (every cell counts), triangle (one half does) or pairs"},
		&cli.StringFlag{Name: "columns", DefaultText: "the first three", Usage: "read a list of pairs from the columns `A,B,VALUE`, by heading or by number from 1"},
	}
}

func parseReading(c *cli.Context) (resultdir.Reading, error) {
	f := &flagReader{Context: c}
	r := resultdir.Reading{Values: resultdir.Values(c.String("values")), FromSimilarity: f.finite("from-similarity"), Fill: f.finite("fill")}
	r.Layout = strings.ToLower(c.String("layout"))
	if c.IsSet("columns") {
		for name := range strings.SplitSeq(c.String("columns"), ",") {
			r.Columns = append(r.Columns, strings.TrimSpace(name))
		}
	}
	if r.Values != "" && r.Values != resultdir.Distances && r.Values != resultdir.Similarities {
		f.refuse("--values is distance or similarity, not %q", r.Values)
	}
	return r, f.err
}

// finite returns nil for a flag that was not given.
func (f *flagReader) finite(name string) *float64 {
	if !f.IsSet(name) {
		return nil
	}
	v, err := strconv.ParseFloat(f.String(name), 64)
	if err != nil || math.IsNaN(v) || math.IsInf(v, 0) {
		f.refuse("--%s takes a number, not %q", name, f.String(name))
	}
	return &v
}

func findMatrix(c *cli.Context) (resultdir.Source, error) {
	if c.NArg() != 1 {
		return resultdir.Source{}, usageError(c, fmt.Errorf("name one matrix or output folder, not %d", c.NArg()), false)
	}
	reading, err := parseReading(c)
	if err != nil {
		return resultdir.Source{}, err
	}
	path := c.Args().First()
	if path == "-" {
		path = "/dev/stdin"
	}
	source, err := resultdir.Find(path, reading)
	return source, exit.Refuse(err)
}

// openMatrix opens the whole matrix. See openWithLabels for --subset and --label.
func openMatrix(c *cli.Context, source resultdir.Source) (*resultdir.Matrix, error) {
	m, err := source.Open(c.Context)
	if err != nil {
		return nil, refuseMatrix(err)
	}
	for _, note := range m.Notes {
		fmt.Fprintln(c.App.ErrWriter, "note:", note)
	}
	return m, nil
}

// refuseMatrix blames the input, unless the temporary folder failed.
func refuseMatrix(err error) error {
	if errors.Is(err, matrix.ErrTemporary) {
		return err
	}
	return exit.Refuse(err)
}
