package spmd

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"allpairs/internal/engine/output"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/io/matrix"
	"allpairs/spmd/comm"
)

// writeMatrix gathers the matrix into its files. On rank 0 it returns the
// distances too, if there is to be a tree.
func (t *target) writeMatrix(ctx context.Context) (distances *output.Distances, err error) {
	failures, err := t.poolFailures()
	if err != nil {
		return nil, err
	}
	var files *output.Matrix
	if t.isRoot() {
		if files, distances, err = t.createMatrix(); err != nil {
			return nil, err
		}
		defer files.Discard()
	}
	lower := t.account.failed > 0 || slices.ContainsFunc(t.formats, matrix.Format.NeedsLower)
	err = t.gather(ctx, t.base, lower, func(rows []float64) error {
		if distances != nil {
			distances.WriteRows(rows)
		}
		for i := 0; t.Similarity && i < len(rows); i++ {
			if !math.IsNaN(rows[i]) {
				rows[i] = t.base.Similarity(rows[i])
			}
		}
		return files.WriteRows(rows)
	})
	if err != nil {
		return nil, err
	}
	return distances, t.onRoot(ctx, record.Gather, func(context.Context) error {
		t.account.outputs = files.Names
		if err := files.Commit(); err != nil || failures == nil {
			return err
		}
		return t.reportFailures(failures)
	})
}

func (t *target) createMatrix() (files *output.Matrix, distances *output.Distances, err error) {
	defer t.clock.Track(record.Gather)()
	l := layout(t.base, t.files)
	if t.account.failed > 0 {
		files, err = t.folder.NewPartialMatrix(l)
		return files, nil, err
	}
	if need := budget.ForTree(len(l.Rows)); t.wantsTree(t.base) && need > t.budget.Total {
		t.note("no tree was made: it needs %s of memory on rank 0, which has %s; give it more with --memory, or use allpairs tree",
			bytesText(need), bytesText(t.budget.Total))
	} else if t.wantsTree(t.base) {
		distances = output.NewDistances(l.Rows, t.base.Ordered)
	}
	files, err = t.folder.NewMatrix(l, t.formats)
	return files, distances, err
}

// poolFailures has every rank learn how many pairs failed, and rank 0 which.
func (t *target) poolFailures() ([]failure, error) {
	defer t.talk(record.Gather)()
	// A pair with a file that was skipped later on is not wanted.
	wanted := map[int]bool{}
	for _, f := range t.files {
		wanted[f.Number] = true
	}
	mine := slices.DeleteFunc(t.account.failures, func(f failure) bool { return !wanted[f.Row] || !wanted[f.Col] })
	counts, err := comm.Pool(t.world, int64(len(mine))+t.account.unlisted)
	for _, n := range counts {
		t.account.failed += n
	}
	if err != nil || t.account.failed == 0 {
		return nil, err
	}
	for i, f := range mine {
		if !t.base.Ordered {
			mine[i].Row, mine[i].Col = min(f.Row, f.Col), max(f.Row, f.Col)
		}
	}
	all, err := comm.Collect(t.world, 0, mine)
	return slices.Concat(all...), err
}

func (t *target) reportFailures(failures []failure) error {
	slices.SortFunc(failures, func(a, b failure) int { return cmp.Or(a.Row-b.Row, a.Col-b.Col) })
	table := make([]output.Failure, len(failures))
	for i, f := range failures {
		table[i] = output.Failure{A: t.listed.Files[f.Row].Label, B: t.listed.Files[f.Col].Label, Cause: f.Cause}
	}
	const shown = 3
	text := humanize.Comma(t.account.failed) + " of the pairs failed:"
	for _, f := range table[:min(shown, len(table))] {
		text += fmt.Sprintf("\n  %s and %s: %s", f.A, f.B, f.Cause)
	}
	t.failure = fmt.Errorf("%s\nSee %s. The other pairs are saved; to retry only these, run the same command again",
		text, filepath.Join(t.folder.Dir, output.FailuresFile))
	t.account.outputs = append(t.account.outputs, output.FailuresFile)
	return t.folder.WriteFailures(table)
}
