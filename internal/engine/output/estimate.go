package output

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline"
	"allpairs/internal/result/record"
	"allpairs/placement"
)

// The error is measured on a fifth of the files, within these limits, since an
// exact item costs several sampled ones. Large files are fewer, down to one pair:
// their exact items may come to a quarter of the job's own, within the limits in bytes.
const (
	leastMeasured, mostMeasured = 4, 16
	leastBytes, mostBytes       = 256 << 20, 4 << 30
)

// MeasureError finds the typical error of a sampled job, for the run's record. It is collective.
// The values stand without it, so a failure to measure it is only noted.
func (f *Folder) MeasureError(ctx context.Context, c catalog.Catalog, pipe *pipeline.Pipeline) error {
	sampling := f.kernel.Sampling
	if sampling == nil {
		return nil
	}
	var failure error
	var values [][]float64
	err := f.rt.OnRoot(ctx, record.Gather, func(ctx context.Context) error {
		if f.estimate = f.earlierEstimate(c); f.estimate != nil {
			return nil
		}
		if c.HasIndexed() {
			failure = errors.New("that needs the sequences, and an index has only the sampled vectors")
			return nil
		}
		files, pairs := pairsToMeasure(c, sampling)
		values, failure = pipe.SpotCheck(ctx, []*engine.Kernel{f.kernel, sampling.Exact}, files, pairs)
		return context.Cause(ctx)
	})
	if err != nil || !f.rt.IsRoot() {
		return err
	}
	if warning := c.SmallFilesWarning(sampling); warning != "" {
		f.rt.Note(warning)
	}
	if f.estimate == nil {
		if f.estimate = (&record.Estimate{Sample: sampling.Rate}); failure == nil {
			f.estimate.TypicalError, f.estimate.Pairs, failure = f.rmsDifference(values[0], values[1])
		}
	}
	intro := fmt.Sprintf("values in %s are estimates from 1 in %d of the k-mers", f.locked.Dir, sampling.Rate)
	if failure != nil {
		f.rt.Note(fmt.Sprintf("the %s, and their error could not be measured: %v", intro, failure))
		return nil
	}
	f.rt.Progress.Close()
	fmt.Fprintf(f.rt.Info, "The %s: the typical error is %.2g, measured on %s\n", intro, f.estimate.TypicalError, english.Plural(f.estimate.Pairs, "pair", ""))
	return nil
}

// earlierEstimate spares a job downloads that none of its pairs need. It is nil
// unless the finished job in the folder measured the error, and had all these files.
func (f *Folder) earlierEstimate(c catalog.Catalog) *record.Estimate {
	if !c.HasDownloads() || f.earlier.estimate == nil || f.earlier.estimate.Pairs == 0 {
		return nil
	}
	hashes := slices.Sorted(slices.Values(f.earlier.hashes))
	for _, file := range c.Files {
		if _, had := slices.BinarySearch(hashes, file.Hash); !had {
			return nil
		}
	}
	e, similarity := *f.earlier.estimate, f.kernel.Similarity
	if similarity == nil || f.options.Similarity == f.earlier.similarity {
		return &e
	}
	// An error carries over between distances and similarities only if one is linear in the other.
	switch slope := similarity(0) - similarity(1); {
	case 2*(similarity(0)-similarity(0.5)) != slope:
		return nil
	case f.options.Similarity:
		e.TypicalError *= slope
	default:
		e.TypicalError /= slope
	}
	return &e
}

// rmsDifference is in the units of the values that are written. It is over the
// pairs for which neither value is NaN.
func (f *Folder) rmsDifference(a, b []float64) (rms float64, pairs int, err error) {
	var squares float64
	for i, x := range a {
		y := b[i]
		if math.IsNaN(x) || math.IsNaN(y) {
			continue
		}
		pairs++
		if f.options.Similarity {
			x, y = f.kernel.Similarity(x), f.kernel.Similarity(y)
		}
		squares += float64((x - y) * (x - y)) // not fused, so that every machine gives the same bits
	}
	if pairs == 0 {
		return 0, 0, errors.New("none of the pairs that were checked has both a sampled and an exact value")
	}
	return math.Sqrt(squares / float64(pairs)), pairs, nil
}

// pairsToMeasure chooses a few files, and the pairs of them that the matrix has.
// Going by their hashes makes the choice as good as random, and yet the same on
// any layout, after a resume, and in any order of the inputs.
func pairsToMeasure(c catalog.Catalog, s *engine.Sampling) ([]catalog.File, placement.Tile) {
	most := min(max(len(c.Files)/5, leastMeasured), mostMeasured)
	var residues int64
	for _, file := range c.Files {
		residues += file.Letters
	}
	residues = min(max(residues/int64(4*s.Rate), int64(leastBytes/s.Exact.Expansion)), int64(mostBytes/s.Exact.Expansion))
	if !c.Rectangular {
		files := firstByHash(c.Files, 2, most, residues)
		all := placement.Span{Hi: len(files)}
		return files, placement.Tile{Rows: all, Cols: all, Triangle: true}
	}
	queries, references := c.Files[:c.Queries()], c.Files[c.Queries():]
	queries = firstByHash(queries, 1, max(most/2, most-len(references)), residues/2)

	// A query against itself has no error, and would hide that of the others.
	if others := slices.DeleteFunc(slices.Clone(references), func(r catalog.File) bool {
		return slices.ContainsFunc(queries, func(q catalog.File) bool { return q.Hash == r.Hash })
	}); len(others) > 0 {
		references = others
	}
	files := slices.Concat(queries, firstByHash(references, 1, most-len(queries), residues/2))
	return files, placement.Tile{Rows: placement.Span{Hi: len(queries)}, Cols: placement.Span{Lo: len(queries), Hi: len(files)}}
}

// firstByHash returns from least to most of the files, within so many residues if
// it can. It takes a copy of a file only for want of any other.
func firstByHash(files []catalog.File, least, most int, residues int64) (chosen []catalog.File) {
	sorted := slices.SortedStableFunc(slices.Values(files), func(a, b catalog.File) int { return cmp.Compare(a.Hash, b.Hash) })
	for i, file := range sorted {
		if i > 0 && file.Hash == sorted[i-1].Hash {
			continue
		}
		if residues -= file.Letters; len(chosen) == most || len(chosen) >= least && residues < 0 {
			break
		}
		chosen = append(chosen, file)
	}
	if len(chosen) < least {
		return sorted[:least]
	}
	return chosen
}
