// Package budget divides a rank's memory among the things that use it at once.
// Jobs go by it, and so do the estimates for batch scripts.
package budget

import (
	"fmt"

	"github.com/dustin/go-humanize"
	"golang.org/x/sys/unix"

	"allpairs/cvtree/tree"
	"allpairs/internal/sys/exit"
)

const (
	mebibyte = 1 << 20
	gibibyte = 1 << 30

	perFile      = 1 << 10 // its name, its facts and its route, on every rank
	leastPrepare = 16 * mebibyte
)

// A Budget is one rank's, in bytes and threads.
type Budget struct {
	Total   int64
	Items   int64 // prepared files
	Prepare int64 // for each call to Prepare
	Compare int64 // for all calls to Compare
	Results int64 // values on their way to the journal
	Pending int64 // in the gather, values that were read before their band of rows is due

	Threads   int
	Workers   int // threads that may each hold files open
	Preparers int // calls to Prepare at once
}

// New divides memory, which is at least Least(files). Work gets 60% of it, up
// to a gibibyte a thread, and prepared files get the rest.
func New(memory int64, threads, files int) Budget {
	usable := memory - int64(files)*perFile
	working := min(usable/10*6, mostWorking(threads))
	b := Budget{Total: memory, Items: usable - working, Compare: working / 3, Results: working / 12, Threads: threads}
	b.Pending = min(usable/8, 256*mebibyte)
	b.Workers = min(threads, workersByOpenFiles())
	b.Preparers = min(b.Workers, max(1, int(working/2/leastPrepare)))
	b.Prepare = working / 2 / int64(b.Preparers)
	return b
}

// Check refuses a rank, on the named host, that has too little memory for so many files.
func Check(host string, memory int64, files int) error {
	if need := Least(files); memory < need {
		return exit.Refuse(fmt.Errorf("%s files need at least %s of memory for each rank, and a rank on %s has %s; raise --memory, or run fewer ranks on a node",
			humanize.Comma(int64(files)), Text(need), host, Text(memory)))
	}
	return nil
}

// Text writes a number of bytes as messages do: "1.5 GiB".
func Text(bytes int64) string { return humanize.IBytes(uint64(bytes)) }

func mostWorking(threads int) int64 { return int64(threads+1) * gibibyte }

// Least is the memory that a rank needs for a job of so many files.
func Least(files int) int64 { return (60 + int64(files)*perFile/mebibyte) * mebibyte }

// ToStore is the memory that keeps so many bytes of prepared files off scratch.
func ToStore(items int64, threads, files int) int64 {
	return min(items/2*5, items+mostWorking(threads)) + int64(files)*perFile
}

// ForTree is the memory that rank 0 needs to make a tree.
func ForTree(files int) int64 { return tree.Memory(files)/2*3 + int64(files)*perFile }

// Transit is how much of prepared files a rank sends and takes in one round.
func Transit(memory int64) int64 { return min(memory/20, 64*mebibyte) }

// Band is the size of a band of the matrix, which is in memory up to four
// times over on its way from a rank to a file.
func Band(memory int64) int64 { return min(memory/16, 32*mebibyte) }

func workersByOpenFiles() int {
	const reserved, each = 40, 6 // MPI, journals and staging; an input, or a command's pipes
	var limit unix.Rlimit
	unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // cannot fail for this resource
	return max(1, (int(min(limit.Cur, 1<<20))-reserved)/each)
}
