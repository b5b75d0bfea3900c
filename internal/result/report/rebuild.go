package report

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"strings"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/protect"
	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/matrix"
)

// A Request says how to read the matrix of a page, and what to add to it.
type Request struct {
	Reading resultdir.Reading
	Notes   io.Writer // is told what the reader assumed and what the metadata left unmatched, unless nil

	// Figure's fields take the place of the job's own, where they are set.
	Figure record.Figure

	// MaxDistance, if set, is the distance of the clusters that are shown first, or with --against that of a match.
	MaxDistance *float64
}

// Rebuild makes the page of an output folder, of each output folder in a
// folder, or of a matrix file, and returns their paths. A target of "" puts
// each page beside its matrix.
func (r Request) Rebuild(ctx context.Context, path, target string) ([]string, error) {
	info, err := os.Stat(path)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	if !info.IsDir() {
		if !info.Mode().IsRegular() {
			return nil, exit.Refuse(fmt.Errorf("%s is a pipe or a device, and the matrix is read twice; save it as a file first", path))
		}
		name := input.UnpackedName(path)
		target, err := r.pagePath(target, filepath.Join(filepath.Dir(path), strings.TrimSuffix(name, filepath.Ext(name))+"."+FileName), path)
		if err != nil {
			return nil, err
		}
		if err := r.writeMatrix(ctx, path, subject{}, target); err != nil {
			return nil, err
		}
		return []string{target}, nil
	}
	dirs, err := outputFolders(path)
	if err != nil {
		return nil, exit.Refuse(err)
	}
	if len(dirs) > 1 && target != "" {
		return nil, exit.Refuse(fmt.Errorf("%s holds %d results, and -o names one page; name one of them, such as %s", path, len(dirs), dirs[0]))
	}
	var pages []string
	for _, dir := range dirs {
		page, err := r.pagePath(target, filepath.Join(dir, FileName), dir)
		if err == nil {
			err = r.rebuildFolder(ctx, dir, page)
		}
		if err != nil {
			return nil, err
		}
		pages = append(pages, page)
	}
	return pages, nil
}

// pagePath returns the path that the user chose for the page of a source, or else
// the usual one. The first may replace any web page, and the second only one of ours.
func (r Request) pagePath(chosen, usual, source string) (string, error) {
	if chosen != "" {
		namedAsPage := strings.HasPrefix(strings.ToLower(filepath.Ext(chosen)), ".htm")
		if info, err := os.Stat(chosen); err == nil && info.Size() > 0 && !namedAsPage && !Wrote(chosen) {
			return "", exit.Refuse(fmt.Errorf("%s is there already, and is not a web page; give -o another name", chosen))
		}
	} else if _, err := os.Lstat(usual); err == nil && !Wrote(usual) {
		return "", exit.Refuse(fmt.Errorf("%s is there already, and allpairs did not write it; name the page with -o", usual))
	}
	path := cmp.Or(chosen, usual)
	inputs := append(matrix.Files(source), r.Figure.Metadata, jobsTable(source), jobsTable(filepath.Dir(source)))
	return path, protect.Check(inputs, protect.Output{Path: path, Replaces: FileName})
}

// jobsTable returns the path of the metadata that the job in a folder was given, or "".
func jobsTable(dir string) string {
	if run, err := record.Read(dir); err == nil && run.Figure != nil {
		return run.Figure.Metadata
	}
	return ""
}

// outputFolders returns the sub-folders that hold a run each, or else dir itself.
func outputFolders(dir string) ([]string, error) {
	if isRun(dir) {
		return []string{dir}, nil
	}
	entries, err := os.ReadDir(dir)
	var dirs []string
	for _, entry := range entries {
		if sub := filepath.Join(dir, entry.Name()); isRun(sub) {
			dirs = append(dirs, sub)
		}
	}
	if dirs == nil {
		return []string{dir}, err
	}
	return dirs, err
}

func isRun(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, record.FileName))
	return err == nil
}

func (r Request) rebuildFolder(ctx context.Context, dir, target string) error {
	run, err := record.Read(dir)
	if err == nil && !r.Reading.IsSet() {
		return r.writeFolder(ctx, dir, run, target)
	}
	s := subject{}
	if err == nil {
		s.run = run
	}
	// Find says whether the record is damaged, the job unfinished, or the folder no job's.
	if _, err := resultdir.Find(dir, r.Reading); err != nil {
		return exit.Refuse(err)
	}
	if s.tree, err = readTree(dir); err != nil {
		return exit.Refuse(err)
	}
	return r.writeMatrix(ctx, dir, s, target)
}

// writeMatrix makes the page of any matrix, with whatever job and tree s has already.
func (r Request) writeMatrix(ctx context.Context, path string, s subject, target string) error {
	source, err := resultdir.Find(path, r.Reading)
	if err != nil {
		return exit.Refuse(err)
	}
	if source.IsSparse() {
		list, err := source.Sparse()
		if err != nil {
			return exit.Refuse(err)
		}
		return r.writeSparse(ctx, list, target)
	}
	m, err := source.Open(ctx)
	if err != nil {
		return exit.Refuse(err)
	}
	defer m.Close()
	for _, note := range m.Notes {
		r.note("note", note)
	}
	if s.layout, s.values, s.estimate = m.Layout, m.Kind(), source.Estimate(); s.run == nil {
		s.name = filepath.Base(path)
	}
	condensed, err := s.inspect(m)
	if err == nil && s.tree == nil && condensed != nil {
		s.tree, err = tree.Join(ctx, s.layout.Rows, condensed)
	}
	if err == nil {
		err = r.annotate(&s)
	}
	if err != nil {
		return err
	}
	m.Rewind()
	return s.write(target, func(h *heatMap) error {
		h.noDiagonal = m.NoDiagonal && s.values != "distance"
		return h.read(m)
	})
}

// mostToJoin is the most taxa for which a tree is made just for the page.
const mostToJoin = 5000

// inspect finds out whether a matrix holds distances: whether it is symmetric,
// with a zero diagonal and no negative value, and neither the user nor a job that
// wrote it says otherwise. If so, and it is whole and small enough for a tree,
// inspect returns its upper triangle.
func (s *subject) inspect(m *resultdir.Matrix) (condensed []float64, err error) {
	if !s.layout.Symmetric || m.Holds(resultdir.Distances, "a tree") != nil {
		return nil, nil
	}
	n := len(s.layout.Rows)
	m.SkipLower()
	joinable := n <= mostToJoin
	for i := range n {
		row, err := m.Next()
		if err != nil || row[i] != 0 {
			return nil, err
		}
		for _, v := range row[i+1:] {
			if v < 0 {
				return nil, nil
			}
			joinable = joinable && v <= math.MaxFloat64
		}
		if joinable {
			condensed = append(condensed, row[i+1:]...)
		}
	}
	if s.values = "distance"; !joinable {
		condensed = nil
	}
	return condensed, exit.Refuse(m.CheckNotANI())
}
