package tasks

import (
	"slices"
	"time"

	"allpairs/internal/inputs/download"
	"allpairs/internal/rank"
	"allpairs/internal/tasks/straggler"
	"allpairs/io/input"
)

// A message is an order from rank 0, or a report on its way there. It has one
// field set besides To.
type message struct {
	To       int
	Start    *assignment
	End      *taskID // abort this task, whose other copy has decided it
	Cancel   bool    // abort the running tasks
	Shutdown bool    // no more orders will come
	Started  *startNotice
	Result   *result
}

// A taskID is a struct because gob sends a pointer to zero as nil.
type taskID struct{ Task int }

// A dispatcher keeps every slot of every rank busy, and alone updates the tasks
// while they run. It is a state machine with no I/O, clock or goroutine: receive,
// noteStart, setTime and cancel give it events, and step returns the orders that follow.
type dispatcher struct {
	tasks     []task
	weights   []int64 // by task
	recipe    string
	retries   int
	speculate bool
	members   []rank.Member
	slots     []int // by rank
	capacity  []int // by rank: its slots, and the tasks that it may download ahead

	now      time.Duration
	queue    *taskQueue
	active   map[int]*activeTask // by task
	assigned []int               // by rank: how many results are awaited
	orders   []message           // for the next step
	finished int                 // tasks that are done, or have failed with no retries left

	succeeded    []int // by rank
	history      *straggler.History
	secondCopies []*SecondCopy

	cancelled, cancelSent bool
}

// An activeTask is one attempt at a task, which --speculate may give a second copy.
type activeTask struct {
	ranks   []int // whose results are awaited, in the order in which they started
	started time.Duration
	second  *SecondCopy
	decided bool // the results that are awaited no longer count
}

func newDispatcher(tasks []task, recipe string, o Options, c rank.Cluster, slots []int) *dispatcher {
	var todo []int
	weights, history := weigh(tasks), straggler.NewHistory(len(slots))
	for i, t := range tasks {
		if t.Done == nil {
			todo = append(todo, i)
		} else {
			history.FinishedEarlier(weights[i], t.Done.Seconds)
		}
	}
	capacity := slices.Clone(slots)
	if slices.ContainsFunc(todo, func(i int) bool { return tasks[i].file.IsRemote() }) {
		for rank, n := range slots {
			capacity[rank] += o.TasksAhead(n)
		}
	}
	return &dispatcher{
		tasks: tasks, weights: weights, recipe: recipe, retries: o.Retries, speculate: o.Speculate, members: c.Members, slots: slots, capacity: capacity,
		queue:  newTaskQueue(o.Schedule, todo, weights, slots, c.Hosts),
		active: map[int]*activeTask{}, assigned: make([]int, len(slots)), finished: len(tasks) - len(todo),
		succeeded: make([]int, len(slots)), history: history,
	}
}

// weigh returns the size of each input when unpacked. All downloads count alike.
func weigh(tasks []task) []int64 {
	files := make([]input.File, len(tasks))
	for i, t := range tasks {
		files[i] = t.file
	}
	return download.Weights(slices.Values(files))
}

// cancel ends the job early.
func (d *dispatcher) cancel() { d.cancelled = true }

// abandon ends the job because a task's outputs could not be published. A part
// of them may be in place, so those of its other copy must not follow.
func (d *dispatcher) abandon(task int) {
	d.active[task].decided = true
	d.cancel()
}

// setTime gives the time since any fixed moment.
func (d *dispatcher) setTime(now time.Duration) { d.now = now }

// completes reports whether a result, if received next, would complete its task.
// That is true of at most one result for each task.
func (d *dispatcher) completes(r result) bool { return r.succeeded() && !d.active[r.Task].decided }

// receive takes the result of an attempt on a rank. If that completes the task,
// it returns the entry for the ledger.
func (d *dispatcher) receive(rank int, r result) (e entry, done bool) {
	t, a := &d.tasks[r.Task], d.active[r.Task]
	a.ranks = slices.DeleteFunc(a.ranks, func(other int) bool { return other == rank })
	d.assigned[rank]--
	info := d.nextAttempt(rank, r.Task, r.Seconds)
	switch done = d.completes(r); {
	case done:
		t.last, t.Done = info, &completion{d.recipe, t.stamp, r.Hash, t.file.Remote.Identity, r.Output, info}
		if t.file.IsRemote() {
			t.Done.Size = r.Size
		}
		if r.Replaced {
			t.Done.ChangeTime = 0
		}
		d.succeeded[rank]++
		d.recordWin(rank, r)
		d.decide(r.Task)
	case a.decided:
	case r.Aborted:
		d.cancel()
	case r.Differs:
		d.failDiffering(rank, r.Task, r.Seconds)
	default:
		d.history.Failed(d.queue.group[rank])
		if len(a.ranks) == 0 { // or else the other copy may yet succeed
			t.last = info
			d.retryOrFail(r.Task, rank, r.Failure)
		}
	}
	if len(a.ranks) == 0 {
		delete(d.active, r.Task)
	}
	return t.entry, done
}

// nextAttempt describes the attempt at a task that has just ended.
func (d *dispatcher) nextAttempt(rank, task int, seconds float64) attemptInfo {
	return attemptInfo{Host: d.members[rank].Host, Rank: rank, Attempts: d.tasks[task].last.Attempts + 1, Seconds: seconds}
}

func (d *dispatcher) retryOrFail(task, rank int, failure string) {
	if t := &d.tasks[task]; t.last.Attempts <= d.retries {
		d.queue.retry(task, rank)
	} else {
		t.failure = failure
		d.decide(task)
	}
}

// decide counts a task as finished, and ends any copy that is still running.
func (d *dispatcher) decide(task int) {
	d.finished++
	d.active[task].decided = true
	for _, rank := range d.active[task].ranks {
		d.orders = append(d.orders, message{To: rank, End: &taskID{task}})
	}
}

// step returns the orders that are due. The last order to each rank is Shutdown,
// once no result is awaited, so no message is ever left unread.
func (d *dispatcher) step() (orders []message) {
	if !d.cancelled {
		d.assign(d.slots)
		d.assign(d.capacity)
		if d.speculate {
			d.startSecondCopies()
		}
	}
	orders, d.orders = d.orders, nil
	switch {
	case len(d.active) == 0:
		return d.toAll(message{Shutdown: true})
	case d.cancelled && !d.cancelSent:
		d.cancelSent = true
		return d.toAll(message{Cancel: true})
	}
	return orders
}

// assign goes round the ranks, so that a few tasks are spread over all of them.
func (d *dispatcher) assign(limits []int) {
	for more := true; more; {
		more = false
		for rank, limit := range limits {
			if d.assigned[rank] >= limit {
				continue
			}
			if task, ok := d.queue.next(rank); ok {
				d.active[task], more = &activeTask{started: d.now}, true
				d.start(task, rank)
			}
		}
	}
}

// start orders a copy of an active task.
func (d *dispatcher) start(task, rank int) {
	d.active[task].ranks = append(d.active[task].ranks, rank)
	d.assigned[rank]++
	d.orders = append(d.orders, message{To: rank, Start: &assignment{task, d.tasks[task].file, d.tasks[task].hash}})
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
