package output

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/engine"
	"allpairs/internal/engine/results/trees"
	"allpairs/internal/result/folder"
	"allpairs/internal/result/record"
	"allpairs/internal/result/report"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/journal"
)

// A claim is what a job wants of one folder.
type claim struct {
	settings  func(kind string) map[string]string // they depend on the kind of the files
	names     []string                            // what it will write; a sub-folder's name ends in a slash
	ifFailed  []string                            // what it will write if pairs fail
	overwrite bool
	program   *folder.Program
	widens    []*engine.Kernel // the folder may hold the results of any one of these instead
	note      func(string)
}

// A lockedFolder has run's rules for what may be replaced and removed. Nothing
// in it changes until takeOver.
type lockedFolder struct {
	*folder.Folder
	claim     claim
	journals  []string
	discard   bool     // it has results, and they are to go
	unclaimed []string // files in the way that a job may have written, had it not lost settings.json
}

func lockFolder(dir string, c claim) (*lockedFolder, error) {
	locked, err := folder.Open(dir, folder.Claim{Overwrite: c.overwrite, Program: c.program, Settings: func(saved map[string]string) (map[string]string, error) {
		if kernelWith(saved, c.widens) != nil {
			return saved, nil
		}
		return c.settings(saved[engine.KindSetting]), nil
	}})
	if err != nil {
		return nil, err
	}
	f := &lockedFolder{Folder: locked, claim: c}
	if f.journals, err = journal.List(dir); err != nil {
		f.Close()
		return nil, err
	}
	f.discard = f.Discard && (f.Settings() != nil || f.journals != nil)
	return f, nil
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}

func (f *lockedFolder) checkNothingInTheWay() error {
	for _, name := range slices.Concat(f.claim.names, f.claim.ifFailed) {
		path := filepath.Join(f.Dir, name)
		switch info, err := os.Lstat(path); {
		case err != nil || info.IsDir() || slices.Contains(f.owned(), name):
		case f.Settings() == nil && f.journals != nil:
			f.unclaimed = append(f.unclaimed, name)
		default:
			return exit.Refuse(fmt.Errorf("%s is there already, and nothing shows that allpairs wrote it; move it, or choose another folder with -o", path))
		}
	}
	return nil
}

// owned lists our files in the folder, run.json first.
func (f *lockedFolder) owned() []string {
	files := f.Files()
	if slices.Contains(files, record.FileName) {
		files = append([]string{record.FileName}, files...)
	}
	// The report command may have added a page since the last job.
	if report.Wrote(filepath.Join(f.Dir, report.FileName)) {
		files = append(files, report.FileName)
	}
	return files
}

func (f *lockedFolder) reusableJournals() []string {
	if f.discard {
		return nil
	}
	return f.journals
}

// takeOver records the job's settings. Only now does --overwrite remove anything.
func (f *lockedFolder) takeOver(kind string) error {
	for _, name := range f.unclaimed {
		if err := f.setAside(name, "without settings.json nothing shows that allpairs wrote it"); err != nil {
			return err
		}
	}
	settings := f.claim.settings(kind)
	if f.discard {
		if err := f.empty(); err != nil {
			return err
		}
	} else if err := f.Check(settings); err != nil && !f.claim.overwrite {
		return err
	}
	for _, name := range f.Files() {
		outfile.Sweep(filepath.Join(f.Dir, name))
	}
	return f.Save(settings, f.claim.names...)
}

// empty removes all of our own files, but not the sub-folders that the job uses.
func (f *lockedFolder) empty() error {
	if err := f.removeOutputs(nil); err != nil {
		return err
	}
	for _, path := range slices.Concat(f.journals, trees.List(f.Dir)) {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	for _, name := range f.Files() {
		if strings.HasSuffix(name, "/") && !slices.Contains(f.claim.names, name) {
			if err := removeSubfolder(filepath.Join(f.Dir, name), f.claim.note); err != nil {
				return err
			}
		}
	}
	return f.Disown(f.claim.names)
}

// removeSubfolder removes a sub-folder of ours, unless the user has put files in it.
func removeSubfolder(dir string, note func(string)) error {
	f, err := lockFolder(dir, claim{settings: func(string) map[string]string { return nil }, overwrite: true, note: note})
	if err != nil {
		return err
	}
	defer f.Close()
	if err := errors.Join(f.empty(), f.Forget()); err != nil {
		return err
	}
	f.removeJournalFolder()
	os.Remove(dir)
	return nil
}

// removeJournalFolder removes the folder that held the journals, if it is empty.
func (f *lockedFolder) removeJournalFolder() {
	if f.journals != nil {
		os.Remove(filepath.Dir(f.journals[0]))
	}
}

// removeOutputs removes the outputs of earlier jobs, except those that stay or
// are about to be replaced in one step.
func (f *lockedFolder) removeOutputs(except []string) error {
	if !slices.Contains(except, treeFile) && f.hasEditedTree() {
		if err := f.setEditedTreeAside(); err != nil {
			return err
		}
	}
	for _, name := range f.owned() {
		if !strings.HasSuffix(name, "/") && !slices.Contains(except, name) {
			if err := f.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}
