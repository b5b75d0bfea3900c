package sizing

import (
	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/io/input"
	"allpairs/spmd"
)

// Usable returns the files within a kernel's size limit. Unless the others may
// be skipped, it also returns the refusal that the job would meet for them.
func Usable(kernel spmd.Kernel, files []input.File, skipBad bool) ([]input.File, error) {
	checker, _ := kernel.(catalog.Checker)
	usable, tooLarge := catalog.WithinLimit(checker, files)
	if tooLarge != nil && !skipBad {
		return usable, badfiles.Refusal(tooLarge)
	}
	return usable, nil
}
