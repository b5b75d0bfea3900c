package output

import (
	"bufio"
	"context"
	"math"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/outfile"
	"allpairs/io/matrix"
)

// writePairs is WriteMatrix for a sparse job.
func (f *Folder) writePairs(ctx context.Context, c catalog.Catalog, store *results.Store, failures results.Failures) (err error) {
	var file *outfile.File
	var text *bufio.Writer
	var layout matrix.Layout
	if f.rt.IsRoot() {
		f.failed, f.sparse, layout = failures.Count, recordOf(*f.options.Only), c.Layout(f.kernel)
		if file, err = f.createPairs(); err != nil {
			return err
		}
		defer file.Discard()
		text = bufio.NewWriterSize(file, 1<<20)
	}
	err = store.Pairs(ctx, f.kernel, c, failures, func(row, col int, value float64) error {
		if f.sparse.Lines++; f.options.Similarity {
			value = f.kernel.Similarity(value)
		}
		_, err := text.Write(layout.AppendPair(text.AvailableBuffer(), row, col, value))
		return err
	})
	if err != nil {
		return err
	}
	return f.rt.OnRoot(ctx, record.Gather, func(context.Context) error {
		if err := text.Flush(); err != nil {
			return err
		}
		if slices.ContainsFunc(f.locked.owned(), func(name string) bool { return strings.HasPrefix(name, "matrix.") }) {
			f.rt.Warn("the list of pairs replaces the earlier matrix in " + f.locked.Dir + "; the same command without the limits would write it again")
		}
		if err := f.removeEarlierOutputs(); err != nil {
			return err
		}
		if err := outfile.Publish(file); err != nil {
			return err
		}
		if f.failed > 0 {
			return f.writeFailures(c, failures)
		}
		if f.sparse.Lines == 0 {
			f.rt.Note(f.written[0] + " is empty, because no pair has a value within the limit")
		}
		return nil
	})
}

func (f *Folder) createPairs() (*outfile.File, error) {
	if f.written = matrix.Pairs.Files(); f.failed > 0 {
		if err := f.locked.Save(f.locked.Settings(), f.locked.claim.ifFailed...); err != nil {
			return nil, err
		}
		f.written = []string{partialPairsFile}
	}
	return outfile.Create(filepath.Join(f.locked.Dir, f.written[0]))
}

// sparseSpace estimates a sparse job's journals and list. It leaves out the pairs
// within a limit, as nothing tells how many those will be.
func (f *Folder) sparseSpace(k *engine.Kernel, c catalog.Catalog, values int64) int64 {
	const (
		perFile     = 600 // its two records in the journals
		perKeptPair = 50  // it and those that it displaces
		perSlowPair = 128 // which may have a record to itself
	)
	layout := c.Layout(k)
	lines := int64(len(layout.Rows)) * int64(min(f.options.Only.Count, len(layout.Columns())))
	need := lines * int64(len(layout.AppendPair(nil, 0, 0, 0)))
	if k.TileSize == 1 {
		return need + values*perSlowPair
	}
	return need + min(values, int64(len(c.Files)))*perFile + min(values, lines)*perKeptPair
}

func recordOf(only matrix.Closest) *record.Sparse {
	s := &record.Sparse{Nearest: only.Count}
	switch {
	case math.IsInf(only.Limit, 0):
	case only.Similar:
		s.MinSimilarity = &only.Limit
	default:
		s.MaxDistance = &only.Limit
	}
	return s
}

// keepsAllOf reports whether a job's rule is as loose as that of an earlier one.
// A nil rule is that of a full matrix.
func keepsAllOf(only *matrix.Closest, earlier *record.Run) bool {
	switch s := earlier.Sparse; {
	case only == nil:
		return true
	case s == nil || only.Similar != (earlier.Values == "similarity"):
		return false
	case only.Count > 0 && (s.Nearest == 0 || only.Count < s.Nearest):
		return false
	case math.IsInf(only.Limit, 0):
		return true
	case only.Similar:
		return s.MinSimilarity != nil && only.Limit <= *s.MinSimilarity
	default:
		return s.MaxDistance != nil && only.Limit >= *s.MaxDistance
	}
}
