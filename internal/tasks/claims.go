package tasks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/internal/rank/shell"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
)

// What a job keeps in its output folder, besides run.json and settings.json.
const (
	tableFile   = "tasks.tsv"
	stateDir    = ".tasks"
	ledgerFile  = stateDir + "/ledger"
	incomingDir = stateDir + "/incoming" // outputs on their way into place
)

const stdoutSuffix = ".out"

// usableName reports whether name is a path inside the output folder that is
// neither hidden nor too long. Hidden names are ours.
func usableName(name string) bool {
	const nameMax, pathMax = 255, 1024
	return fs.ValidPath(name) && len(name) <= pathMax && !slices.ContainsFunc(strings.Split(name, "/"), func(part string) bool {
		return part[0] == '.' || len(part+stdoutSuffix) > nameMax
	})
}

// paths returns what an entry claims, relative to the output folder. The first
// is the one whose presence shows that the task is complete.
func (e entry) paths() []string {
	if e.Folder {
		return []string{e.Name + stdoutSuffix, e.Name}
	}
	return []string{e.Name + stdoutSuffix}
}

// claims keeps any two tasks from writing to one path, or one inside the other's.
type claims map[string]claim

type claim int

const (
	owned  claim = iota + 1 // by one task, or by the job
	parent                  // of any number of outputs
)

func newClaims() claims {
	return claims{tableFile: owned, record.FileName: owned, "settings.json": owned}
}

func (c claims) take(e entry) {
	for _, p := range e.paths() {
		c[p] = owned
	}
	for dir := path.Dir(e.Name); dir != "."; dir = path.Dir(dir) {
		c[dir] = parent
	}
}

func (c claims) takeAll(entries map[string]entry) claims {
	for _, e := range entries {
		c.take(e)
	}
	return c
}

func (c claims) allow(e entry) bool {
	if !usableName(e.Name) || slices.ContainsFunc(e.paths(), func(p string) bool { return c[p] != 0 }) {
		return false
	}
	for dir := path.Dir(e.Name); dir != "."; dir = path.Dir(dir) {
		if c[dir] == owned {
			return false
		}
	}
	return true
}

// name claims the outputs of a task: under its label if that can be done, and
// otherwise under a plain form of the label with a hash.
func (c claims) name(label string, folder bool) entry {
	e := entry{Label: label, Name: label, Folder: folder}
	for seed := uint64(0); !c.allow(e); seed++ {
		e.Name = fmt.Sprintf("%s-%08x", strings.TrimLeft(shell.PlainName(label), "."), uint32(xxh3.HashStringSeed(label, seed)))
		if e.Name[0] == '-' {
			e.Name = "_" + e.Name
		}
	}
	c.take(e)
	return e
}

// findInTheWay returns the paths of outputs at which there is something that is not known to be ours.
func findInTheWay(dir outputDir, tasks []task, ours claims) (found []string, err error) {
	// One listing spares the file server two look-ups for each task.
	listing, err := os.ReadDir(string(dir))
	if err != nil {
		return nil, err
	}
	present := map[string]bool{}
	for _, e := range listing {
		present[e.Name()] = true
	}
	paths := []string{tableFile, record.FileName}
	for _, t := range tasks {
		paths = append(paths, t.paths()...)
	}
	for _, p := range paths {
		if top, _, _ := strings.Cut(p, "/"); !present[top] || ours[p] != 0 {
			continue
		}
		if _, err := os.Lstat(dir.path(p)); !errors.Is(err, fs.ErrNotExist) {
			found = append(found, p)
		}
	}
	return found, nil
}

// checkInputsAreNotOutputs refuses to work on earlier outputs, which the job may remove.
func checkInputsAreNotOutputs(dir outputDir, tasks []task, ours claims) error {
	absolute, err := filepath.Abs(string(dir))
	if err != nil {
		return err
	}
	for _, t := range tasks {
		name, inside := strings.CutPrefix(t.file.Path, absolute+"/")
		for ; inside && name != "."; name = filepath.Dir(name) {
			if ours[name] == owned {
				return exit.Refuse(fmt.Errorf("%q is both an input and an earlier output in %s; choose another folder with -o", t.file.Path, dir))
			}
		}
	}
	return nil
}
