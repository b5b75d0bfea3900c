package tasks

import (
	"cmp"
	"slices"
	"sort"
)

// A dealer decides which task a rank does next.
type dealer struct {
	shared []int   // for any rank
	own    [][]int // by rank

	// A task that failed in one group of ranks is next tried in another. The
	// groups are the hosts, or the ranks if there is only one host.
	group   []int   // by rank
	retries [][]int // by the group in which they failed
	waiting int     // how many retries there are
	alone   bool    // only one group runs tasks
}

// newDealer takes the tasks to do and, by task, their weights. The heaviest go
// first, so that none is left to run alone at the end.
func newDealer(schedule Schedule, todo []int, weights []int64, slots []int, hosts [][]int) *dealer {
	d := &dealer{own: make([][]int, len(slots)), group: make([]int, len(slots)), retries: make([][]int, len(slots))}
	working := 0
	for _, ranks := range hosts {
		for _, rank := range ranks {
			d.group[rank] = rank
			if len(hosts) > 1 {
				d.group[rank] = ranks[0]
			}
			working += min(slots[rank], 1)
		}
	}
	d.alone = working == 1

	slices.SortStableFunc(todo, func(a, b int) int { return cmp.Compare(weights[b], weights[a]) })
	if schedule == Queue {
		d.shared = todo
		return d
	}
	d.deal(todo, weights, slots)
	return d
}

// deal gives each task in turn to the slot that has the least so far.
func (d *dealer) deal(todo []int, weights []int64, slots []int) {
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
		d.own[l.rank] = append(d.own[l.rank], task)
		l.weight += max(weights[task], 1)
		loads = loads[1:]
		at := sort.Search(len(loads), func(i int) bool { return loads[i].weight > l.weight })
		loads = slices.Insert(loads, at, l)
	}
}

func (d *dealer) next(rank int) (task int, ok bool) {
	for group := 0; d.waiting > 0 && group < len(d.retries); group++ {
		if (d.alone || group != d.group[rank]) && len(d.retries[group]) > 0 {
			d.waiting--
			return shift(&d.retries[group])
		}
	}
	if len(d.own[rank]) > 0 {
		return shift(&d.own[rank])
	}
	return shift(&d.shared)
}

// retry queues a task that failed on a rank.
func (d *dealer) retry(task, rank int) {
	d.retries[d.group[rank]] = append(d.retries[d.group[rank]], task)
	d.waiting++
}

func shift(queue *[]int) (first int, ok bool) {
	if len(*queue) == 0 {
		return 0, false
	}
	first, *queue = (*queue)[0], (*queue)[1:]
	return first, true
}
