package rank

import (
	"fmt"
	"path/filepath"

	"allpairs/internal/rank/budget"
	"allpairs/internal/sys/exit"
	"allpairs/io/stage"
)

// Files on tmpfs count against the job's memory limit, and a job that passes that
// is killed without a word. So on a node with no disk, scratch has to fit in memory.

// ScratchInMemory reports whether this rank's scratch is held in memory and, if so,
// how much the rank and its scratch may take together.
func (rt *Runtime) ScratchInMemory() (room int64, inMemory bool) {
	_, inMemory, _ = stage.Free(rt.Scratch)
	// A small --memory limits the rank itself, and leaves more for scratch.
	return max(rt.Self().Memory, (*rt.process.memoryShares.Load())[rt.Rank()]), inMemory
}

// NoRoomInMemory refuses a job that needs so many bytes on a node, scratch included.
func (rt *Runtime) NoRoomInMemory(need int64) error {
	room, _ := rt.ScratchInMemory()
	return exit.Refuse(fmt.Errorf("scratch on %s (%s) is held in memory, so the job needs about %s there, and has %s; "+
		"name a disk with --scratch, or ask for more memory, as with --mem=%dM",
		rt.Self().Host, filepath.Dir(rt.Scratch), budget.Text(MemoryFor(need)), budget.Text(MemoryFor(room*int64(len(rt.HostRanks())))), MemoryFor(need)>>20+2))
}

// CheckScratchInMemory refuses a job that keeps no items, if the files that it puts on this host's scratch would not fit in memory.
func (rt *Runtime) CheckScratchInMemory(files int64) error {
	ranks := int64(len(rt.HostRanks()))
	if room, inMemory := rt.ScratchInMemory(); inMemory && files > room*ranks {
		return rt.NoRoomInMemory(files + files/16) // with some for the inputs that follow a preload
	}
	return nil
}
