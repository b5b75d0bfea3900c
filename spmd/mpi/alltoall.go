package mpi

import (
	"bytes"
	"encoding/binary"
	"errors"
	"maps"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"

	"allpairs/spmd/comm"
)

// Alltoall goes in rounds of MPI_Ialltoallw, each with one message between any
// two ranks. A datatype lists where a message's pieces lie, so nothing is packed
// here. A large piece travels alone, which lets the library use one copy or RDMA.
// The last piece between two ranks is the checksum of the others.
const (
	bundleBytes  = 64 << 10 // the most in a message of several pieces
	roundsAtOnce = 64
)

// A message is the pieces that go to or come from one peer in one round.
type message struct {
	pieces [][]byte
	bytes  int
}

// A schedule holds one direction's messages, by peer and then by round.
type schedule [][]message

// schedule depends on lengths alone, so that sender and receiver make the same.
func (c *Comm) schedule(parcels []comm.Parcel) schedule {
	s := make(schedule, c.size)
	for _, p := range parcels {
		for piece := range slices.Chunk(p.Data, c.maxMessage) {
			last := len(s[p.Peer]) - 1
			if last < 0 || s[p.Peer][last].bytes+len(piece) > min(bundleBytes, c.maxMessage) {
				s[p.Peer], last = append(s[p.Peer], message{}), last+1
			}
			m := &s[p.Peer][last]
			m.pieces, m.bytes = append(m.pieces, piece), m.bytes+len(piece)
		}
	}
	return s
}

func (s schedule) rounds() (n int) {
	for _, messages := range s {
		n = max(n, len(messages))
	}
	return n
}

// digest sums a hash of each parcel's route, place in line and length.
func (c *Comm) digest(parcels []comm.Parcel, sending bool) (sum uint64) {
	places := make([]uint64, c.size)
	for _, p := range parcels {
		from, to := c.route(p.Peer, sending)
		sum += checksum(from, to, places[p.Peer], uint64(len(p.Data)))
		places[p.Peer]++
	}
	return sum
}

func (c *Comm) route(peer int, sending bool) (from, to uint64) {
	if sending {
		return uint64(c.rank), uint64(peer)
	}
	return uint64(peer), uint64(c.rank)
}

// checksums returns a parcel for each peer that has any, with the checksum of all of them.
func (c *Comm) checksums(parcels []comm.Parcel, sending bool) []comm.Parcel {
	sums := map[int]uint64{}
	var hash uint64
	for i, p := range parcels {
		// An item often goes to several peers, and is hashed once.
		if i == 0 || unsafe.SliceData(p.Data) != unsafe.SliceData(parcels[i-1].Data) || len(p.Data) != len(parcels[i-1].Data) {
			hash = xxh3.Hash(p.Data)
		}
		sums[p.Peer] = checksum(sums[p.Peer], hash)
	}
	return forEachPeer(parcels, func(peer int) uint64 {
		from, to := c.route(peer, sending)
		return checksum(c.alltoalls, from, to, sums[peer])
	})
}

// forEachPeer returns a parcel of one number for each peer that has any, in order of rank.
func forEachPeer(parcels []comm.Parcel, number func(peer int) uint64) (each []comm.Parcel) {
	peers := map[int]bool{}
	for _, p := range parcels {
		peers[p.Peer] = true
	}
	for _, peer := range slices.Sorted(maps.Keys(peers)) {
		each = append(each, comm.Parcel{Peer: peer, Data: binary.LittleEndian.AppendUint64(nil, number(peer))})
	}
	return each
}

func (c *Comm) Alltoall(send, recv []comm.Parcel) error {
	return c.carry(func() error {
		claimed := forEachPeer(recv, func(int) uint64 { return 0 })
		out, in := c.schedule(slices.Concat(send, c.checksums(send, true))), c.schedule(slices.Concat(recv, claimed))
		mine := header{call: alltoall, length: out.rounds(), digest: c.digest(send, true) - c.digest(recv, false)}
		return c.meet(mine, func(headers []header) error {
			if err := c.exchangeAll(out, in, headers); err != nil {
				return err
			}
			for i, actual := range c.checksums(recv, false) {
				if !bytes.Equal(actual.Data, claimed[i].Data) {
					c.noteDamage(actual.Peer)
				}
			}
			c.alltoalls++
			return nil
		})
	})
}

func (c *Comm) exchangeAll(out, in schedule, headers []header) error {
	rounds, balance := 0, uint64(0)
	for _, h := range headers {
		rounds, balance = max(rounds, h.length), balance+h.digest
	}
	if balance != 0 { // MPI would leave a buffer part filled, and say nothing
		return errors.New("a rank expected other parcels than were sent")
	}
	for first := 0; first < rounds; first += roundsAtOnce {
		if err := c.exchange(out, in, first, min(first+roundsAtOnce, rounds)); err != nil {
			return err
		}
	}
	return nil
}

// exchange runs some rounds side by side.
func (c *Comm) exchange(out, in schedule, first, end int) error {
	var requests []*request
	for round := first; round < end; round++ {
		r := new(request)
		defer c.release(r)
		sending, err := c.describe(r, out, round)
		if err != nil {
			return err
		}
		receiving, err := c.describe(r, in, round)
		if err != nil {
			return err
		}
		if err := c.begin(r, "Ialltoallw", slices.Concat(sending, receiving, []uintptr{c.lib.world})...); err != nil {
			return err
		}
		requests = append(requests, r)
	}
	return c.awaitAll(requests)
}

func (c *Comm) awaitAll(requests []*request) error {
	for _, r := range requests {
		if err := c.await(transferSleep, func() (bool, error) { return c.test(r) }); err != nil {
			return err
		}
	}
	return nil
}

// describe returns Alltoallw's buffer, counts, displacements and datatypes for
// one direction of a round. The buffer is only a point to measure from.
func (c *Comm) describe(r *request, s schedule, round int) ([]uintptr, error) {
	origin := pin(r, []byte{})
	counts := make([]int32, c.size)
	var types []byte
	for peer, messages := range s {
		datatype := c.lib.byteType
		if round < len(messages) {
			var err error
			if datatype, err = c.datatype(r, origin, messages[round].pieces); err != nil {
				return nil, err
			}
			counts[peer] = 1
		}
		types = binary.LittleEndian.AppendUint64(types, uint64(datatype))[:len(types)+c.lib.handleSize]
	}
	return []uintptr{origin, pin(r, counts), pin(r, make([]int32, c.size)), pin(r, types)}, nil
}

// datatype returns a type, owned by r, that picks out the pieces from origin.
func (c *Comm) datatype(r *request, origin uintptr, pieces [][]byte) (uintptr, error) {
	lengths, offsets := make([]int32, len(pieces)), make([]uintptr, len(pieces))
	for i, piece := range pieces {
		lengths[i], offsets[i] = int32(len(piece)), pin(r, piece)-origin
	}
	var datatype uintptr
	if err := c.lib.call("Type_create_hindexed", uintptr(len(pieces)), pin(r, lengths), pin(r, offsets),
		c.lib.byteType, uintptr(unsafe.Pointer(&datatype))); err != nil {
		return 0, err
	}
	err := c.lib.call("Type_commit", uintptr(unsafe.Pointer(&datatype)))
	r.types = append(r.types, datatype)
	return datatype, err
}
