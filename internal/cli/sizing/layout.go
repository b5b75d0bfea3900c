package sizing

import (
	"fmt"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/plan"
	"allpairs/internal/engine/slicing"
	"allpairs/internal/rank"
	"allpairs/placement"
	"allpairs/spmd"
)

// A Layout is a job placed on its nodes. Ranks are numbered node by node.
type Layout struct {
	placement.Request // with the real nodes as its hosts
	plan.Plan

	cluster rank.Cluster
}

// Place plans a request as a fresh job would, with so many slices.
func Place(r placement.Request, count int) (l Layout, err error) {
	l.Request, l.cluster = r, clusterOf(r)
	l.Plan, err = plan.Place(l.cluster, count, r)
	return l, err
}

func clusterOf(r placement.Request) (c rank.Cluster) {
	for _, node := range r.Hosts {
		var ranks []int
		for _, threads := range node {
			ranks, c.Members = append(ranks, len(c.Members)), append(c.Members, rank.Member{Threads: threads})
		}
		c.Hosts = append(c.Hosts, ranks)
	}
	return c
}

// onNode lists the files that the placement puts on a node.
func (l Layout) onNode(node int) []int { return l.Stored(l.cluster.Hosts[node]) }

// team is how many ranks share a rank's pairs, and their threads together.
func (l Layout) team(rank int) (ranks, threads int) {
	for _, r := range l.Teams.Of(rank) {
		ranks, threads = ranks+1, threads+l.cluster.Members[r].Threads
	}
	return ranks, threads
}

// held is the bytes that a rank holds of some files, given those of each whole item.
func (l Layout) held(rank int, items []int64, files []int) (bytes int64) {
	ranks, _ := l.team(rank)
	for _, file := range files {
		bytes += int64(float64(items[file]) * slicing.ItemShare(float64(items[file]), ranks))
	}
	return bytes
}

// Describe measures the placement, with these sizes of the files if they are known.
// With slices it is that of one group of nodes, and a node has the load of its place in it.
func (l Layout) Describe(sizes []int64) (placement.Summary, []placement.Load) {
	group := l.Teams.Request(l.cluster, l.Request)
	group.Sizes = sizes
	summary, inGroup := l.Placement.Summary(group), l.Placement.Loads(group)
	loads := make([]placement.Load, len(l.Hosts))
	for node, ranks := range l.cluster.Hosts {
		loads[node] = inGroup[l.Teams.Host[ranks[0]]]
	}
	summary.Nodes = len(l.Hosts)
	return summary, loads
}

// CountSlices returns how many slices a job would take. Its options have been checked.
func CountSlices(o spmd.Options, k spmd.Kernel, r placement.Request) int {
	return countSlices(o, engine.Adapt(k), r)
}

func countSlices(o spmd.Options, k *engine.Kernel, r placement.Request) int {
	asked, _ := plan.ParseSlices(o.Slices)
	placing := plan.Options{Method: r.Method, Replicas: r.Replicas, Slices: asked, NoExchange: o.Exchange == "off"}
	return placing.CountSlices(clusterOf(r), k, r.Sizes, r.Work)
}

// AdviseSlices returns a note if the user left --slices out, and the job would be
// faster with it. It goes by the estimates of time, if there are any.
func (j *Job) AdviseSlices(l Layout, a Assumptions) (notes []string) {
	auto := j.options
	auto.Slices = "auto"
	count := countSlices(auto, j.kernels[0], l.Request)
	if j.options.Slices != "" || j.options.Schedule == "steal" || count == 1 {
		return nil
	}
	sliced, err := Place(l.Request, count)
	if err != nil {
		return nil
	}
	whole, cut := j.Time(l, a), j.Time(sliced, a)
	const advice = "--slices %d would %s; the values are the same"
	switch {
	case whole == nil:
		return []string{fmt.Sprintf(advice, count, "probably be faster")}
	case cut.Total < 0.95*whole.Total:
		return []string{fmt.Sprintf(advice, count, fmt.Sprintf("take about %.0f%% less time", 100-100*cut.Total/whole.Total))}
	}
	return nil
}

// threads lists those of each rank.
func (l Layout) threads() []int { return slices.Concat(l.Hosts...) }
