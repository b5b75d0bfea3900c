package mpi

import (
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"allpairs/spmd/comm"
)

// tagFor makes a message's tag a check on its length, which the receiver needs
// before it has the checksum. The modulus is the largest prime that every MPI allows as a tag.
func tagFor(length int) int { return length % 32749 }

// messageChecksum ends a message, which is the count'th from one rank to another.
func messageChecksum(from, to int, count uint64, b []byte) uint64 {
	return checksum(count, uint64(from), uint64(to), xxh3.Hash(b))
}

func (c *Comm) Send(to int, b []byte) error {
	return c.carry(func() error {
		if len(b) > c.maxMessage {
			return fmt.Errorf("a message of %d bytes is too long to send", len(b))
		}
		c.sent[to]++
		b := binary.LittleEndian.AppendUint64(slices.Clip(b), messageChecksum(c.rank, to, c.sent[to], b)) // a copy
		// A synchronous send finishes only when it is taken, which drain relies on.
		r := new(request)
		if err := c.begin(r, "Issend", pin(r, b), uintptr(len(b)), c.lib.byteType, uintptr(to), uintptr(tagFor(len(b))), c.lib.world); err != nil {
			c.release(r)
			return err
		}
		c.outbox = append(c.outbox, r)
		return c.reap()
	})
}

// reap releases the oldest messages that have been taken.
func (c *Comm) reap() (err error) {
	taken := 0
	for _, r := range c.outbox {
		if done, failure := c.test(r); !done || failure != nil {
			err = failure
			break
		}
		c.release(r)
		taken++
	}
	c.outbox = slices.Delete(c.outbox, 0, taken)
	return err
}

func (c *Comm) Poll() (p comm.Parcel, ok bool, err error) {
	err = c.carry(func() error {
		if err := c.reap(); err != nil {
			return err
		}
		if p, ok, err = c.receive(); err != nil {
			return err
		}
		return c.announce()
	})
	if err != nil {
		return comm.Parcel{}, false, err
	}
	return p, ok, nil
}

// receive takes a message, if there is one, and notes whether it is damaged.
func (c *Comm) receive() (p comm.Parcel, ok bool, err error) {
	const anyTag = ^uintptr(0) // -1 in both families
	var found, length int32
	var s status
	// A probe may fetch a message from the network and leave it for the next.
	for poll := 0; poll < 2 && found == 0 && err == nil; poll++ {
		err = c.lib.call("Iprobe", uintptr(c.lib.anySource), anyTag, c.lib.world, uintptr(unsafe.Pointer(&found)), uintptr(unsafe.Pointer(&s)))
	}
	if found == 0 || err != nil {
		return p, false, err
	}
	if err := c.lib.call("Get_count", uintptr(unsafe.Pointer(&s)), c.lib.byteType, uintptr(unsafe.Pointer(&length))); err != nil {
		return p, false, err
	}
	from, tag, end := int(s[c.lib.sourceField]), int(s[c.lib.sourceField+1]), int(length)-checksumSize
	if from < 0 || from >= c.size || end < 0 || end > c.maxMessage || tag != tagFor(int(length)) {
		return p, false, &damageError{from, c.rank} // it cannot be taken, so the ranks cannot end together
	}
	r, b := new(request), make([]byte, length)
	if err := c.complete(r, transferSleep, "Irecv", pin(r, b), uintptr(length), c.lib.byteType, uintptr(from), uintptr(tag), c.lib.world); err != nil {
		return p, false, err
	}
	if c.received[from]++; binary.LittleEndian.Uint64(b[end:]) != messageChecksum(from, c.rank, c.received[from], b[:end]) {
		c.noteDamage(from)
	}
	return comm.Parcel{Peer: from, Data: b[:end]}, true, nil
}

// drain takes and drops messages until no rank has any on the way, as
// MPI_Finalize requires.
func (c *Comm) drain() error {
	discarding := func(finished func() (bool, error)) error {
		return c.await(maxSleep, func() (bool, error) {
			for {
				if _, ok, err := c.receive(); err != nil {
					return false, err
				} else if !ok {
					return finished()
				}
			}
		})
	}
	if err := discarding(func() (bool, error) {
		err := c.reap()
		return len(c.outbox) == 0, err
	}); err != nil {
		return err
	}
	r := new(request)
	defer c.release(r)
	if err := c.begin(r, "Ibarrier", c.lib.world); err != nil {
		return err
	}
	return discarding(func() (bool, error) { return c.test(r) })
}
