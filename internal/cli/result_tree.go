package cli

import (
	"cmp"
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
	source  resultdir.Source
	request record.Figure

	// These are set by load.
	tree   *tree.Tree
	labels []string
	figure *figure.Figure
}

// findResultTree checks the command line. A job's folder stands for its
// tree.nwk, unless the flags ask for another, and for the job's metadata.
func findResultTree(c *cli.Context) (r resultTree, err error) {
	f := &flagReader{Context: c}
	r.request = f.figure()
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
	if run, err := record.Read(c.Args().First()); err == nil && run.Figure != nil && r.request.Metadata == "" {
		job := run.Figure
		if _, err := os.Stat(job.Metadata); err != nil && job.Metadata != "" {
			return r, exit.Refuse(fmt.Errorf("cannot read the job's metadata: %w; say where the table is now with --metadata", err))
		}
		r.request.Metadata, r.request.IDColumn, r.request.LabelBy = job.Metadata, cmp.Or(r.request.IDColumn, job.IDColumn), cmp.Or(r.request.LabelBy, job.LabelBy)
		if len(r.request.ColorBy) == 0 {
			r.request.ColorBy = job.ColorBy
		}
	}
	return r, exit.Refuse(figure.Check(r.request))
}

// load reads or builds the tree, and roots it if the flags ask.
func (r *resultTree) load(c *cli.Context) error {
	found, err := findTrees(c, r.source, r.request, nil)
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
	if err := protect.Check(append(matrix.Files(r.source.Path), c.String("subset"), r.request.Metadata), outputs...); err != nil {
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
