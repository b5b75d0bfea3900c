package tasks

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/zeebo/xxh3"

	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/rank/shell"
	"allpairs/internal/result/folder"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/stage"
	"allpairs/spmd/comm"
)

// A book is what rank 0 knows of the job.
type book struct {
	folder *folder.Folder
	ledger *ledger

	tasks   []task
	past    map[string]entry // from earlier runs, by label
	discard bool             // whether nothing of the past is to be kept
	damaged bool             // whether the ledger has lost some of it
	recipe  string
	skipped []record.Skipped
	reused  int
}

// A task is one input, and how far it has come.
type task struct {
	entry
	file    input.File
	effort  Effort
	failure string // why its last attempt failed, once it has none left
}

func (b *book) close() {
	if b.ledger != nil {
		b.ledger.file.Close()
	}
	if b.folder != nil {
		b.folder.Close()
	}
}

func (j *job) path(name string) string { return j.Output + "/" + name }

func (j *job) settings() map[string]string { return map[string]string{"job": "map", "exec": j.Command} }

// open lists the inputs, locks the folder and names the outputs. It changes no result.
func (j *job) open(context.Context) error {
	b := j.book
	files, err := j.list()
	if err != nil {
		return exit.Refuse(err)
	}
	claim := folder.Claim{Overwrite: j.Overwrite, Settings: func(saved map[string]string) (map[string]string, error) {
		if saved != nil && saved["job"] != "map" {
			return nil, fmt.Errorf("%s holds the results of allpairs run; choose another folder with -o", j.Output)
		}
		return j.settings(), nil
	}}
	if b.folder, err = folder.Open(j.Output, claim); err != nil {
		return err
	}
	if b.folder.Warning != "" {
		fmt.Fprintln(j.w.Log, "warning:", b.folder.Warning)
	}
	b.discard = b.folder.Discard

	var whole bool
	if b.past, whole, err = readLedger(j.path(ledgerFile)); err != nil {
		return err
	}
	j.nameOutputs(files)
	if err := j.checkInputsAreSafe(); err != nil {
		return err
	}
	if b.damaged = !whole && b.folder.Settings() != nil; b.damaged {
		// What is in the way now is what the ledger has forgotten.
		fmt.Fprintf(j.w.Log, "warning: %s is damaged or missing; the tasks that it lost will run again\n", j.path(ledgerFile))
		return nil
	}
	return j.checkWayIsClear()
}

func (j *job) list() ([]input.File, error) {
	listing, err := input.Find(j.Inputs)
	if err != nil {
		return nil, err
	}
	for _, warning := range listing.Warnings {
		fmt.Fprintln(j.w.Log, "warning:", warning)
	}
	for _, p := range listing.Problems {
		j.book.skipped = append(j.book.skipped, record.Skipped(p))
	}
	switch bad := badfiles.Describe(listing.Problems); {
	case len(listing.Problems) == 0 && len(listing.Files) == 0:
		return nil, errors.New("there are no files to work on")
	case len(listing.Problems) == 0:
	case len(listing.Files) == 0:
		return nil, fmt.Errorf("%s\nWithout them, there are no files to work on", bad)
	case !j.SkipBad:
		return nil, fmt.Errorf("%s\nMend them, or add --skip-bad to go on without", bad)
	default:
		fmt.Fprintln(j.w.Log, "warning: going on, though", bad)
	}
	return listing.Files, nil
}

// nameOutputs makes the tasks. A label keeps the name that it had before.
func (j *job) nameOutputs(files []input.File) {
	b, taken, usesOut := j.book, newClaims(), j.template.Uses("out")
	kept := b.past
	if b.discard {
		kept = nil
	}
	for _, e := range kept {
		taken.take(e)
	}
	b.tasks = make([]task, len(files))
	for i, file := range files {
		e, known := kept[file.Label]
		if !known {
			e = taken.name(file.Label, usesOut)
		}
		e.Folder = e.Folder || usesOut
		b.tasks[i] = task{entry: e, file: file}
	}
}

// checkWayIsClear refuses to put an output where the user has something else.
func (j *job) checkWayIsClear() error {
	ours := j.book.claimed()
	// One listing spares the file server two look-ups for each task.
	listing, err := os.ReadDir(j.Output)
	if err != nil {
		return err
	}
	present := map[string]bool{}
	for _, e := range listing {
		present[e.Name()] = true
	}
	var paths []string
	if len(ours) == 0 {
		paths = []string{tableFile, record.FileName}
	}
	for _, t := range j.book.tasks {
		paths = append(paths, t.paths()...)
	}
	for _, p := range paths {
		if top, _, _ := strings.Cut(p, "/"); !present[top] || ours[p] != 0 {
			continue
		}
		if _, err := os.Lstat(j.path(p)); !errors.Is(err, fs.ErrNotExist) {
			return exit.Refuse(fmt.Errorf("%q is in the way of an output, and this job did not make it; move it, or choose another folder with -o", j.path(p)))
		}
	}
	return nil
}

