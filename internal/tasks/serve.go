package tasks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"slices"
	"sync"
	"time"

	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

const (
	// rollCall is how often all ranks meet, so that a lost one is noticed.
	rollCall = 5 * time.Second

	// MPI has no way to sleep until a message comes. A rank looks for one after
	// a small part of the time for which it has been waiting, which keeps both
	// the delay and the effort small beside tasks of any length.
	pollFraction     = 50
	minPoll, maxPoll = 500 * time.Microsecond, 50 * time.Millisecond
)

// An order goes from rank 0 to a rank. One field is set.
type order struct {
	Start   *assignment
	Halt    bool // abandon the running tasks
	Dismiss bool // no more orders will come
}

// A message is an order, or a result on its way to rank 0.
type message struct {
	Order  *order
	Result *result
}

// A presence is a rank's answer to the roll call.
type presence struct{ Dismissed, Troubled bool }

// A worker runs tasks as rank 0 orders. Only its own goroutine uses the Comm.
type worker struct {
	*job
	dispatcher *dispatcher // nil except on rank 0

	tasks     context.Context
	halt      context.CancelFunc
	attempts  sync.WaitGroup
	results   chan result
	busy      int
	dismissed bool
	trouble   error // why this rank wants the job to end early
}

// serve works until rank 0 dismisses all ranks. It returns this rank's reason
// for ending the job early, if it has one. An err means that the ranks are out of touch.
func (j *job) serve(ctx context.Context) (trouble, err error) {
	w := &worker{job: j, results: make(chan result, j.slots[j.w.Rank()])}
	w.tasks, w.halt = context.WithCancel(ctx)
	defer w.attempts.Wait()
	defer w.halt()
	if j.w.Rank() == 0 {
		w.dispatcher = newDispatcher(j, w.order)
	}
	for {
		if err := w.workUntil(ctx, time.Now().Add(rollCall)); err != nil {
			return nil, err
		}
		trouble = cmp.Or(w.trouble, context.Cause(ctx))
		roll, err := comm.Pool(j.w, presence{w.dismissed, trouble != nil})
		if err != nil || !slices.ContainsFunc(roll, func(p presence) bool { return !p.Dismissed }) {
			return trouble, err
		}
		if w.dispatcher != nil && slices.ContainsFunc(roll, func(p presence) bool { return p.Troubled }) {
			w.dispatcher.halting = true
		}
	}
}

func (w *worker) workUntil(ctx context.Context, deadline time.Time) error {
	stopped, lastNews := ctx.Done(), time.Now()
	for !w.dismissed && time.Now().Before(deadline) {
		news, err := w.readMessages()
		if err != nil {
			return err
		}
		if news {
			lastNews = time.Now()
		}
		if err := w.dispatch(ctx); err != nil || w.dismissed {
			return err
		}
		select {
		case r := <-w.results:
			lastNews = time.Now()
			if err := w.report(r); err != nil {
				return err
			}
		case <-stopped:
			stopped = nil
		case <-time.After(min(w.patience(time.Since(lastNews)), time.Until(deadline))):
		}
	}
	return nil
}

// patience is how long to sleep before looking for messages again.
func (w *worker) patience(waited time.Duration) time.Duration {
	if w.w.Size() == 1 || w.dispatcher == nil && w.busy > 0 && w.busy == cap(w.results) {
		return maxPoll // nothing urgent can come
	}
	return min(max(waited/pollFraction, minPoll), maxPoll)
}

func (w *worker) dispatch(ctx context.Context) error {
	if w.dispatcher == nil {
		return nil
	}
	// A task is in the ledger before the next one takes its slot.
	w.trouble = cmp.Or(w.trouble, w.book.ledger.flush())
	if w.trouble != nil || ctx.Err() != nil {
		w.dispatcher.halting = true
	}
	return w.dispatcher.direct()
}

func (w *worker) readMessages() (news bool, err error) {
	for {
		parcel, ok, err := w.w.Poll()
		if err != nil || !ok {
			return news, err
		}
		news = true
		var m message
		if err := gob.NewDecoder(bytes.NewReader(parcel.Data)).Decode(&m); err != nil {
			return news, err
		}
		if m.Order != nil {
			w.obey(*m.Order)
		} else {
			w.dispatcher.receive(parcel.Peer, *m.Result)
		}
	}
}

func (w *worker) send(to int, m message) error {
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(m); err != nil {
		return err
	}
	return w.w.Send(to, b.Bytes())
}

func (w *worker) order(rank int, o order) error {
	if rank != 0 {
		return w.send(rank, message{Order: &o})
	}
	w.obey(o)
	return nil
}

func (w *worker) obey(o order) {
	switch {
	case o.Start != nil:
		w.busy++
		w.attempts.Go(func() { w.results <- w.attempt(w.tasks, *o.Start) })
	case o.Halt:
		w.halt()
	case o.Dismiss:
		w.dismissed = true
	}
}

func (w *worker) report(r result) error {
	w.busy--
	w.trouble = cmp.Or(w.trouble, r.trouble)
	w.tally.BusySeconds += r.Seconds
	w.tally.BytesRead += r.read
	w.clock.addCPU(record.Compare, r.cpu)
	if !r.Abandoned && r.Failure == "" {
		w.tally.Tasks++
	}
	if w.dispatcher == nil {
		return w.send(0, message{Result: &r})
	}
	w.dispatcher.receive(0, r)
	return nil
}
