// Package report writes report.html: one page, with no outside resources, that
// shows a finished matrix, its tree and the job that made them. For a sparse
// result it shows each file's nearest neighbours instead.
//
// Every run waits for the page, so this package only passes over the matrix
// once and hands data to the scripts in page/, which do the drawing. Each part
// of that data has a bound, which keeps the page under 10 MB, and memory
// proportional to the number of files. Users' text reaches the page as JSON,
// and the scripts put it only in text nodes.
package report

import (
	"context"
	"encoding/base64"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/result/resultdir/sparse"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

// FileName is the page's name in an output folder.
const FileName = "report.html"

// Write makes the page of an output folder, from its matrix, its tree.nwk if
// there is one, the record of the run and any metadata that this names; or with
// pairs.tsv for the matrix, if the job is sparse. The page leaves out what the
// record gains afterwards, so that Rebuild gives the same bytes.
func Write(ctx context.Context, dir string, run *record.Run) error {
	return Request{}.writeFolder(ctx, dir, run, filepath.Join(dir, FileName))
}

func (r Request) writeFolder(ctx context.Context, dir string, run *record.Run, target string) error {
	source, err := resultdir.MatrixPath(dir, run)
	if err != nil {
		return exit.Refuse(err)
	}
	if run.Sparse != nil {
		return r.writeSparse(ctx, sparse.NewList(source, run), target)
	}
	layout := matrix.Layout{Rows: labelsOf(run.Inputs), Cols: labelsOf(run.References), Symmetric: !run.Ordered && len(run.References) == 0}
	m, err := matrix.OpenWritten(ctx, source, layout)
	if err != nil {
		return exit.Refuse(err)
	}
	defer m.Close()
	s := subject{run: run, layout: layout, values: run.Values, estimate: run.Estimate}
	if s.tree, err = readTree(dir); err != nil {
		return exit.Refuse(err)
	}
	if err := r.annotate(&s); err != nil {
		return err
	}
	return s.write(target, func(h *heatMap) error {
		// A list of pairs has no diagonal, and only that of distances is known to be zero.
		h.noDiagonal = filepath.Base(source) == matrix.Pairs.Files()[0] && run.Values != "distance"
		return h.read(m)
	})
}

func labelsOf(inputs []record.Input) (labels []string) {
	for _, in := range inputs {
		labels = append(labels, in.Label)
	}
	return labels
}

// readTree returns nil for a folder without a tree.
func readTree(dir string) (*tree.Tree, error) {
	path := filepath.Join(dir, resultdir.TreeFile)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return resultdir.ReadTree(path)
}

// A subject is what a page is about, apart from the matrix's values.
type subject struct {
	layout matrix.Layout
	values string      // as in record.Run
	tree   *tree.Tree  // may be nil
	run    *record.Run // nil for a matrix on its own
	name   string      // of a matrix on its own

	// estimate is set for a sampled job's values, even if the page is of its matrix file alone.
	estimate *record.Estimate

	annotation
}

// data is what the scripts read, beside the heat map's cells.
type data struct {
	Name      string           `json:"name"`
	Values    string           `json:"values"`
	Symmetric bool             `json:"symmetric"`
	Estimate  *record.Estimate `json:"estimate"`
	Rows      axis             `json:"rows"`
	Cols      *axis            `json:"cols"` // null if they are the rows
	Tree      *treeData        `json:"tree"`
	Warnings  []warning        `json:"warnings"`
	Job       *runSummary      `json:"job"`

	// Each of these is null if it does not apply.
	Hits      *hitTable     `json:"hits"`
	Clusters  *clusterData  `json:"clusters"`
	Conflicts *conflictData `json:"conflicts"`
	Metadata  *metadataData `json:"metadata"` // of the columns' files
}

// write makes the page, once fill has put the values in its heat map.
func (s *subject) write(target string, fill func(*heatMap) error) error {
	d := data{Name: clip(s.name, longestLabel), Values: s.values, Symmetric: s.layout.Symmetric, Estimate: s.estimate}
	order, treeWarnings := inputOrder(len(s.layout.Rows)), []warning(nil)
	if s.tree != nil && s.layout.Cols == nil {
		d.Tree, order, treeWarnings = newTreeData(s.tree, s.layout.Rows)
	}
	h := newHeatMap(s.layout, order, s.values)
	if s.hasClusters() {
		h.linkage = newLinkage(len(order))
	}
	if err := fill(h); err != nil {
		return err
	}
	d.Rows, d.Cols = newAxes(s.layout, order, h)
	d.Warnings = slices.Concat(gapWarnings(h), s.warnings(&h.neighbours, h.typical()), treeWarnings, s.remarks)
	if s.run != nil {
		d.Job = summarise(s.run)
	}
	if d.Tree != nil {
		d.Tree.Rerooted = s.rerooted
	}
	s.addTables(&d, h, order)
	return outfile.Write(target, exit.Failed, func(w io.Writer) error { return writePage(w, "page.html", d, h.cells) })
}

// addTables shares out the room that the figure and the job leave.
func (s *subject) addTables(d *data, h *heatMap, order []int) {
	room := dataBytes - base64.StdEncoding.EncodedLen(8*len(h.cells)) - encodedSize(d)
	if h.closest != nil {
		d.Hits = s.newHitTable(h.closest, room)
		room -= encodedSize(d.Hits)
	}
	if h.linkage != nil {
		clusters := s.newClusterData(h.linkage, order)
		if size := encodedSize(clusters); size <= room {
			d.Clusters, room = clusters, room-size
		}
	}
	if s.figure != nil && d.Tree != nil {
		d.Conflicts = s.newConflictData(order, room/3)
		room -= encodedSize(d.Conflicts)
	}
	if s.layout.Cols != nil {
		order = inputOrder(len(s.layout.Cols))
	}
	d.Metadata = s.newMetadataData(order, room)
}
