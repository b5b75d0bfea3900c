package cli

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/protect"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/result/treedist"
	"allpairs/internal/sys/exit"
)

// readReference checks the flags that go with --compare, and reads its tree.
func readReference(c *cli.Context) (*tree.Tree, error) {
	path := c.String("compare")
	switch {
	case path == "":
		return nil, errors.New("--compare is empty; is a shell variable unset?")
	case c.String("output") == "-" && (c.IsSet("output") || c.IsSet("safe-labels")):
		return nil, errors.New("--compare writes the distance to standard output; to write the tree too, give -o FILE")
	case path == "-":
		path = "/dev/stdin"
	}
	outputs := []protect.Output{{Path: c.String("output"), Replaces: resultdir.TreeFile}, {Path: c.String("safe-labels")}}
	outputs = slices.DeleteFunc(outputs, func(o protect.Output) bool { return o.Path == "-" || o.Path == "" })
	if err := protect.Check([]string{path}, outputs...); err != nil {
		return nil, err
	}
	reference, err := resultdir.ReadTree(path)
	if err != nil {
		return nil, fmt.Errorf("--compare: %w", err)
	}
	return reference, nil
}

// compareTrees prints each tree's distance from the reference, and writes the
// named trees only to a file. If one cannot be compared, it writes nothing.
func compareTrees(c *cli.Context, trees, named []*tree.Tree, reference *tree.Tree) error {
	var distances, notes strings.Builder
	for i, t := range trees {
		which := ""
		if len(trees) > 1 {
			which = fmt.Sprintf("tree %d of %d: ", i+1, len(trees))
		}
		result, err := treedist.Compare(t, reference)
		if err != nil {
			return exit.Refuse(fmt.Errorf("--compare %s: %s%w", c.String("compare"), which, err))
		}
		if left := result.OnlyInTree; len(left) > 0 {
			fmt.Fprintf(&notes, "note: %sleft out %d of the tree's leaves, which the reference lacks: %s\n", which, len(left), listLeaves(left))
		}
		if left := result.OnlyInReference; len(left) > 0 {
			fmt.Fprintf(&notes, "note: %sleft out %d of the reference's leaves, which the tree lacks: %s\n", which, len(left), listLeaves(left))
		}
		fmt.Fprintf(&notes, "%snormalised Robinson-Foulds distance on %d shared leaves: %d of %d splits are in only one tree\n",
			which, result.Leaves, result.Differing(), result.Splits())
		fmt.Fprintf(&distances, "%.6f\n", result.Distance())
	}
	if c.String("output") != "-" {
		if err := writeTrees(c, named); err != nil {
			return err
		}
	}
	fmt.Fprint(c.App.ErrWriter, notes.String())
	_, err := io.WriteString(c.App.Writer, distances.String())
	return err
}

// listLeaves names only the first leaves, since a reference may have thousands to spare.
func listLeaves(leaves []string) string {
	const most = 20
	var quoted []string
	for _, leaf := range leaves[:min(len(leaves), most)] {
		quoted = append(quoted, strconv.Quote(leaf))
	}
	if len(leaves) > most {
		quoted = append(quoted, fmt.Sprintf("and %d more", len(leaves)-most))
	}
	return strings.Join(quoted, ", ")
}
