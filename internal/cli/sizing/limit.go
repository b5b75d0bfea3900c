package sizing

import (
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/io/input"
	"allpairs/spmd"
)

// Usable returns the files within a kernel's size limit. Unless the others may
// be skipped, it also returns the refusal that the job would meet for them. It refuses
// a kernel that conflicts with an index among the files.
func Usable(kernel spmd.Kernel, files []input.File, skipBad bool) ([]input.File, error) {
	if err := catalog.CheckIndexes(slices.Values(files), engine.Adapt(kernel)); err != nil {
		return files, err
	}
	checker, _ := kernel.(catalog.Checker)
	usable, tooLarge := catalog.WithinLimit(checker, files)
	if tooLarge != nil && !skipBad {
		return usable, badfiles.Refusal(tooLarge)
	}
	return usable, nil
}
