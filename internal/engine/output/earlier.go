package output

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/inputs/change"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/journal"
	"allpairs/io/matrix"
	"allpairs/placement"
)

// An earlierJob is what rank 0 knows of the finished job whose outputs are to be replaced.
type earlierJob struct {
	files      catalog.Catalog // with the IDs that the journals have for them
	hashes     []string        // of those files
	failed     int64
	replicates int
	hasMatrix  bool // the user has not moved it away
	sparse     bool // its matrix is a list of the closest pairs
	keptMore   bool // than this job does of the same files

	estimate   *record.Estimate
	similarity bool // its values, and so its estimate, are of similarities
}

// CheckEarlierMatrix refuses a job whose matrix would replace one with pairs that
// are neither in the new one nor in a journal. It is collective. Rank 0 has the
// files that the journals name.
func (f *Folder) CheckEarlierMatrix(ctx context.Context, c catalog.Catalog, saved []journal.File, store *results.Store, hash change.Hasher) error {
	err := f.rt.OnRoot(ctx, record.Plan, func(context.Context) (err error) {
		f.earlier, err = f.readEarlier(saved)
		return err
	})
	if err != nil {
		return err
	}
	lost, err := f.lostPairs(ctx, c, store)
	if err != nil || lost == 0 {
		return err
	}

	// Without the journals, only their hashes show which files are the old ones.
	c.Files = slices.Clone(c.Files)
	var unknown []*catalog.File
	var toHash []input.File
	sizes := map[int64]bool{}
	for _, old := range f.earlier.files.Files {
		sizes[old.Size] = true
	}
	for i, file := range c.Files {
		if file.Hash == "" && (c.PerRecord || sizes[file.Size] || file.Source().IsRemote()) {
			unknown, toHash = append(unknown, &c.Files[i]), append(toHash, file.Source())
		}
	}
	hashed, err := change.HashAll(ctx, f.rt, record.Stage, toHash, hash)
	if err != nil {
		return err
	}
	for i, h := range hashed {
		unknown[i].Hash = h.Hash
	}
	return f.refuseAnyLoss(ctx, c, store)
}

