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
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir/sparse"
	"allpairs/io/matrix"
)

// A Reading is what the user says about a matrix. It overrules the job's record.
type Reading struct {
	matrix.Options
	Values         Values   // in the file; may be ""
	FromSimilarity *float64 // if not nil, each value s becomes this minus s
	Fill           *float64 // if not nil, it then takes the place of missing values
}

// IsSet says whether the user said anything.
func (r Reading) IsSet() bool {
	return r.Layout != "" || r.Columns != nil || r.Values != "" || r.FromSimilarity != nil || r.Fill != nil
}

// A Source is a matrix file, and what is known of it.
type Source struct {
	Path    string
	run     *record.Run // if a job wrote the file
	reading Reading
	pipe    *pipe        // nil for a file or folder
	sparse  *sparse.List // nil unless the file has only a job's closest pairs
}

// Find takes a file or an output folder.
func Find(path string, reading Reading) (Source, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Source{}, fmt.Errorf("%s: %w", path, errors.Unwrap(err))
	}
	s := Source{Path: path, reading: reading}
	if !info.IsDir() {
		s.run = writerOf(path)
	} else if s.Path, s.run, err = findInFolder(path); err != nil {
		return Source{}, err
	}
	if !info.IsDir() && !info.Mode().IsRegular() {
		s.pipe = new(pipe)
		if s.pipe.file, err = os.Open(path); err != nil {
			return Source{}, err
		}
	}
	if s.sparse = s.findSparse(); s.sparse == nil && reading.FromSimilarity != nil && s.stored() == Distances {
		return Source{}, fmt.Errorf("%s holds distances already; leave out --from-similarity", s.Path)
	}
	return s, nil
}

// writerOf returns the record of the job that wrote a file, or nil.
func writerOf(path string) *record.Run {
	if run, err := record.Read(filepath.Dir(path)); err == nil && slices.Contains(run.Outputs, filepath.Base(path)) {
		return run
	}
	return nil
}

// origin returns the source's path in the folder of the job that wrote it, and that
// job's record or nil. A workflow manager passes its inputs as links.
func (s Source) origin() (string, *record.Run) {
	if s.run != nil {
		return s.Path, s.run
	}
	target, _ := filepath.EvalSymlinks(s.Path)
	return target, writerOf(target)
}

// Estimate returns nil unless a sampled job wrote the source.
func (s Source) Estimate() *record.Estimate {
	if _, run := s.origin(); run != nil {
		return run.Estimate
	}
	return nil
}

func findInFolder(dir string) (path string, run *record.Run, err error) {
	run, err = record.Read(dir)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return dir, nil, checkUnrecorded(dir)
	case err != nil:
		return "", nil, err
	case run.PairsFailed > 0:
		return "", nil, failedPairs(dir, run)
	}
	path, err = MatrixPath(dir, run)
	return path, run, err
}

func failedPairs(dir string, run *record.Run) error {
	return fmt.Errorf("%s: %d pairs failed (see failures.tsv); run the job again to finish them", dir, run.PairsFailed)
}

// MatrixPath returns a job's most exact matrix. One that its record does not
// list is not the job's own.
func MatrixPath(dir string, run *record.Run) (string, error) {
	for _, name := range []string{matrix.NPY.Files()[0], matrix.TSV.Files()[0], matrix.PHYLIP.Files()[0], matrix.Pairs.Files()[0], matrix.PartialFile, sparse.PartialFile} {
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

// A Matrix is an open Source.
type Matrix struct {
	*matrix.Reader
	Source

	next      int // the row that Next converts
	converted []float64
	likeANI   bool
}

// Open reads the matrix. The caller may then narrow it with Keep.
func (s Source) Open(ctx context.Context) (*Matrix, error) {
	if err := s.NeedsEveryPair("a matrix"); err != nil {
		return nil, err
	}
	isTree, treeErr := s.whyNotMatrix()
	if isTree {
		return nil, treeErr
	}
	options := s.reading.Options
	if s.pipe != nil {
		options.Pipe = s.pipe.all()
	}
	_, writer := s.origin()
	options.AsWritten = writer != nil
	r, err := options.Open(ctx, s.Path)
	if err != nil {
		return nil, cmp.Or(treeErr, err)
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
	if most := s.reading.FromSimilarity; most != nil {
		err = m.checkSimilarities(*most)
	} else if s.values() == "" {
		err = m.checkAssumed()
	}
	if err != nil {
		m.Close()
		return nil, err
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
		underscore := func(c rune) rune {
			if unicode.IsSpace(c) {
				return '_'
			}
			return c
		}
		for i, in := range run.Inputs {
			if strings.HasPrefix(l.Rows[i], strings.Map(underscore, in.Label)) {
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
