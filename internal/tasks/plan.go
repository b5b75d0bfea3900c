package tasks

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/zeebo/xxh3"

	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/stage"
)

// recipeOf hashes what an output depends on, besides its input.
func recipeOf(command string, preloaded stage.Hash) string {
	return fmt.Sprintf("%x", xxh3.HashString128(string(preloaded[:])+command).Bytes())
}

// plan decides which tasks are done, removes the outputs that are out of date,
// and claims those to come. A kill between any two steps loses nothing else.
func (s *mapState) plan(ctx context.Context, settings map[string]string, recipe string, unchanged []bool) (err error) {
	for _, name := range []string{record.FileName, tableFile, incomingDir} {
		if err := rank.RemoveAll(s.dir.path(name)); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(s.dir.path(incomingDir), 0o777); err != nil {
		return err
	}

	for _, name := range s.unclaimed {
		if _, err := s.folder.SetAside(name, ""); err != nil {
			return err
		}
	}

	var stale, entries []entry
	if s.folder.Discard {
		stale, s.past = slices.Collect(maps.Values(s.past)), nil
	}
	newlyLabelled := map[string]bool{} // by the input's path
	for i := range s.tasks {
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		t := &s.tasks[i]
		_, known := s.past[t.Label]
		if unchanged[i] && t.Done.Recipe == recipe && s.dir.hasOutputs(t.entry) {
			if t.file.IsRemote() && t.Done.Path != t.file.Path {
				s.moved = append(s.moved, movedURL{t.Name, t.Done.Path, t.file.Path})
			}
			t.stamp.Size = t.Done.Size // which a URL does not give
			t.last, t.Done.savedStamp, t.Done.Remote = t.Done.attemptInfo, t.stamp, t.file.Remote.Identity
			s.reused++
		} else if known {
			stale, t.Done = append(stale, t.entry), nil
		}
		if !known && !t.file.IsRemote() { // different URLs may have one path, and differ in the query
			newlyLabelled[t.file.Path] = true
		}
		entries = append(entries, t.entry)
		delete(s.past, t.Label)
	}
	// Inputs that this run leaves out keep their outputs. One whose label has
	// changed, to tell it from a new input, must not have them under both.
	for _, label := range slices.Sorted(maps.Keys(s.past)) {
		if e := s.past[label]; e.Done != nil && newlyLabelled[e.Done.Path] {
			stale = append(stale, e)
		} else {
			entries = append(entries, e)
		}
	}

	for _, e := range stale {
		if err := errors.Join(context.Cause(ctx), s.dir.removeOutputs(e)); err != nil {
			return err
		}
	}
	if s.ledger, err = createLedger(s.dir.path(ledgerFile), entries); err != nil {
		return err
	}
	return s.folder.Save(settings, tableFile, record.FileName)
}
