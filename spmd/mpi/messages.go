package mpi

import (
	"bytes"
	"fmt"
	"slices"
	"unsafe"

	"allpairs/spmd/comm"
)

const tag = 0

func (c *Comm) Send(to int, b []byte) error {
	return c.do(func() error {
		if len(b) > c.maxMessage {
			return fmt.Errorf("a message of %d bytes is too long to send", len(b))
		}
		// A synchronous send finishes only when it is taken, which drain relies on.
		r := new(request)
		if err := c.begin(r, "Issend", pin(r, bytes.Clone(b)), uintptr(len(b)), c.lib.byteType, uintptr(to), tag, c.lib.world); err != nil {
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
	err = c.do(func() error {
		if err := c.reap(); err != nil {
			return err
		}
		p, ok, err = c.receive()
		return err
	})
	return p, ok, err
}

func (c *Comm) receive() (p comm.Parcel, ok bool, err error) {
	var found, length int32
	var s status
	// A probe may fetch a message from the network and leave it for the next.
	for poll := 0; poll < 2 && found == 0 && err == nil; poll++ {
		err = c.lib.call("Iprobe", uintptr(c.lib.anySource), tag, c.lib.world, uintptr(unsafe.Pointer(&found)), uintptr(unsafe.Pointer(&s)))
	}
	if found == 0 || err != nil {
		return p, false, err
	}
	if err := c.lib.call("Get_count", uintptr(unsafe.Pointer(&s)), c.lib.byteType, uintptr(unsafe.Pointer(&length))); err != nil {
		return p, false, err
	}
	p = comm.Parcel{Peer: int(s[c.lib.sourceField]), Data: make([]byte, length)}
	r := new(request)
	err = c.complete(r, transferSleep, "Irecv", pin(r, p.Data), uintptr(length), c.lib.byteType, uintptr(p.Peer), tag, c.lib.world)
	return p, err == nil, err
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
