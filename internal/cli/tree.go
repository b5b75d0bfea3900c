package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree/tree"
	"allpairs/internal/rank"
	"allpairs/internal/result/protect"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
)

func treeCommand() *cli.Command {
	return &cli.Command{
		Name:      "tree",
		Usage:     "build or root a tree from a finished matrix",
		ArgsUsage: "MATRIX",
		Description: matrixHelp + `

The tree is written in Newick. A neighbour-joining tree is unrooted unless you
root it. A job's support values stay on their branches, and so do those of a
tree file (.nwk), which may be given in place of MATRIX.

Examples:
   allpairs tree out --midpoint -o rooted.nwk
   allpairs tree out --outgroup Salmonella --outgroup Klebsiella
   mash triangle genomes/*.fna | allpairs tree - --method upgma`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", Usage: "write to `FILE`; - is standard output"},
			&cli.StringFlag{Name: "method", Value: "nj", Usage: "`METHOD`: nj (neighbour joining) or upgma"},
			&cli.StringSliceFlag{Name: "outgroup", KeepSpace: true, Usage: "root between this `LABEL` and the rest; repeat it for a group"},
			switchFlag("midpoint", "", "root half way along the longest path"),
			switchFlag("average", "", "take the mean where a pair's two directions differ"),
			&cli.StringFlag{Name: "memory", DefaultText: "from Slurm, the cgroup or the machine", Usage: "refuse a tree that needs more than `SIZE` of memory, such as 4G"},
		}, matrixFlags()...),
		Action: makeTree,
	}
}

func makeTree(c *cli.Context) error {
	if c.Bool("midpoint") && c.IsSet("outgroup") {
		return exit.Refuse(errors.New("give --midpoint or --outgroup, not both"))
	}
	source, err := findMatrix(c)
	if err != nil {
		return err
	}
	if err := checkOutputs(c, source, protect.Output{Path: c.String("output"), Replaces: "tree.nwk"}); err != nil {
		return err
	}
	t, err := findTree(c, source)
	switch {
	case err != nil:
	case c.Bool("midpoint") && resultdir.IsTree(source.Path) && !hasLengths(t):
		err = fmt.Errorf("%s has no branch lengths, and so no midpoint; use --outgroup", source.Path)
	case c.Bool("midpoint"):
		t = t.Midpoint()
	case c.IsSet("outgroup"):
		t, err = t.Outgroup(c.StringSlice("outgroup")...)
	}
	if err != nil {
		return refuseMatrix(err)
	}
	write := func(w io.Writer) error {
		_, err := io.WriteString(w, t.Newick())
		return err
	}
	if c.String("output") == "-" {
		return write(c.App.Writer)
	}
	return outfile.Write(c.String("output"), exit.Refused, write)
}

func hasLengths(t *tree.Tree) bool {
	return slices.ContainsFunc(t.Nodes, func(n tree.Node) bool { return n.Length != 0 })
}

// findTree builds the tree, unless there is one already with support to keep.
func findTree(c *cli.Context, source resultdir.Source) (*tree.Tree, error) {
	method := strings.ToLower(c.String("method"))
	build := map[string]treeMethod{"nj": tree.Join, "upgma": tree.UPGMA}[method]
	sameTree := method == "nj" && !c.IsSet("subset") && !c.IsSet("label")
	switch supported := source.SupportedTree(); {
	case build == nil:
		return nil, fmt.Errorf("--method is nj or upgma, not %q", method)
	case resultdir.IsTree(source.Path) && !sameTree:
		return nil, fmt.Errorf("%s is a tree already, and can only be rooted; --method, --subset and --label need a matrix", source.Path)
	case resultdir.IsTree(source.Path):
		return resultdir.ReadTree(source.Path)
	case supported != "" && sameTree:
		return resultdir.ReadTree(supported)
	case supported != "" && outfile.CheckNotInput(c.String("output"), supported) != nil:
		return nil, fmt.Errorf("%s has support values, which this tree would lack; choose another name for the output", supported)
	case supported != "":
		fmt.Fprintln(c.App.ErrWriter, "note: the job's support values are for its own tree, so this one has none")
	}
	return buildTree(c, source, build)
}

type treeMethod func(ctx context.Context, labels []string, condensed []float64) (*tree.Tree, error)

func buildTree(c *cli.Context, source resultdir.Source, build treeMethod) (*tree.Tree, error) {
	f := &flagReader{Context: c}
	memory := parsed(f, "memory", parseSize)
	if err := cmp.Or(f.err, source.Holds(resultdir.Distances, "a tree")); err != nil {
		return nil, err
	}
	m, err := openSubset(c, source)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	condensed, err := m.Condensed(cmp.Or(memory, rank.MachineMemory()), c.Bool("average"))
	if err != nil {
		return nil, err
	}
	t, err := build(c.Context, m.Layout.Rows, condensed)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", source.Path, err)
	}
	return t, nil
}
