package pipeline

import (
	"context"
	"fmt"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/download"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// A downloadSource runs --download. The copies that it keeps are the host's, as
// the next k may give a file to another rank.
type downloadSource struct{ *stager }

func (s downloadSource) hash(ctx context.Context, f input.File) (string, error) {
	c, err := s.download(ctx, f, "", use{trial: true})
	return c.hash, err
}

func (s downloadSource) stage(ctx context.Context, f *catalog.File, u use) (localCopy, error) {
	return s.download(ctx, f.Source(), f.Hash, u)
}

// download takes the hash that saved values were made from, if there are any.
func (s downloadSource) download(ctx context.Context, f input.File, hash string, u use) (localCopy, error) {
	get, kept := s.downloads.Take, s.keeps || u.trial
	if kept {
		get = s.downloads.Keep
	}
	r, err := get(ctx, f, hash)
	path := badfiles.ShowPath(f.Path)
	switch {
	case err != nil && ctx.Err() != nil:
		return localCopy{}, context.Cause(ctx)
	case err != nil:
		return localCopy{}, s.rt.OnThisHost(err)
	case r.Failure != nil && r.Failure.Changed, r.Failure == nil && hash != "" && r.Hash != hash:
		return localCopy{}, download.Changed(f)
	case r.Failure != nil && !r.Reached:
		return localCopy{}, s.rt.OnThisHost(fmt.Errorf("%s: %v\nNo other download worked there either, so the file is not skipped. "+
			"Check the network, the credentials and the --download command, and run again", path, r.Failure))
	case r.Failure != nil && !s.skipBad:
		// To name all the bad inputs, as for local files, would take downloading all the rest in vain.
		return localCopy{}, exit.Refuse(badfiles.Refusal([]input.Problem{{Path: f.Path, Cause: r.Failure.Error()}}))
	case r.Failure != nil:
		return localCopy{}, &stage.SourceError{Err: r.Failure}
	case r.Fresh:
		s.count(r.Size, u.fetch)
	}
	return localCopy{path: r.Path, hash: r.Hash, size: r.Size, shared: kept}, nil
}

func (downloadSource) open(_ context.Context, _ *catalog.File, c localCopy) (string, error) {
	return c.path, nil
}

func (downloadSource) finish(_ context.Context, _ *catalog.File, c localCopy) error {
	if !c.shared {
		c.remove()
	}
	return nil
}

// footprint knows only the sizes that an earlier run has saved.
func (s downloadSource) footprint(f *catalog.File) footprint {
	if f.Size > 0 && s.downloads.Has(f.Source()) {
		return footprint{} // the free space allows for it already, and Kept would count it for each rank
	}
	return footprint{toCopy: f.Size}
}
