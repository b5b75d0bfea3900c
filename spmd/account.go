package spmd

import (
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"allpairs/internal/engine/identity"
	"allpairs/internal/result/record"
)

// An account is what a rank has done for a target.
type account struct {
	computed atomic.Int64

	mu sync.Mutex // for what the workers add: reads and failures
	record.Rank
	failures []failure
	unlisted int64 // failures beyond mostListed

	held      []int // the numbers of the files that its pairs named in the first pass
	exchanged bool

	// These are for the whole job.
	failed     int64
	reused     int64
	replicates int
	outputs    []string
	notes      []string
}

// A failure is a pair without a result, by its files' numbers in the listing.
type failure struct {
	Row, Col int
	Cause    string
}

// mostListed bounds the failures whose causes a rank keeps, for a command that
// fails on every one of millions of pairs.
const mostListed = 10_000

func (a *account) read(bytes int64, fetched bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.FilesRead++
	if a.BytesRead += bytes; fetched {
		a.BytesFetched += bytes
	}
}

func (a *account) fail(row, col *identity.File, cause error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.failures) == mostListed {
		a.unlisted++
		return
	}
	a.failures = append(a.failures, failure{row.Number, col.Number, fmt.Sprint(cause)})
}

func (a *account) addPass(p *pass) {
	a.exchanged = a.exchanged || p.exchanger.crossed > 0 && p.exchanger.queue.Across()
	if p.replicate > 0 {
		return
	}
	a.HostFiles = len(p.plan.Placement.Stored(p.host))
	for _, file := range p.index {
		a.held = append(a.held, p.files[file].Number)
	}
}

// heldRanges gives the held files as ranges of positions among those that were kept.
func (a *account) heldRanges(files fileList) (ranges [][2]int, count int) {
	slices.Sort(a.held)
	ranges = [][2]int{}
	for at, f := range files {
		if _, ok := slices.BinarySearch(a.held, f.Number); !ok {
			continue
		}
		if count++; len(ranges) > 0 && ranges[len(ranges)-1][1] == at {
			ranges[len(ranges)-1][1]++
		} else {
			ranges = append(ranges, [2]int{at, at + 1})
		}
	}
	return ranges, count
}
