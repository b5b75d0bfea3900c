// Package folder guards an output folder: one job uses it at a time, its
// results belong to one set of settings, and only our own files are removed.
package folder

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"allpairs/internal/sys/exit"
)

const lockName = ".lock"

// Several is the value of a setting for which the folder has sub-folders.
const Several = "several"

// IsVisible reports whether this host sees a folder that a job has opened on another.
func IsVisible(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, lockName))
	return err == nil
}

// A Claim is what a job asks of a folder.
type Claim struct {
	// Settings returns the job's settings, given the saved ones, or a reason to
	// refuse the folder even with Overwrite.
	Settings func(saved map[string]string) (map[string]string, error)

	Program   *Program // nil unless the job runs a command
	Overwrite bool
}

// A Folder is an output folder that this job has locked.
type Folder struct {
	Dir string

	// Discard says that the job must reuse nothing. It removes the old results
	// itself, once nothing more can be refused.
	Discard bool

	// Warnings are for the user, and do not stop the job.
	Warnings []string

	lock    *os.File
	saved   manifest
	program *Program // what Save will record
}

// Open creates and locks a folder, and refuses one whose results were made with
// other settings. It changes no result. The lock dies with the process.
func Open(dir string, c Claim) (*Folder, error) {
	f := &Folder{Dir: dir}
	err := os.MkdirAll(dir, 0o777)
	if err == nil {
		f.lock, err = os.OpenFile(filepath.Join(dir, lockName), os.O_RDWR|os.O_CREATE, 0o666)
	}
	if err != nil {
		return nil, exit.Refuse(fmt.Errorf("cannot write to the output folder: %w; choose another with -o", err))
	}
	switch err := lock(f.lock); {
	case errors.Is(err, errInUse):
		f.Close()
		return nil, exit.Refuse(fmt.Errorf("%s is in use by another job; wait for it to end, or choose another folder with -o", dir))
	case err != nil:
		f.Warnings = []string{fmt.Sprintf("the file system of %s has no locks, so start no second job on it while this one runs", dir)}
	}
	if err = f.read(); err == nil {
		err = f.checkClaim(c)
	}
	if err != nil {
		f.Close()
		return nil, exit.Refuse(err)
	}
	return f, nil
}

// checkClaim refuses a claim, or decides whether the saved results are kept.
func (f *Folder) checkClaim(c Claim) error {
	settings, err := c.Settings(f.saved.Settings)
	if err != nil {
		return err
	}
	conflict := f.Check(settings)
	if conflict != nil && !c.Overwrite {
		return conflict
	}
	f.Discard = c.Overwrite && (conflict != nil || !f.requeued())
	return f.checkProgram(c.Program)
}

// WithoutOverwrite adds advice to the error of a job that had --overwrite, once
// all that its folder holds is the job's own work.
func WithoutOverwrite(err error) error {
	return exit.With(exit.Status(err), fmt.Errorf("%v\nTo keep the work that is saved, resume without --overwrite", err))
}

// Close unlocks the folder.
func (f *Folder) Close() { f.lock.Close() }

// Check refuses settings that differ from the saved ones.
func (f *Folder) Check(settings map[string]string) error {
	if f.saved.Settings == nil {
		return nil
	}
	both := maps.Clone(f.saved.Settings)
	maps.Copy(both, settings)
	var differences []string
	for _, name := range slices.Sorted(maps.Keys(both)) {
		// Compared as runes, because JSON replaces bytes that are not UTF-8.
		if was, now := f.saved.Settings[name], settings[name]; !slices.Equal([]rune(was), []rune(now)) {
			differences = append(differences, fmt.Sprintf("\n  %s was %s and is now %s", name, show(was), show(now)))
		}
	}
	if differences == nil {
		return nil
	}
	if slices.Contains(slices.Collect(maps.Values(f.saved.Settings)), Several) {
		differences = append(differences, "\nTo resume just one of the several, give its sub-folder with -o")
	}
	return exit.Refuse(fmt.Errorf("%s holds results made with other settings:%s\nChoose another folder with -o, or add --overwrite to discard them",
		f.Dir, strings.Join(differences, "")))
}

func show(value string) string {
	switch {
	case value == "":
		return "not set"
	case strings.ContainsAny(value, " \t\r\n"):
		return strconv.Quote(value)
	}
	return value
}

// Forget removes the folder's settings and lock, for a folder that is given up.
func (f *Folder) Forget() error {
	return errors.Join(f.Remove(manifestName), f.Remove(lockName))
}

// Remove deletes one file of the folder, if it is there.
func (f *Folder) Remove(name string) error {
	if err := os.Remove(filepath.Join(f.Dir, name)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// SetAside renames the file or folder stem+extension to one that is not ours, such
// as tree.earlier.nwk or tree.earlier2.nwk, and returns that name.
func (f *Folder) SetAside(stem, extension string) (name string, err error) {
	name = stem + ".earlier" + extension
	for n := 2; ; n++ {
		if _, err := os.Lstat(filepath.Join(f.Dir, name)); err != nil {
			return name, os.Rename(filepath.Join(f.Dir, stem+extension), filepath.Join(f.Dir, name))
		}
		name = stem + ".earlier" + strconv.Itoa(n) + extension
	}
}

// requeued reports whether the results in the folder are this very job's, from
// before Slurm restarted it. --overwrite was not meant to discard those.
func (f *Folder) requeued() bool {
	restarts, _ := strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT"))
	return restarts > 0 && f.saved.Job == slurmJob()
}

func slurmJob() string { return os.Getenv("SLURM_JOB_ID") }
