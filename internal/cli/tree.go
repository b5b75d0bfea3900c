package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/figure"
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
or its job root it. A job's support values stay on their branches, and so do
those of a Newick file, which may be given in place of MATRIX and hold several trees.

Examples:
   allpairs tree out --midpoint -o rooted.nwk
   allpairs tree out --outgroup Salmonella --outgroup Klebsiella
   allpairs tree out --metadata strains.csv --label-by organism --outgroup-by genus=Salmonella
   allpairs tree out --compare published.nwk
   mash triangle genomes/*.fna | allpairs tree - --method upgma
   allpairs tree outtree --restore-labels key.tsv`,
		Flags: slices.Concat([]cli.Flag{
			&cli.StringFlag{Name: "output", Aliases: []string{"o"}, Value: "-", Usage: "write to `FILE`; - is standard output"},
			&cli.StringFlag{Name: "method", Value: "nj", Usage: "`METHOD`: nj (neighbour joining) or upgma"},
			switchFlag("negative-as-zero", "", "set negative branch lengths to 0"),
			&cli.StringFlag{Name: "compare", TakesFile: true, Usage: "print the normalised Robinson-Foulds distance to the Newick tree in `REFERENCE`; the tree is then written only with -o"},
			safeLabelsFlag(),
			&cli.StringFlag{Name: "restore-labels", TakesFile: true, Usage: "turn safe names back into labels, by the `KEY` that --safe-labels wrote"},
		}, buildingFlags(""), matrixFlags(), metadataFlags(), []cli.Flag{labelByFlag()}, rootFlags()),
		Action: makeTree,
	}
}

func makeTree(c *cli.Context) error {
	f := &flagReader{Context: c}
	request := f.figure()
	if f.check(figure.Check(request)); f.err != nil {
		return f.err
	}
	source, err := findMatrix(c)
	if err != nil {
		return err
	}
	if err := source.NeedsEveryPair("a tree"); err != nil {
		return exit.Refuse(err)
	}
	output := protect.Output{Path: c.String("output")}
	if !c.IsSet("safe-labels") && request.LabelBy == "" { // a job's tree must have the labels of its matrix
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
	found, err := findTrees(c, source, key, request)
	if err != nil {
		return err
	}
	trees, named := found.trees, make([]*tree.Tree, len(found.trees))
	for i, t := range trees {
		if c.Bool("negative-as-zero") { // first, so that the midpoint is that of the lengths written
			for k, node := range t.Nodes {
				t.Nodes[k].Length = max(node.Length, 0)
			}
		}
		if trees[i], err = found.root(c, t); err != nil {
			return found.refuse(source, i, err)
		}
		named[i] = found.figure.Named(trees[i])
	}
	if err := checkJobsTree(output.Path, source, trees); err != nil {
		return exit.Refuse(err)
	}
	if reference != nil {
		return compareTrees(c, trees, named, reference)
	}
	if len(trees) > 1 {
		fmt.Fprintf(c.App.ErrWriter, "note: %s has %d trees; each is taken on its own, and written on its own line\n", source.Path, len(trees))
	}
	return writeTrees(c, named)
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
	case filepath.Base(source.Path) == figure.LabelledTreeFile:
		return fmt.Errorf("%s must keep the labels of its matrix, and %s has other names; choose another name for the output", path, source.Path)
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
