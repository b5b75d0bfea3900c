package results

import (
	"cmp"
	"context"
	"fmt"

	"allpairs/internal/engine"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/journal"
)

// Journals says where the results of a folder are.
type Journals struct {
	Dir     string   // the output folder, as an absolute path
	Run     string   // names the journals that this run writes
	Earlier []string // the paths of those that it may reuse, oldest first
}

// A scan is what a rank tells rank 0 of one journal. The tiles stay with the rank.
type scan struct {
	Files      []journal.File
	Damaged    int64 // bytes
	Unreadable string
}

// Open has the ranks verify the journals of earlier runs between them.
func Open(ctx context.Context, rt *rank.Runtime, b budget.Budget, j Journals) (*Store, error) {
	s := &Store{rt: rt, budget: b, writer: journal.NewWriter(j.Dir, j.Run, rt.Rank())}
	scans, err := rank.Spread(ctx, rt, record.Plan, j.Earlier, s.scan)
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

func (s *Store) scan(ctx context.Context, path string) (scan, error) {
	contents, err := journal.Scan(ctx, path)
	if ctx.Err() != nil || exit.HasStatus(err) {
		return scan{}, cmp.Or(context.Cause(ctx), err)
	}
	s.savedTiles = append(s.savedTiles, contents.Tiles...)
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
