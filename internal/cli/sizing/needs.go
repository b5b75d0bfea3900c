package sizing

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/inputs/download"
	"allpairs/internal/inputs/records"
	"allpairs/internal/rank"
	"allpairs/internal/rank/budget"
	"allpairs/io/stage"
	"allpairs/placement"
)

const (
	// mostMemory is the budget that nearly any node can give. A job that could use
	// more streams from scratch, which is better than one that Slurm can never start.
	mostMemory = 48 * gibibyte

	// leastMemory is the budget to start from where a demand is unknown.
	leastMemory = 768 * mebibyte

	hugePage = 2 * mebibyte // each thread that makes items may leave one partly empty
)

// Needs are those of the fullest node.
type Needs struct {
	Memory  int64 // to ask of Slurm; zero for all that the node has
	Scratch int64
	Notes   []string
}

// Needs returns the least memory with which a plan runs at full speed and keeps
// its items off scratch, or else what the job's own --memory comes to.
func (j *Job) Needs(l Layout) (needs Needs) {
	r, ranks := l.Request, len(l.threads())
	demand := engine.Demand(j.kernels, slices.Values(j.files), len(l.Teams.Ranks))
	if j.hasDownloads() {
		demand = budget.Demand{} // as in the job, which does not know the sizes
	}
	if j.RunsCommand() {
		for _, threads := range r.Hosts {
			needs.Memory = max(needs.Memory, int64(len(threads))*request(cmp.Or(j.options.Memory, forCommands(threads[0])), ranks))
		}
		needs.Scratch = 2 * l.Placement.Summary(r).MaxBytes // the unpacked copies, and as much again for what --prepare makes
		return needs
	}

	// Slurm gives every node the same memory, and a node's ranks share it evenly.
	items, wanted, largestFile := make([]int64, ranks), int64(0), slices.Max(r.Sizes)
	for rank, threads := range l.threads() {
		var largest int64
		items[rank], largest = j.items(l, rank, threads)
		wanted = max(wanted, budget.ToStore(items[rank]+j.nearestMemory(), threads, len(j.files), demand))
		if demand == (budget.Demand{}) {
			// Such a kernel may hold a file four times over, as the vector kernel does,
			// and the threads then share 30% of the budget to prepare files in.
			wanted = max(wanted, min(int64(threads)*128*mebibyte, leastMemory), 14*int64(min(threads, len(j.files)))*max(largest, largestFile))
		}
	}
	perNode := int64(len(r.Hosts[0]))
	memory := min(wanted, max(mostMemory/perNode, budget.Least(len(j.files))))
	if memory < wanted && j.options.Memory == 0 {
		needs.Notes = append(needs.Notes, fmt.Sprintf("it would take --mem %dG to keep all prepared files off scratch, and every thread at full speed", perNode*request(wanted, ranks)/gibibyte+1))
	}
	hasTree := j.makesTree()
	if tree := budget.ForTree(len(j.files)); hasTree && tree <= cmp.Or(j.options.Memory, mostMemory/perNode) {
		memory = max(memory, tree+mebibyte) // a rank rounds its share down
	} else if hasTree && j.options.Memory > 0 {
		needs.Notes = append(needs.Notes, "the tree will be left out unless --memory is at least "+budget.Text(tree))
	} else if hasTree {
		needs.Notes = append(needs.Notes, fmt.Sprintf("the tree will be left out unless --mem is about %dG", perNode*request(tree, ranks)/gibibyte+1))
	}
	memory = cmp.Or(j.options.Memory, memory)
	needs.Memory = perNode * request(memory, ranks)

	for host, threads := range r.Hosts {
		scratch := j.staged(r, l.onNode(host), len(threads), threads[0])
		scratch += int64(len(threads)) * records.Scratch(slices.Values(j.files)) // with --per-record, each rank may unpack every file
		for _, t := range threads {
			b := budget.New(max(memory, budget.Least(len(j.files))), t, len(j.files), demand)
			b.Items = max(b.Items-j.nearestMemory(), 0)
			scratch, items = scratch+max(items[0]-b.Items, 0), items[1:]
			if b.Prepare < demand.Prepare { // the files' contents may not fit either
				scratch += int64(min(b.Preparers, len(j.files))) * largestFile
			}
		}
		needs.Scratch = max(needs.Scratch, scratch)
	}
	// Only a folder that the job names can be taken to be the same on the nodes as here.
	if _, inMemory, _ := stage.Free(j.options.Scratch); inMemory {
		needs.Memory += rank.MemoryFor(needs.Scratch)
	}
	return needs
}

// items returns the room for the items of a rank's files, under the kernel whose
// items are largest, and the size of the largest one.
func (j *Job) items(l Layout, rank, threads int) (room, largest int64) {
	files := l.Files(rank)
	if len(files) == 0 {
		return 0, 0
	}
	for _, c := range j.costs {
		margin := 1.0
		if c.sampled > 0 && c.sampled < len(j.files) {
			// Three standard errors, of the sample's mean and of the rank's own files.
			margin = 1.01 + 3*c.spread*math.Sqrt(1/float64(c.sampled)+1/float64(len(files)))
		}
		room = max(room, int64(margin*c.guessed*float64(l.held(rank, c.item, files))))
		for _, file := range files {
			largest = max(largest, c.item[file])
		}
	}
	if preparers := min(threads, len(files)); l.Teams.Sliced() {
		room += budget.Outbox(room+leastMemory, largest, preparers) + int64(preparers)*hugePage
	}
	// An item that outgrows its part of the arena is there twice while it moves.
	return room + largest + int64(min(threads, len(files))+1)*hugePage, largest
}

// staged is the most bytes of input that a node has on scratch at once.
func (j *Job) staged(r placement.Request, stored []int, ranks, threads int) (total int64) {
	var largest int64
	for _, file := range stored {
		total, largest = total+j.files[file].Size, max(largest, j.files[file].Size)
	}
	if len(j.kernels) > 1 || j.kernels[0].Replicates != nil || keepsCopies(r) {
		return total
	}
	// A copy goes once it is prepared. Each thread has one, another waits for it, and two are being made.
	copies := ranks * (2*threads + 2)
	if j.hasDownloads() {
		copies += ranks * download.Options{PerNode: j.options.DownloadsPerNode}.AtOnce()
	}
	return min(total, largest*int64(copies))
}

// forCommands is a guess at the budget for so many runs at once of the user's
// command, which could need any amount.
func forCommands(atOnce int) int64 { return leastMemory + int64(atOnce)*512*mebibyte }

// request is what one of so many ranks must be given to have a budget.
// The share that a rank leaves out of a small budget would not hold the program and MPI.
func request(budget int64, ranks int) int64 {
	outside := int64(64 * mebibyte)
	if ranks > 1 {
		outside = 256 * mebibyte
	}
	return max(rank.MemoryFor(budget), budget+outside)
}
