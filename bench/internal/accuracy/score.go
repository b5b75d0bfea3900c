package accuracy

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"allpairs/bench/internal/job"
	"allpairs/cvtree/tree"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/result/treedist"
	"allpairs/internal/sys/exit"
)

// A score is how far a tree is from the published one.
type score struct {
	Distance  float64 `json:"robinson_foulds"` // Differing over Splits
	Differing int     `json:"differing_splits"`
	Splits    int     `json:"splits"` // of the two trees together
}

// score refuses a tree whose leaves are not the published ones, since a score on
// fewer leaves could not be set beside the manual's.
func (g genomes) score(t *tree.Tree) (score, error) {
	c, err := treedist.Compare(t, g.published)
	switch {
	case err != nil:
	case len(c.OnlyInTree) > 0:
		err = fmt.Errorf("the published tree has no leaf for %s", c.OnlyInTree[0])
	case len(c.OnlyInReference) > 0:
		err = fmt.Errorf("there is no file for %s, a leaf of the published tree", c.OnlyInReference[0])
	default:
		return score{c.Distance(), c.Differing(), c.Splits()}, nil
	}
	return score{}, exit.Refuse(err)
}

func (g genomes) scoreOurs(ctx context.Context, allpairs string, flags ...string) (score, error) {
	out, err := os.MkdirTemp(g.work, "out-")
	if err != nil {
		return score{}, err
	}
	run := slices.Concat([]string{allpairs, "run", "--output", out, "--no-report"}, flags, []string{"--", g.folder})
	if _, err := job.Output(ctx, run...); err != nil {
		return score{}, err
	}
	t, err := readTree(filepath.Join(out, resultdir.TreeFile))
	if err != nil {
		return score{}, err
	}
	return g.score(t)
}

func (g genomes) scoreMash(ctx context.Context, allpairs, mash string, flags []string) (score, error) {
	triangle := slices.Concat([]string{mash, "triangle", "-p", strconv.Itoa(runtime.GOMAXPROCS(0))}, flags)
	labels := map[string]string{} // by path, which is Mash's name for a file
	for _, file := range g.files {
		path, err := filepath.Abs(file.Path)
		if err != nil {
			return score{}, err
		}
		triangle, labels[path] = append(triangle, path), file.Label
	}
	distances, err := job.Output(ctx, triangle...)
	if err != nil {
		return score{}, err
	}
	var newick strings.Builder
	join := job.Command(ctx, allpairs, "tree", "-")
	join.Stdin, join.Stdout = strings.NewReader(distances), &newick
	if _, err := job.Time(ctx, join); err != nil {
		return score{}, err
	}
	t, err := tree.Parse(newick.String())
	if err != nil {
		return score{}, err
	}
	for _, leaf := range t.Leaves() {
		if label, ok := labels[t.Nodes[leaf].Label]; ok {
			t.Nodes[leaf].Label = label
		}
	}
	return g.score(t)
}
