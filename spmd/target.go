package spmd

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"allpairs/cvtree/tree"
	"allpairs/internal/engine/output"
	"allpairs/internal/result/record"
	"allpairs/io/input"
	"allpairs/io/journal"
	"allpairs/spmd/comm"
)

// A target is the making of one output folder by one method: a pass for the
// matrix, and one more for each replicate.
type target struct {
	*job
	base   method         // for the files as they are; each replicate has its own
	folder *output.Folder // on rank 0
	later  int            // how many targets the job has after this one

	files   fileList // those listed, less the bad ones as they are found; a pass numbers files by this
	skipped []input.Problem
	kind    string // of the files, once any is known

	journal *journal.Writer
	old     []journal.Entry // the tiles of earlier runs that this rank has verified

	account account
	failure error // on rank 0: that some pairs failed
}

func (j *job) newTarget(i int) *target {
	t := &target{job: j, base: j.methods[i], later: len(j.methods) - 1 - i, files: slices.Clone(j.listed.Files), skipped: j.listed.Problems}
	t.journal = journal.NewWriter(j.dirOf(j.listed.Dir, t.base), j.listed.Run, j.world.Rank())
	if j.isRoot() {
		t.folder = j.folders[i]
		t.account.notes = slices.Concat(j.world.Warnings, j.listed.Warnings)
	}
	return t
}

func (t *target) run(ctx context.Context) error {
	err := t.compute(ctx)
	if closing := t.journal.Close(); err == nil {
		err = closing
	}
	if err != nil {
		return err
	}
	return t.finish(ctx)
}

func (t *target) compute(ctx context.Context) error {
	if err := t.recall(ctx); err != nil {
		return err
	}
	if err := t.screen(ctx); err != nil {
		return err
	}
	if err := t.runPass(ctx, t.base, 0); err != nil {
		return err
	}
	distances, err := t.writeMatrix(ctx)
	if err != nil {
		return err
	}
	var best *tree.Tree
	err = t.onRoot(ctx, record.Tree, func(ctx context.Context) (err error) {
		if distances == nil {
			return nil
		}
		if best, err = distances.Join(ctx); errors.Is(err, output.ErrNoDistance) {
			t.note("no tree was made, because %v", err)
			return nil
		}
		return err
	})
	if err != nil {
		return err
	}
	if hasTree, err := comm.Share(t.world, 0, best != nil); err != nil || !hasTree {
		return err
	}
	if best, err = t.support(ctx, best); err != nil {
		return err
	}
	return t.onRoot(ctx, record.Tree, func(context.Context) error {
		t.account.outputs = append(t.account.outputs, output.TreeFile)
		return t.folder.WriteTree(best)
	})
}

// support labels rank 0's tree with how many replicates have each branch.
func (t *target) support(ctx context.Context, best *tree.Tree) (*tree.Tree, error) {
	replicates := t.base.replicates()
	if replicates == nil {
		return best, nil
	}
	var tally *tree.Support
	if t.isRoot() {
		tally = tree.NewSupport(best)
	}
	for i, k := range replicates {
		if err := t.runReplicate(ctx, newMethod(k), i+1, tally); err != nil {
			return nil, err
		}
	}
	if t.account.replicates = len(replicates); t.isRoot() {
		best = tally.Tree()
	}
	return best, nil
}

func (t *target) runReplicate(ctx context.Context, m method, number int, tally *tree.Support) error {
	if err := t.runPass(ctx, m, number); err != nil {
		return err
	}
	var distances *output.Distances
	if t.isRoot() {
		distances = output.NewDistances(layout(m, t.files).Rows, m.Ordered)
	}
	if err := t.gather(ctx, m, false, func(rows []float64) error { return distances.WriteRows(rows) }); err != nil {
		return err
	}
	return t.onRoot(ctx, record.Tree, func(ctx context.Context) error {
		replicate, err := distances.Join(ctx)
		if err == nil {
			tally.Add(replicate)
		}
		return err
	})
}

// note tells the user something, and keeps it for the record.
func (t *target) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	t.account.notes = append(t.account.notes, text)
	t.progress.Close()
	fmt.Fprintln(t.world.Log, "allpairs:", text)
}
