package schedule

import (
	"slices"

	"allpairs/internal/engine/schedule/route"
)

// A Task is a file for a rank to stage from shared storage.
type Task struct {
	File    int
	Prepare bool // or only keep a copy
	Fetch   bool // the placement did not put it on this host, as happens with the hadoop baseline
}

// needs turns a plan into what the routes follow from.
func needs(c Config) route.Demand {
	ranks := len(c.Cluster.Members)
	d := route.Demand{Needs: make([][]int, ranks), Host: make([]int, ranks), Threads: make([]int, ranks), Slice: c.Plan.Teams.SliceOf, Weights: c.Files.Weights()}
	for host, ranks := range c.Cluster.Hosts {
		for _, r := range ranks {
			d.Needs[r], d.Host[r], d.Threads[r] = c.Plan.Files(r), host, c.Cluster.Members[r].Threads
		}
	}
	return d
}

// assignTasks returns a rank's stage tasks, and those that it takes on if the
// hosts stop exchanging.
func assignTasks(c Config, routes *route.Routes) (first, fallback []Task) {
	host := routes.Host[c.Rank]
	stored := c.Plan.Stored(c.Cluster.Hosts[host])
	toTasks := func(files []int, prepare bool) (tasks []Task) {
		for _, f := range files {
			_, placedHere := slices.BinarySearch(stored, f)
			tasks = append(tasks, Task{File: f, Prepare: prepare, Fetch: !placedHere})
		}
		return tasks
	}
	owned, rest := routes.ToPrepare(c.Rank)
	switch first = toTasks(owned, true); {
	case c.Exchange == WithinHosts:
		first = toTasks(rest, true)
	case c.KeepsCopies:
		first = append(first, toTasks(rest, false)...)
	default:
		fallback = toTasks(rest, true)
	}

	// The host's ranks take turns to copy the replicas that no local pair uses.
	neighbours, used := c.Cluster.Hosts[host], map[int]bool{}
	for _, neighbour := range neighbours {
		for _, f := range routes.Needs[neighbour] {
			used[f] = true
		}
	}
	for i, f := range stored {
		if !used[f] && neighbours[i%len(neighbours)] == c.Rank {
			first = append(first, Task{File: f})
		}
	}

	// Fetches come last, as they would in the system that the baseline stands for.
	fetches := slices.DeleteFunc(slices.Clone(first), func(t Task) bool { return !t.Fetch })
	return append(slices.DeleteFunc(first, func(t Task) bool { return t.Fetch }), fetches...), fallback
}
