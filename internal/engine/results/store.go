// Package results keeps the values of one output folder in its journals. A
// Store says which pairs are missing, saves new values as they come, and gathers
// the matrix. The matrix is always read back from the journals, so a fresh run
// and a resumed one take the same path. A sparse job's store saves and gathers only
// the closest pairs, as package sparse picks them.
package results

import (
	"cmp"
	"sync"
	"sync/atomic"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/io/journal"
)

// A Store is one rank's share of the results: the journal that it writes, and
// the earlier journals that it has verified. Put, Fail, Flush and Sync may be
// called from any goroutine. The methods that take a kernel and a catalog, and Rows, are collective.
type Store struct {
	rt     *rank.Runtime
	budget budget.Budget

	journals    Journals
	writer      *journal.Writer
	sparse      *sparseWriter // nil if all values are kept
	savedTiles  []journal.Entry
	savedSparse []sparseEntry
	savedFiles  []journal.File // on rank 0, from all ranks' journals

	computed atomic.Int64
	reused   int64 // on rank 0, for the whole job

	mu       sync.Mutex
	failures []Failure // by the files' numbers, which outlast their positions
	unlisted int64     // failures beyond mostListed
}

// PutFiles records which files some IDs stand for. Every rank passes the same
// ones. Values mean nothing without these records, so they are written twice,
// by two ranks if there are two.
func (s *Store) PutFiles(files []journal.File) error {
	for _, writer := range []int{0, s.rt.Size() - 1} {
		if writer == s.rt.Rank() {
			if err := s.writer.AddFiles(files); err != nil {
				return err
			}
		}
	}
	return nil
}

// Put saves the values of a tile that Missing asked for or, in a sparse job, the closest of them.
func (s *Store) Put(tile journal.Tile, values []float64) error {
	s.computed.Add(int64(len(values)))
	if s.sparse != nil {
		return s.sparse.put(tile, values)
	}
	return s.writer.AddTile(tile, values)
}

// Flush writes the buffered values, so that they outlive this process.
func (s *Store) Flush() error {
	selected := s.sparse.flush()
	_, err := s.writer.Flush()
	return cmp.Or(selected, err)
}

// Sync waits until the values are on disk.
func (s *Store) Sync() error { return cmp.Or(s.sparse.flush(), s.writer.Sync()) }

// Close flushes and closes this rank's journal.
func (s *Store) Close() error { return cmp.Or(s.sparse.flush(), s.writer.Close()) }

// Computed is how many values this rank has saved in this run.
func (s *Store) Computed() int64 { return s.computed.Load() }

// Reused is, on rank 0, how many of the wanted values Missing has found saved.
func (s *Store) Reused() int64 { return s.reused }

// positions finds files by their IDs.
func positions(files []catalog.File) map[journal.ID]int32 {
	position := make(map[journal.ID]int32, len(files))
	for i, f := range files {
		position[f.ID] = int32(i)
	}
	return position
}
