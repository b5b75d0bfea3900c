package spmd

import (
	"cmp"
	"context"
	"errors"
	"io"
	"sync"
	"time"

	"allpairs/internal/engine/store"
	"allpairs/internal/result/record"
	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
)

// stagers is how many files a rank reads at once, to hide the latency of opening one.
const stagers = 2

// A duty is a file for this rank to read from shared storage.
type duty struct {
	file    int
	prepare bool // or only keep a copy
	fetch   bool // the placement did not put it on this host
}

// A loaded file is a duty that is done.
type loaded struct {
	announcement
	blob *store.Blob
}

// A loader stages and prepares files, the one overlapping the other.
type loader struct {
	*pass
	duties chan duty
	staged chan stagedDuty

	mu          sync.Mutex
	outstanding int
	loaded      []loaded
	since       time.Time     // when it last had no duties
	active      time.Duration // with duties outstanding, before that
	preparing   int
	busy        time.Duration // in finished calls to Prepare
}

type stagedDuty struct {
	duty
	localCopy
}

func (p *pass) startLoader(ctx context.Context, mostDuties int) *loader {
	l := &loader{pass: p, duties: make(chan duty, mostDuties), staged: make(chan stagedDuty, p.budget.Preparers)}
	for range stagers {
		p.workers.Go(guarded(func() error {
			return serve(ctx, l.duties, func(d duty) error { return l.stage(ctx, d) })
		}))
	}
	for range p.budget.Preparers {
		lane := p.store.Lane()
		p.workers.Go(guarded(func() error {
			return serve(ctx, l.staged, func(d stagedDuty) error { return l.prepare(ctx, d, lane) })
		}))
	}
	return l
}

// serve does what comes from a channel, until the pass ends.
func serve[T any](ctx context.Context, work <-chan T, do func(T) error) error {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case w := <-work:
			if err := do(w); err != nil {
				return err
			}
		}
	}
	return nil
}

func (l *loader) add(duties []duty) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.outstanding == 0 {
		l.since = time.Now()
	}
	l.outstanding += len(duties)
	for _, d := range duties {
		l.duties <- d
	}
}

func (l *loader) stage(ctx context.Context, d duty) error {
	c, err := l.localCopy(ctx, d)
	if source, bad := errors.AsType[*stage.SourceError](err); bad {
		l.finish(loaded{announcement: announcement{File: d.file, Bad: source.Error()}})
		return nil
	} else if err != nil {
		return err
	}
	if !d.prepare {
		l.finish()
		return nil
	}
	select {
	case l.staged <- stagedDuty{d, c}:
	case <-ctx.Done():
	}
	return nil
}

func (t *target) localCopy(ctx context.Context, d duty) (localCopy, error) {
	f := &t.files[d.file]
	if c, ok := t.stager.lookUp(f); ok {
		return c, nil
	}
	phase := record.Stage
	if d.fetch {
		phase = record.Fetch
	}
	defer t.clock.Track(phase)()
	c, err := t.stager.stage(ctx, f)
	if err == nil {
		t.account.read(f.Size, d.fetch)
	}
	return c, err
}

func (l *loader) prepare(ctx context.Context, d stagedDuty, lane *store.Lane) error {
	if l.threads.Acquire(ctx, 1) != nil {
		return nil
	}
	defer l.threads.Release(1)
	defer l.clock.Track(record.Prepare)()
	defer l.timePrepare()()

	cause, err := l.prepareFile(ctx, l.method, d.file, d.localCopy, lane)
	blob, unkept := lane.Finish()
	if err = cmp.Or(err, unkept); err != nil {
		return err
	}
	a := announcement{File: d.file, Bad: cause, Size: blob.Size, Hash: d.hash}
	if cause == "" {
		if err := a.describe(l.method, newItem(l.files[d.file].Label, blob)); err != nil {
			return err
		}
	}
	l.finish(loaded{a, blob})
	return nil
}

// prepareFile tells a file's own fault, the cause, from any other error.
func (t *target) prepareFile(ctx context.Context, m method, file int, c localCopy, w io.Writer) (cause string, err error) {
	f := &t.files[file]
	fault := m.kernel.Prepare(ctx, &Input{Label: f.Label, Path: c.path, Scratch: t.world.Scratch, Memory: t.budget.Prepare}, w)
	if err := cmp.Or(context.Cause(ctx), t.stager.release(ctx, f, c)); err != nil || fault == nil {
		return "", err
	}
	if exit.HasStatus(fault) && exit.Status(fault) != exit.Refused {
		return "", fault
	}
	return cmp.Or(fault.Error(), "cannot be prepared"), nil
}

func (l *loader) timePrepare() (stop func()) {
	began := time.Now()
	l.mu.Lock()
	defer l.mu.Unlock()
	l.preparing++
	return func() {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.preparing--
		l.busy += time.Since(began)
	}
}

func (l *loader) finish(result ...loaded) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.loaded = append(l.loaded, result...)
	if l.outstanding--; l.outstanding == 0 {
		l.active += time.Since(l.since)
		l.wakeUp()
	}
}

// A loadReport is how a loader stands.
type loadReport struct {
	loaded      []loaded // since the last report
	outstanding int
	active      time.Duration
	busy        time.Duration
	saturated   bool // every preparer is at work
}

func (l *loader) report() loadReport {
	l.mu.Lock()
	defer l.mu.Unlock()
	r := loadReport{l.loaded, l.outstanding, l.active, l.busy, l.preparing == l.budget.Preparers}
	if l.loaded = nil; l.outstanding > 0 {
		r.active += time.Since(l.since)
	}
	return r
}

// idle reports whether the loader has no duties.
func (l *loader) idle() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.outstanding == 0
}
