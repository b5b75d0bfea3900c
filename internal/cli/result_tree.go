package cli

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/urfave/cli/v2"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/figure"
	"allpairs/internal/result/protect"
	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

// A resultTree is the one tree of which taxonomy, or export for iTOL, writes a folder of files.
type resultTree struct {
	source resultdir.Source
	given  record.Figure // by the flags
	job    record.Figure // the job's own, if the source is a job's folder

	// These are set by load.
	tree   *tree.Tree
	labels []string
	figure *figure.Figure
}

// findResultTree checks the command line. A job's folder stands for its
// tree.nwk, unless the flags ask for another, and for the job's metadata.
func findResultTree(c *cli.Context) (r resultTree, err error) {
	f := &flagReader{Context: c}
	r.given = f.figure()
	dir := c.String("output")
	if info, err := os.Stat(dir); dir == "" || dir == "-" {
		f.refuse("there are several files to write; give a folder for them with -o DIR")
	} else if err == nil && !info.IsDir() {
		f.refuse("%s is a file, and there are several to write; give a folder with -o DIR", dir)
	}
	if f.err != nil {
		return r, f.err
	}
	own := filepath.Join(c.Args().First(), resultdir.TreeFile)
	if _, missing := os.Stat(own); c.NArg() == 1 && missing == nil && resultdir.JobOfTree(own) != "" && !slices.ContainsFunc(matrixFlags(), func(flag cli.Flag) bool { return c.IsSet(flag.Names()[0]) }) {
		r.source, err = resultdir.Find(own, resultdir.Reading{})
	} else if r.source, err = findMatrix(c); err == nil {
		err = r.source.NeedsEveryPair("a tree")
	}
	if err != nil {
		return r, exit.Refuse(err)
	}
	if run, err := record.Read(c.Args().First()); err == nil && run.Figure != nil {
		r.job = *run.Figure
		if _, err := os.Stat(r.job.Metadata); err != nil && r.job.Metadata != "" && r.given.Metadata == "" {
			return r, exit.Refuse(fmt.Errorf("cannot read the job's metadata: %w; say where the table is now with --metadata", err))
		}
	}
	return r, exit.Refuse(figure.Check(r.request()))
}

func (r *resultTree) request() record.Figure { return figure.Overlay(r.job, r.given) }

// load reads or builds the tree, and roots it if the flags ask.
func (r *resultTree) load(c *cli.Context) error {
	requests := []record.Figure{r.request()}
	if r.given.Metadata != "" && r.job.Metadata != "" { // as in the report, another table need not have the job's columns
		requests = append(requests, r.given)
	}
	found, err := findTrees(c, r.source, nil, requests...)
	if err != nil {
		return err
	}
	if len(found.trees) > 1 {
		return exit.Refuse(fmt.Errorf("%s has %d trees; give a file of one", r.source.Path, len(found.trees)))
	}
	r.labels, r.figure = found.labels, found.figure
	if r.tree, err = found.root(c, found.trees[0]); err != nil {
		return exit.Refuse(fmt.Errorf("%s: %w", r.source.Path, err))
	}
	if len(r.tree.Leaves()) > len(r.labels) {
		return exit.Refuse(errors.New(r.source.Path + " has two leaves with one label; give each leaf its own"))
	}
	return nil
}

type namedText struct{ name, text string }

// writeFolder writes all the files into the folder of -o, or none of them.
func (r *resultTree) writeFolder(c *cli.Context, texts []namedText) error {
	dir := c.String("output")
	var outputs []protect.Output
	var names []string
	for _, t := range texts {
		outputs, names = append(outputs, protect.Output{Path: filepath.Join(dir, t.name)}), append(names, t.name)
	}
	if err := protect.Check(append(matrix.Files(r.source.Path), c.String("subset"), r.given.Metadata, r.job.Metadata), outputs...); err != nil {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return exit.Refuse(fmt.Errorf("cannot make the output folder: %w; choose another with -o", err))
	}
	var files []*outfile.File
	for i, t := range texts {
		file, err := outfile.Create(outputs[i].Path)
		if err != nil {
			return exit.Refuse(err)
		}
		defer file.Discard()
		if _, err := io.WriteString(file, t.text); err != nil {
			return err
		}
		files = append(files, file)
	}
	if err := outfile.Publish(files...); err != nil {
		return err
	}
	fmt.Fprintf(c.App.ErrWriter, "Wrote %s in %s\n", strings.Join(names, ", "), dir)
	return nil
}
