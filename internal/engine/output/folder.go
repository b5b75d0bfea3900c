// Package output is rank 0's side of a job: the output folder and all that is
// written in it, bar the journals.
//
// An earlier job's outputs stay until the new matrix is complete. The run
// record goes first and comes last, so a folder that has one is whole.
package output

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/result/folder"
	"allpairs/internal/result/record"
	"allpairs/internal/result/report"
	"allpairs/internal/sys/exit"
	"allpairs/internal/sys/outfile"
	"allpairs/io/journal"
)

// KindSetting is the setting that holds the kind of a job's files.
const KindSetting = "input"

// A Claim is what a job wants of a folder.
type Claim struct {
	// Settings gives the job's settings, which depend on the kind of its files.
	Settings func(kind string) map[string]string

	Names     []string // what it will write; a sub-folder's name ends in a slash
	Spare     []string // what it will write if pairs fail
	Overwrite bool
}

// A Folder is locked for a job, and unchanged until Admit.
type Folder struct {
	*folder.Folder
	Claim
	Discard bool // whether the results in it are to be thrown away

	journals []string
}

// Open locks a folder, and refuses at once if it holds another job's results.
func Open(dir string, c Claim) (*Folder, error) {
	locked, err := folder.Open(dir, folder.Claim{Overwrite: c.Overwrite, Settings: func(saved map[string]string) (map[string]string, error) {
		return c.Settings(saved[KindSetting]), nil
	}})
	if err != nil {
		return nil, err
	}
	f := &Folder{Folder: locked, Claim: c}
	if f.journals, err = journal.List(dir); err == nil {
		err = f.inspect()
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}

func (f *Folder) inspect() error {
	f.Discard = f.Folder.Discard && (f.Folder.Settings() != nil || f.journals != nil)
	for _, name := range slices.Concat(f.Names, f.Spare) {
		path := filepath.Join(f.Dir, name)
		if info, err := os.Lstat(path); err == nil && !info.IsDir() && !slices.Contains(f.owned(), name) {
			return exit.Refuse(fmt.Errorf("%s is there already, and no run of allpairs wrote it; move it, or choose another folder with -o", path))
		}
	}
	return nil
}

// owned lists our files in the folder, the run record first.
func (f *Folder) owned() []string {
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

// Journals lists the journals whose results the job may reuse.
func (f *Folder) Journals() []string {
	if f.Discard {
		return nil
	}
	return f.journals
}

// Admit makes the folder the job's, once its inputs have proved good. Only now
// does --overwrite remove anything.
func (f *Folder) Admit(kind string) error {
	settings := f.Claim.Settings(kind)
	if f.Discard {
		if err := f.empty(); err != nil {
			return err
		}
		f.Discard = false
	} else if err := f.Check(settings); err != nil && !f.Overwrite {
		return err
	}
	for _, name := range f.Files() {
		outfile.Sweep(filepath.Join(f.Dir, name))
	}
	return f.Save(settings, f.Names...)
}

// empty removes all of our own files, but not the sub-folders that the job uses.
func (f *Folder) empty() error {
	if err := f.Retire(nil); err != nil {
		return err
	}
	for _, path := range f.journals {
		if err := os.Remove(path); err != nil {
			return err
		}
	}
	for _, name := range f.Files() {
		if strings.HasSuffix(name, "/") && !slices.Contains(f.Names, name) {
			if err := abolish(filepath.Join(f.Dir, name)); err != nil {
				return err
			}
		}
	}
	f.journals = nil
	return f.Disown(f.Names)
}

// abolish removes a sub-folder of ours, unless the user has put files in it.
func abolish(dir string) error {
	f, err := Open(dir, Claim{Settings: func(string) map[string]string { return nil }, Overwrite: true})
	if err != nil {
		return err
	}
	defer f.Close()
	journals := f.journals
	if err := errors.Join(f.empty(), f.Forget()); err != nil {
		return err
	}
	if journals != nil {
		os.Remove(filepath.Dir(journals[0]))
	}
	os.Remove(dir)
	return nil
}

// Retire removes the outputs of earlier jobs, except those that are about to
// be replaced in one step.
func (f *Folder) Retire(replaced []string) error {
	for _, name := range f.owned() {
		if !strings.HasSuffix(name, "/") && !slices.Contains(replaced, name) {
			if err := f.Remove(name); err != nil {
				return err
			}
		}
	}
	return nil
}
