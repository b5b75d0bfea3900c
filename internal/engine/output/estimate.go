package output

import (
	"context"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/pipeline"
)

// MeasureError finds the typical error of a sampled job, for the run's record. It is collective.
func (f *Folder) MeasureError(ctx context.Context, c catalog.Catalog, pipe *pipeline.Pipeline) error {
	return nil
}
