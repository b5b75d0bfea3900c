package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/labels"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
)

// openWithLabels opens a whole matrix, and finds in it the labels of --subset
// and --label. There are none if neither flag is given.
func openWithLabels(c *cli.Context, source resultdir.Source) (m *resultdir.Matrix, wanted []string, err error) {
	var list *labels.List
	if c.IsSet("subset") { // first, as a matrix may take minutes to open
		if list, err = labels.ReadList(c.String("subset")); err != nil {
			return nil, nil, exit.Refuse(fmt.Errorf("--subset: %w", err))
		}
	}
	if m, err = openMatrix(c, source); err != nil || list == nil && !c.IsSet("label") {
		return m, nil, err
	}
	index := labels.NewIndex(slices.Concat(m.Layout.Rows, m.Layout.Cols), source.Path+": the matrix has no label")
	if list != nil {
		wanted, err = list.Labels(index)
	}
	if err == nil {
		wanted, err = index.Find(append(wanted, c.StringSlice("label")...))
	}
	if err != nil {
		m.Close()
		return nil, nil, exit.Refuse(err)
	}
	return m, wanted, nil
}

// keep narrows a matrix to the wanted labels, if there are any.
func keep(m *resultdir.Matrix, wanted []string) error {
	if wanted == nil {
		return nil
	}
	return refuseMatrix(m.Keep(wanted))
}
