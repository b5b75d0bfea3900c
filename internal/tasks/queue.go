package tasks

import (
	"cmp"
	"slices"
	"sort"
)

// A taskQueue decides which task a rank does next.
type taskQueue struct {
	shared []int   // for any rank
	own    [][]int // by rank

	// A task that failed in one group of ranks is next tried in another. The
	// groups are the hosts, or the ranks if there is only one host.
	group   []int   // by rank
	retries [][]int // by the group in which they failed
	waiting int     // how many retries there are
	alone   bool    // only one group runs tasks
}

// newTaskQueue takes the tasks to do and, by task, their weights. The heaviest
// go first, so that none is left to run alone at the end.
func newTaskQueue(schedule Schedule, todo []int, weights []int64, slots []int, hosts [][]int) *taskQueue {
	q := &taskQueue{own: make([][]int, len(slots)), group: make([]int, len(slots)), retries: make([][]int, len(slots))}
	working := 0
	for _, ranks := range hosts {
		for _, rank := range ranks {
			q.group[rank] = rank
			if len(hosts) > 1 {
				q.group[rank] = ranks[0]
			}
			working += min(slots[rank], 1)
		}
	}
	q.alone = working == 1

	slices.SortStableFunc(todo, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	if schedule == Queue {
		q.shared = todo
	} else {
		q.partition(todo, weights, slots)
	}
	return q
}

// partition gives each task in turn to the slot that has the least so far.
func (q *taskQueue) partition(todo []int, weights []int64, slots []int) {
	type load struct {
		rank   int
		weight int64
	}
	var loads []load // lightest first
	for round := range slices.Max(slots) {
		for rank, n := range slots {
			if round < n {
				loads = append(loads, load{rank: rank})
			}
		}
	}
	for _, task := range todo {
		l := loads[0]
		q.own[l.rank] = append(q.own[l.rank], task)
		l.weight += max(weights[task], 1)
		loads = loads[1:]
		at := sort.Search(len(loads), func(i int) bool { return loads[i].weight > l.weight })
		loads = slices.Insert(loads, at, l)
	}
}

func (q *taskQueue) next(rank int) (task int, ok bool) {
	for group := 0; q.waiting > 0 && group < len(q.retries); group++ {
		if (q.alone || group != q.group[rank]) && len(q.retries[group]) > 0 {
			q.waiting--
			return popFront(&q.retries[group])
		}
	}
	if len(q.own[rank]) > 0 {
		return popFront(&q.own[rank])
	}
	return popFront(&q.shared)
}

// retry queues a task that failed on a rank.
func (q *taskQueue) retry(task, rank int) {
	q.retries[q.group[rank]] = append(q.retries[q.group[rank]], task)
	q.waiting++
}

func popFront(queue *[]int) (first int, ok bool) {
	if len(*queue) == 0 {
		return 0, false
	}
	first, *queue = (*queue)[0], (*queue)[1:]
	return first, true
}
