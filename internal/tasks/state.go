package tasks

import (
	"fmt"
	"io"
	"os"
	"time"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/folder"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// mapState is what rank 0 knows of the inputs and the output folder.
type mapState struct {
	dir       outputDir
	folder    *folder.Folder
	past      map[string]entry // the ledger of earlier runs, by label
	unclaimed []string         // paths in the way of outputs, whose entries that ledger may have lost
	tasks     []task
	skipped   []input.Problem

	// plan sets these.
	ledger *ledger
	reused int
	moved  []movedURL
}

// A task is one input, and how far it has come.
type task struct {
	entry
	file    input.File
	stamp   savedStamp // to store once the task is done
	hash    string     // of the first download that this run used
	last    attemptInfo
	failure string // why its last attempt failed, once it has no retries left
}

// open lists the inputs, locks the folder and names the outputs. It changes no result.
func (s *mapState) open(o Options, command *shell.Template, log io.Writer) error {
	listed := time.Now()
	found, err := badfiles.Find(o.Request(), o.SkipBad, badfiles.FixOrSkip, log)
	if s.dir, s.skipped = outputDir(o.Output), found.Problems; err != nil {
		return err
	}
	claim := folder.Claim{Overwrite: o.Overwrite, Settings: func(saved map[string]string) (map[string]string, error) {
		if saved != nil && saved["job"] != "map" {
			return nil, fmt.Errorf("%s holds the results of allpairs run; choose another folder with -o", o.Output)
		}
		return o.settings(), nil
	}}
	if command.Uses("cwd") {
		claim.Program = folder.FindProgram(command.PathsUnder("cwd"))
	}
	if s.folder, err = folder.Open(o.Output, claim); err != nil {
		return err
	}
	for _, warning := range s.folder.Warnings {
		fmt.Fprintln(log, "warning:", warning)
	}
	past, whole, err := readLedger(s.dir.path(ledgerFile))
	if err != nil {
		return err
	}
	s.past = past

	kept := past
	if s.folder.Discard {
		kept = nil
	}
	s.tasks = newTasks(found.Files, listed, kept, command.Uses("out"))
	ours := claims{}.takeAll(past)
	if err := checkInputsAreNotOutputs(s.dir, s.tasks, ours); err != nil {
		return err
	}
	if len(past) > 0 || s.folder.Settings() != nil {
		ours[tableFile], ours[record.FileName] = owned, owned
	}
	if s.unclaimed, err = findInTheWay(s.dir, s.tasks, ours); err != nil || s.unclaimed == nil {
		return err
	}
	first := s.dir.path(s.unclaimed[0])
	if _, err := os.Lstat(s.dir.path(ledgerFile)); err == nil && !whole {
		fmt.Fprintf(log, "warning: %s is damaged, so the tasks that it lost will run again. What may be their outputs, such as %q, will get .earlier added to its name\n", s.dir.path(ledgerFile), first)
		return nil
	} else if !whole && s.folder.Settings() != nil {
		return exit.Refuse(fmt.Errorf("%s is missing, so nothing shows that this job made %q, which is in the way of an output\nIf this folder is a copy, copy %s as well. Otherwise move the outputs away, or choose another folder with -o",
			s.dir.path(ledgerFile), first, stateDir))
	}
	return exit.Refuse(fmt.Errorf("%q is in the way of an output, and this job did not make it; move it, or choose another folder with -o", first))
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
