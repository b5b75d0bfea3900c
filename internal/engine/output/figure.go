package output

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"allpairs/cvtree/tree"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank"
	"allpairs/internal/result/figure"
	"allpairs/internal/result/labels"
	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
)

// This file roots and names a job's tree, as Options.Figure asks.

// openFigure checks the metadata, its columns and the outgroup against the
// files, so that a mistake in them shows before any pair is computed.
func openFigure(rt *rank.Runtime, request *record.Figure, c catalog.Catalog) (*figure.Figure, error) {
	if request == nil {
		return nil, nil
	}
	if info, err := os.Stat(request.Metadata); err == nil && !info.Mode().IsRegular() {
		return nil, exit.Refuse(fmt.Errorf("--metadata: %s is not a regular file; the report reads the table again, so save it as one", request.Metadata))
	}
	var all []string
	for _, file := range c.Files {
		if file.Reference || !c.Rectangular { // with --against, the metadata is of the references
			all = append(all, file.Label)
		}
	}
	opened, err := figure.Open(*request, all)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	if opened.Metadata != nil {
		for _, note := range opened.Metadata.Notes {
			rt.Note(note)
		}
	}
	return opened, nil
}

// checkMetadataStays refuses a table that is one of the files that the job will replace.
func (f *Folder) checkMetadataStays() error {
	if f.options.Figure == nil || f.options.Figure.Metadata == "" {
		return nil
	}
	for _, name := range f.locked.owned() {
		if path := filepath.Join(f.locked.Dir, name); outfile.CheckNotInput(path, f.options.Figure.Metadata) != nil {
			return exit.Refuse(fmt.Errorf("--metadata: the job would replace %s; copy the table to another name", path))
		}
	}
	return nil
}

func (f *Folder) wantsRoot() bool {
	return f.options.Figure != nil && f.options.Figure.RootFlags() != nil
}

func (f *Folder) wantsLabelledTree() bool {
	return f.options.Figure != nil && f.options.Figure.LabelBy != ""
}

// root returns the tree rooted, or if that proves impossible as it is. The job
// then writes all its outputs before it fails. Either way run.json records only
// the rooting that was done.
func (f *Folder) root(t *tree.Tree) *tree.Tree {
	if !f.wantsRoot() {
		return t
	}
	done := *f.options.Figure
	f.options.Figure = &done
	rooted, err := f.job.figure.RootOnRemaining(t)
	if err != nil {
		f.rt.Note(fmt.Sprintf("%s could not root the tree: %v", done.RootFlags()[0], err))
		f.failure = exit.Refuse(fmt.Errorf("all the outputs are written, but %s is not rooted as asked; run the job again with another outgroup, which computes no pair again", filepath.Join(f.locked.Dir, treeFile)))
		done.Outgroup, done.OutgroupBy = nil, ""
		return t
	}
	leaves := labels.NewIndex(labels.OfTrees(t), "")
	done.Outgroup = slices.DeleteFunc(slices.Clone(done.Outgroup), func(label string) bool { return !leaves.Has(label) })
	return rooted
}

// saveLabelledTree writes the folder's tree with the names of --label-by.
func (f *Folder) saveLabelledTree(t *tree.Tree) error {
	if !f.wantsLabelledTree() {
		return nil
	}
	if f.keptTree {
		if kept, err := resultdir.ReadTree(filepath.Join(f.locked.Dir, treeFile)); err == nil {
			t = kept
		}
	}
	f.written = append(f.written, labelledTreeFile)
	return outfile.WriteBytes(filepath.Join(f.locked.Dir, labelledTreeFile), []byte(f.job.figure.Named(t).Newick()))
}
