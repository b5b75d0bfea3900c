package spmd

import (
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"maps"
	"slices"

	"allpairs/internal/engine/identity"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
	"allpairs/io/stage"
)

// A recollection is what a rank found in one journal. The tiles stay with it.
type recollection struct {
	Path    string
	Files   []journal.File
	Damaged int64
	Trouble string // why it could not be read
}

// recall has the ranks verify the journals of earlier runs, and gives each
// file its ID: the one that it had there, if it is unchanged.
func (t *target) recall(ctx context.Context) error {
	var paths []string
	if t.isRoot() {
		paths = t.folder.Journals()
		if t.folder.Warning != "" {
			t.note("%s", t.folder.Warning)
		}
	}
	paths, err := share(t.job, paths)
	if err != nil {
		return err
	}
	var mine []recollection
	err = t.onAll(ctx, record.Plan, func(ctx context.Context) (err error) {
		mine, err = t.scan(ctx, dealt(t.job, paths))
		return err
	})
	if err != nil {
		return err
	}
	all, err := collect(t.job, mine)
	if err != nil {
		return err
	}
	return t.identify(ctx, t.savedFiles(slices.Concat(all...)))
}

// dealt returns this rank's share of some chores.
func dealt[T any](j *job, chores []T) (mine []T) {
	for i := j.world.Rank(); i < len(chores); i += j.world.Size() {
		mine = append(mine, chores[i])
	}
	return mine
}

func (t *target) scan(ctx context.Context, paths []string) (found []recollection, err error) {
	for _, path := range paths {
		c, err := journal.Scan(ctx, path)
		if ctx.Err() != nil || exit.HasStatus(err) {
			return nil, cmp.Or(context.Cause(ctx), err)
		}
		r := recollection{Path: path, Files: c.Files, Damaged: c.Damaged}
		if err != nil {
			r.Trouble = err.Error()
		}
		t.old, found = append(t.old, c.Tiles...), append(found, r)
	}
	return found, nil
}

// savedFiles returns the files that were recorded under this job's settings, oldest first.
func (t *target) savedFiles(found []recollection) (saved []journal.File) {
	slices.SortFunc(found, func(a, b recollection) int { return cmp.Compare(a.Path, b.Path) })
	series := map[string]journal.Series{}
	var damaged int64
	for _, r := range found {
		damaged += r.Damaged
		if r.Trouble != "" {
			t.note("%s; what could not be read will be computed again", r.Trouble)
		}
		for _, f := range r.Files {
			if _, ok := series[f.Kind]; !ok {
				series[f.Kind] = t.base.series(f.Kind)
			}
			if f.Series == series[f.Kind] && f.Records >= t.base.LeastRecords {
				saved = append(saved, f)
			}
		}
	}
	if damaged > 0 {
		t.note("passed over %s of torn or damaged journal; any pairs that are missing will be computed again", bytesText(damaged))
	}
	return saved
}

// identify matches the files with those saved, which rank 0 has. Where times
// cannot decide, the ranks hash the files between them.
func (t *target) identify(ctx context.Context, saved []journal.File) error {
	var matcher *identity.Matcher
	var suspects []int
	if t.isRoot() {
		matcher = identity.Match(t.files, saved, t.base.byName)
		suspects = matcher.Suspects()
	}
	suspects, err := share(t.job, suspects)
	if err != nil {
		return err
	}
	hashes := map[int]string{}
	if len(suspects) > 0 {
		if hashes, err = t.hashAll(ctx, suspects); err != nil {
			return err
		}
	}
	if t.isRoot() {
		matcher.Finish(hashes)
	}
	t.files, err = share(t.job, t.files)
	t.kind = commonestKind(t.files, nil)
	return err
}

func (t *target) hashAll(ctx context.Context, files []int) (map[int]string, error) {
	hashes := map[int]string{}
	err := t.onAll(ctx, record.Stage, func(ctx context.Context) error {
		for _, i := range dealt(t.job, files) {
			hash, err := stage.Copy(ctx, t.files[i].Source(), "", t.stager.limiter)
			if _, bad := errors.AsType[*stage.SourceError](err); bad {
				continue // it counts as new, and is reported when it is staged
			} else if err != nil {
				return err
			}
			hashes[i] = hex.EncodeToString(hash[:])
			t.account.read(t.files[i].Size, false)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	all, err := collect(t.job, hashes)
	for _, theirs := range all {
		maps.Copy(hashes, theirs)
	}
	return hashes, err
}
