package pipeline

import (
	"context"
	"io"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/index"
	"allpairs/io/input"
)

// An indexSource has each input's item ready. Nothing is copied to scratch, as the item is read only once.
type indexSource struct{ *stager }

func (indexSource) hash(_ context.Context, f input.File) (string, error) { return f.Indexed.Hash, nil }

func (s indexSource) stage(ctx context.Context, f *catalog.File, u use) (localCopy, error) {
	s.count(f.Indexed.Bytes, u.fetch)
	return localCopy{hash: f.Indexed.Hash, size: f.Size}, s.limiter.Wait(ctx, int(f.Indexed.Bytes))
}

func (indexSource) open(context.Context, *catalog.File, localCopy) (string, error) { return "", nil }

// copyItem takes the place of the kernel's Prepare.
func (s indexSource) copyItem(ctx context.Context, f *catalog.File, item io.Writer) error {
	return s.vectors.Copy(ctx, item, f.Indexed.Dir, index.LocationOf(f.Source()))
}

func (indexSource) finish(context.Context, *catalog.File, localCopy) error { return nil }

func (indexSource) footprint(*catalog.File) footprint { return footprint{} }
