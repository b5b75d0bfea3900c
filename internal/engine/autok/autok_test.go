package autok

import (
	"testing"

	"allpairs/internal/engine"
	"allpairs/io/input"
)

func TestOnlyAFewFilesAreRead(t *testing.T) {
	files := make([]input.File, 1024)
	for i := range files {
		files[i].Size = int64(i * 7 % len(files))
	}
	kernel := &engine.Kernel{Hints: engine.Hints{AutoK: &engine.AutoK{
		Suggest: func(median engine.Facts) (int, string, error) { return int(median.Residues), "", nil },
	}}}
	for kind, want := range map[string]struct{ reads, median int }{"DNA": {7, 512}, "": {63, 0}} {
		reads := 0
		choice, err := Choose(Request{Kernel: kernel, Files: files, Measure: func(file int) (engine.Facts, error) {
			reads++
			return engine.Facts{Kind: kind, Residues: files[file].Size}, nil
		}})
		if err != nil || reads != want.reads || choice.K != want.median || choice.Warning != (kind == "") {
			t.Errorf("files of kind %q: %d reads give %+v, %v", kind, reads, choice, err)
		}
	}
}