// checkInputsAreSafe refuses to work on earlier outputs, which the job may remove.
func (j *job) checkInputsAreSafe() error {
	if len(j.book.past) == 0 {
		return nil
	}
	dir, err := filepath.Abs(j.Output)
	if err != nil {
		return err
	}
	ours := j.book.claimed()
	for _, t := range j.book.tasks {
		name, inside := strings.CutPrefix(t.file.Path, dir+"/")
		for ; inside && name != "."; name = filepath.Dir(name) {
			if ours[name] == owned {
				return exit.Refuse(fmt.Errorf("%q is both an input and an earlier output in %s; choose another folder with -o", t.file.Path, j.Output))
			}
		}
	}
	return nil
}

// claimed returns the paths that earlier runs have claimed.
func (b *book) claimed() claims {
	ours := claims{}
	for _, e := range b.past {
		ours.take(e)
	}
	return ours
}

// A doubt is a finished task whose input has a new time or place, but the same size.
type doubt struct {
	Task int
	File input.File
	Hash string // as it is now
}

// recognise has all ranks hash the inputs in doubt, so that a file that was only
// touched, copied or moved keeps its outputs.
func (j *job) recognise(ctx context.Context) error {
	var doubts []doubt
	if j.book != nil {
		doubts = j.book.doubts()
	}
	doubts, err := comm.Share(j.w, 0, doubts)
	if err != nil || len(doubts) == 0 {
		return err
	}
	var mine []doubt
	err = j.phase(ctx, record.Plan, func(ctx context.Context) error {
		for i := j.w.Rank(); i < len(doubts) && ctx.Err() == nil; i += j.w.Size() {
			d := doubts[i]
			hash, err := stage.Copy(ctx, d.File, "", nil)
			if err != nil {
				return exit.Refuse(fmt.Errorf("%q: %w", d.File.Path, err))
			}
			d.Hash = hex.EncodeToString(hash[:])
			j.tally.BytesRead += d.File.Size
			mine = append(mine, d)
		}
		return context.Cause(ctx)
	})
	if err != nil {
		return err
	}
	answers, err := comm.Collect(j.w, 0, mine)
	for _, d := range slices.Concat(answers...) {
		if t := &j.book.tasks[d.Task]; d.Hash == t.Done.Hash {
			t.Done.stamp(t.file)
		}
	}
	return err
}

func (b *book) doubts() []doubt {
	var doubts []doubt
	for i, t := range b.tasks {
		if t.Done != nil && t.Done.Size == t.file.Size && !t.Done.describes(t.file) {
			doubts = append(doubts, doubt{Task: i, File: t.file})
		}
	}
	return doubts
}

func (c *completion) stamp(f input.File) {
	c.Path, c.Size, c.ModTime, c.ChangeTime = f.Path, f.Size, f.ModTime, f.ChangeTime
}

func (c *completion) describes(f input.File) bool {
	return c.Path == f.Path && c.Size == f.Size && c.ModTime == f.ModTime && c.ChangeTime == f.ChangeTime
}

func recipeOf(command string, preloaded stage.Hash) string {
	return fmt.Sprintf("%x", xxh3.HashString128(string(preloaded[:])+command).Bytes())
}

// plan decides which tasks are done, removes the outputs that are out of date,
// and claims those to come. A kill between any two steps loses nothing else.
func (j *job) plan(ctx context.Context, preloaded stage.Hash) error {
	b := j.book
	b.recipe = recipeOf(j.Command, preloaded)
	for _, name := range []string{record.FileName, tableFile, incomingDir} {
		if err := shell.RemoveAll(j.path(name)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(j.path(incomingDir), 0o777); err != nil {
		return err
	}

	var stale, entries []entry
	if b.discard {
		stale, b.past = slices.Collect(maps.Values(b.past)), nil
	}
	newcomers := map[string]bool{} // the paths of the inputs with new labels
	for i := range b.tasks {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		t := &b.tasks[i]
		if t.Done != nil && t.Done.Recipe == b.recipe && t.Done.describes(t.file) && j.stillThere(t.entry) {
			t.effort = t.Done.Effort
			b.reused++
		} else if _, claimed := b.past[t.Label]; claimed || b.damaged {
			stale, t.Done = append(stale, t.entry), nil
		}
		if _, known := b.past[t.Label]; !known {
			newcomers[t.file.Path] = true
		}
		entries = append(entries, t.entry)
		delete(b.past, t.Label)
	}
	// Inputs that this run leaves out keep their outputs. One whose label has
	// changed, to tell it from a new input, must not have them under both.
	for _, label := range slices.Sorted(maps.Keys(b.past)) {
		if e := b.past[label]; e.Done != nil && newcomers[e.Done.Path] {
			stale = append(stale, e)
		} else {
			entries = append(entries, e)
		}
	}

	for _, e := range stale {
		if err := errors.Join(context.Cause(ctx), j.withdraw(e)); err != nil {
			return err
		}
	}
	var err error
	if b.ledger, err = createLedger(j.path(ledgerFile), entries); err != nil {
		return err
	}
	return b.folder.Save(j.settings(), tableFile, record.FileName)
}
