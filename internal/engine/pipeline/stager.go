package pipeline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/badfiles"
	"allpairs/internal/inputs/change"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// A stager makes all of a rank's reads from shared storage. It is safe for concurrent use.
type stager struct {
	rt      *rank.Runtime
	limiter *stage.Limiter
	inPlace bool // one rank with no launcher has nothing to gain by copying
	keeps   bool // copies are needed after they have been prepared
	records *records.Store

	mu     sync.Mutex
	copies map[int]localCopy // by the file's number
	reads  reads
}

// reads counts what a rank took from shared storage. For fetched, see schedule.Task.
type reads struct {
	files          int
	bytes, fetched int64
}

type localCopy struct {
	path, hash string
	replaced   bool // see schedule.Outcome
}

func newStager(rt *rank.Runtime, o Options) *stager {
	s := &stager{rt: rt, keeps: o.Reread || o.KeepsCopies, copies: map[int]localCopy{}, records: records.NewStore(rt.Scratch)}
	s.inPlace = !rt.Launched && rt.Size() == 1 && !o.MustStage && o.ReadLimit == 0
	if o.ReadLimit > 0 {
		s.limiter = stage.NewLimiter(max(1, o.ReadLimit/int64(len(rt.HostRanks()))))
	}
	return s
}

// stage returns a copy of an input that a kernel can read, until finish.
func (s *stager) stage(ctx context.Context, f *catalog.File, fetch bool) (localCopy, error) {
	c, err := s.copyFile(ctx, f, fetch)
	if err != nil {
		return c, err
	}
	return s.extract(ctx, f, c)
}

// extract gives a record a file of its own. Any other input has one already.
func (s *stager) extract(ctx context.Context, f *catalog.File, c localCopy) (_ localCopy, err error) {
	if f.Source().IsRecord() {
		c.path, err = s.records.Extract(ctx, f.Source())
	}
	return c, err
}

// copyFile makes a local copy of an input's file, unless it has kept one.
func (s *stager) copyFile(ctx context.Context, f *catalog.File, fetch bool) (c localCopy, err error) {
	if c, ok := s.lookUp(f); ok {
		return c, nil
	}
	phase := record.Stage
	if fetch {
		phase = record.Fetch
	}
	defer s.rt.Clock.Track(phase)()

	if f.Source().IsRecord() {
		return localCopy{hash: f.Part.Hash}, s.records.Stage(ctx, f.Source(), func(ctx context.Context, whole input.File, to string) (string, error) {
			return s.read(ctx, whole, to, fetch)
		})
	}
	copyTo := ""
	if c.path = f.Path; !s.inPlace {
		copyTo = filepath.Join(s.rt.Scratch, strconv.Itoa(f.Number), filepath.Base(f.Path))
		c.path = copyTo
		if err := os.MkdirAll(filepath.Dir(copyTo), 0o777); err != nil {
			return c, err
		}
	}
	asListed := change.AsListed(f.Source())
	c.hash, err = s.read(ctx, f.Source(), copyTo, fetch)
	if c.replaced = !asListed || !change.AsListed(f.Source()); err == nil && s.keeps {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.copies[f.Number] = c
	}
	return c, err
}

func (s *stager) read(ctx context.Context, f input.File, copyTo string, fetch bool) (hash string, err error) {
	if f.IsRecord() {
		return f.Record.Hash, nil // its listing has read it
	}
	if hash, err = change.Hash(ctx, f, copyTo, s.limiter); err != nil {
		return "", err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads.files++
	if s.reads.bytes += f.Size; fetch {
		s.reads.fetched += f.Size
	}
	return hash, nil
}

func (s *stager) lookUp(f *catalog.File) (localCopy, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	c, ok := s.copies[f.Number]
	return c, ok
}

func (s *stager) takeReads() (r reads) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, s.reads = s.reads, reads{}
	return r
}

// finish gives back the space of a copy that has been prepared. Of a file that
// was prepared in place, it checks that it is still the one that was hashed.
func (s *stager) finish(ctx context.Context, f *catalog.File, c localCopy) error {
	if f.Source().IsRecord() {
		os.Remove(c.path)
		return nil
	}
	if s.inPlace && change.Since(ctx, f.Source(), c.hash) {
		return exit.Refuse(fmt.Errorf("%s changed during the job; run the same command again once nothing is writing to it", badfiles.ShowPath(f.Path)))
	}
	if !s.inPlace && !s.keeps {
		// Whatever is left goes with the rest of scratch.
		os.Remove(c.path)
		os.Remove(filepath.Dir(c.path))
	}
	return nil
}
