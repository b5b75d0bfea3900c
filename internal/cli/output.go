package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/labels"
	"allpairs/internal/result/protect"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

func safeLabelsFlag() cli.Flag {
	return &cli.StringFlag{Name: "safe-labels", TakesFile: true,
		Usage: "write names of at most 10 letters and digits, which any program reads, and list their labels in the file `KEY`"}
}

// checkOutputs refuses to write over what tree or export reads, or what a job
// needs. It adds the key of --safe-labels to the outputs.
func checkOutputs(c *cli.Context, source resultdir.Source, outputs ...protect.Output) error {
	key := c.String("safe-labels")
	switch {
	case c.String("output") == "":
		return exit.Refuse(errors.New("-o is empty; is a shell variable unset?"))
	case c.IsSet("safe-labels") && (key == "" || key[0] == '-'):
		return exit.Refuse(errors.New("--safe-labels needs the name of a file for the key, such as key.tsv"))
	}
	outputs = append(outputs, protect.Output{Path: key})
	outputs = slices.DeleteFunc(outputs, func(o protect.Output) bool { return o.Path == "-" || o.Path == "" })
	inputs := append(matrix.Files(source.Path), c.String("subset"), c.String("restore-labels"), c.String("metadata"))
	return protect.Check(inputs, outputs...)
}

// withKey has write make an output with safe names, and then saves their key. If
// the key cannot be created nothing is written, and if write fails an older key stays.
func withKey(c *cli.Context, names labels.Names, write func() error) error {
	if !c.IsSet("safe-labels") {
		return write()
	}
	return outfile.Write(c.String("safe-labels"), exit.Refused, func(w io.Writer) error {
		if err := write(); err != nil {
			return err
		}
		_, err := w.Write(names.KeyText())
		return err
	})
}
