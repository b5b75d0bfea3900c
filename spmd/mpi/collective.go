package mpi

import (
	"slices"
	"unsafe"

	"allpairs/spmd/comm"
)

// A call is a kind of collective.
type call int32

const (
	barrier call = iota
	bcast
	gather
	alltoall
)

// A header is what each rank tells all others on entering a collective.
type header struct {
	call   call
	root   int32
	length int    // bytes to send, or rounds for Alltoall
	digest uint64 // of Alltoall's parcels
}

// enter sleeps until all ranks have come, and returns their headers. Ranks that
// came for different calls find out here, before MPI can match the wrong data.
func (c *Comm) enter(mine header) ([]header, error) {
	const size = unsafe.Sizeof(mine)
	r, headers := new(request), make([]header, c.size)
	if err := c.complete(r, maxSleep, "Iallgather",
		pin(r, []header{mine}), size, c.lib.byteType, pin(r, headers), size, c.lib.byteType, c.lib.world); err != nil {
		return nil, err
	}
	for _, h := range headers {
		if h.call != mine.call || h.root != mine.root {
			return nil, comm.ErrOutOfStep
		}
	}
	return headers, nil
}

// Barrier waits until every rank has called it.
func (c *Comm) Barrier() error {
	return c.do(func() error {
		_, err := c.enter(header{call: barrier})
		return err
	})
}

func (c *Comm) Bcast(root int, b []byte) ([]byte, error) {
	err := c.do(func() error {
		headers, err := c.enter(header{call: bcast, root: int32(root), length: len(b)})
		if err != nil {
			return err
		}
		if c.rank != root {
			b = make([]byte, headers[root].length)
		}
		for piece := range slices.Chunk(b, c.maxMessage) {
			r := new(request)
			if err := c.complete(r, transferSleep, "Ibcast",
				pin(r, piece), uintptr(len(piece)), c.lib.byteType, uintptr(root), c.lib.world); err != nil {
				return err
			}
		}
		return nil
	})
	return b, err
}

func (c *Comm) Gather(root int, b []byte) (parts [][]byte, err error) {
	err = c.do(func() error {
		headers, err := c.enter(header{call: gather, root: int32(root), length: len(b)})
		if err != nil {
			return err
		}
		starts := make([]int, c.size+1) // of each rank's part, laid end to end
		for rank, h := range headers {
			starts[rank+1] = starts[rank] + h.length
		}
		var whole []byte
		if c.rank == root {
			whole = make([]byte, starts[c.size])
			for rank := range c.size {
				parts = append(parts, whole[starts[rank]:starts[rank+1]:starts[rank+1]])
			}
		}
		for lo := 0; lo < starts[c.size]; lo += c.maxMessage {
			if err := c.gatherWindow(root, b, whole, starts, lo); err != nil {
				return err
			}
		}
		return nil
	})
	return parts, err
}

// gatherWindow fills one message's worth of whole, from lo on. Displacements
// count from lo, so that they too fit in 32 bits.
func (c *Comm) gatherWindow(root int, b, whole []byte, starts []int, lo int) error {
	clip := func(offset int) int { return min(max(offset-lo, 0), c.maxMessage) }
	counts, displacements := make([]int32, c.size), make([]int32, c.size)
	for rank := range c.size {
		displacements[rank] = int32(clip(starts[rank]))
		counts[rank] = int32(clip(starts[rank+1])) - displacements[rank]
	}
	sent := min(max(lo-starts[c.rank], 0), len(b))
	r := new(request)
	return c.complete(r, transferSleep, "Igatherv",
		pin(r, b[sent:]), uintptr(counts[c.rank]), c.lib.byteType,
		pin(r, whole[min(lo, len(whole)):]), pin(r, counts), pin(r, displacements), c.lib.byteType,
		uintptr(root), c.lib.world)
}
