package tasks

import (
	"fmt"
	"io"
	"time"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/result/folder"
	"allpairs/io/input"
)

// mapState is what rank 0 knows of the inputs and the output folder.
type mapState struct {
	dir     outputDir
	folder  *folder.Folder
	past    map[string]entry // the ledger of earlier runs, by label
	damaged bool             // whether that ledger has lost entries
	tasks   []task
	skipped []input.Problem

	// plan sets these.
	ledger *ledger
	reused int
}

// A task is one input, and how far it has come.
type task struct {
	entry
	file    input.File
	stamp   savedStamp // to store once the task is done
	last    attemptInfo
	failure string // why its last attempt failed, once it has no retries left
}

// open lists the inputs, locks the folder and names the outputs. It changes no result.
func (s *mapState) open(o Options, usesOut bool, log io.Writer) error {
	listed := time.Now()
	found, err := badfiles.Find(o.Inputs, o.SkipBad, badfiles.FixOrSkip, log)
	if s.dir, s.skipped = outputDir(o.Output), found.Problems; err != nil {
		return err
	}
	claim := folder.Claim{Overwrite: o.Overwrite, Settings: func(saved map[string]string) (map[string]string, error) {
		if saved != nil && saved["job"] != "map" {
			return nil, fmt.Errorf("%s holds the results of allpairs run; choose another folder with -o", o.Output)
		}
		return o.settings(), nil
	}}
	if s.folder, err = folder.Open(o.Output, claim); err != nil {
		return err
	}
	if s.folder.Warning != "" {
		fmt.Fprintln(log, "warning:", s.folder.Warning)
	}
	past, whole, err := readLedger(s.dir.path(ledgerFile))
	if err != nil {
		return err
	}
	s.past, s.damaged = past, !whole && s.folder.Settings() != nil

	kept := past
	if s.folder.Discard {
		kept = nil
	}
	s.tasks = newTasks(found.Files, listed, kept, usesOut)
	ours := claims{}.takeAll(past)
	if err := checkInputsAreNotOutputs(s.dir, s.tasks, ours); err != nil {
		return err
	}
	if s.damaged {
		// Any file in the way is taken for an output whose entry was lost.
		fmt.Fprintf(log, "warning: %s is damaged or missing; the tasks that it lost will run again\n", s.dir.path(ledgerFile))
		return nil
	}
	return checkOutputPathsAreFree(s.dir, s.tasks, ours)
}

// newTasks names the outputs of each file. A label in kept keeps its entry.
func newTasks(files []input.File, listed time.Time, kept map[string]entry, usesOut bool) []task {
	taken, tasks := newClaims().takeAll(kept), make([]task, len(files))
	for i, file := range files {
		e, known := kept[file.Label]
		if !known {
			e = taken.name(file.Label, usesOut)
		}
		e.Folder = e.Folder || usesOut
		tasks[i] = task{entry: e, file: file, stamp: savedStamp(change.StampOf(file).ToSave(listed))}
	}
	return tasks
}

func (s *mapState) close() {
	if s.ledger != nil {
		s.ledger.file.Close()
	}
	if s.folder != nil {
		s.folder.Close()
	}
}