// CheckEarlierMatrices makes the check of the later folders before any is filled.
// It can do so for those that have no journal, which are the ones at risk.
func (all *Folders) CheckEarlierMatrices(ctx context.Context, c catalog.Catalog, hash change.Hasher) error {
	for _, f := range all.Each[1:] {
		if f.Journals.Earlier != nil {
			continue
		}
		empty, err := results.Open(ctx, f.rt, f.budget, f.Journals)
		if err == nil {
			err = f.CheckEarlierMatrix(ctx, c, nil, empty, hash)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// checkEarlierMatrixAgain is for a job that has skipped files or failed pairs,
// and so has less in its matrix than it set out to.
func (f *Folder) checkEarlierMatrixAgain(ctx context.Context, c catalog.Catalog, store *results.Store, failures results.Failures) error {
	if failures.Count == 0 && c.Skipped == nil {
		return nil
	} else if failures.Count == 0 {
		return f.refuseAnyLoss(ctx, c, store)
	}
	lost, err := f.lostPairs(ctx, catalog.Catalog{}, store)
	if err != nil || lost == 0 {
		return err
	}
	return failedPairs(c, failures, "The earlier matrix stays, as no journal holds all its pairs")
}

func (f *Folder) refuseAnyLoss(ctx context.Context, c catalog.Catalog, store *results.Store) error {
	lost, err := f.lostPairs(ctx, c, store)
	switch {
	case err != nil || lost == 0:
		return err
	case f.earlier.sparse:
		return exit.Refuse(fmt.Errorf("%s holds a finished list of pairs, and this job might lack some of them, which no journal holds\n%s", f.Journals.Dir, replaceAdvice))
	case f.earlier.replicates > len(f.kernel.Replicates):
		return refuseToReplace(f.Journals.Dir, fmt.Sprintf("a tree with support from %d replicates, which no journal holds and this job would not make again", f.earlier.replicates))
	}
	return refuseToReplace(f.Journals.Dir, fmt.Sprintf("this job's matrix would lack %s of its pairs, which no journal holds", humanize.Comma(lost)))
}

const replaceAdvice = "Choose another folder with -o, or add --overwrite to discard it"

func refuseToReplace(dir, because string) error {
	return exit.Refuse(fmt.Errorf("%s holds a finished matrix, and %s\n%s", dir, because, replaceAdvice))
}

func (f *Folder) readEarlier(saved []journal.File) (e earlierJob, err error) {
	if f.locked.discard {
		return e, nil
	}
	e.hasMatrix = slices.ContainsFunc(f.locked.Files(), func(name string) bool {
		_, err := os.Lstat(filepath.Join(f.locked.Dir, name))
		return err == nil && isMatrix(name)
	})
	run, err := record.Read(f.locked.Dir)
	if err != nil && e.hasMatrix && f.locked.journals == nil {
		return e, refuseToReplace(f.locked.Dir, "neither a journal nor run.json says whether this job would make all its pairs again")
	} else if err != nil {
		return earlierJob{}, nil
	}
	e.files, e.failed, e.replicates = catalog.Recall(run, saved, f.kernel.ByName), run.PairsFailed, run.Replicates
	e.estimate, e.similarity = run.Estimate, run.Values == "similarity"
	e.sparse, e.keptMore = run.Sparse != nil, !keepsAllOf(f.options.Only, run)
	for _, in := range slices.Concat(run.Inputs, run.References) {
		e.hashes = append(e.hashes, in.Hash)
	}
	return e, nil
}

func isMatrix(name string) bool {
	return name == matrix.PartialFile || name == partialPairsFile || slices.ContainsFunc([]matrix.Format{matrix.TSV, matrix.PHYLIP, matrix.NPY, matrix.Pairs},
		func(f matrix.Format) bool { return f.Files()[0] == name })
}

// lostPairs returns, on all ranks, how many of the earlier matrix's values are
// neither in the journals of earlier runs nor among the pairs of c.
func (f *Folder) lostPairs(ctx context.Context, c catalog.Catalog, store *results.Store) (int64, error) {
	var again placement.Done
	type atRisk struct {
		catalog.Catalog
		Sparse bool
	}
	old, err := rank.FromRoot(ctx, f.rt, record.Plan, func(context.Context) (none atRisk, _ error) {
		if f.earlier.replicates <= len(f.kernel.Replicates) && !f.earlier.keptMore {
			again = f.earlier.pairsAmong(c)
		}
		if all := len(f.earlier.hashes); !f.earlier.hasMatrix || len(again.Rows) == all && len(again.Cols) == all {
			return none, nil
		}
		return atRisk{f.earlier.files, f.earlier.sparse}, nil
	})
	if err != nil || old.Files == nil {
		return 0, err
	}
	lacking, err := store.Lacking(ctx, f.kernel, old.Catalog, again, old.Sparse)
	if err != nil {
		return 0, err
	}
	return rank.Broadcast(f.rt, record.Plan, max(0, lacking-f.earlier.failed))
}

// pairsAmong returns the earlier job's pairs that a job on c has too, going by the files' contents.
func (e earlierJob) pairsAmong(c catalog.Catalog) (again placement.Done) {
	rows, cols := map[string]bool{}, map[string]bool{}
	for _, f := range c.Files {
		rows[f.Hash] = rows[f.Hash] || !f.Reference
		cols[f.Hash] = cols[f.Hash] || f.Reference || !c.Rectangular
	}
	for i, hash := range e.hashes {
		if rows[hash] {
			again.Rows = append(again.Rows, i)
		}
		if cols[hash] {
			again.Cols = append(again.Cols, i)
		}
	}
	return again
}

// hadFiles reports whether the earlier job's matrix is the one that c gives.
func (e earlierJob) hadFiles(c catalog.Catalog) bool {
	for i, f := range c.Files {
		if i >= len(e.hashes) || f.Hash != e.hashes[i] || f.Label != e.files.Files[i].Label || f.Reference != e.files.Files[i].Reference {
			return false
		}
	}
	return len(c.Files) == len(e.hashes)
}
