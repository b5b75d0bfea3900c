package results

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"strings"

	"allpairs/internal/engine"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
	"allpairs/io/matrix"
)

// Journals says where the results of a folder are.
type Journals struct {
	Dir     string   // the output folder, as an absolute path
	Run     string   // names the journals that this run writes
	Earlier []string // the paths of those that it may reuse, oldest first

	// Only says which pairs this run saves. It is nil for a full matrix.
	Only *matrix.Closest
}

// A scan is what a rank tells rank 0 of one journal. The tiles stay with the rank.
type scan struct {
	Files      []journal.File
	Damaged    int64 // bytes
	Unreadable string
}

// Open has the ranks verify the journals of earlier runs between them.
func Open(ctx context.Context, rt *rank.Runtime, b budget.Budget, j Journals) (*Store, error) {
	s := &Store{rt: rt, budget: b, journals: j, writer: journal.NewWriter(j.Dir, j.Run, rt.Rank())}
	runs := map[string]int{}
	for _, path := range j.Earlier {
		if _, ok := runs[runOf(path)]; !ok {
			runs[runOf(path)] = len(runs)
		}
	}
	if j.Only != nil {
		s.sparse = &sparseWriter{only: *j.Only, journal: s.writer, run: len(runs)}
	}
	scans, err := rank.Spread(ctx, rt, record.Plan, j.Earlier, func(ctx context.Context, path string) (scan, error) {
		return s.scan(ctx, path, runs[runOf(path)])
	})
	var damaged int64
	for _, found := range scans {
		s.savedFiles, damaged = append(s.savedFiles, found.Files...), damaged+found.Damaged
		if found.Unreadable != "" {
			rt.Note(found.Unreadable + "; what could not be read will be computed again")
		}
	}
	if damaged > 0 {
		rt.Note(fmt.Sprintf("skipped %s of torn or damaged journal; any pairs that are missing will be computed again", budget.Text(damaged)))
	}
	return s, err
}

// runOf returns what the names of one run's journals share: all but the rank.
func runOf(path string) string {
	run, _, _ := strings.Cut(filepath.Base(path), "-")
	return run
}

func (s *Store) scan(ctx context.Context, path string, run int) (scan, error) {
	contents, err := journal.Scan(ctx, path)
	if ctx.Err() != nil || exit.HasStatus(err) {
		return scan{}, cmp.Or(context.Cause(ctx), err)
	}
	s.savedTiles = append(s.savedTiles, contents.Tiles...)
	for _, e := range contents.Sparse {
		s.savedSparse = append(s.savedSparse, sparseEntry{e, run})
	}
	found := scan{Files: contents.Files, Damaged: contents.Damaged}
	if err != nil {
		found.Unreadable = err.Error()
	}
	return found, nil
}

// TakeFiles returns, on rank 0, the files that earlier runs recorded under a
// kernel's settings, oldest first. The store forgets them, to free the memory.
func (s *Store) TakeFiles(k *engine.Kernel) (files []journal.File) {
	series := map[string]journal.Series{} // by kind
	for _, f := range s.savedFiles {
		if _, ok := series[f.Kind]; !ok {
			series[f.Kind] = k.Series(f.Kind)
		}
		if f.Series == series[f.Kind] && (k.Accepts == nil || k.Accepts(f.Records, f.Letters)) {
			files = append(files, f)
		}
	}
	s.savedFiles = nil
	return files
}
