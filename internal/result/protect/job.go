package protect

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"allpairs/internal/result/record"
	"allpairs/io/journal"
)

const (
	settingsFile = "settings.json"
	lockFile     = ".lock"
	ledgerFile   = ".tasks/ledger"
)

// A job is what the output folder of run or map says that it holds. Any of its
// files may be damaged or missing, and the rest still deserve protection.
type job struct {
	dir      string
	finished []string // the names of its results
	claimed  []string // those, and the ones that it has yet to write
	inputs   []string
	tasks    []string // the names of map's tasks that left a folder
}

// jobsHolding returns the jobs whose folders are, or hold, any of the absolute paths.
func jobsHolding(paths []string) (jobs []job) {
	seen := map[string]bool{}
	for _, dir := range paths {
		for ; !seen[dir]; dir = filepath.Dir(dir) {
			seen[dir] = true
			if j, ok := readJob(dir); ok {
				jobs = append(jobs, j)
			}
		}
	}
	return jobs
}

func readJob(dir string) (j job, ok bool) {
	j.dir = dir
	type settings struct {
		Version int      `json:"allpairs_folder"`
		Files   []string `json:"files"`
	}
	if s, err := readJSON[settings](dir, settingsFile); err == nil && s.Version > 0 {
		j.claimed, ok = s.Files, true
	}
	if run, err := readJSON[record.Run](dir, record.FileName); err == nil {
		j.finished = run.Outputs
		for _, in := range slices.Concat(run.Inputs, run.References) {
			j.inputs = append(j.inputs, in.Path)
		}
		for _, in := range run.Skipped {
			j.inputs = append(j.inputs, in.Path)
		}
		if run.Figure != nil {
			j.inputs = append(j.inputs, run.Figure.Metadata)
		}
		j.inputs = slices.Compact(j.inputs) // the records of a file share its path
		j.readCommand(run.Command)
	}
	j.readLedger()
	journals, _ := journal.List(dir)
	return j, ok || j.finished != nil || journals != nil
}

// readJSON never waits on a pipe that happens to have the name.
func readJSON[T any](dir, name string) (*T, error) {
	path := filepath.Join(dir, name)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, os.ErrNotExist
	}
	return record.ReadJSON[T](path)
}

// readCommand adds the inputs that only the command line names. The record does not
// say where it ran, so a relative path is tried from here and from each folder above the job.
func (j *job) readCommand(words []string) {
	for i, word := range words {
		flag, path, joined := strings.Cut(word, "=")
		if !slices.Contains([]string{"--list", "-list", "--preload", "-preload"}, flag) {
			continue
		}
		if !joined && i+1 < len(words) {
			path = words[i+1]
		}
		j.inputs = append(j.inputs, path)
		for dir := j.dir; !filepath.IsAbs(path) && dir != filepath.Dir(dir); {
			dir = filepath.Dir(dir)
			j.inputs = append(j.inputs, filepath.Join(dir, path))
		}
	}
}

// readLedger adds the tasks that map has finished; see docs/stored-formats.md.
func (j *job) readLedger() {
	text, _ := os.ReadFile(filepath.Join(j.dir, ledgerFile))
	for line := range bytes.Lines(text) {
		var task struct {
			Name string
			Done *struct {
				Path  string
				Files int
			}
		}
		if _, object, _ := bytes.Cut(line, []byte(" ")); json.Unmarshal(object, &task) == nil && task.Done != nil {
			j.finished, j.inputs = append(j.finished, task.Name+".out"), append(j.inputs, task.Done.Path)
			if task.Done.Files > 0 {
				j.tasks = append(j.tasks, task.Name)
			}
		}
	}
}

// needs says what the target is to the job, or returns "" if it is nothing.
func (j job) needs(t target) string {
	for _, name := range []string{settingsFile, record.FileName, lockFile, "journal", filepath.Dir(ledgerFile)} {
		if t.isAt(filepath.Join(j.dir, name)) {
			return "is where the job in " + j.dir + " saves its work"
		}
	}
	for _, name := range j.finished {
		// A result that the user deleted may be made again from another.
		if name != t.Replaces && t.replaces(filepath.Join(j.dir, name)) {
			return "is a job's own result"
		}
	}
	for _, name := range j.claimed {
		isFolder := filepath.Clean(name) != name // of one k, and a job of its own
		if name != t.Replaces && !isFolder && !slices.Contains(j.finished, name) && t.isAt(filepath.Join(j.dir, name)) {
			return "is a job's own result"
		}
	}
	if slices.ContainsFunc(j.tasks, func(name string) bool { return t.isFromTask(filepath.Join(j.dir, name)) }) {
		return "is a job's own result"
	}
	if slices.ContainsFunc(j.inputs, t.replaces) {
		return "is an input of the job in " + j.dir
	}
	return ""
}

// isFromTask says whether the target is a file that a task of map left in its folder.
// The ledger does not name them, but LABEL.out is written last, so a newer file is the user's.
func (t target) isFromTask(folder string) bool {
	if t.info == nil {
		return false
	}
	stdout, err := os.Stat(folder + ".out")
	return err == nil && !t.info.ModTime().After(stdout.ModTime()) && t.isAt(folder)
}
