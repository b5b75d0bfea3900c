package pipeline

import (
	"context"
	"fmt"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/autok"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
)

// ChooseK returns the kernel with the k that rank 0 finds for the files, if it leaves
// k to them, and otherwise the kernel itself. The results in the folder resumed, unless
// that is "", keep their k. It is collective.
func ChooseK(ctx context.Context, rt *rank.Runtime, o Options, downloads *download.Store, k *engine.Kernel, files catalog.Catalog, resumed string) (*engine.Kernel, error) {
	if k.AutoK == nil {
		return k, nil
	}
	choice, err := rank.FromRoot(ctx, rt, record.Plan, func(ctx context.Context) (autok.Choice, error) {
		return autok.Choose(autok.Request{
			Kernel: k, Files: slices.Collect(files.Sources), Output: resumed,
			Measure: func(file int) (engine.Facts, error) {
				return Measure(ctx, rt, o, downloads, k.AutoK.Measure, &files.Files[file])
			},
		})
	})
	if err != nil {
		return nil, err
	}
	if choice.Warning {
		rt.Note(choice.Reason)
	} else {
		fmt.Fprintln(rt.Info, choice.Reason)
	}
	if choice.K == 0 {
		return k, nil
	}
	return k.AutoK.With(choice.K)
}
