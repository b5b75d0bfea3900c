package tasks

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"allpairs/internal/rank"
	"allpairs/internal/sys/exit"
	"allpairs/io/input"
)

// withSecondCopy returns a job on two hosts whose task 0 has a copy on each, and whose task 1 is done.
func withSecondCopy(t *testing.T, retries int) *dispatcher {
	t.Helper()
	d := dispatcherFor(2, Options{Schedule: Queue, Speculate: true, Retries: retries}, 1, 1)
	expectOrders(t, d, "0:0 1:1")
	d.setTime(time.Second)
	d.receive(1, result{Task: 1, Seconds: 1})
	d.setTime(3 * time.Second) // task 0 is twice as large
	expectOrders(t, d, "")
	d.setTime(4 * time.Second)
	expectOrders(t, d, "1:0")
	return d
}

func TestTheFirstCopyToSucceedCounts(t *testing.T) {
	for winner, want := range []struct {
		winner Winner
		orders string
	}{{First, "1:end0"}, {Second, "0:end0"}} {
		for _, late := range []result{{Aborted: true}, {Hash: "loser"}, {Failure: "exit status 1"}} {
			d := withSecondCopy(t, 1)
			d.receive(winner, result{Hash: "winner"})
			expectOrders(t, d, want.orders)
			if _, done := d.receive(1-winner, late); done || d.cancelled {
				t.Errorf("%+v counted", late)
			}
			expectOrders(t, d, "0:shutdown 1:shutdown")
			if got := d.tasks[0].Done; got.Hash != "winner" || got.Rank != winner || got.Attempts != 1 || d.succeeded[0]+d.succeeded[1] != 2 {
				t.Errorf("got %+v, and %v succeeded", got, d.succeeded)
			}
			if got := *d.secondCopies[0]; got != (SecondCopy{"0", "node0", 0, "node1", 1, want.winner}) {
				t.Errorf("got %+v", got)
			}
		}
	}
}

func TestAnAttemptFailsOnlyIfBothCopiesDo(t *testing.T) {
	failed := result{Failure: "exit status 1"}
	for first := range 2 {
		d := withSecondCopy(t, 0)
		d.receive(first, failed)
		d.setTime(time.Hour)
		expectOrders(t, d, "")
		if _, done := d.receive(1-first, result{}); !done || d.tasks[0].failure != "" {
			t.Errorf("got %+v", d.tasks[0])
		}
	}
	d := withSecondCopy(t, 1)
	d.receive(1, failed)
	d.receive(0, failed)
	expectOrders(t, d, "1:0")
	d.receive(1, failed)
	if got := d.tasks[0]; got.failure == "" || got.last.Attempts != 2 || d.secondCopies[0].Winner != Neither {
		t.Errorf("got %+v, %+v", got, d.secondCopies[0])
	}
}

func TestNoCopyIsPublishedAfterOneThatCouldNotBe(t *testing.T) {
	d := withSecondCopy(t, 0)
	d.abandon(0)
	if _, done := d.receive(0, result{}); done || d.completes(result{}) {
		t.Error("the task can still be completed")
	}
	expectOrders(t, d, "0:cancel 1:cancel")
}

func TestAStaticScheduleMovesOnlyRunningTasks(t *testing.T) {
	d := dispatcherFor(4, Options{Schedule: Static, Speculate: true}, 1, 1)
	expectOrders(t, d, "0:0 1:1")
	d.setTime(time.Hour)
	d.receive(1, result{Task: 1, Seconds: 1})
	expectOrders(t, d, "1:2")
	d.receive(1, result{Task: 2, Seconds: 1})
	expectOrders(t, d, "1:0")
	d.receive(1, result{Task: 0, Seconds: 1})
	expectOrders(t, d, "0:end0") // task 3 is still rank 0's
	d.receive(0, result{Task: 0, Aborted: true})
	expectOrders(t, d, "0:3 1:3") // whose host is now known to be slow
}

