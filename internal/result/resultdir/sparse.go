package resultdir

import (
	"fmt"
	"path/filepath"
	"slices"

	"allpairs/internal/result/record"
	"allpairs/internal/result/resultdir/sparse"
	"allpairs/io/matrix"
)

// findSparse returns the list that a source is, if it is a sparse result or a link to one.
func (s Source) findSparse() *sparse.List {
	path, run := s.origin()
	if run == nil || run.Sparse == nil || !slices.Contains(append(matrix.Pairs.Files(), sparse.PartialFile), filepath.Base(path)) {
		return nil
	}
	return sparse.NewList(s.Path, run)
}

// IsSparse says whether the source holds only a job's closest pairs. Open refuses it if so.
func (s Source) IsSparse() bool { return s.sparse != nil }

// NeedsEveryPair refuses a sparse result for a task. No flag makes up for the pairs that it lacks.
func (s Source) NeedsEveryPair(task string) error {
	if s.sparse == nil {
		return nil
	}
	return s.sparse.NoMatrix(task)
}

// Sparse returns the list of a sparse result, unless the user asked to read it as something else.
func (s Source) Sparse() (*sparse.List, error) {
	switch r := s.reading; {
	case s.sparse.Run.PairsFailed > 0:
		return nil, failedPairs(filepath.Dir(s.Path), s.sparse.Run)
	case r.Fill != nil || r.FromSimilarity != nil || r.Layout != "" || r.Columns != nil:
		return nil, fmt.Errorf("%s is a sparse result, with only the pairs that %s kept, and is read as its %s describes it; leave out --fill, --from-similarity, --layout and --columns", s.Path, s.sparse.Flags(), record.FileName)
	case r.Values != "" && r.Values != s.stored():
		return nil, fmt.Errorf("%s is a sparse result, whose pairs were chosen by %s; leave out --values", s.Path, s.stored())
	}
	return s.sparse, nil
}
