package pipeline

import (
	"context"
	"io"
	"slices"
	"sync"

	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/engine/slicing"
)

// An outbox holds the whole items that a rank of a sliced job has prepared, until
// their slices have left. Only awaitRoom and add are for the loader's goroutines.
type outbox struct {
	slicer   engine.Slicer
	teams    slicing.Teams
	ownSlice int

	slices  [][]int         // nil until they are dealt
	uncut   []prepared      // files that wait for the deal
	leaving map[int]cutItem // by file
	begun   bool            // it has been given an outcome

	mu          sync.Mutex
	room        *sync.Cond
	held, limit int64 // bytes
}

type cutItem struct {
	whole  *blob.Blob
	slices []*io.SectionReader // nil for a small item
}

// An outboxStatus is what the ranks need to deal the segments among the slices.
type outboxStatus struct {
	SegmentBytes []int64 // of the items that wait for the deal
	Unready      bool    // the rank's first file is yet to be prepared
}

func newOutbox(ctx context.Context, w Work, rank int, limit int64) *outbox {
	o := &outbox{slicer: w.Kernel.Slicer, teams: w.Plan.Teams, ownSlice: w.Plan.Teams.SliceOf[rank], leaving: map[int]cutItem{}, limit: limit}
	o.room = sync.NewCond(&o.mu)
	context.AfterFunc(ctx, func() { o.add(0) })
	return o
}

// awaitRoom keeps a rank from preparing faster than it can send.
func (o *outbox) awaitRoom(ctx context.Context, full func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for o.held >= o.limit && ctx.Err() == nil {
		full()
		o.room.Wait()
	}
}

func (o *outbox) add(bytes int64) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.held += bytes; bytes <= 0 {
		o.room.Broadcast()
	}
}

// cut takes newly prepared files. It returns those that the ranks can now hear of,
// with the sizes of their slices; the rest wait for the deal.
func (o *outbox) cut(files []prepared, tasks int) (ready []prepared, status outboxStatus, err error) {
	files, o.uncut = append(o.uncut, files...), nil
	o.begun = o.begun || len(files) > 0
	status.Unready = !o.begun && tasks > 0
	for _, f := range files {
		if f.item == nil {
			ready = append(ready, f)
			continue
		}
		item, leaving := engine.Item{Blob: f.item}, cutItem{whole: f.item}
		bytes, err := o.slicer.SegmentBytes(item)
		switch {
		case err != nil || bytes == nil:
		case o.slices == nil:
			o.uncut, status.SegmentBytes = append(o.uncut, f), addEach(status.SegmentBytes, bytes)
			continue
		default:
			leaving.slices, err = o.slicer.Cut(item, o.slices)
			for _, slice := range leaving.slices {
				f.Slices = append(f.Slices, slice.Size())
			}
		}
		if err != nil {
			return nil, status, err
		}
		o.leaving[f.File], ready = leaving, append(ready, f)
	}
	return ready, status, nil
}

// deal fixes the slices, once it has the first files of all ranks to go by.
func (o *outbox) deal(statuses []status) {
	if o.slices != nil {
		return
	}
	var bytes []int64
	for _, s := range statuses {
		if bytes = addEach(bytes, s.Outbox.SegmentBytes); s.Outbox.Unready {
			return
		}
	}
	if bytes != nil {
		o.slices = o.teams.Deal(bytes)
	}
}

// slice returns part of an item that has yet to leave.
func (o *outbox) slice(file, slice int) *io.SectionReader {
	if item := o.leaving[file]; item.slices != nil {
		return item.slices[slice]
	}
	return o.leaving[file].whole.Reader()
}

// own returns this rank's segments. There are none without an outbox, or while all items so far are small.
func (o *outbox) own() []int {
	if o == nil || o.slices == nil {
		return nil
	}
	return o.slices[o.ownSlice]
}

// full reports whether the loader must wait. A nil outbox never is.
func (o *outbox) full() bool {
	if o == nil {
		return false
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.held >= o.limit
}

// release frees the items whose slices have all left.
func (o *outbox) release(files []int) {
	for _, file := range files {
		whole := o.leaving[file].whole
		delete(o.leaving, file)
		whole.Release()
		o.add(-whole.Size)
	}
}

// addEach adds terms to sums, which may be nil for zeros.
func addEach(sums, terms []int64) []int64 {
	if sums == nil {
		return slices.Clone(terms)
	}
	for i, term := range terms {
		sums[i] += term
	}
	return sums
}
