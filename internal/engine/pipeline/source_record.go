package pipeline

import (
	"context"
	"os"

	"allpairs/internal/engine/catalog"
	"allpairs/io/input"
)

// A recordSource stages a record's whole file once, and gives the record a file
// of its own only while it is being prepared.
type recordSource struct{ *stager }

func (recordSource) hash(_ context.Context, f input.File) (string, error) {
	return f.Record.Hash, nil // its listing has read it
}

func (s recordSource) stage(ctx context.Context, f *catalog.File, u use) (localCopy, error) {
	return localCopy{hash: f.Part.Hash, size: f.Size}, s.records.Stage(ctx, f.Source(), func(ctx context.Context, whole input.File, to string) (string, error) {
		return fileSource(s).copy(ctx, whole, to, u.fetch)
	})
}

func (s recordSource) open(ctx context.Context, f *catalog.File, _ localCopy) (string, error) {
	return s.records.Extract(ctx, f.Source())
}

func (recordSource) finish(_ context.Context, _ *catalog.File, c localCopy) error {
	os.Remove(c.path)
	return nil
}

// footprint leaves out the whole files, which many records share.
func (recordSource) footprint(f *catalog.File) footprint {
	return footprint{toCopy: f.Size, fleeting: true}
}
