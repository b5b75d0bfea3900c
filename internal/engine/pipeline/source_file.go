package pipeline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// A fileSource copies files from shared storage, or reads them in place.
type fileSource struct{ *stager }

func (s fileSource) hash(ctx context.Context, f input.File) (string, error) {
	return s.copy(ctx, f, "", false)
}

// copy only hashes a file if to is empty.
func (s fileSource) copy(ctx context.Context, f input.File, to string, fetch bool) (hash string, err error) {
	if hash, err = change.Hash(ctx, f, to, s.limiter); err == nil {
		s.count(f.Size, fetch)
	}
	return hash, err
}

func (s fileSource) stage(ctx context.Context, f *catalog.File, u use) (c localCopy, err error) {
	if c, ok := s.lookUp(f); ok {
		return c, nil
	}
	copyTo := ""
	if c.path, c.size = f.Path, f.Size; !s.inPlace {
		copyTo = filepath.Join(s.rt.Scratch, strconv.Itoa(f.Number), filepath.Base(f.Path))
		c.path = copyTo
		if err := os.MkdirAll(filepath.Dir(copyTo), 0o777); err != nil {
			return c, err
		}
	}
	asListed := change.AsListed(f.Source())
	c.hash, err = s.copy(ctx, f.Source(), copyTo, u.fetch)
	if c.replaced = !asListed || !change.AsListed(f.Source()); err == nil && s.keeps {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.copies[f.Number] = c
	}
	return c, err
}

func (s fileSource) lookUp(f *catalog.File) (localCopy, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, ok := s.copies[f.Number]
	return c, ok
}

func (fileSource) open(_ context.Context, _ *catalog.File, c localCopy) (string, error) {
	return c.path, nil
}

func (s fileSource) finish(ctx context.Context, f *catalog.File, c localCopy) error {
	if s.inPlace && change.Since(ctx, f.Source(), c.hash) {
		return exit.Refuse(fmt.Errorf("%s changed during the job; run the same command again once nothing is writing to it", badfiles.ShowPath(f.Path)))
	}
	if !s.inPlace && !s.keeps {
		c.remove()
	}
	return nil
}

func (s fileSource) footprint(f *catalog.File) footprint {
	switch _, kept := s.lookUp(f); {
	case s.inPlace:
		return footprint{}
	case kept:
		return footprint{kept: f.Size}
	}
	return footprint{toCopy: f.Size}
}

// remove takes away a copy and its folder. Whatever is left goes with the rest of scratch.
func (c localCopy) remove() {
	os.Remove(c.path)
	os.Remove(filepath.Dir(c.path))
}
