package cli

import (
	"fmt"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/internal/result/labels"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
)

// openWithLabels opens a whole matrix, and finds in it the labels of --subset
// and --label. There are none if neither flag is given.
func openWithLabels(c *cli.Context, source resultdir.Source) (m *resultdir.Matrix, wanted []string, err error) {
	subset, err := readSubset(c) // first, as a matrix may take minutes to open
	if err != nil {
		return nil, nil, err
	}
	if m, err = openMatrix(c, source); err != nil {
		return nil, nil, err
	}
	if wanted, err = wantedLabels(c, subset, m.Layout, source.Path); err != nil {
		m.Close()
		return nil, nil, err
	}
	return m, wanted, nil
}

// readSubset returns nil without --subset.
func readSubset(c *cli.Context) (*labels.List, error) {
	if !c.IsSet("subset") {
		return nil, nil
	}
	list, err := labels.ReadList(c.String("subset"))
	if err != nil {
		return nil, exit.Refuse(fmt.Errorf("--subset: %w", err))
	}
	return list, nil
}

// wantedLabels finds the labels of a subset and of --label among those of the matrix at path.
func wantedLabels(c *cli.Context, subset *labels.List, l matrix.Layout, path string) (wanted []string, err error) {
	if subset == nil && !c.IsSet("label") {
		return nil, nil
	}
	index := labels.NewIndex(slices.Concat(l.Rows, l.Cols), path+": the matrix has no label")
	if subset != nil {
		wanted, err = subset.Labels(index)
	}
	if err == nil {
		wanted, err = index.Find(append(wanted, c.StringSlice("label")...))
	}
	return wanted, exit.Refuse(err)
}

// keep narrows a matrix to the wanted labels, if there are any.
func keep(m *resultdir.Matrix, wanted []string) error {
	if wanted == nil {
		return nil
	}
	return refuseMatrix(m.Keep(wanted))
}
