package output

import (
	"context"
	"fmt"
	"io"
	"path/filepath"

	"allpairs/cvtree/tree"
	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/results"
	"allpairs/internal/engine/results/trees"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
)

// replicateTrees is what rank 0 does with the tree of each replicate.
type replicateTrees struct {
	saved   trees.Store
	support *tree.Support
	file    *outfile.File
}

func (r *replicateTrees) add(t *tree.Tree) error {
	r.support.Add(t)
	_, err := io.WriteString(r.file, t.Newick())
	return err
}

// writeReplicates writes replicates.nwk. It labels every branch of rank 0's best
// tree with how many of the replicates' trees have it.
func (f *Folder) writeReplicates(ctx context.Context, best *tree.Tree, c catalog.Catalog, store *results.Store, compute func(*engine.Kernel) error) (err error) {
	var r replicateTrees
	if f.rt.IsRoot() {
		r.saved, r.support = trees.Open(f.locked.Dir, c), tree.NewSupport(best)
		if r.file, err = outfile.Create(filepath.Join(f.locked.Dir, replicatesFile)); err != nil {
			return err
		}
		defer r.file.Discard()
	}
	for _, k := range f.kernel.Replicates {
		reused, err := rank.FromRoot(ctx, f.rt, record.Tree, func(context.Context) (bool, error) {
			newick, ok := r.saved.Load(k.Series(c.Kind()))
			if !ok {
				return false, nil
			}
			t, err := tree.Parse(newick)
			if err != nil {
				return false, err
			}
			f.pairsInSavedTrees += c.Work().Pairs()
			return true, r.add(t)
		})
		if err == nil && !reused {
			if err = compute(k); err == nil {
				err = f.joinReplicate(ctx, &r, k, c, store)
			}
		}
		if err != nil {
			return err
		}
	}
	return f.rt.OnRoot(ctx, record.Tree, func(context.Context) error {
		*best, f.replicates = *r.support.Tree(), len(f.kernel.Replicates)
		f.written = append(f.written, replicatesFile)
		return outfile.Publish(r.file)
	})
}

// joinReplicate gathers a replicate's distances, and saves and counts its tree.
func (f *Folder) joinReplicate(ctx context.Context, r *replicateTrees, k *engine.Kernel, c catalog.Catalog, store *results.Store) error {
	var distances *Distances
	if f.rt.IsRoot() {
		distances = newDistances(c, k)
	}
	counter := newPairCounter(c, k)
	if err := store.Rows(ctx, results.Request{Kernel: k, Files: c, Writers: []results.RowWriter{counter, distances}}); err != nil {
		return err
	}
	return f.rt.OnRoot(ctx, record.Tree, func(ctx context.Context) error {
		// Leaving the replicate out would count only those that happen to favour the distant pairs.
		if counter.noValue > 0 {
			return exit.Refuse(fmt.Errorf("support cannot be measured, because in replicate %d, %s\nThe job's own pairs are saved; for its tree without support, run it again without --bootstrap or --jackknife",
				k.Replicate, describeNoValues(counter.noValue, counter.pairs, "pair", k)))
		}
		t, err := distances.join(ctx)
		if err != nil {
			return err
		}
		if err := r.saved.Save(k.Series(c.Kind()), t.Newick()); err != nil {
			return err
		}
		return r.add(t)
	})
}
