package tasks

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	"allpairs/internal/rank"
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
		w := &rank.Runtime{Cluster: rank.Cluster{Hosts: c.hosts}}
		for _, n := range c.threads {
			w.Members = append(w.Members, rank.Member{Threads: n})
		}
		if got := countSlots(w, c.each); !slices.Equal(got, c.want) {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}

func TestStaticDealIsWholeAndEven(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		weights := rapid.SliceOfN(rapid.Int64Range(1, 1000), 1, 200).Draw(t, "weights")
		slots := append(rapid.SliceOfN(rapid.IntRange(0, 4), 0, 5).Draw(t, "slots"), 1)
		var todo, ranks, dealt []int
		var total, lanes int64
		for i, weight := range weights {
			todo, total = append(todo, i), total+weight
		}
		for rank, n := range slots {
			ranks, lanes = append(ranks, rank), lanes+int64(n)
		}
		d := newDealer(Static, slices.Clone(todo), weights, slots, [][]int{ranks})
		for rank, n := range slots {
			var load int64
			for task, ok := d.next(rank); ok; task, ok = d.next(rank) {
				dealt, load = append(dealt, task), load+weights[task]
			}
			if most := int64(n) * (total/lanes + slices.Max(weights)); load > most {
				t.Fatalf("rank %d has %d, over %d", rank, load, most)
			}
		}
		if slices.Sort(dealt); !slices.Equal(dealt, todo) {
			t.Fatalf("dealt %v", dealt)
		}
	})
}

func TestQueueStartsWithTheLargest(t *testing.T) {
	d := newDealer(Queue, []int{0, 1, 3}, []int64{5, 9, 100, 5}, []int{1}, [][]int{{0}})
	var got []int
	for task, ok := d.next(0); ok; task, ok = d.next(0) {
		got = append(got, task)
	}
	if !slices.Equal(got, []int{1, 0, 3}) {
		t.Errorf("got %v", got)
	}
}

func TestARetryGoesAsFarAwayAsItCan(t *testing.T) {
	for _, c := range []struct {
		slots []int
		hosts [][]int
		want  int
	}{
		{[]int{1, 1, 1}, [][]int{{0, 1}, {2}}, 2},
		{[]int{1, 1, 1}, [][]int{{0, 1, 2}}, 1},
		{[]int{1, 0, 0}, [][]int{{0, 1, 2}}, 0},
	} {
		d := newDealer(Queue, nil, nil, c.slots, c.hosts)
		d.retry(7, 0)
		if got := slices.IndexFunc([]int{0, 1, 2}, func(rank int) bool { _, ok := d.next(rank); return ok }); got != c.want {
			t.Errorf("%+v: it went to rank %d", c, got)
		}
	}
}