func TestASecondCopyGoesAsFarAwayAsItCan(t *testing.T) {
	for _, c := range []struct {
		hosts [][]int
		slots []int
		want  string
	}{
		{[][]int{{0, 1}, {2}}, []int{2, 1, 1}, "2:1"},
		{[][]int{{0, 1, 2}}, []int{2, 1, 1}, "1:1"},
		{[][]int{{0}}, []int{2}, ""},
	} {
		tasks := []task{{entry: entry{Done: &completion{attemptInfo: attemptInfo{Seconds: 1}}}}, {}}
		cluster := rank.Cluster{Hosts: c.hosts, Members: make([]rank.Member, len(c.slots))}
		d := newDispatcher(tasks, "", Options{Schedule: Queue, Speculate: true}, cluster, c.slots)
		expectOrders(t, d, "0:1")
		d.setTime(time.Minute)
		expectOrders(t, d, c.want)
	}
}

func TestEveryTaskIsDecidedOnceWhateverTheCopiesDo(t *testing.T) {
	random, copies := rand.New(rand.NewPCG(1, 1)), 0
	for i := range 500 {
		o := Options{Schedule: []Schedule{Queue, Static}[i%2], Retries: random.IntN(3), Speculate: true}
		slots := randomInts[int](random, 5, 1, 3)
		d := dispatcherFor(1+random.IntN(20), o, slots...)
		type place struct{ rank, task int }
		var running []place
		ended, wins, succeeded := map[place]bool{}, make([]int, len(d.tasks)), make([]bool, len(d.tasks))
		for orders := d.step(); len(orders) == 0 || !orders[0].Shutdown; orders = d.step() {
			for _, m := range orders {
				if m.End != nil {
					ended[place{m.To, m.End.Task}] = true
				} else if p := (place{m.To, m.Start.Task}); slices.Contains(running, p) || d.assigned[p.rank] > slots[p.rank] || wins[p.task] > 0 {
					t.Fatalf("job %d: %+v was started beside %+v", i, p, running)
				} else {
					running = append(running, p)
				}
			}
			pick := random.IntN(len(running))
			p := running[pick]
			running = slices.Delete(running, pick, pick+1)
			r := result{Task: p.task, Seconds: random.Float64(), Aborted: ended[p] && random.IntN(2) == 0}
			if random.IntN(3) == 0 {
				r.Failure = "exit status 1"
			}
			succeeded[p.task] = succeeded[p.task] || r.succeeded()
			d.setTime(d.now + time.Second)
			if _, done := d.receive(p.rank, r); done {
				wins[p.task]++
			}
		}
		for n, got := range d.tasks {
			if wins[n] > 1 || (wins[n] == 1) != succeeded[n] || (got.failure == "") != succeeded[n] || !succeeded[n] && got.last.Attempts != o.Retries+1 {
				t.Fatalf("job %d: a task with %d wins ended as %+v", i, wins[n], got)
			}
		}
		if copies += len(d.secondCopies); len(running) > 0 || d.finished != len(d.tasks) {
			t.Fatalf("job %d shut down with %d running and %d of %d finished", i, len(running), d.finished, len(d.tasks))
		}
	}
	if copies < 500 {
		t.Errorf("only %d second copies were tried", copies)
	}
}

// simulate runs tasks of the given sizes and seconds on hosts of one rank, each
// so many times slower than that. It returns the job's time over the ideal.
func simulate(speculate bool, sizes []int64, seconds, slowdown []float64) (overIdeal float64, copies int) {
	const tick = 0.5
	tasks, work, speed := make([]task, len(sizes)), 0.0, 0.0
	for i, size := range sizes {
		tasks[i].file, work = input.File{Size: size}, work+seconds[i]
	}
	cluster := rank.Cluster{Members: make([]rank.Member, len(slowdown))}
	for i, s := range slowdown {
		cluster.Hosts, speed = append(cluster.Hosts, []int{i}), speed+1/s
	}
	d := newDispatcher(tasks, "", Options{Schedule: Queue, Speculate: speculate}, cluster, slices.Repeat([]int{1}, len(slowdown)))
	results, due := make([]*result, len(slowdown)), make([]float64, len(slowdown))
	for now := 0.0; ; now += tick {
		d.setTime(time.Duration(now * float64(time.Second)))
		for rank, r := range results {
			if r != nil && (r.Aborted || due[rank] <= now) {
				d.receive(rank, *r)
				results[rank] = nil
			}
		}
		for _, m := range d.step() {
			switch {
			case m.Shutdown:
				return now / max(work/speed, slices.Max(seconds)), len(d.secondCopies)
			case m.Start != nil:
				results[m.To] = &result{Task: m.Start.Task, Seconds: seconds[m.Start.Task] * slowdown[m.To]}
				due[m.To] = now + results[m.To].Seconds
			case results[m.To] != nil: // or else both copies ended at once
				results[m.To].Aborted = true
			}
		}
	}
}

