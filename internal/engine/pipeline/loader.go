package pipeline

import (
	"cmp"
	"io"
	"sync"
	"time"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/engine/schedule"
	"allpairs/internal/engine/schedule/steal"
	"allpairs/internal/result/record"
)

// openFiles is how many files a rank stages at once, to hide the latency of opening one.
const openFiles = 2

// A loader runs a rank's stage tasks, and prepares some files while it stages others.
type loader struct {
	workers   *workers
	preparer  preparer
	files     []catalog.File
	outbox    *outbox // nil without slices
	toStage   chan schedule.Task
	toPrepare chan stagedFile

	mu        sync.Mutex
	status    status     // the fields that are the loader's to fill, but for the outcomes
	finished  []prepared // since the last status
	busySince time.Time
	preparing int
}

// A prepared file has an item unless it is bad.
type prepared struct {
	schedule.Outcome
	item *blob.Blob
}

// An itemWriter is a blob.Writer or a blob.Recycler.
type itemWriter interface {
	io.Writer
	Finish() (*blob.Blob, error)
}

type stagedFile struct {
	file int
	copy localCopy
}

func startLoader(w *workers, p preparer, files []catalog.File, arena *blob.Arena, preparers int, out *outbox) *loader {
	l := &loader{
		workers: w, preparer: p, files: files, outbox: out, status: status{Status: schedule.Status{Preparers: preparers}},
		toStage: make(chan schedule.Task, len(files)), toPrepare: make(chan stagedFile, preparers),
	}
	for range p.stager.atOnce() {
		serve(w, l.toStage, l.stage)
	}
	for range preparers {
		var items itemWriter = arena.NewWriter()
		if out != nil {
			items = arena.NewRecycler()
		}
		serve(w, l.toPrepare, func(s stagedFile) error { return l.prepare(s, items) })
	}
	return l
}

// add queues tasks. It never waits, as a rank has at most one task for each file.
func (l *loader) add(tasks []schedule.Task) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.status.Tasks == 0 {
		l.busySince = time.Now()
	}
	l.status.Tasks += len(tasks)
	for _, t := range tasks {
		l.toStage <- t
	}
}

// handOver offers the tasks that have not begun to choose, and drops those that it gives to other ranks.
func (l *loader) handOver(choose func([]schedule.Task) []steal.Task) []steal.Task {
	var waiting []schedule.Task
	for more := true; more; {
		select {
		case t := <-l.toStage:
			waiting = append(waiting, t)
		default:
			more = false
		}
	}
	given, gone := choose(waiting), map[int]bool{}
	for _, t := range given {
		gone[t.File] = true
	}
	for _, t := range waiting {
		if gone[t.File] {
			l.finish(nil, nil)
		} else {
			l.toStage <- t
		}
	}
	return given
}

func (l *loader) stage(t schedule.Task) error {
	c, failure, err := l.preparer.stage(l.workers.ctx, &l.files[t.File], t.Fetch)
	switch {
	case err != nil:
		return err
	case failure != nil:
		l.mu.Lock()
		l.status.Unstaged = append(l.status.Unstaged, *failure)
		l.mu.Unlock()
		l.finish(&schedule.Outcome{File: t.File, Bad: failure.Cause}, nil)
	case !t.Prepare:
		l.finish(nil, nil)
	default:
		select {
		case l.toPrepare <- stagedFile{t.File, c}:
		case <-l.workers.ctx.Done():
		}
	}
	return nil
}

func (l *loader) prepare(s stagedFile, items itemWriter) error {
	l.awaitRoom()
	if l.workers.cpus.Acquire(l.workers.ctx, 1) != nil {
		return nil
	}
	defer l.workers.cpus.Release(1)
	defer l.preparer.rt.Clock.Track(record.Prepare)()
	defer l.timePrepare()()

	f := &l.files[s.file]
	cause, err := l.preparer.prepare(l.workers.ctx, f, s.copy, items)
	item, scratchErr := items.Finish()
	if err = cmp.Or(err, scratchErr); err != nil {
		return err
	}
	o := schedule.Outcome{File: s.file, Bad: cause, Size: item.Size, Hash: s.copy.hash, FileSize: s.copy.size, Replaced: s.copy.replaced}
	if cause != "" {
		if l.outbox != nil {
			item.Release()
		}
		l.finish(&o, nil)
		return nil
	}
	if o.Facts, err = l.preparer.kernel.Describe(engine.Item{Label: f.Label, Blob: item}); err != nil {
		return err
	}
	if l.outbox != nil {
		l.outbox.add(item.Size)
	}
	l.finish(&o, item)
	return nil
}

// awaitRoom waits while the outbox is full. That time is the network's, and not part of loading.
func (l *loader) awaitRoom() {
	if l.outbox == nil {
		return
	}
	began := time.Now()
	l.outbox.awaitRoom(l.workers.ctx, l.workers.signalIdle)
	l.mu.Lock()
	defer l.mu.Unlock()
	l.status.Loading -= time.Since(began) / time.Duration(l.status.Preparers)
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
		l.status.Preparing += time.Since(began)
	}
}

// finish ends a task. One that only kept a copy, or was handed over, has no outcome, and a bad file no item.
func (l *loader) finish(o *schedule.Outcome, item *blob.Blob) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if o != nil {
		l.finished = append(l.finished, prepared{*o, item})
	}
	if l.status.Tasks--; l.status.Tasks == 0 {
		l.status.Loading += time.Since(l.busySince)
		l.workers.signalIdle()
	}
}

// takeStatus returns how the loader stands, and the files finished since it was last called.
func (l *loader) takeStatus() (status, []prepared) {
	l.mu.Lock()
	defer l.mu.Unlock()
	status, finished := l.status, l.finished
	l.status.Unstaged, l.finished = nil, nil
	if status.Saturated = l.preparing == status.Preparers; status.Tasks > 0 {
		status.Loading += time.Since(l.busySince)
	}
	return status, finished
}

func (l *loader) busy() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.status.Tasks > 0
}
