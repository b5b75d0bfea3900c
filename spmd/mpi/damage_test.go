package mpi

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"allpairs/internal/test/testbed"
	"allpairs/spmd/comm"
)

// A delivery gets data from rank 2 to rank 1, which it returns there.
type delivery func(c *Comm, data []byte) ([]byte, error)

func byBcast(c *Comm, data []byte) ([]byte, error) { return c.Bcast(2, data) }

func byGather(c *Comm, data []byte) ([]byte, error) {
	if c.rank != 2 {
		data = nil
	}
	parts, err := c.Gather(1, data)
	return bytes.Join(parts, nil), err
}

// byAlltoall receives into mapped memory, as items are received.
func byAlltoall(c *Comm, data []byte) ([]byte, error) {
	room, err := unix.Mmap(-1, 0, len(data), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON)
	if err != nil {
		return nil, err
	}
	defer unix.Munmap(room)
	send := map[int][]comm.Parcel{2: {{Peer: 1, Data: data}}}
	recv := map[int][]comm.Parcel{1: {{Peer: 2, Data: room}}}
	if err := c.Alltoall(send[c.rank], recv[c.rank]); err != nil {
		return nil, err
	}
	return bytes.Clone(room), nil
}

func bySend(c *Comm, data []byte) ([]byte, error) {
	switch c.rank {
	case 0:
		return nil, nil
	case 2:
		return nil, c.Send(1, data)
	}
	for ; ; time.Sleep(time.Millisecond) {
		if p, ok, err := c.Poll(); ok || err != nil {
			return p.Data, err
		}
	}
}

func TestEveryRankHearsOfADamagedMessage(t *testing.T) {
	const short, long = 100, 300_000
	onRanksWith(t, 3, testbed.MPIShim, func(t testing.TB, c *Comm) {
		for _, d := range []struct {
			deliver delivery
			length  int
			damage  string // to one of two deliveries
		}{
			{byBcast, short, "Ibcast 1 first"}, {byBcast, long, "Ibcast 2 last"}, {byBcast, long, "Ibcast 1 stale"}, {byBcast, short, "Ibcast 2 replay"},
			{byGather, short, "Igatherv 1 first"}, {byGather, long, "Igatherv 2 middle"}, {byGather, long, "Igatherv 1 stale"},
			{byAlltoall, short, "Ialltoallw 1 first"}, {byAlltoall, long, "Ialltoallw 1 last"}, {byAlltoall, long, "Ialltoallw 3 stale"},
			{byAlltoall, long, "Ialltoallw 2 first"}, // the checksum itself
			{bySend, 0, "Irecv 2 first"}, {bySend, long, "Irecv 2 middle"}, {bySend, short, "Irecv 2 stale"}, {bySend, short, "Irecv 2 replay"},
			{byBcast, short, "Iallgather 1 last"}, {byGather, short, "Iallgather 2 last"}, {byAlltoall, short, "Iallgather 1 last"},
		} {
			os.Setenv("SHIM_DAMAGE", "1 "+d.damage)
			var err error
			for i := 0; i < 2 && err == nil; i++ {
				want, got := pattern(d.length, i), []byte(nil)
				got, err = d.deliver(c, want)
				if c.rank == 1 && (err == nil && !bytes.Equal(got, want) || err != nil && len(got) > 0) {
					t.Errorf("%s: damaged data were returned, with error %v", d.damage, err)
				}
			}
			_, next := c.Bcast(0, nil)
			if damage, ok := errors.AsType[*damageError](next); !ok || *damage != (damageError{2, 1}) || cmp.Or(err, next) != next {
				t.Fatalf("%s: rank %d got %v, and then %v", d.damage, c.rank, err, next)
			}
			if err := c.Barrier(); err != nil {
				t.Fatalf("%s: rank %d cannot wait for the others: %v", d.damage, c.rank, err)
			}
			c.do(func() error { c.found, c.damage = nil, nil; return nil }) // which a job never does
		}
	})
}

func TestALengthIsCheckedBeforeItIsUsed(t *testing.T) {
	onRanksWith(t, 1, testbed.MPIShim, func(t testing.TB, c *Comm) {
		for damage, call := range map[string]func() error{
			"Iallgather 1 every":  func() error { _, err := c.Gather(0, []byte{1}); return err },
			"Iallgather 1 stale":  c.Barrier,
			"Iallgather 2 replay": func() error { return errors.Join(c.Barrier(), c.Barrier()) },
			"Get_count 1 first": func() (err error) {
				for err = c.Send(0, []byte{1}); err == nil; {
					_, _, err = c.Poll()
				}
				return err
			},
		} {
			os.Setenv("SHIM_DAMAGE", "0 "+damage)
			if err := call(); fmt.Sprint(err) != (&damageError{}).Error() {
				t.Errorf("%s gave %v", damage, err)
			}
			c.within(exitTimeout, func() error { c.broken = nil; return nil })
		}
	})
}
