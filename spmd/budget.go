package spmd

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"allpairs/internal/exit"
	"allpairs/internal/world"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30

	leastMemory   = 64 * mebibyte
	memoryPerFile = 1 << 10 // its name, its facts and its route, on every rank
	leastPrepare  = 16 * mebibyte
)

// A budget divides a rank's memory and threads among the things that use them at once.
type budget struct {
	total   int64
	store   int64 // prepared files
	prepare int64 // for each call to Prepare
	compare int64 // for all calls to Compare
	results int64 // values on their way to the journal

	threads   int
	workers   int // threads that may each hold files open
	preparers int
}

func newBudget(m world.Member, files int) (budget, error) {
	bookkeeping := int64(files) * memoryPerFile
	if need := leastMemory + bookkeeping; m.Memory < need {
		return budget{}, exit.Refuse(fmt.Errorf("%s files need at least %s of memory for each rank, and a rank on %s has %s; raise --memory, or run fewer ranks on a node",
			humanize.Comma(int64(files)), bytesText(need), m.Host, bytesText(m.Memory)))
	}
	usable := m.Memory - bookkeeping
	working := min(usable/10*6, int64(m.Threads+1)*gibibyte)
	b := budget{total: m.Memory, store: usable - working, compare: working / 3, results: working / 12, threads: m.Threads}
	b.workers = min(m.Threads, workersByOpenFiles())
	b.preparers = min(b.workers, max(1, int(working/2/leastPrepare)))
	b.prepare = working / 2 / int64(b.preparers)
	return b, nil
}

// transitQuota is how much of prepared files a rank sends and takes in one round.
func transitQuota(m world.Member) int64 { return min(m.Memory/20, 64*mebibyte) }

func workersByOpenFiles() int {
	const reserved, each = 40, 6 // MPI, journals and staging; an input, or a command's pipes
	var limit unix.Rlimit
	unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // cannot fail for this resource
	return max(1, (int(min(limit.Cur, 1<<20))-reserved)/each)
}

func bytesText(n int64) string { return humanize.IBytes(uint64(n)) }
