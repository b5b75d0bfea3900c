package tasks

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"allpairs/internal/rank"
	"allpairs/io/input"
)

func TestSlots(t *testing.T) {
	for _, c := range []struct {
		threads []int
		hosts   [][]int
		each    int
		want    []int
	}{
		{[]int{8, 4}, [][]int{{0}, {1}}, 1, []int{8, 4}},
		{[]int{8, 2}, [][]int{{0}, {1}}, 3, []int{2, 1}},
		{[]int{1, 1, 1, 1}, [][]int{{0, 1, 2, 3}}, 2, []int{1, 1, 0, 0}},
		{[]int{3, 3}, [][]int{{0, 1}}, 2, []int{2, 1}},
	} {
		cluster := rank.Cluster{Hosts: c.hosts}
		for _, n := range c.threads {
			cluster.Members = append(cluster.Members, rank.Member{Threads: n})
		}
		if got := countSlots(cluster, c.each); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

// dispatcherFor returns a dispatcher of ranks that each have a host, and of
// tasks that are in order of size, the largest first.
func dispatcherFor(count int, o Options, slots ...int) *dispatcher {
	var cluster rank.Cluster
	for i := range slots {
		cluster.Members, cluster.Hosts = append(cluster.Members, rank.Member{Host: fmt.Sprint("node", i)}), append(cluster.Hosts, []int{i})
	}
	tasks := make([]task, count)
	for i := range tasks {
		tasks[i] = task{entry: entry{Label: fmt.Sprint(i)}, file: input.File{Size: int64(count - i)}}
	}
	return newDispatcher(tasks, "recipe", o, cluster, slots)
}

// expectOrders takes a step, whose orders it writes as RANK:TASK, RANK:endTASK, RANK:cancel or RANK:shutdown.
func expectOrders(t *testing.T, d *dispatcher, want string) {
	t.Helper()
	var orders []string
	for _, m := range d.step() {
		switch {
		case m.Start != nil:
			orders = append(orders, fmt.Sprint(m.To, ":", m.Start.Task))
		case m.End != nil:
			orders = append(orders, fmt.Sprint(m.To, ":end", m.End.Task))
		case m.Cancel:
			orders = append(orders, fmt.Sprint(m.To, ":cancel"))
		case m.Shutdown:
			orders = append(orders, fmt.Sprint(m.To, ":shutdown"))
		}
	}
	if got := strings.Join(orders, " "); got != want {
		t.Fatalf("the orders are %q, want %q", got, want)
	}
}

func TestAFewTasksAreSpreadOverAllRanks(t *testing.T) {
	expectOrders(t, dispatcherFor(3, Options{Schedule: Queue}, 4, 4), "0:0 1:1 0:2")
}

func TestARetryWaitsForAnotherHost(t *testing.T) {
	d := dispatcherFor(2, Options{Schedule: Queue, Retries: 1}, 1, 1)
	expectOrders(t, d, "0:0 1:1")
	d.receive(0, result{Task: 0, Failure: "exit status 1"})
	expectOrders(t, d, "")
	d.receive(1, result{Task: 1})
	expectOrders(t, d, "1:0")
	e, done := d.receive(1, result{Task: 0, Hash: "hash", Seconds: 3})
	if want := (completion{Recipe: "recipe", Hash: "hash", attemptInfo: attemptInfo{"node1", 1, 2, 3}}); !done || *e.Done != want {
		t.Fatalf("got %+v, want %+v", e.Done, want)
	}
	expectOrders(t, d, "0:shutdown 1:shutdown")
}

func TestAnAbortedAttemptEndsTheJobOnceAllResultsAreIn(t *testing.T) {
	d := dispatcherFor(5, Options{Schedule: Queue}, 1, 1)
	expectOrders(t, d, "0:0 1:1")
	d.receive(0, result{Task: 0, Aborted: true})
	expectOrders(t, d, "0:cancel 1:cancel")
	expectOrders(t, d, "")
	if _, done := d.receive(1, result{Task: 1}); !done {
		t.Error("a success that crossed with the cancellation was lost")
	}
	expectOrders(t, d, "0:shutdown 1:shutdown")
	if aborted := d.tasks[0]; aborted.last.Attempts != 0 || aborted.failure != "" {
		t.Errorf("the aborted attempt counted: %+v", aborted)
	}
}

func TestEveryTaskEndsWhateverTheOrderOfResults(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for i := range 200 {
		o := Options{Schedule: []Schedule{Queue, Static}[i%2], Retries: random.IntN(3)}
		slots, failures := randomInts[int](random, 5, 1, 3), randomInts[int](random, 40, 0, 3)
		d := dispatcherFor(len(failures), o, slots...)
		attempts, busy := make([]int, len(failures)), make([]int, len(slots))
		var running []message
		for orders := d.step(); len(orders) == 0 || !orders[0].Shutdown; orders = d.step() {
			for _, m := range orders {
				if busy[m.To]++; busy[m.To] > slots[m.To] {
					t.Fatalf("job %d: rank %d has more tasks than slots", i, m.To)
				}
			}
			running = append(running, orders...)
			pick := random.IntN(len(running))
			rank, r := running[pick].To, result{Task: running[pick].Start.Task}
			running = slices.Delete(running, pick, pick+1)
			if attempts[r.Task]++; attempts[r.Task] <= failures[r.Task] {
				r.Failure = "exit status 1"
			}
			busy[rank]--
			d.receive(rank, r)
		}
		if len(running) > 0 || d.finished != len(failures) {
			t.Fatalf("job %d shut down with %d running and %d of %d finished", i, len(running), d.finished, len(failures))
		}
		for n, got := range d.tasks {
			succeeds := failures[n] <= o.Retries
			if (got.Done != nil) != succeeds || (got.failure == "") != succeeds || attempts[n] != min(failures[n], o.Retries)+1 {
				t.Fatalf("job %d: a task that fails %d times, with %d retries, ended as %+v", i, failures[n], o.Retries, got)
			}
		}
	}
}
