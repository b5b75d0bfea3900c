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
	"allpairs/internal/result/labels"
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
Newick file, which may be given in place of MATRIX and hold several trees.

Examples:
   allpairs tree out --midpoint -o rooted.nwk
   allpairs tree out --outgroup Salmonella --outgroup Klebsiella
   allpairs tree out --compare published.nwk
   mash triangle genomes/*.fna | allpairs tree - --method upgma
   allpairs tree outtree --restore-labels key.tsv`,
		Flags: append([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", Usage: "write to `FILE`; - is standard output"},
			&cli.StringFlag{Name: "method", Value: "nj", Usage: "`METHOD`: nj (neighbour joining) or upgma"},
			&cli.StringSliceFlag{Name: "outgroup", KeepSpace: true, Usage: "root between this `LABEL` and the rest; repeat it for a group"},
			switchFlag("midpoint", "", "root half way along the longest path"),
			switchFlag("negative-as-zero", "", "set negative branch lengths to 0"),
			&cli.StringFlag{Name: "compare", TakesFile: true, Usage: "print the normalised Robinson-Foulds distance to the Newick tree in `REFERENCE`; the tree is then written only with -o"},
			safeLabelsFlag(),
			&cli.StringFlag{Name: "restore-labels", TakesFile: true, Usage: "turn safe names back into labels, by the `KEY` that --safe-labels wrote"},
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
	if err := source.NeedsEveryPair("a tree"); err != nil {
		return exit.Refuse(err)
	}
	output := protect.Output{Path: c.String("output")}
	if !c.IsSet("safe-labels") { // a job's tree must have the labels of its matrix
		output.Replaces = resultdir.TreeFile
	}
	if err := checkOutputs(c, source, output); err != nil {
		return err
	}
	var key labels.Key
	if c.IsSet("restore-labels") {
		if key, err = labels.ReadKey(c.String("restore-labels")); err != nil {
			return exit.Refuse(fmt.Errorf("--restore-labels: %w", err))
		}
	}
	var reference *tree.Tree
	if c.IsSet("compare") {
		if reference, err = readReference(c); err != nil {
			return exit.Refuse(err)
		}
	}
	trees, given, err := findTrees(c, source)
	if err != nil {
		return refuseMatrix(err)
	}
	for i := range trees {
		if trees[i], err = editTree(c, trees[i], key, given); err != nil && len(trees) > 1 {
			return exit.Refuse(fmt.Errorf("%s: tree %d of %d: %w", source.Path, i+1, len(trees), err))
		} else if err != nil {
			return exit.Refuse(fmt.Errorf("%s: %w", source.Path, err))
		}
	}
	if err := checkJobsTree(output.Path, source, trees); err != nil {
		return exit.Refuse(err)
	}
	if reference != nil {
		return compareTrees(c, trees, reference)
	}
	if len(trees) > 1 {
		fmt.Fprintf(c.App.ErrWriter, "note: %s has %d trees; each is taken on its own, and written on its own line\n", source.Path, len(trees))
	}
	return writeTrees(c, trees)
}

// editTree restores labels, changes lengths and roots, in that order. So
// --outgroup takes real labels, and the midpoint is that of the lengths written.
func editTree(c *cli.Context, t *tree.Tree, key labels.Key, given bool) (*tree.Tree, error) {
	if key != nil {
		if err := key.Restore(t); err != nil {
			return nil, err
		}
	}
	if c.Bool("negative-as-zero") {
		for i, node := range t.Nodes {
			t.Nodes[i].Length = max(node.Length, 0)
		}
	}
	switch {
	case c.Bool("midpoint") && given && !slices.ContainsFunc(t.Nodes, func(n tree.Node) bool { return n.Length != 0 }):
		return nil, errors.New("the tree has no branch lengths, and so no midpoint; use --outgroup")
	case c.Bool("midpoint"):
		return t.Midpoint(), nil
	case c.IsSet("outgroup"):
		outgroup, err := labels.NewIndex(labels.OfTrees(t), "the tree has no taxon").Find(c.StringSlice("outgroup"))
		if err != nil {
			return nil, err
		}
		return t.Outgroup(outgroup...)
	}
	return t, nil
}

// checkJobsTree lets one tree take the place of a job's own, so that the report
// shows it, unless that would lose something or show another job's result.
func checkJobsTree(path string, source resultdir.Source, trees []*tree.Tree) error {
	dir := resultdir.JobOfTree(path)
	if dir == "" {
		return nil
	}
	switch old, err := resultdir.ReadTree(path); {
	case source.IsOfOtherJob(dir):
		return fmt.Errorf("%s is the tree of another job than %s; choose another name for the output", path, source.Path)
	case len(trees) > 1:
		return fmt.Errorf("%s is a job's one tree, and these are %d; choose another name for the output", path, len(trees))
	case err == nil && hasSupport(old) && !hasSupport(trees[0]):
		return fmt.Errorf("%s has support values, which this tree would lack; choose another name for the output", path)
	}
	return nil
}

func hasSupport(t *tree.Tree) bool {
	return slices.ContainsFunc(t.Nodes, func(n tree.Node) bool { return len(n.Children) > 0 && n.Label != "" })
}

func writeTrees(c *cli.Context, trees []*tree.Tree) error {
	var names labels.Names
	if c.IsSet("safe-labels") {
		names = labels.SafeNames(labels.OfTrees(trees...))
		names.Rename(trees...)
	}
	write := func(w io.Writer) error {
		for _, t := range trees {
			if _, err := io.WriteString(w, t.Newick()); err != nil {
				return err
			}
		}
		return nil
	}
	return withKey(c, names, func() error {
		if c.String("output") == "-" {
			return write(c.App.Writer)
		}
		return outfile.Write(c.String("output"), exit.Refused, write)
	})
}

// findTrees builds a tree, unless the source is a file of trees, when given is
// true, or a job whose tree has support to keep.
func findTrees(c *cli.Context, source resultdir.Source) (trees []*tree.Tree, given bool, err error) {
	method := strings.ToLower(c.String("method"))
	build := map[string]treeMethod{"nj": tree.Join, "upgma": tree.UPGMA}[method]
	if build == nil {
		return nil, false, fmt.Errorf("--method is nj or upgma, not %q", method)
	}
	sameTree := method == "nj" && !slices.ContainsFunc([]string{"subset", "label", "from-similarity"}, c.IsSet)
	switch trees, err = source.Trees(); {
	case trees != nil && (!sameTree || slices.ContainsFunc([]string{"fill", "layout", "columns"}, c.IsSet)):
		return nil, true, fmt.Errorf("%s is a tree already, and can only be rooted; --method, a subset and the flags for reading a matrix do not apply", source.Path)
	case trees != nil || err != nil:
		return trees, true, err
	}
	var t *tree.Tree
	switch supported := source.SupportedTree(); {
	case supported != "" && sameTree:
		t, err = resultdir.ReadTree(supported)
	case supported != "":
		fmt.Fprintln(c.App.ErrWriter, "note: the job's support values are for its own tree, so this one has none")
		fallthrough
	default:
		t, err = buildTree(c, source, build)
	}
	return []*tree.Tree{t}, false, err
}

type treeMethod func(ctx context.Context, labels []string, condensed []float64) (*tree.Tree, error)

func buildTree(c *cli.Context, source resultdir.Source, build treeMethod) (*tree.Tree, error) {
	f := &flagReader{Context: c}
	memory := parsed(f, "memory", parseSize)
	if err := cmp.Or(f.err, source.Holds(resultdir.Distances, "a tree")); err != nil {
		return nil, err
	}
	m, wanted, err := openWithLabels(c, source)
	if err != nil {
		return nil, err
	}
	defer m.Close()
	if err := keep(m, wanted); err != nil {
		return nil, err
	}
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
