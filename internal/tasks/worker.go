package tasks

import (
	"bytes"
	"cmp"
	"context"
	"encoding/gob"
	"slices"
	"sync"
	"time"

	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/spmd/comm"
)

const (
	// heartbeat is how often all ranks meet, so that a lost one is noticed.
	heartbeat = 5 * time.Second

	// MPI has no way to sleep until a message comes. A rank looks for one after
	// a small part of the time for which it has been waiting, which keeps both
	// the delay and the effort small beside tasks of any length.
	pollFraction     = 50
	minPoll, maxPoll = 500 * time.Microsecond, 50 * time.Millisecond
)

// A worker is one rank's event loop: it runs tasks as rank 0 orders. Only its
// own goroutine uses its fields and the Comm. Attempts answer through reports.
type worker struct {
	rt        *rank.Runtime
	executor  executor
	speculate bool
	capacity  int // the most tasks that it may be given at once

	dispatcher *dispatcher // nil except on rank 0
	ledger     *ledger     // likewise

	attemptCtx     context.Context
	cancelAttempts context.CancelFunc
	attempts       sync.WaitGroup
	reports        chan message
	running        map[int]context.CancelFunc // by task
	shutDown       bool
	machineErr     error
	stats          Rank
}

// run works until rank 0 shuts all ranks down. stopCause is this rank's reason
// to end the job early, if it has one. An err means that the ranks are out of touch.
func (w *worker) run(ctx context.Context, slots int) (stats Rank, stopCause, err error) {
	defer w.rt.TrackCollective(record.Compare)()
	defer w.rt.Progress.Close()
	w.stats = Rank{Host: w.rt.Self().Host, Threads: w.rt.Self().Threads, Slots: slots}
	// An attempt makes at most two reports, and must not block if this loop has ended.
	w.reports, w.running = make(chan message, 2*w.capacity), map[int]context.CancelFunc{}
	w.attemptCtx, w.cancelAttempts = context.WithCancel(ctx)
	defer w.attempts.Wait()
	defer w.cancelAttempts()
	type status struct{ ShutDown, Stopping bool }
	for {
		if err := w.workUntil(ctx, time.Now().Add(heartbeat)); err != nil {
			return w.stats, nil, err
		}
		stopCause = cmp.Or(w.machineErr, context.Cause(ctx))
		all, err := comm.Pool(w.rt, status{w.shutDown, stopCause != nil})
		if err != nil || !slices.ContainsFunc(all, func(s status) bool { return !s.ShutDown }) {
			return w.stats, stopCause, err
		}
		if w.rt.IsRoot() && slices.ContainsFunc(all, func(s status) bool { return s.Stopping }) {
			w.dispatcher.cancel()
		}
	}
}

func (w *worker) workUntil(ctx context.Context, deadline time.Time) error {
	stopped, lastEvent := ctx.Done(), time.Now()
	for !w.shutDown && time.Now().Before(deadline) {
		received, err := w.readMessages()
		if received {
			lastEvent = time.Now()
		}
		if err == nil && w.rt.IsRoot() {
			err = w.dispatch(ctx)
		}
		if err != nil || w.shutDown {
			return err
		}
		select {
		case m := <-w.reports:
			lastEvent = time.Now()
			if err := w.report(m); err != nil {
				return err
			}
		case <-stopped:
			stopped = nil
		case <-time.After(min(w.pollDelay(time.Since(lastEvent)), time.Until(deadline))):
		}
	}
	return nil
}

// pollDelay is how long to sleep before looking for messages again.
func (w *worker) pollDelay(waited time.Duration) time.Duration {
	if w.rt.Size() == 1 || !w.rt.IsRoot() && !w.speculate && len(w.running) >= max(w.capacity, 1) {
		return maxPoll // nothing urgent can come
	}
	return min(max(waited/pollFraction, minPoll), maxPoll)
}

// dispatch sends the dispatcher's orders.
func (w *worker) dispatch(ctx context.Context) error {
	// A task is in the ledger before another is assigned in its place.
	w.machineErr = cmp.Or(w.machineErr, w.ledger.flush())
	if w.machineErr != nil || ctx.Err() != nil {
		w.dispatcher.cancel()
	}
	w.rt.Progress.Update("tasks", int64(w.dispatcher.finished), int64(len(w.dispatcher.tasks)))
	w.dispatcher.setTime(time.Since(w.rt.Clock.Started()))
	for _, order := range w.dispatcher.step() {
		if err := w.send(order); err != nil {
			return err
		}
	}
	return nil
}

// report passes on to rank 0 what one of this rank's attempts says, and counts it if it is a result.
func (w *worker) report(m message) error {
	if r := m.Result; r != nil {
		w.running[r.Task]()
		delete(w.running, r.Task)
		w.machineErr = cmp.Or(w.machineErr, r.machineErr)
		w.stats.BusySeconds += r.busy.Seconds()
		w.stats.BytesRead += r.Size
	}
	return w.send(m)
}

func (w *worker) send(m message) error {
	if m.To == w.rt.Rank() {
		w.handle(m.To, m)
		return nil
	}
	var b bytes.Buffer
	if err := gob.NewEncoder(&b).Encode(m); err != nil {
		return err
	}
	return w.rt.Send(m.To, b.Bytes())
}

func (w *worker) readMessages() (received bool, err error) {
	for ; ; received = true {
		parcel, ok, err := w.rt.Poll()
		if err != nil || !ok {
			return received, err
		}
		var m message
		if err := gob.NewDecoder(bytes.NewReader(parcel.Data)).Decode(&m); err != nil {
			return true, err
		}
		w.handle(parcel.Peer, m)
	}
}

func (w *worker) handle(from int, m message) {
	switch {
	case m.Result != nil:
		w.receive(from, *m.Result)
	case m.Started != nil:
		w.dispatcher.noteStart(from, *m.Started)
	case m.Start != nil:
		ctx, cancel := context.WithCancel(w.attemptCtx)
		w.running[m.Start.Task] = cancel
		w.attempts.Go(func() {
			r := w.executor.attempt(ctx, *m.Start, func(n startNotice) { w.reports <- message{To: 0, Started: &n} })
			w.reports <- message{To: 0, Result: &r}
		})
	case m.End != nil:
		if cancel, ok := w.running[m.End.Task]; ok { // or else its result is on the way
			cancel()
		}
	case m.Cancel:
		w.cancelAttempts()
	case m.Shutdown:
		w.shutDown = true
	}
}

// receive, on rank 0, publishes the outputs of a task's first success and discards any other's.
func (w *worker) receive(from int, r result) {
	output := w.executor.output
	if w.dispatcher.completes(r) {
		t := w.dispatcher.tasks[r.Task]
		if err := output.publish(t.Name, r.Incoming); err != nil {
			w.machineErr = cmp.Or(w.machineErr, machineError(t.Label, err))
			w.dispatcher.abandon(r.Task)
		}
	}
	if e, done := w.dispatcher.receive(from, r); done {
		w.ledger.add(e)
	} else if r.succeeded() {
		w.attempts.Go(func() { output.discard(r.Incoming) })
	}
}
