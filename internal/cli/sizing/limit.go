package sizing

import (
	"fmt"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/io/input"
	"allpairs/spmd"
)

// CheckSizes returns the refusal that a job would meet for files past its kernel's size limit.
func CheckSizes(kernel spmd.Kernel, files []input.File) error {
	if _, tooLarge := withinLimit(kernel, files); tooLarge != nil {
		return fmt.Errorf("%s\n%s", badfiles.Describe(tooLarge), badfiles.RemoveOrSkip(len(tooLarge)))
	}
	return nil
}

// withinLimit separates the files that a job can use from those that are too large for its kernel.
func withinLimit(kernel spmd.Kernel, files []input.File) (usable []input.File, tooLarge []input.Problem) {
	checker, ok := kernel.(catalog.Checker)
	if !ok {
		return files, nil
	}
	for _, f := range files {
		if err := checker.CheckSize(f.Size); err != nil {
			tooLarge = append(tooLarge, input.Problem{Path: f.Path, Cause: err.Error()})
		} else {
			usable = append(usable, f)
		}
	}
	return usable, tooLarge
}
