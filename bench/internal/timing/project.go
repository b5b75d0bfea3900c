package timing

import (
	"fmt"
	"math"
	"slices"

	"allpairs/internal/result/record"
)

// A Link is the speed of each node's network, each way, in bytes per second.
type Link float64

// Gigabit is a link of 1 Gbit/s. FreeLink takes no time, as between ranks on one machine.
const Gigabit, FreeLink Link = 1e9 / 8, math.MaxFloat64

func (l Link) String() string { return fmt.Sprintf("%.4g Gbit/s", l/Gigabit) }

// Project estimates a job's time had every thread had a core of its own, and
// every host a link of its own.
//
// Each phase takes as long as its slowest rank's CPU time, plus the time of its
// bytes on the busiest link. No phase is credited with overlapping another,
// nor the network with overlapping the CPU. Latency, waits for storage, and
// contention for memory beyond what the measured run met, are left out.
//
// The CPU time of staging, preparing, fetching and comparing is divided among a
// rank's threads, and other phases count in full. The bytes are the inputs read,
// the vectors and partial sums sent or received (whichever is more), and 16 for
// each pair gathered from another host.
func Project(run *record.Run, link Link) Split {
	return sum(func(phase record.Phase) float64 {
		return slowestCPU(run, phase) + float64(busiestLink(run, phase))/float64(link)
	})
}

func slowestCPU(run *record.Run, phase record.Phase) (seconds float64) {
	for _, rank := range run.Ranks {
		threads := 1
		switch phase {
		case record.Stage, record.Prepare, record.Fetch, record.Compare:
			threads = max(1, rank.Threads)
		}
		seconds = max(seconds, rank.Phases[phase].CPU/float64(threads))
	}
	return seconds
}

// busiestLink returns the most bytes that a phase moves into or out of a host.
func busiestLink(run *record.Run, phase record.Phase) (bytes int64) {
	const valueBytes = 8
	root := run.Ranks[0].Host
	alone := !slices.ContainsFunc(run.Ranks, func(r record.Rank) bool { return r.Host != root })
	if alone && (phase == record.Exchange || phase == record.Compare) {
		return 0
	}
	in, out := map[string]int64{}, map[string]int64{}
	for _, rank := range run.Ranks {
		switch phase {
		case record.Stage:
			in[rank.Host] += rank.BytesRead - rank.BytesFetched
		case record.Fetch:
			in[rank.Host] += rank.BytesRead
		case record.Exchange:
			in[rank.Host] += rank.BytesReceived
			out[rank.Host] += rank.BytesSent
		case record.Compare:
			in[rank.Host] += rank.SumBytesReceived
			out[rank.Host] += rank.SumBytesSent
		case record.Gather:
			if rank.Host != root { // a value may be sent for each side of the diagonal
				in[root] += 2 * valueBytes * rank.Pairs
			}
		}
		bytes = max(bytes, in[rank.Host], out[rank.Host], in[root])
	}
	if phase == record.Fetch { // a host that staged little has that much time to fetch
		bytes -= busiestLink(run, record.Stage)
	}
	return bytes
}
