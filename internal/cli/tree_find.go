package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree/tree"
	"allpairs/internal/rank"
	"allpairs/internal/result/figure"
	"allpairs/internal/result/labels"
	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
)

// buildingFlags are those of every command that may build a tree from a matrix.
func buildingFlags(category string) []cli.Flag {
	return []cli.Flag{
		switchFlag("average", category, "take the mean where a pair's two directions differ"),
		&cli.StringFlag{Name: "memory", Category: category, DefaultText: "from Slurm, the cgroup or the machine", Usage: "refuse a tree that needs more than `SIZE` of memory, such as 4G"},
	}
}

// foundTrees are a source's trees, and what the metadata and rooting flags make of their labels.
type foundTrees struct {
	trees  []*tree.Tree
	given  bool     // they were read from a Newick file
	labels []string // each once
	figure *figure.Figure
}

// findTrees reads or builds the trees, and restores their labels if there is a key.
// The figure is that of the first request that fits the labels.
func findTrees(c *cli.Context, source resultdir.Source, key labels.Key, requests ...record.Figure) (found foundTrees, err error) {
	open := func(all []string) (err error) {
		found.labels = slices.Compact(slices.Sorted(slices.Values(all)))
		for _, request := range requests {
			if found.figure, err = openFigure(c, request, found.labels); err == nil {
				break
			}
		}
		return err
	}
	// A mistake in the flags should show before a large tree is built, and not after.
	beforeBuilding := open
	if key != nil {
		beforeBuilding = func([]string) error { return nil }
	}
	if found.trees, found.given, err = readOrBuildTrees(c, source, beforeBuilding); err != nil {
		return found, refuseMatrix(err)
	}
	for i := 0; i < len(found.trees) && key != nil; i++ {
		if err := key.Restore(found.trees[i]); err != nil {
			return found, found.refuse(source, i, err)
		}
	}
	if found.figure == nil {
		err = open(labels.OfTrees(found.trees...))
	}
	return found, err
}

// refuse says which tree an error is about.
func (f foundTrees) refuse(source resultdir.Source, i int, err error) error {
	if len(f.trees) > 1 {
		err = fmt.Errorf("tree %d of %d: %w", i+1, len(f.trees), err)
	}
	return exit.Refuse(fmt.Errorf("%s: %w", source.Path, err))
}

func (f foundTrees) root(c *cli.Context, t *tree.Tree) (*tree.Tree, error) {
	if c.Bool("midpoint") && f.given && !slices.ContainsFunc(t.Nodes, func(n tree.Node) bool { return n.Length != 0 }) {
		return nil, errors.New("the tree has no branch lengths, and so no midpoint; use --outgroup")
	}
	return f.figure.Root(t)
}

// readOrBuildTrees builds a tree, unless the source is a file of trees, when given is
// true, or a job whose tree has support or a root to keep.
func readOrBuildTrees(c *cli.Context, source resultdir.Source, beforeBuilding func(labels []string) error) (trees []*tree.Tree, given bool, err error) {
	method := "nj"
	if c.IsSet("method") {
		method = strings.ToLower(c.String("method"))
	}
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
	supported := source.SupportedTree()
	switch own := cmp.Or(supported, rootedTree(c.Args().First())); {
	case own != "" && sameTree:
		t, err = resultdir.ReadTree(own)
	case supported != "":
		fmt.Fprintln(c.App.ErrWriter, "note: the job's support values are for its own tree, so this one has none")
		fallthrough
	default:
		t, err = buildTree(c, source, build, beforeBuilding)
	}
	return []*tree.Tree{t}, false, err
}

// rootedTree returns the path of the tree in a job's folder, if the job rooted it, or else "".
func rootedTree(dir string) string {
	path := filepath.Join(dir, resultdir.TreeFile)
	if _, err := os.Stat(path); err != nil {
		return ""
	}
	if run, err := record.Read(dir); err != nil || run.Figure == nil || run.Figure.RootFlags() == nil {
		return ""
	}
	return path
}

type treeMethod func(ctx context.Context, labels []string, condensed []float64) (*tree.Tree, error)

func buildTree(c *cli.Context, source resultdir.Source, build treeMethod, before func(labels []string) error) (*tree.Tree, error) {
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
	if err := before(m.Layout.Rows); err != nil {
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
