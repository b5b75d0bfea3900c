package mpi

import (
	"cmp"
	"errors"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"allpairs/spmd/comm"
)

// A call is a kind of collective.
type call int32

const (
	barrier call = iota
	bcast
	gather
	alltoall
	closing
	announce // that a message from root arrived damaged
)

// A header is what each rank tells all others on entering a collective.
type header struct {
	call   call
	root   int32
	length int    // bytes to send, or rounds for Alltoall
	digest uint64 // of the bytes to send, or of Alltoall's routes and lengths
	check  uint64 // of the fields above
}

func (c *Comm) headerChecksum(rank int, h header) uint64 {
	return checksum(c.entered, uint64(rank), uint64(h.call), uint64(h.root), uint64(h.length), h.digest)
}

// enter sleeps until all ranks have come, and returns their headers. Ranks that
// came for different calls find out here, before MPI can match the wrong data.
//
// A header travels twice. With one sound copy a rank can keep in step for long
// enough to announce the damage. With none, its only way out is Abort.
func (c *Comm) enter(mine header) ([]header, error) {
	c.entered++
	mine.check = c.headerChecksum(c.rank, mine)
	const size = 2 * unsafe.Sizeof(mine)
	r, copies := new(request), make([][2]header, c.size)
	if err := c.complete(r, maxSleep, "Iallgather",
		pin(r, []header{mine, mine}), size, c.lib.byteType, pin(r, copies), size, c.lib.byteType, c.lib.world); err != nil {
		return nil, err
	}
	headers := make([]header, c.size)
	for rank, two := range copies {
		sound := slices.IndexFunc(two[:], func(h header) bool { return h.check == c.headerChecksum(rank, h) })
		if sound < 0 {
			return nil, &damageError{rank, c.rank}
		}
		if headers[rank] = two[sound]; two[0] != two[1] {
			c.noteDamage(rank)
		}
	}
	if rank := slices.IndexFunc(headers, func(h header) bool { return h.call == announce }); rank >= 0 {
		c.damage = &damageError{int(headers[rank].root), rank}
	}
	if slices.ContainsFunc(headers, func(h header) bool { return h.call != mine.call || h.root != mine.root }) {
		return nil, comm.ErrOutOfStep
	}
	return headers, nil
}

// meet is enter, then transfer if all ranks came for the same call, then announce.
func (c *Comm) meet(mine header, transfer func([]header) error) error {
	headers, err := c.enter(mine)
	if err == nil {
		err = transfer(headers)
	}
	if err != nil && !errors.Is(err, comm.ErrOutOfStep) {
		return err
	}
	return cmp.Or(c.announce(), err)
}

// Barrier waits until every rank has called it. It leaves a damaged message for
// the next call to report.
func (c *Comm) Barrier() error {
	return c.do(func() error { return c.meet(header{call: barrier}, func([]header) error { return nil }) })
}

func (c *Comm) Bcast(root int, b []byte) ([]byte, error) {
	err := c.carry(func() error {
		mine := header{call: bcast, root: int32(root)}
		if c.rank == root {
			mine.length, mine.digest = len(b), xxh3.Hash(b)
		}
		return c.meet(mine, func(headers []header) error {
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
			if c.rank != root && xxh3.Hash(b) != headers[root].digest {
				c.noteDamage(root)
			}
			return nil
		})
	})
	if err != nil {
		return nil, err
	}
	return b, nil
}

func (c *Comm) Gather(root int, b []byte) (parts [][]byte, err error) {
	err = c.carry(func() error {
		mine := header{call: gather, root: int32(root), length: len(b), digest: xxh3.Hash(b)}
		return c.meet(mine, func(headers []header) (err error) {
			parts, err = c.gather(root, b, headers)
			return err
		})
	})
	if err != nil {
		return nil, err
	}
	return parts, nil
}

func (c *Comm) gather(root int, b []byte, headers []header) (parts [][]byte, err error) {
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
			return nil, err
		}
	}
	for rank, part := range parts {
		if xxh3.Hash(part) != headers[rank].digest {
			c.noteDamage(rank)
		}
	}
	return parts, nil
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
