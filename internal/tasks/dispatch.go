package tasks

import (
	"io"

	"allpairs/internal/rank/progress"
)

// A dispatcher is rank 0's second job: it keeps every slot of every rank busy,
// and enters the results in the book.
type dispatcher struct {
	*job
	dealer *dealer
	meter  *progress.Meter
	send   func(rank int, o order) error

	running  []int // by rank
	out      int   // their sum
	settled  int   // tasks that are done, or have failed for good
	halting  bool
	halted   bool // the ranks have been told
	finished bool
}

func newDispatcher(j *job, send func(rank int, o order) error) *dispatcher {
	var todo []int
	weights := make([]int64, len(j.book.tasks))
	for i, t := range j.book.tasks {
		if weights[i] = t.file.Weight(); t.Done == nil {
			todo = append(todo, i)
		}
	}
	log := j.w.Log
	if j.Quiet {
		log = io.Discard
	}
	return &dispatcher{
		job: j, send: send, meter: progress.New(log),
		dealer:  newDealer(j.Schedule, todo, weights, j.slots, j.w.Hosts),
		running: make([]int, j.w.Size()),
		settled: j.book.reused,
	}
}

// receive enters the result of an attempt on a rank.
func (d *dispatcher) receive(rank int, r result) {
	d.running[rank]--
	d.out--
	if r.Abandoned {
		d.halting = true
		return
	}
	t := &d.book.tasks[r.Task]
	t.effort = Effort{Host: d.w.Members[rank].Host, Rank: rank, Attempts: t.effort.Attempts + 1, Seconds: r.Seconds}
	switch {
	case r.Failure == "":
		t.Done = &completion{Recipe: d.book.recipe, Hash: r.Hash, Output: r.Output, Effort: t.effort}
		t.Done.stamp(t.file)
		d.book.ledger.add(t.entry)
	case t.effort.Attempts <= d.Retries:
		d.dealer.retry(r.Task, rank)
		return
	default:
		t.failure = r.Failure
	}
	d.settled++
}

// direct sends the orders that are due. The last order to each rank is dismiss,
// once no result is awaited, so no message is ever left unread.
func (d *dispatcher) direct() error {
	d.meter.Update("tasks", int64(d.settled), int64(len(d.book.tasks)))
	var err error
	switch {
	case !d.halting:
		err = d.assign()
	case !d.halted:
		d.halted = true
		err = d.tellAll(order{Halt: true})
	}
	if err != nil || d.out > 0 || d.finished {
		return err
	}
	d.finished, d.halted = true, true
	d.meter.Close()
	return d.tellAll(order{Dismiss: true})
}

// assign goes round the ranks, so that a few tasks are spread over all of them.
func (d *dispatcher) assign() error {
	for dealt := true; dealt; {
		dealt = false
		for rank, slots := range d.slots {
			if d.running[rank] == slots {
				continue
			}
			i, ok := d.dealer.next(rank)
			if !ok {
				continue
			}
			dealt = true
			d.running[rank]++
			d.out++
			t := d.book.tasks[i]
			if err := d.send(rank, order{Start: &assignment{i, t.file, t.Name}}); err != nil {
				return err
			}
		}
	}
	return nil
}

func (d *dispatcher) tellAll(o order) error {
	for rank := range d.slots {
		if err := d.send(rank, o); err != nil {
			return err
		}
	}
	return nil
}
