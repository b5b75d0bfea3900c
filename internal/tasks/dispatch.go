package tasks

import (
	"slices"

	"allpairs/internal/rank"
)

// A message is an order from rank 0, or a result on its way there. It has one
// field set besides To.
type message struct {
	To       int
	Start    *assignment
	Cancel   bool // abort the running tasks
	Shutdown bool // no more orders will come
	Result   *result
}

// A dispatcher keeps every slot of every rank busy, and alone updates the tasks
// while they run. It is a state machine with no I/O, clock or goroutine:
// receive and cancel give it events, and step returns the orders that follow.
type dispatcher struct {
	tasks   []task
	recipe  string
	retries int
	members []rank.Member
	slots   []int // by rank

	queue    *taskQueue
	running  []int // by rank
	finished int   // tasks that are done, or have failed with no retries left

	cancelled, cancelSent bool
}

func newDispatcher(tasks []task, recipe string, o Options, c rank.Cluster, slots []int) *dispatcher {
	var todo []int
	weights := make([]int64, len(tasks))
	for i, t := range tasks {
		if weights[i] = t.file.Weight(); t.Done == nil {
			todo = append(todo, i)
		}
	}
	return &dispatcher{
		tasks: tasks, recipe: recipe, retries: o.Retries, members: c.Members, slots: slots,
		queue:   newTaskQueue(o.Schedule, todo, weights, slots, c.Hosts),
		running: make([]int, len(slots)), finished: len(tasks) - len(todo),
	}
}

// cancel ends the job early.
func (d *dispatcher) cancel() { d.cancelled = true }

// receive takes the result of an attempt on a rank. If that completes the task,
// it returns the entry for the ledger.
func (d *dispatcher) receive(rank int, r result) (e entry, done bool) {
	d.running[rank]--
	if r.Aborted {
		d.cancel()
		return entry{}, false
	}
	t := &d.tasks[r.Task]
	t.last = attemptInfo{Host: d.members[rank].Host, Rank: rank, Attempts: t.last.Attempts + 1, Seconds: r.Seconds}
	switch {
	case r.Failure == "":
		t.Done = &completion{d.recipe, t.stamp, r.Hash, r.Output, t.last}
		if r.Replaced {
			t.Done.ChangeTime = 0
		}
		d.finished++
	case t.last.Attempts <= d.retries:
		d.queue.retry(r.Task, rank)
	default:
		t.failure = r.Failure
		d.finished++
	}
	return t.entry, t.Done != nil
}

// step returns the orders that are due. The last order to each rank is Shutdown,
// once no result is awaited, so no message is ever left unread.
func (d *dispatcher) step() (orders []message) {
	if !d.cancelled {
		orders = d.assign()
	}
	switch {
	case slices.Max(d.running) == 0:
		return d.toAll(message{Shutdown: true})
	case d.cancelled && !d.cancelSent:
		d.cancelSent = true
		return d.toAll(message{Cancel: true})
	}
	return orders
}

// assign goes round the ranks, so that a few tasks are spread over all of them.
func (d *dispatcher) assign() (orders []message) {
	for more := true; more; {
		more = false
		for rank, slots := range d.slots {
			if d.running[rank] == slots {
				continue
			}
			if i, ok := d.queue.next(rank); ok {
				orders, more = append(orders, message{To: rank, Start: &assignment{i, d.tasks[i].file, d.tasks[i].Name}}), true
				d.running[rank]++
			}
		}
	}
	return orders
}

func (d *dispatcher) toAll(m message) (orders []message) {
	for m.To = range d.slots {
		orders = append(orders, m)
	}
	return orders
}

// countSlots gives each host as many tasks at once as its threads allow, and at
// least one, however those threads are split among its ranks.
func countSlots(c rank.Cluster, threadsPerTask int) []int {
	slots := make([]int, len(c.Members))
	for _, ranks := range c.Hosts {
		threads, given := 0, 0
		for _, rank := range ranks {
			slots[rank] = c.Members[rank].Threads / threadsPerTask
			threads, given = threads+c.Members[rank].Threads, given+slots[rank]
		}
		for _, rank := range ranks[:max(threads/threadsPerTask, 1)-given] {
			slots[rank]++
		}
	}
	return slots
}
