package sizing

import (
	"cmp"
	"time"

	"allpairs/io/matrix"
	"allpairs/placement"
)

// The work around the kernel is not timed on the spot: it is a small part of most
// jobs. These are seconds on one core of an AMD EPYC.
const (
	perRun          = 0.01   // the ranks' rounds, for each kernel and replicate
	perReceivedByte = 0.5e-9 // to copy into fresh memory
	perValue        = 25e-9  // to save, read back and gather
	perTextCell     = 25e-9
	perTreePair     = 25e-9
	perReportCell   = 8e-9
)

// Assumptions are what a time depends on, and no sample can show.
type Assumptions struct {
	Network  int64         // bytes a second, on each node's link to the others and to shared storage
	PairTime time.Duration // of one run of the user's command; zero if unknown
}

// Times are the seconds of a whole job, with all its kernels and replicates.
type Times struct {
	Prepare float64 `json:"prepare"` // with staging and the exchange
	Compare float64 `json:"compare"`
	Output  float64 `json:"output"` // the matrices, trees and reports
	Total   float64 `json:"total"`
}

// Time adds up the phases of a plan, each as long as its slowest rank takes, with
// a core for each thread. It returns nil if the time is unknown.
func (j *Job) Time(l Layout, a Assumptions) *Times {
	var t Times
	for i, k := range j.kernels {
		own, replicates := j.costs[i].own, float64(len(k.Replicates))
		switch {
		case k.Local && a.PairTime > 0:
			none := make([]float64, len(j.files))
			t.Prepare += j.prepareTime(l, a, &speed{stage: none, prepare: none}, true)
			t.Compare += j.commandTime(l, a.PairTime)
		case own == nil:
			return nil
		default:
			t.Prepare += j.prepareTime(l, a, own, i == 0)
			t.Compare += compareTime(l, a, own)
		}
		if v := j.costs[i].replicate; v != nil {
			t.Prepare += replicates * j.prepareTime(l, a, v, false)
			t.Compare += replicates * compareTime(l, a, v)
		}
		t.Output += (1+replicates)*j.gatherTime(l.Request, a) + j.writeTime(l.Request)
	}
	t.Total = t.Prepare + t.Compare + t.Output
	return &t
}

// prepareTime is how long the ranks take to get their items. Files are staged only once in a job.
func (j *Job) prepareTime(l Layout, a Assumptions, v *speed, stages bool) float64 {
	readRate := float64(min(a.Network, cmp.Or(j.options.ReadLimit, a.Network)))
	// Reading overlaps with preparing, and one file has only one thread.
	load := func(files []int, nodes, threads int) float64 {
		var cpu, longest, bytes float64
		for _, file := range files {
			cpu, longest = cpu+v.prepare[file], max(longest, v.prepare[file])
			if stages {
				cpu, bytes = cpu+v.stage[file], bytes+float64(j.files[file].Size)
			}
		}
		return max(cpu/float64(threads), longest, bytes/float64(nodes)/readRate)
	}

	var alone, sending float64 // each node prepares all that it holds, or only its share
	var allThreads int
	for host, ranks := range l.Hosts {
		threads := len(ranks) * ranks[0]
		alone, allThreads = max(alone, load(l.onNode(host), 1, threads)), allThreads+threads
	}
	if j.RunsCommand() || j.options.Exchange == "off" || j.options.Exchange != "on" && keepsCopies(l.Request) {
		return alone
	}
	all := make([]int, len(j.files))
	for file := range all {
		all[file] = file
	}
	for host, ranks := range l.cluster.Hosts {
		ownShare := l.held(ranks[0], v.item, all) / int64(len(l.Hosts))
		sending = max(sending, float64(l.held(ranks[0], v.item, l.onNode(host))-ownShare)*(1/float64(a.Network)+perReceivedByte))
	}
	if sending += load(all, len(l.Hosts), allThreads); j.options.Exchange == "on" {
		return sending
	}
	return min(sending, alone)
}

// slowest returns the most seconds that any rank takes, given those of each.
func slowest(l Layout, seconds func(rank int, pairs int64, threads int) float64) (most float64) {
	for rank, threads := range l.threads() {
		var pairs int64
		for _, t := range l.Tiles(rank) {
			pairs += t.Pairs()
		}
		if pairs > 0 {
			most = max(most, seconds(rank, pairs, threads))
		}
	}
	return most
}

func compareTime(l Layout, a Assumptions, v *speed) float64 {
	const pairsPerLoad = 256 // a large block is cut into squares, of about 512 items each way
	return slowest(l, func(rank int, pairs int64, threads int) float64 {
		files := l.Files(rank)
		meanItem := float64(sum(v.item, files)) / float64(len(files))
		loads := max(float64(len(files)), float64(pairs)/pairsPerLoad)
		members, allThreads := l.team(rank)
		summing := 8 * float64(pairs) * (1 - 1/float64(members)) * (1/float64(a.Network) + perReceivedByte)
		return meanItem*(loads*v.perItem+2*float64(pairs)*v.perPair)/float64(allThreads) + summing
	})
}

func (j *Job) commandTime(l Layout, each time.Duration) float64 {
	return slowest(l, func(_ int, runs int64, threads int) float64 {
		if j.kernels[0].Ordered && j.queries == len(j.files) {
			runs *= 2
		}
		return float64((runs+int64(threads)-1)/int64(threads)) * each.Seconds()
	})
}

// gatherTime is how long rank 0 takes to get the values of one kernel or replicate, and make their tree.
func (j *Job) gatherTime(r placement.Request, a Assumptions) float64 {
	each := perValue + 16/float64(a.Network)*(1-1/float64(len(r.Hosts)))
	if j.isSparse() {
		return perRun + j.keptPairs()*each
	}
	if j.makesTree() {
		each += perTreePair
	}
	return perRun + float64(r.Work.Pairs())*each
}

// writeTime is how long rank 0 takes to write one kernel's matrices and report.
func (j *Job) writeTime(r placement.Request) (seconds float64) {
	if j.isSparse() {
		const cellsPerLine = 3
		if seconds = j.keptPairs() * cellsPerLine * perTextCell; !j.options.NoReport {
			seconds *= 2 // the report reads the lines back
		}
		return seconds
	}
	cells := float64(r.Work.Pairs())
	if j.queries == len(j.files) {
		cells *= 2
	}
	formats, _ := matrix.ParseFormats(cmp.Or(j.options.Format, string(matrix.TSV))) // the job's options have been checked
	for _, format := range formats {
		if format != matrix.NPY {
			seconds += cells * perTextCell
		}
	}
	if !j.options.NoReport {
		seconds += cells * perReportCell
	}
	return seconds
}
