package output

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/results/trees"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
)

// A widening turns the folder of a job with one k into that of a job with several,
// by moving its results into their sub-folder. The outer folder keeps its settings
// until all have moved, so the same command completes a move that was killed.
type widening struct{ outer, inner *lockedFolder }

// kernelWith returns the kernel, if any, whose results a folder with these settings holds.
func kernelWith(saved map[string]string, kernels []*engine.Kernel) *engine.Kernel {
	for _, k := range kernels {
		if maps.Equal(saved, k.Settings(saved[engine.KindSetting])) {
			return k
		}
	}
	return nil
}

func (w widening) do() error {
	kind := w.outer.Settings()[engine.KindSetting]
	if err := moveResults(w.outer, w.inner); err != nil {
		return err
	}
	subfolders := w.outer.claim.names
	return errors.Join(w.outer.Save(w.outer.claim.settings(kind), subfolders...), w.outer.Disown(subfolders), w.outer.SaveTreeHash(""))
}

// undo leaves a job that was refused with the folder as it was.
func (w widening) undo() error {
	if err := moveResults(w.inner, w.outer); err != nil {
		return err
	}
	err := w.inner.Forget()
	os.Remove(w.inner.Dir)
	return err
}

func moveResults(from, to *lockedFolder) (err error) {
	if from.journals, err = journal.List(from.Dir); err != nil {
		return err
	}
	var names []string
	for _, path := range slices.Concat(from.journals, trees.List(from.Dir)) {
		names = append(names, filepath.Join(filepath.Base(filepath.Dir(path)), filepath.Base(path)))
	}
	names = slices.DeleteFunc(append(from.owned(), names...), func(name string) bool { return !exists(from.Dir, name) })
	for _, name := range names {
		if exists(to.Dir, name) {
			return exit.Refuse(fmt.Errorf("%s is in the way of %s; move it, or choose another folder with -o", filepath.Join(to.Dir, name), filepath.Join(from.Dir, name)))
		}
	}

	if err := to.CopySettings(from.Folder); err != nil {
		return err
	}
	for _, name := range names {
		if err := os.MkdirAll(filepath.Dir(filepath.Join(to.Dir, name)), 0o777); err != nil {
			return err
		}
		// A name may be listed twice.
		if err := os.Rename(filepath.Join(from.Dir, name), filepath.Join(to.Dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	from.removeJournalFolder()
	from.journals = nil
	to.journals, err = journal.List(to.Dir)
	return err
}
