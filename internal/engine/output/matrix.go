package output

import (
	"context"
	"fmt"
	"math"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/matrix"
	"allpairs/io/stage"
)

// CheckSpace is rank 0's plan.SpaceCheck, for the journals and the matrices. It
// takes the replicates and the folders still to come to need as many values.
func (f *Folder) CheckSpace(k *engine.Kernel, c catalog.Catalog, values int64) error {
	need, advice := f.matrixSpace(k, c, values), "use --format npy, the smallest"
	if f.options.Only != nil {
		need, advice = f.sparseSpace(k, c, values), "keep fewer pairs"
	}
	if k.Replicate == 0 && values > 0 {
		need *= int64(1 + f.foldersLeft)
	}
	// Where the file system cannot say, a full disk is still a clean failure.
	if free, _, err := stage.Free(f.locked.Dir); err == nil && free < need {
		return exit.Refuse(fmt.Errorf("the results need about %s in %s, which has %s free; make room, choose another folder with -o, or %s",
			budget.Text(need), f.locked.Dir, budget.Text(free), advice))
	}
	return nil
}

func (f *Folder) matrixSpace(k *engine.Kernel, c catalog.Catalog, values int64) int64 {
	bytesPerValue := int64(8)
	if k.TileSize == 1 {
		bytesPerValue = 64 // slow pairs get a record each
	}
	need := values * bytesPerValue * int64(1+len(f.kernel.Replicates)-k.Replicate)
	if k.Replicate == 0 {
		for _, format := range f.options.Formats {
			need += format.Size(c.Layout(k))
		}
	}
	return need
}

// WriteMatrix gathers the matrix, or a sparse job's pairs, into its files. On rank 0
// it returns the distances too, if there is to be a tree.
func (f *Folder) WriteMatrix(ctx context.Context, c catalog.Catalog, store *results.Store) (distances *Distances, err error) {
	failures, err := store.Failures(f.kernel, c)
	if err != nil {
		return nil, err
	}
	if err := f.checkEarlierMatrixAgain(ctx, c, store, failures); err != nil {
		return nil, err
	}
	if f.options.Only != nil {
		return nil, f.writePairs(ctx, c, store, failures)
	}
	request := results.Request{Kernel: f.kernel, Files: c, HasFailures: failures.Count > 0}
	request.LowerTriangle = request.HasFailures || slices.ContainsFunc(f.options.Formats, matrix.Format.NeedsLower)

	var sinks []matrix.Sink
	counter := newPairCounter(c, f.kernel)
	if f.rt.IsRoot() {
		f.failed = failures.Count
		sinks, err = f.createMatrix(c.Layout(f.kernel))
		for _, sink := range sinks {
			defer sink.Discard()
		}
		if err != nil {
			return nil, err
		}
		if f.failed == 0 {
			request.Writers = append(request.Writers, counter)
		}
		if f.failed == 0 && f.wantsTree(c) && f.hasMemoryForTree(c) {
			distances = newDistances(c, f.kernel)
			request.Writers = append(request.Writers, distances)
		}
		if f.options.Similarity {
			request.Writers = append(request.Writers, converter(f.kernel.Similarity))
		}
		for _, sink := range sinks {
			request.Writers = append(request.Writers, sink)
		}
	}
	if err := store.Rows(ctx, request); err != nil {
		return nil, err
	}
	f.byDistance = counter.byDistance
	f.noteNoValues(counter.noValue, counter.pairs, "pair")
	return distances, f.rt.OnRoot(ctx, record.Gather, func(context.Context) error {
		if err := f.commit(sinks); err != nil || f.failed == 0 {
			return err
		}
		return f.writeFailures(c, failures)
	})
}

// createMatrix starts a file in each format or, if pairs have failed, the table
// that stands in for them.
func (f *Folder) createMatrix(layout matrix.Layout) (sinks []matrix.Sink, err error) {
	defer f.rt.Clock.Track(record.Gather)()
	if f.failed > 0 {
		if err := f.locked.Save(f.locked.Settings(), f.locked.claim.ifFailed...); err != nil {
			return nil, err
		}
		sink, err := matrix.CreatePartial(f.locked.Dir, layout)
		if err != nil {
			return nil, err
		}
		f.written = []string{matrix.PartialFile}
		return []matrix.Sink{sink}, nil
	}
	for _, format := range f.options.Formats {
		sink, err := matrix.Create(f.locked.Dir, format, layout)
		if err != nil {
			return sinks, err
		}
		sinks, f.written = append(sinks, sink), append(f.written, format.Files()...)
	}
	return sinks, nil
}

// commit puts the matrix in place of all that earlier jobs wrote.
func (f *Folder) commit(sinks []matrix.Sink) error {
	err := f.removeEarlierOutputs()
	for i := 0; i < len(sinks) && err == nil; i++ {
		err = sinks[i].Commit()
	}
	return err
}

func (f *Folder) removeEarlierOutputs() error {
	staying := f.written
	if f.editedTree = f.locked.hasEditedTree(); f.editedTree {
		staying = append([]string{treeFile}, staying...) // until saveTree has the new one to compare
	}
	return f.locked.removeOutputs(staying)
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