func TestSpeculationOn1024Ranks(t *testing.T) {
	const ranks = 1024
	even, uneven := slices.Repeat([]float64{1}, ranks), slices.Repeat([]float64{4, 1, 1, 1}, ranks/4)
	random := rand.New(rand.NewPCG(1, 1))
	hundredfold := func() float64 { return math.Pow(100, random.Float64()) }
	for _, c := range []struct {
		name      string
		count     int
		seconds   func() float64
		sizeTells bool
		limit     float64 // times the ideal
	}{
		{"equal times", 7 * ranks, func() float64 { return 10 }, true, 1.25},
		{"times that follow the sizes", 16 * ranks, hundredfold, true, 1.25},
		// Copies start only when the queue is empty, so a job can overrun by its longest task: here 100 s beside 160 s.
		{"the same in a short job", 6 * ranks, hundredfold, true, 1 + 100.0/160},
		{"times that cannot be foreseen", 20 * ranks, hundredfold, false, 1.25},
	} {
		sizes, seconds := make([]int64, c.count), make([]float64, c.count)
		for i := range sizes {
			if seconds[i] = c.seconds(); c.sizeTells {
				sizes[i] = int64(1000 * seconds[i])
			}
		}
		without, _ := simulate(false, sizes, seconds, uneven)
		with, copies := simulate(true, sizes, seconds, uneven)
		t.Logf("%s: %.3f times the ideal with %d second copies, and %.3f without", c.name, with, copies, without)
		if with > c.limit || with > 1.01*without {
			t.Errorf("%s: too slow", c.name)
		}
		without, _ = simulate(false, sizes, seconds, even)
		if with, copies = simulate(true, sizes, seconds, even); with > 1.01*without || c.sizeTells && copies > 0 {
			t.Errorf("%s, on even hosts: %.3f times the ideal with %d second copies, and %.3f without", c.name, with, copies, without)
		}
	}
}

func TestOutputsThatWereOnTheirWayInAreNeverUsed(t *testing.T) {
	tr := newTrial(t, "cat {in}; cp {in} {out}/f", map[string]string{"a": "A"})
	tr.Speculate = true
	tr.run(exit.OK)
	// Leave what a kill would between the two moves of one copy, while the other copy was writing.
	tr.write("out/a/of-the-killed-copy", "")
	tr.write("out/"+incomingDir+"/folder/f", "half")
	tr.must(os.Rename(tr.Output+"/a.out", tr.Output+"/"+incomingDir+"/stdout"))
	tr.run(exit.OK, "1 run, 0 reused")
	tr.expect(map[string]string{"a.out": "A", "a/f": "A"})
}

func TestOutputsThatCannotBePublishedEndTheJob(t *testing.T) {
	tr := newTrial(t, "", map[string]string{"a": "A"})
	tr.Command = "cat {in}; mkdir " + tr.Output + "/a.out"
	tr.run(exit.Failed, "task a: rename")
	if got := tr.table()["a"]["status"]; got != "pending" {
		t.Errorf("the task is %s", got)
	}
}

func TestSpeculationOnOneRankGetsAWarning(t *testing.T) {
	tr := newTrial(t, "cat {in}", map[string]string{"a": "A"})
	tr.Speculate, tr.Runtime.Ranks = true, 1
	tr.run(exit.OK, "--speculate does nothing")
}
