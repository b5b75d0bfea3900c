package sizing

import (
	"context"
	"os"

	"allpairs/internal/engine"
	"allpairs/internal/engine/autok"
	"allpairs/internal/engine/blob"
)

// chooseK returns the kernel that a job with -k auto will run with.
func (j *Job) chooseK(ctx context.Context, auto *engine.Kernel) *engine.Kernel {
	choice, err := j.findK(ctx, auto)
	chosen := auto
	if err == nil && choice.K != 0 {
		chosen, err = auto.AutoK.With(choice.K)
	}
	if err != nil {
		j.Notes = append(j.Notes, "the estimate is for the default k, because -k auto failed: "+err.Error())
		return auto
	}
	if choice.K == 0 && j.hasDownloads() {
		choice.Reason = "the estimate is for the default k, because -k auto has to download files to choose one"
	}
	j.Notes = append(j.Notes, choice.Reason)
	return chosen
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
	measure, items := *k.AutoK.Measure, arena.NewWriter()
	measure.LargestItem = nil
	return autok.Choose(autok.Request{
		Kernel: k, Files: j.files, Output: j.options.Output, Overwrite: j.options.Overwrite,
		Measure: func(file int) (engine.Facts, error) {
			if j.files[file].IsRemote() {
				return engine.Facts{}, nil
			}
			files, err := sample{files: j.files, chosen: []int{file}}.withRecordsAsFiles(ctx, dir)
			if err != nil {
				return engine.Facts{}, context.Cause(ctx)
			}
			t, err := sample{files: files}.prepare(ctx, &measure, file, dir, items)
			if err != nil {
				return engine.Facts{}, context.Cause(ctx)
			}
			return measure.Describe(engine.Item{Label: j.files[file].Label, Blob: t.item})
		},
	})
}
