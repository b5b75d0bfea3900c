package cli

import (
	"fmt"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

// openSubset opens a matrix, narrowed to the labels of --subset and --label.
func openSubset(c *cli.Context, source resultdir.Source) (*resultdir.Matrix, error) {
	labels := c.StringSlice("label")
	if c.IsSet("subset") {
		listed, err := matrix.ReadLabels(c.String("subset"))
		if err == nil && len(listed) == 0 {
			err = fmt.Errorf("%s has no labels", c.String("subset"))
		}
		if err != nil {
			return nil, exit.Refuse(fmt.Errorf("--subset: %w", err))
		}
		labels = append(listed, labels...)
	}
	m, err := openMatrix(c, source)
	if err != nil || labels == nil {
		return m, err
	}
	if err := m.Keep(labels); err != nil {
		m.Close()
		return nil, refuseMatrix(fmt.Errorf("%s: %w", source.Path, err))
	}
	return m, nil
}
