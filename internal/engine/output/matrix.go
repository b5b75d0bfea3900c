package output

import (
	"bufio"
	"fmt"
	"path/filepath"

	"github.com/google/renameio/v2"

	"allpairs/cvtree/tree"
	"allpairs/io/matrix"
)

// The outputs that are not matrices.
const (
	TreeFile     = "tree.nwk"
	FailuresFile = "failures.tsv"
)

// A Matrix is the files of one matrix, in the making.
type Matrix struct {
	Names []string

	folder *Folder
	sinks  []matrix.Sink
}

// NewMatrix starts a matrix in each format.
func (f *Folder) NewMatrix(layout matrix.Layout, formats []matrix.Format) (*Matrix, error) {
	m := &Matrix{folder: f}
	for _, format := range formats {
		sink, err := matrix.Create(f.Dir, format, layout)
		if err != nil {
			m.Discard()
			return nil, err
		}
		m.sinks, m.Names = append(m.sinks, sink), append(m.Names, format.Files()...)
	}
	return m, nil
}

// NewPartialMatrix starts the table that stands in for a matrix with failed pairs.
func (f *Folder) NewPartialMatrix(layout matrix.Layout) (*Matrix, error) {
	if err := f.Save(f.Folder.Settings(), f.Spare...); err != nil {
		return nil, err
	}
	sink, err := matrix.CreatePartial(f.Dir, layout)
	if err != nil {
		return nil, err
	}
	return &Matrix{Names: []string{matrix.PartialFile}, folder: f, sinks: []matrix.Sink{sink}}, nil
}

// WriteRows adds whole rows to every file.
func (m *Matrix) WriteRows(values []float64) error {
	for _, sink := range m.sinks {
		if err := sink.WriteRows(values); err != nil {
			return err
		}
	}
	return nil
}

// Commit puts the matrix in place of all that earlier jobs wrote.
func (m *Matrix) Commit() error {
	if err := m.folder.Retire(m.Names); err != nil {
		return err
	}
	for _, sink := range m.sinks {
		if err := sink.Commit(); err != nil {
			return err
		}
	}
	return nil
}

// Discard removes whatever was not committed.
func (m *Matrix) Discard() {
	for _, sink := range m.sinks {
		sink.Discard()
	}
}

// WriteTree writes the tree.
func (f *Folder) WriteTree(t *tree.Tree) error {
	return renameio.WriteFile(filepath.Join(f.Dir, TreeFile), []byte(t.Newick()), 0o666)
}

// A Failure is a pair that has no result, by its labels.
type Failure struct{ A, B, Cause string }

// WriteFailures writes the table of failed pairs.
func (f *Folder) WriteFailures(failures []Failure) error {
	file, err := renameio.NewPendingFile(filepath.Join(f.Dir, FailuresFile), renameio.WithTempDir(f.Dir), renameio.WithPermissions(0o666))
	if err != nil {
		return err
	}
	defer file.Cleanup()
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, "a\tb\tcause")
	for _, x := range failures {
		fmt.Fprintf(w, "%s\t%s\t%s\n", matrix.Cell(x.A), matrix.Cell(x.B), matrix.Cell(x.Cause))
	}
	if err := w.Flush(); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}
