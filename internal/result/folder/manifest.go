package folder

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"allpairs/internal/result/record"
)

const (
	manifestName    = "settings.json"
	manifestVersion = 1
)

type manifest struct {
	Version  int               `json:"allpairs_folder"`
	Settings map[string]string `json:"settings"`
	Files    []string          `json:"files"` // those that we may replace or remove
	Job      string            `json:"slurm_job,omitempty"`
	TreeHash string            `json:"tree_xxh3,omitempty"`
	Program  *Program          `json:"command,omitempty"`
}

func (f *Folder) read() error {
	path := filepath.Join(f.Dir, manifestName)
	b, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		f.saved = recoverManifest(f.Dir)
	case err != nil:
		return err
	case json.Unmarshal(b, &f.saved) != nil || f.saved.Version == 0:
		return fmt.Errorf("%s is damaged or not ours; move it away, and the job will resume without it, or choose another folder with -o", path)
	case f.saved.Version > manifestVersion:
		return fmt.Errorf("%s was written by a newer allpairs; upgrade, or choose another folder with -o", path)
	}
	return nil
}

// recoverManifest takes what a finished job's run.json says of its settings and outputs.
func recoverManifest(dir string) manifest {
	type outline struct {
		Version  string
		Settings map[string]string
		Outputs  []string
	}
	run, err := record.ReadJSON[outline](filepath.Join(dir, record.FileName))
	if err != nil || run.Version == "" || run.Settings["kernel"] == "" && run.Settings["job"] == "" {
		return manifest{}
	}
	return manifest{Settings: run.Settings, Files: append(run.Outputs, record.FileName)}
}

// update changes the manifest, and writes it if it then differs from the file.
func (f *Folder) update(change func(*manifest)) error {
	m := f.saved
	m.Files = slices.Clone(m.Files)
	change(&m)
	if m.Version = manifestVersion; reflect.DeepEqual(m, f.saved) {
		return nil
	}
	f.saved = m
	return record.WriteJSON(filepath.Join(f.Dir, manifestName), &m)
}

// Settings returns the saved settings, or nil for a new folder.
func (f *Folder) Settings() map[string]string { return f.saved.Settings }

// SavedSettings is Settings for a folder that is not open. It is nil too if they
// cannot be read, which Open will explain.
func SavedSettings(dir string) map[string]string {
	f := Folder{Dir: dir}
	if f.read() != nil {
		return nil
	}
	return f.Settings()
}

// Save records the settings of the folder's results, and that the named files
// in it are, or are about to be, ours.
func (f *Folder) Save(settings map[string]string, files ...string) error {
	return f.update(func(m *manifest) {
		m.Settings, m.Job, m.Program = settings, slurmJob(), f.program
		m.Files = slices.Compact(slices.Sorted(slices.Values(append(m.Files, files...))))
	})
}

// CopySettings gives the folder another's settings and claims, as its results are to move here.
func (f *Folder) CopySettings(from *Folder) error {
	return f.update(func(m *manifest) { *m = from.saved })
}

// Files lists the names that Save has claimed.
func (f *Folder) Files() []string {
	return slices.DeleteFunc(slices.Clone(f.saved.Files), func(name string) bool { return !filepath.IsLocal(name) })
}

// Disown drops the claim on all files but those given, once the rest are gone.
func (f *Folder) Disown(keep []string) error {
	if f.saved.Files == nil {
		return nil
	}
	return f.update(func(m *manifest) {
		m.Files = slices.DeleteFunc(m.Files, func(name string) bool { return !slices.Contains(keep, name) })
	})
}

// TreeHash returns the hash of the tree that the last job made, or "" if none was saved.
func (f *Folder) TreeHash() string { return f.saved.TreeHash }

// SaveTreeHash records the hash of a job's tree, by which a later job sees that the user has changed it.
func (f *Folder) SaveTreeHash(hash string) error {
	return f.update(func(m *manifest) { m.TreeHash = hash })
}
