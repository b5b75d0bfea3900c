package sizing

import (
	"context"
	"os"

	"allpairs/internal/engine"
	"allpairs/internal/engine/autok"
	"allpairs/internal/engine/blob"
)

// ChooseK gives a job with -k auto the k that it will run with, and tries the
// sample again at that k. It changes no other job. Timed is as for NewJob.
func (j *Job) ChooseK(ctx context.Context, timed bool) {
	k := j.kernels[0]
	auto := k.AutoK
	if auto == nil {
		return
	}
	choice, err := j.findK(ctx, k)
	if k.AutoK = nil; err == nil && choice.K != 0 {
		k, err = auto.With(choice.K)
	}
	if err != nil {
		j.Notes = append(j.Notes, "the estimate is for the default k, because -k auto failed: "+err.Error())
		return
	}
	c, notes := newSample(j.files, k.Expansion).try(ctx, k, timed)
	j.kernels[0], j.costs[0], j.Notes = k, c, append([]string{choice.Reason}, notes...)
}

func (j *Job) findK(ctx context.Context, k *engine.Kernel) (autok.Choice, error) {
	dir, err := os.MkdirTemp("", "allpairs-sample-")
	if err != nil {
		return autok.Choice{}, err
	}
	defer os.RemoveAll(dir)
	arena := blob.NewArena(dir, 4*mebibyte)
	defer arena.Close()

	// Without LargestItem a file is read whole, as the job will read it.
	measure, s, items := *k.AutoK.Measure, sample{files: j.files}, arena.NewWriter()
	measure.LargestItem = nil
	return autok.Choose(autok.Request{
		Kernel: k, Files: j.files, Output: j.options.Output, Overwrite: j.options.Overwrite,
		Measure: func(file int) (engine.Facts, error) {
			t, err := s.prepare(ctx, &measure, file, dir, items)
			if err != nil {
				return engine.Facts{}, context.Cause(ctx)
			}
			return measure.Describe(engine.Item{Label: j.files[file].Label, Blob: t.item})
		},
	})
}
