package tasks

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// randomInts returns from 1 to most numbers, each from low to high.
func randomInts[T int | int64](random *rand.Rand, most, low, high int) []T {
	numbers := make([]T, 1+random.IntN(most))
	for i := range numbers {
		numbers[i] = T(low + random.IntN(high-low+1))
	}
	return numbers
}

func TestStaticPartitionIsWholeAndEven(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 200 {
		weights, slots := randomInts[int64](random, 200, 1, 1000), append(randomInts[int](random, 5, 0, 4), 1)
		var todo, ranks, given []int
		var total, allSlots int64
		for i, weight := range weights {
			todo, total = append(todo, i), total+weight
		}
		for rank, n := range slots {
			ranks, allSlots = append(ranks, rank), allSlots+int64(n)
		}
		q := newTaskQueue(Static, slices.Clone(todo), weights, slots, [][]int{ranks})
		for rank, n := range slots {
			var load int64
			for task, ok := q.next(rank); ok; task, ok = q.next(rank) {
				given, load = append(given, task), load+weights[task]
			}
			if most := int64(n) * (total/allSlots + slices.Max(weights)); load > most {
				t.Fatalf("rank %d has %d, over %d", rank, load, most)
			}
		}
		if slices.Sort(given); !slices.Equal(given, todo) {
			t.Fatalf("given %v", given)
		}
	}
}

func TestQueueStartsWithTheLargest(t *testing.T) {
	q := newTaskQueue(Queue, []int{0, 1, 3}, []int64{5, 9, 100, 5}, []int{1}, [][]int{{0}})
	var got []int
	for task, ok := q.next(0); ok; task, ok = q.next(0) {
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
		q := newTaskQueue(Queue, nil, nil, c.slots, c.hosts)
		q.retry(7, 0)
		if got := slices.IndexFunc([]int{0, 1, 2}, func(rank int) bool { _, ok := q.next(rank); return ok }); got != c.want {
			t.Errorf("%+v: it went to rank %d", c, got)
		}
	}
}
