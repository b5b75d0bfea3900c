// Package resultdir opens the result of a job, or any other matrix, for the
// commands that work on one.
//
// It never takes a part of a job for the whole, or similarities for distances.
package resultdir

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/result/record"
	"allpairs/io/matrix"
)

// Values says what a matrix holds, as run.json spells it.
type Values string

// The kinds of value. A matrix is taken to hold distances, unless the user,
// its record or its values say otherwise.
const (
	Distances    Values = "distance"
	Similarities Values = "similarity"
	unknown      Values = "value" // the job's kernel did not say
)

// A Source is a matrix file, and what is known of it.
type Source struct {
	Path   string
	run    *record.Run // if a job wrote the file
	stated Values      // by the user
}

// Find takes a file or an output folder. What the user says of the values, if
// anything, overrules the job's record.
func Find(path string, stated Values) (Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	if info.IsDir() {
		return findInFolder(path, stated)
	}
	return Source{Path: path, run: writerOf(path), stated: stated}, nil
}

// writerOf returns the record of the job that wrote a file, or nil.
func writerOf(path string) *record.Run {
	if run, err := record.Read(filepath.Dir(path)); err == nil && slices.Contains(run.Outputs, filepath.Base(path)) {
		return run
	}
	return nil
}

func findInFolder(dir string, stated Values) (Source, error) {
	run, err := record.Read(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return Source{Path: dir, stated: stated}, checkUnrecorded(dir)
	case err != nil:
		return Source{}, err
	case run.PairsFailed > 0:
		return Source{}, fmt.Errorf("%s: %d pairs failed (see failures.tsv); run the job again to finish them", dir, run.PairsFailed)
	}
	path, err := MatrixPath(dir, run)
	return Source{path, run, stated}, err
}

// MatrixPath returns a job's most exact matrix. One that its record does not
// list is not the job's own.
func MatrixPath(dir string, run *record.Run) (string, error) {
	for _, name := range []string{matrix.NPY.Files()[0], matrix.TSV.Files()[0], matrix.PHYLIP.Files()[0], matrix.Pairs.Files()[0], matrix.PartialFile} {
		if slices.Contains(run.Outputs, name) && exists(dir, name) {
			return filepath.Join(dir, name), nil
		}
	}
	return "", fmt.Errorf("%s has no matrix that its %s lists; name the matrix file itself, or run the job again", dir, record.FileName)
}

// checkUnrecorded refuses a folder with no record, unless it just holds a matrix.
func checkUnrecorded(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var jobs []string
	for _, entry := range entries {
		if sub := filepath.Join(dir, entry.Name()); exists(sub, record.FileName) || exists(sub, "journal") {
			jobs = append(jobs, sub)
		}
	}
	switch {
	case len(jobs) > 0:
		return fmt.Errorf("%s has its results in sub-folders; name one of them: %s", dir, strings.Join(jobs[:min(len(jobs), 20)], ", "))
	case exists(dir, "journal") || exists(dir, "settings.json"):
		return fmt.Errorf("the job in %s has not finished, as it has no %s; wait for it, or run the same command again", dir, record.FileName)
	}
	return nil
}

func exists(dir, name string) bool {
	_, err := os.Stat(filepath.Join(dir, name))
	return err == nil
}

// values is "" if neither the user nor a record says.
func (s Source) values() Values {
	if s.run == nil {
		return s.stated
	}
	return cmp.Or(s.stated, Values(s.run.Values))
}

// Holds refuses values of another kind than a task needs.
func (s Source) Holds(want Values, task string) error {
	switch have := s.values(); {
	case have == want || have == "":
		return nil
	case have == unknown:
		return fmt.Errorf("%s: its job does not say whether the values are distances or similarities, and %s must know; say which with --values", s.Path, task)
	case have == Similarities:
		return fmt.Errorf("%s holds similarities, and %s needs distances; if its job had --similarity, run it again without, which computes no pair twice", s.Path, task)
	}
	return fmt.Errorf("%s holds distances, and %s needs similarities", s.Path, task)
}

// Similar says whether larger values are known to be closer.
func (s Source) Similar() bool { return s.values() == Similarities }

// A Matrix is an open Source.
type Matrix struct {
	*matrix.Reader
	Source
}

// Open reads the matrix. The caller may then narrow it with Keep.
func (s Source) Open(ctx context.Context) (*Matrix, error) {
	r, err := matrix.OpenContext(ctx, s.Path)
	if err != nil {
		return nil, err
	}
	m := &Matrix{Reader: r, Source: s}
	// Only CVTree's tiny values are known to be mere rounding.
	m.Layout.KeepTiny = s.run == nil || s.run.Settings["kernel"] != "cvtree"
	if s.run != nil {
		m.restore()
	}
	if filepath.Base(s.Path) == matrix.PartialFile {
		m.Notes = append(m.Notes, "this is the matrix of an unfinished job, and its failed pairs have no value")
	}
	return m, nil
}

// restore brings back from the record what a file does not keep.
func (m *Matrix) restore() {
	l, run := &m.Layout, m.run
	if len(run.Inputs) != len(l.Rows) {
		return
	}
	if len(run.References) == len(l.Columns()) {
		// Two sets of files, however alike their labels are.
		l.Cols, l.Symmetric, m.Notes = l.Columns(), false, nil
	}
	if filepath.Base(m.Path) == matrix.PHYLIP.Files()[0] {
		l.Rows = slices.Clone(l.Rows) // the reader checks each row against its own
		for i, in := range run.Inputs {
			if strings.HasPrefix(l.Rows[i], strings.Join(strings.Fields(in.Label), "_")) {
				l.Rows[i] = in.Label
			}
		}
	}
	if filepath.Base(m.Path) == matrix.NPY.Files()[0] {
		m.NoDiagonal = false // we leave it out of an array only if it is zero
	}
	if run.Ordered {
		l.Symmetric = false // even if the two directions happen to agree
	}
}

// checkSelf wants a zero diagonal where the values are only assumed to be distances.
func (m *Matrix) checkSelf(i int, row []float64) error {
	if m.values() == "" && m.Layout.Cols == nil && math.Abs(row[i]) > rounding {
		return fmt.Errorf("%s has %g for %q against itself, so it does not seem to hold distances; say what it holds with --values", m.Path, row[i], m.Layout.Rows[i])
	}
	return nil
}

// rounding is how far from the truth another program may leave a value, in float32.
const rounding = 1e-6
