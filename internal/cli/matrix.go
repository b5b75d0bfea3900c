package cli

import (
	"errors"
	"fmt"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

const matrixHelp = `MATRIX is an output folder, or a file: a table (tabs, commas or semicolons),
PHYLIP, npy, a list of pairs, or a matrix from CVTree 3 or mash triangle,
compressed or not; - is standard input.`

// matrixFlags are those of the commands that work on a finished matrix.
func matrixFlags() []cli.Flag {
	return []cli.Flag{
		&cli.StringFlag{Name: "subset", Usage: "keep only the labels in `FILE`, one on each line, in that order"},
		&cli.StringSliceFlag{Name: "label", KeepSpace: true, Usage: "keep only this `LABEL`; repeat it for more"},
		&cli.StringFlag{Name: "values", DefaultText: "as run.json says, else distance", Usage: "`KIND` of value in the matrix: distance or similarity"},
	}
}

func findMatrix(c *cli.Context) (resultdir.Source, error) {
	if c.NArg() != 1 {
		return resultdir.Source{}, usageError(c, fmt.Errorf("name one matrix or output folder, not %d", c.NArg()), false)
	}
	values := resultdir.Values(c.String("values"))
	if values != "" && values != resultdir.Distances && values != resultdir.Similarities {
		return resultdir.Source{}, exit.Refuse(fmt.Errorf("--values is distance or similarity, not %q", values))
	}
	path := c.Args().First()
	if path == "-" {
		path = "/dev/stdin"
	}
	source, err := resultdir.Find(path, values)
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
