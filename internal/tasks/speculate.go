package tasks

import (
	"fmt"
	"io"
	"slices"

	"github.com/dustin/go-humanize/english"

	"allpairs/internal/result/record"
	"allpairs/internal/tasks/straggler"
)

// A SecondCopy is what --speculate did about one overdue attempt.
type SecondCopy struct {
	Label      string `json:"label"`
	FirstHost  string `json:"first_host"`
	FirstRank  int    `json:"first_rank"`
	SecondHost string `json:"second_host"`
	SecondRank int    `json:"second_rank"`
	Winner     Winner `json:"winner"`
}

// A Winner is the copy of a task whose outputs were kept.
type Winner string

// The winners.
const (
	First   Winner = "first"
	Second  Winner = "second"
	Neither Winner = "neither"
)

// startSecondCopies gives overdue tasks to the slots for which the queue has nothing.
func (d *dispatcher) startSecondCopies() {
	var idle []straggler.Idle
	for rank, slots := range d.slots {
		if free := slots - d.assigned[rank]; free > 0 {
			idle = append(idle, straggler.Idle{Rank: rank, Host: d.queue.group[rank], Slots: free})
		}
	}
	if idle == nil {
		return
	}
	var running []straggler.Task
	for task, a := range d.active {
		if a.second == nil && !a.decided {
			running = append(running, d.firstCopy(task))
		}
	}
	for _, c := range d.history.Choose(running, idle) {
		a := d.active[c.Task]
		first := a.ranks[0]
		a.second = &SecondCopy{d.tasks[c.Task].Label, d.members[first].Host, first, d.members[c.Rank].Host, c.Rank, Neither}
		d.secondCopies = append(d.secondCopies, a.second)
		d.start(c.Task, c.Rank)
	}
}

// firstCopy describes a task whose first copy is still running.
func (d *dispatcher) firstCopy(task int) straggler.Task {
	a := d.active[task]
	return straggler.Task{ID: task, Host: d.queue.group[a.ranks[0]], Size: d.weights[task], Seconds: (d.now - a.started).Seconds()}
}

// recordWin notes which copy of a task succeeded, and how long it took.
func (d *dispatcher) recordWin(rank int, r result) {
	d.history.Finished(d.queue.group[rank], d.weights[r.Task], r.Seconds)
	switch a := d.active[r.Task]; {
	case a.second == nil:
	case rank == a.second.FirstRank:
		a.second.Winner = First
	default:
		a.second.Winner = Second
		if slices.Contains(a.ranks, a.second.FirstRank) {
			d.history.Overtaken(d.firstCopy(r.Task))
		}
	}
}

func reportSecondCopies(w io.Writer, copies []*SecondCopy) {
	won := 0
	for _, c := range copies {
		if c.Winner == Second {
			won++
		}
	}
	if len(copies) > 0 {
		fmt.Fprintf(w, "--speculate started %s, of which %s won; see second_copies in %s\n",
			english.Plural(len(copies), "second copy", "second copies"), count(won), record.FileName)
	}
}
