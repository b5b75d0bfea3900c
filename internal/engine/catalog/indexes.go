package catalog

import (
	"fmt"
	"iter"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/inputs/index"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// HasIndexed reports whether any of the files comes from an index.
func (c Catalog) HasIndexed() bool {
	return slices.ContainsFunc(c.Files, func(f File) bool { return f.Source().IsIndexed() })
}

// CheckIndexes refuses kernels that would not make the very vectors that the files'
// indexes have. Every rank must check its own, which came from its view of an index.
func CheckIndexes(files iter.Seq[input.File], kernels ...*engine.Kernel) error {
	checked := map[string]bool{}
	for f := range files {
		if dir := f.Indexed.Dir; f.IsIndexed() && !checked[dir] {
			if err := checkIndex(dir, kernels); err != nil {
				return err
			}
			checked[dir] = true
		}
	}
	return nil
}

func checkIndex(dir string, kernels []*engine.Kernel) error {
	settings, err := index.ReadSettings(dir)
	if err != nil {
		return fmt.Errorf("%v; every node must be able to read the index", err)
	}
	for _, k := range kernels {
		if conflicts := settings.Conflicts(k.Settings(settings.Kind())); conflicts != "" {
			return exit.Refuse(fmt.Errorf("the index %s was made with other settings:%s\nLeave out those flags, or give the original files instead", dir, conflicts))
		}
		if k.Replicates != nil {
			return exit.Refuse(fmt.Errorf("resampling needs the sequences, and the index %s has only their vectors; give the original files instead", dir))
		}
	}
	return nil
}
