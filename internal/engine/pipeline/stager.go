package pipeline

import (
	"context"
	"sync"

	"allpairs/internal/engine/catalog"
	"allpairs/internal/inputs/download"
	"allpairs/internal/inputs/index"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/io/input"
	"allpairs/io/stage"
)

// A stager brings all of a rank's inputs to it, each from its source. It is safe for concurrent use.
type stager struct {
	rt      *rank.Runtime
	limiter *stage.Limiter
	inPlace bool // one rank with no launcher has nothing to gain by copying a file
	keeps   bool // copies are needed after they have been prepared
	skipBad bool

	records   *records.Store
	vectors   index.Reader
	downloads *download.Store // nil without --download

	mu     sync.Mutex
	copies map[int]localCopy // of files, by their numbers
	reads  reads
}

// A source is where the bytes of one kind of input come from.
type source interface {
	// hash returns an input's hash, and need keep no copy.
	hash(ctx context.Context, f input.File) (string, error)

	// stage does the slow part of getting an input, which overlaps with preparing
	// others. An error that may be the input's fault is a *stage.SourceError.
	stage(ctx context.Context, f *catalog.File, u use) (localCopy, error)

	// open returns the path at which a kernel can read a staged input, until finish.
	open(ctx context.Context, f *catalog.File, c localCopy) (path string, err error)

	// finish gives back the space of an input that has been prepared. It fails if
	// what the kernel read may not be what was hashed.
	finish(ctx context.Context, f *catalog.File, c localCopy) error

	// footprint says what scratch an input's own copy takes.
	footprint(f *catalog.File) footprint
}

// A use says why an input is staged.
type use struct {
	fetch bool // see schedule.Task
	trial bool // it comes before the plan, which will probably need the input again
}

type localCopy struct {
	path, hash string
	size       int64 // as stored
	shared     bool  // other ranks of the host may read it
	replaced   bool  // see schedule.Outcome
}

// A footprint is in bytes. It is zero where the size is unknown.
type footprint struct {
	toCopy   int64
	kept     int64 // there already
	fleeting bool  // the copy goes once it is prepared, even if others are kept
}

// reads counts what a rank took from shared storage or downloaded. For fetched, see schedule.Task.
type reads struct {
	files          int
	bytes, fetched int64
}

func newStager(rt *rank.Runtime, o Options) *stager {
	s := &stager{rt: rt, keeps: o.Reread || o.KeepsCopies, skipBad: o.SkipBad, copies: map[int]localCopy{}, records: records.NewStore(rt.Scratch)}
	s.inPlace = !rt.Launched && rt.Size() == 1 && !o.MustStage && o.ReadLimit == 0
	if o.ReadLimit > 0 {
		s.limiter = stage.NewLimiter(max(1, o.ReadLimit/int64(len(rt.HostRanks()))))
	}
	return s
}

// DownloadWith says how to get the inputs that are remote. It comes before any other call.
func (p *Pipeline) DownloadWith(downloads *download.Store) { p.stager.downloads = downloads }

func (s *stager) sourceOf(f input.File) source {
	switch {
	case f.IsIndexed():
		return indexSource{s}
	case f.IsRemote():
		return downloadSource{s}
	case f.IsRecord():
		return recordSource{s}
	}
	return fileSource{s}
}

// atOnce is how many inputs a rank stages at once.
func (s *stager) atOnce() int {
	if s.downloads == nil {
		return openFiles
	}
	return openFiles + s.downloads.AtOnce() // some may be waiting to try again
}

func (s *stager) stage(ctx context.Context, f *catalog.File, u use) (localCopy, error) {
	phase := record.Stage
	if u.fetch {
		phase = record.Fetch
	}
	defer s.rt.Clock.Track(phase)()
	return s.sourceOf(f.Source()).stage(ctx, f, u)
}

// open makes a staged input ready for a kernel. Follow it with finish.
func (s *stager) open(ctx context.Context, f *catalog.File, c localCopy) (_ localCopy, err error) {
	c.path, err = s.sourceOf(f.Source()).open(ctx, f, c)
	return c, err
}

func (s *stager) finish(ctx context.Context, f *catalog.File, c localCopy) error {
	return s.sourceOf(f.Source()).finish(ctx, f, c)
}

func (s *stager) count(bytes int64, fetch bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reads.files++
	if s.reads.bytes += bytes; fetch {
		s.reads.fetched += bytes
	}
}

func (s *stager) takeReads() (r reads) {
	s.mu.Lock()
	defer s.mu.Unlock()
	r, s.reads = s.reads, reads{}
	return r
}
