package results

import (
	"slices"

	"allpairs/io/journal"
)

// A sparseEntry is a sparse record, and the run that wrote it, counted from the oldest.
type sparseEntry struct {
	journal.Entry
	run int
}

// saved is what one rank has of a series, from earlier runs and perhaps from this one.
type saved struct {
	tiles  []journal.Entry
	sparse []sparseEntry
}

func (s *Store) savedEarlier(series journal.Series) saved {
	return saved{slices.Clone(s.savedTiles), slices.Clone(s.savedSparse)}.only(series)
}

// savedSoFar must not be called while values are being put.
func (s *Store) savedSoFar(series journal.Series) (saved, error) {
	if err := s.sparse.flush(); err != nil {
		return saved{}, err
	}
	s.sparse.selector = nil // its memory is needed for the gather
	fresh, err := s.writer.Flush()
	return saved{slices.Concat(s.savedTiles, fresh), slices.Concat(s.savedSparse, s.sparse.written)}.only(series), err
}

func (v saved) only(series journal.Series) saved {
	return saved{
		slices.DeleteFunc(v.tiles, func(e journal.Entry) bool { return e.Series != series }),
		slices.DeleteFunc(v.sparse, func(e sparseEntry) bool { return e.Series != series }),
	}
}
