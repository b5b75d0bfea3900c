package cli

import (
	"errors"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/protect"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
)

// checkOutputs refuses to write over what tree or export reads, or what a job needs.
func checkOutputs(c *cli.Context, source resultdir.Source, outputs ...protect.Output) error {
	if c.String("output") == "" {
		return exit.Refuse(errors.New("-o is empty; is a shell variable unset?"))
	}
	files := slices.DeleteFunc(outputs, func(o protect.Output) bool { return o.Path == "-" || o.Path == "" })
	return protect.Check([]string{source.Path, c.String("subset")}, files...)
}
