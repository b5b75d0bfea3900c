package pipeline

import (
	"cmp"
	"context"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
)

// Measure returns what a kernel with small items finds in a file, before a job has
// its pipeline. A bad file has no facts, and is no error. It is not collective.
func Measure(ctx context.Context, rt *rank.Runtime, o Options, downloads *download.Store, k *engine.Kernel, f *catalog.File) (engine.Facts, error) {
	const itemMemory = 4 << 20
	o.Reread, o.KeepsCopies = false, false // no later stager would know of a file's copy
	p := preparer{rt: rt, stager: newStager(rt, o), kernel: k, memory: rt.Self().Memory / 2}
	p.stager.downloads = downloads
	arena := blob.NewArena(rt.Scratch, itemMemory)
	defer arena.Close()
	w := arena.NewWriter()
	t, err := p.try(ctx, f, w)
	item, scratchErr := w.Finish()
	if err = cmp.Or(err, scratchErr); err != nil || t != (trial{}) {
		return engine.Facts{}, err
	}
	return k.Describe(engine.Item{Label: f.Label, Blob: item})
}
