// Package budget divides a rank's memory among the things that use it at once.
// Jobs go by it, and so do the estimates for batch scripts.
package budget

import (
	"fmt"
	"sort"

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
	buffers      = 8 * mebibyte // for staging and the journal, and Go's own
)

// A Budget is one rank's, in bytes and threads.
type Budget struct {
	Total   int64
	Items   int64 // prepared files
	Prepare int64 // for each call to Prepare
	Compare int64 // for all calls to Compare
	Results int64 // values on their way to the journal
	Pending int64 // in the gather, values that were read before their rows are due

	Threads   int
	Workers   int // threads that may each hold files open
	Preparers int // calls to Prepare at once

	Demand Demand // that it was divided for
}

// A Demand is the memory with which a rank works at full speed, apart from its
// prepared files. It is zero if the kernel cannot tell.
type Demand struct {
	Prepare int64 // for one call to Prepare, on the largest file
	Compare int64 // for one thread of Compare
	Results int64 // for the values of one block
}

// total is the demand of all of a rank's threads.
func (d Demand) total(threads, files int) int64 {
	return int64(min(threads, files))*d.Prepare + int64(threads)*d.Compare + d.Results
}

// New divides memory, which is at least Least(files). Work gets its demand, and
// prepared files get the rest. Work never gets more than 80%, or a gibibyte a
// thread. If its demand is unknown it gets 60%, with the same limit for a thread.
func New(memory int64, threads, files int, d Demand) Budget {
	usable := memory - int64(files)*perFile
	b := Budget{Total: memory, Demand: d, Pending: min(usable/8, 256*mebibyte), Threads: threads, Workers: min(threads, workersByOpenFiles())}
	working, demand, other := min(usable/10*8, mostWorking(threads)), d.total(threads, files), buffers+Transit(memory)
	if demand == 0 {
		working = min(working, usable/10*6)
	}
	if demand == 0 || demand+other > working {
		b.Preparers = min(b.Workers, max(1, int(working/2/leastPrepare)))
		b.Items, b.Prepare, b.Compare, b.Results = usable-working, working/2/int64(b.Preparers), working/3, working/12
		return b
	}

	// The demand is judged from names and sizes, so where memory is plentiful work gets more.
	working = min(working, max(demand, usable/32)+other)
	scaled := func(bytes int64) int64 { return int64(float64(working-other) / float64(demand) * float64(bytes)) }
	b.Preparers = min(b.Workers, files)
	b.Items, b.Prepare, b.Compare, b.Results = usable-working, scaled(d.Prepare), scaled(int64(threads)*d.Compare), scaled(d.Results)
	return b
}

// WithNearest leaves room for a sparse job to remember so many neighbours of each
// row. Prepared files give way, as they can go to scratch.
func (b Budget) WithNearest(rows, count int) Budget {
	const perRow, perNeighbour = 128, 48
	b.Items -= min(b.Items, int64(rows)*(perRow+int64(count)*perNeighbour))
	return b
}

// ToStore is the least memory, in whole mebibytes, with which New keeps so many
// bytes of prepared files off scratch, and meets as much of the demand as it ever would.
func ToStore(items int64, threads, files int, d Demand) int64 {
	enough := func(mebibytes int) bool {
		memory := int64(mebibytes) * mebibyte
		if memory < Least(files) {
			return false
		}
		b := New(memory, threads, files, d)
		wanted := min(d.total(threads, files)+buffers+Transit(memory), mostWorking(threads))
		return b.Items >= items && memory-int64(files)*perFile-b.Items >= wanted
	}
	return int64(sort.Search(int((items+2*mostWorking(threads)+Least(files))/mebibyte), enough)) * mebibyte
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

// ForTree is the memory that rank 0 needs to make a tree.
func ForTree(files int) int64 { return tree.Memory(files)/2*3 + int64(files)*perFile }

// Transit is how much of prepared files a rank sends and takes in one round.
func Transit(memory int64) int64 { return min(memory/20, max(memory/64, 16*mebibyte), 64*mebibyte) }

// Band is the size of a band of the matrix, which is in memory up to four
// times over on its way from a rank to a file.
func Band(memory int64) int64 { return min(memory/16, 32*mebibyte) }

func workersByOpenFiles() int {
	const reserved, each = 40, 6 // MPI, journals and staging; an input, or a command's pipes
	var limit unix.Rlimit
	unix.Getrlimit(unix.RLIMIT_NOFILE, &limit) // cannot fail for this resource
	return max(1, (int(min(limit.Cur, 1<<20))-reserved)/each)
}
