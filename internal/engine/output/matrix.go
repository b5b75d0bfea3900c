package output

import (
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/google/renameio/v2"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/result/record"
	"allpairs/io/matrix"
)

// WriteMatrix gathers the matrix into its files. On rank 0 it returns the
// distances too, if there is to be a tree.
func (f *Folder) WriteMatrix(ctx context.Context, c catalog.Catalog, store *results.Store) (distances *Distances, err error) {
	failures, err := store.Failures(f.kernel, c)
	if err != nil {
		return nil, err
	}
	f.failures = failures.Count
	gather := results.Gather{Kernel: f.kernel, Files: c, Gaps: failures.Count > 0}
	gather.Lower = gather.Gaps || slices.ContainsFunc(f.options.Formats, matrix.Format.NeedsLower)

	var files matrixFiles
	defer files.discard()
	if f.rt.IsRoot() {
		if err := f.createMatrix(&files, c.Layout(f.kernel), gather.Gaps); err != nil {
			return nil, err
		}
		if !gather.Gaps && f.wantsTree(c) && f.hasMemoryForTree(c) {
			distances = newDistances(c, f.kernel)
			gather.Writers = append(gather.Writers, distances)
		}
		if f.options.Similarity {
			gather.Writers = append(gather.Writers, converter(f.kernel.Similarity))
		}
		for _, sink := range files.sinks {
			gather.Writers = append(gather.Writers, sink)
		}
	}
	if err := store.Rows(ctx, gather); err != nil {
		return nil, err
	}
	return distances, f.rt.OnRoot(ctx, record.Gather, func(context.Context) error {
		if err := f.commit(files); err != nil || !gather.Gaps {
			return err
		}
		return f.writeFailures(c, failures)
	})
}

// matrixFiles are the files of one matrix, while they are written.
type matrixFiles struct {
	names []string
	sinks []matrix.Sink
}

// discard removes whatever was not committed.
func (m *matrixFiles) discard() {
	for _, sink := range m.sinks {
		sink.Discard()
	}
}

// createMatrix starts a file in each format or, if pairs have failed, the table
// that stands in for them.
func (f *Folder) createMatrix(m *matrixFiles, layout matrix.Layout, partial bool) error {
	defer f.rt.Clock.Track(record.Gather)()
	if partial {
		if err := f.locked.Save(f.locked.Settings(), f.locked.claim.ifFailed...); err != nil {
			return err
		}
		sink, err := matrix.CreatePartial(f.locked.Dir, layout)
		if err == nil {
			m.sinks, m.names = []matrix.Sink{sink}, []string{matrix.PartialFile}
		}
		return err
	}
	for _, format := range f.options.Formats {
		sink, err := matrix.Create(f.locked.Dir, format, layout)
		if err != nil {
			return err
		}
		m.sinks, m.names = append(m.sinks, sink), append(m.names, format.Files()...)
	}
	return nil
}

// commit puts the matrix in place of all that earlier jobs wrote.
func (f *Folder) commit(m matrixFiles) error {
	if err := f.locked.removeOutputs(m.names); err != nil {
		return err
	}
	for _, sink := range m.sinks {
		if err := sink.Commit(); err != nil {
			return err
		}
	}
	f.written = m.names
	return nil
}

// A converter changes each value of the rows, for the writers after it.
type converter func(float64) float64

func (convert converter) WriteRows(values []float64) error {
	for i, v := range values {
		if !math.IsNaN(v) {
			values[i] = convert(v)
		}
	}
	return nil
}

// writeFailures writes the table of failed pairs, and words the job's error.
func (f *Folder) writeFailures(c catalog.Catalog, failures results.Failures) error {
	const shown = 3
	path, table := filepath.Join(f.locked.Dir, failuresFile), []byte("a\tb\tcause\n")
	text := humanize.Comma(failures.Count) + " of the pairs failed:"
	for i, x := range failures.Listed {
		a, b := c.Files[x.Row].Label, c.Files[x.Col].Label
		table = fmt.Appendf(table, "%s\t%s\t%s\n", matrix.Cell(a), matrix.Cell(b), matrix.Cell(x.Cause))
		if i < shown {
			text += fmt.Sprintf("\n  %s and %s: %s", a, b, x.Cause)
		}
	}
	f.failure = fmt.Errorf("%s\nSee %s. The other pairs are saved; to retry only these, run the same command again", text, path)
	f.written = append(f.written, failuresFile)
	return renameio.WriteFile(path, table, 0o666, renameio.WithTempDir(f.locked.Dir))
}
