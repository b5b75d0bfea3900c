// Package folder guards an output folder: one job uses it at a time, its
// results belong to one set of settings, and only our own files are removed.
package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
)

const (
	manifestName    = "settings.json"
	manifestVersion = 1
	lockName        = ".lock"
)

type manifest struct {
	Version  int               `json:"allpairs_folder"`
	Settings map[string]string `json:"settings"`
	Files    []string          `json:"files"` // those that we may replace or remove
	Job      string            `json:"slurm_job,omitempty"`
}

// A Claim is what a job asks of a folder.
type Claim struct {
	// Settings returns the job's settings, given the saved ones, or a reason to
	// refuse the folder even with Overwrite.
	Settings func(saved map[string]string) (map[string]string, error)

	Overwrite bool
}

// A Folder is an output folder that this job has locked.
type Folder struct {
	Dir string

	// Discard says that the job must reuse nothing. It removes the old results
	// itself, once nothing more can be refused.
	Discard bool

	// Warning is set if the file system has no locks to keep a second job out.
	Warning string

	lock  *os.File
	saved manifest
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
		f.Warning = fmt.Sprintf("the file system of %s has no locks, so start no second job on it while this one runs", dir)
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
	if !c.Overwrite {
		return conflict
	}
	f.Discard = conflict != nil || !f.requeued()
	return nil
}

// WithoutOverwrite adds advice to the error of a job that had --overwrite, once
// all that its folder holds is the job's own work.
func WithoutOverwrite(err error) error {
	return exit.With(exit.Status(err), fmt.Errorf("%v\nTo keep the work that is saved, resume without --overwrite", err))
}

// Close unlocks the folder.
func (f *Folder) Close() { f.lock.Close() }

func (f *Folder) read() error {
	path := filepath.Join(f.Dir, manifestName)
	b, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case err != nil:
		return err
	case json.Unmarshal(b, &f.saved) != nil || f.saved.Version == 0:
		return fmt.Errorf("%s is damaged or not ours; move it away, or choose another folder with -o", path)
	case f.saved.Version > manifestVersion:
		return fmt.Errorf("%s was written by a newer allpairs; upgrade, or choose another folder with -o", path)
	}
	return nil
}

func (f *Folder) write() error {
	f.saved.Version = manifestVersion
	return record.WriteJSON(filepath.Join(f.Dir, manifestName), &f.saved)
}

// Settings returns the saved settings, or nil for a new folder.
func (f *Folder) Settings() map[string]string { return f.saved.Settings }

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

// Save records the settings of the folder's results, and that the named files
// in it are, or are about to be, ours.
func (f *Folder) Save(settings map[string]string, files ...string) error {
	owned := slices.Concat(f.saved.Files, files)
	slices.Sort(owned)
	owned = slices.Compact(owned)
	if maps.Equal(settings, f.saved.Settings) && slices.Equal(owned, f.saved.Files) && f.saved.Job == slurmJob() {
		return nil
	}
	f.saved.Settings, f.saved.Files, f.saved.Job = settings, owned, slurmJob()
	return f.write()
}

// Files lists the names that Save has claimed.
func (f *Folder) Files() []string {
	return slices.DeleteFunc(slices.Clone(f.saved.Files), func(name string) bool { return !filepath.IsLocal(name) })
}

// Disown drops the claim on all files but those given, once the rest are gone.
func (f *Folder) Disown(keep []string) error {
	before := len(f.saved.Files)
	f.saved.Files = slices.DeleteFunc(f.saved.Files, func(name string) bool { return !slices.Contains(keep, name) })
	if len(f.saved.Files) == before {
		return nil
	}
	return f.write()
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

// requeued reports whether the results in the folder are this very job's, from
// before Slurm restarted it. --overwrite was not meant to discard those.
func (f *Folder) requeued() bool {
	restarts, _ := strconv.Atoi(os.Getenv("SLURM_RESTART_COUNT"))
	return restarts > 0 && f.saved.Job == slurmJob()
}

func slurmJob() string { return os.Getenv("SLURM_JOB_ID") }
