package pipeline

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"unsafe"

	"allpairs/internal/engine"
	"allpairs/internal/engine/pipeline/cut"
	"allpairs/internal/engine/slicing"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
	"allpairs/placement"
	"allpairs/spmd/comm"
)

// A team is this rank's view of the ranks that have the same pairs, and other
// slices. They cut the same blocks. Each sums a block over its own slice, and
// then gets the others' sums for a part of the pairs, which it saves.
type team struct {
	rt      *rank.Runtime
	teams   slicing.Teams
	members []int
	self    int // in members
	counts  *record.Rank

	waiting        atomic.Pointer[partialBlock]
	sums, received []int64 // kept from block to block
}

// A partialBlock is summed over this rank's slice only.
type partialBlock struct {
	sumStatus
	parts  [][]int64                   // the sums, by the member that saves their values
	finish func(seconds float64) error // to call once this rank's part is complete, with the slowest member's time
	done   chan struct{}
}

// A sumStatus tells the others that a rank has a partialBlock, unless it is zero.
type sumStatus struct {
	Seconds float64

	// These would show if the members had cut different blocks.
	Tiles  int
	First  placement.Tile
	Weight float64
}

func newTeam(rt *rank.Runtime, teams slicing.Teams, counts *record.Rank) *team {
	members := teams.Of(rt.Rank())
	return &team{rt: rt, teams: teams, members: members, self: slices.Index(members, rt.Rank()), counts: counts}
}

// shareLimits returns the limits of a block that suit every member, and a first guess
// at the speed of all together. It is collective.
func (t *team) shareLimits(mine blockLimits) (blockLimits, error) {
	mine.Pairs /= 2 // a pair has a sum, and then a value or another member's sum
	byRank, err := rank.AllGather(t.rt, record.Plan, mine)
	if err != nil {
		return mine, err
	}
	all := mine
	all.Speed = 0
	for _, r := range t.members {
		theirs := byRank[r]
		all.Memory, all.Pairs, all.Time = min(all.Memory, theirs.Memory), min(all.Pairs, theirs.Pairs), min(all.Time, theirs.Time)
		all.Speed += theirs.Speed
	}
	return all, nil
}

// divide gives b a tile for each member's part of each tile of a region. It returns their sums, by member.
func (t *team) divide(b *engine.Block, region cut.Region) (parts [][]int64) {
	t.sums = slices.Grow(t.sums[:0], int(region.Pairs()))[:region.Pairs()]
	clear(t.sums)
	rest := t.sums
	for member, part := range region.Divide(len(t.members)) {
		parts = append(parts, rest[:part.Pairs()])
		for _, tile := range part {
			b.Tiles = append(b.Tiles, &engine.Tile{Tile: tile, Sums: rest[:tile.Pairs()], Own: member == t.self})
			rest = rest[tile.Pairs():]
		}
	}
	return parts
}

// await hands a block to the main goroutine. It returns when the block is saved,
// or when the job is stopping, which may yet save it.
func (t *team) await(ctx context.Context, b *partialBlock, posted func()) error {
	b.done = make(chan struct{})
	t.waiting.Store(b)
	posted()
	select {
	case <-b.done:
		return nil
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

// status is that of the waiting block. A nil team never has one.
func (t *team) status() sumStatus {
	if t == nil || t.waiting.Load() == nil {
		return sumStatus{}
	}
	return t.waiting.Load().sumStatus
}

func (s sumStatus) waits() bool { return s.Tiles > 0 }

// addUp finishes the blocks of all teams whose members are all waiting, in one collective call.
func (t *team) addUp(byRank []sumStatus) error {
	complete := func(members []int) bool {
		return !slices.ContainsFunc(members, func(r int) bool { return !byRank[r].waits() })
	}
	switch {
	case !slices.ContainsFunc(t.teams.Ranks, complete):
		return nil
	case !complete(t.members):
		return t.exchange(nil, nil)
	}
	b := t.waiting.Swap(nil)
	own, seconds := b.parts[t.self], 0.0
	t.received = slices.Grow(t.received[:0], len(own)*(len(t.members)-1))[:len(own)*(len(t.members)-1)]
	var send, receive []comm.Parcel
	for member, r := range t.members {
		if s := byRank[r]; s.Tiles != b.Tiles || s.First != b.First || s.Weight != b.Weight {
			return errors.New("ranks that have the same pairs have cut different blocks; do they all run the same program?")
		}
		if seconds = max(seconds, byRank[r].Seconds); member != t.self {
			send = append(send, comm.Parcel{Peer: r, Data: bytesOf(b.parts[member])})
			receive = append(receive, comm.Parcel{Peer: r, Data: bytesOf(t.received[len(receive)*len(own):][:len(own)])})
			t.counts.SumBytesSent += 8 * int64(len(b.parts[member]))
			t.counts.SumBytesReceived += 8 * int64(len(own))
		}
	}
	if err := t.exchange(send, receive); err != nil {
		return err
	}

	defer t.rt.Clock.Track(record.Compare)()
	for i := range receive {
		addEach(own, t.received[i*len(own):][:len(own)])
	}
	if err := b.finish(seconds); err != nil {
		return err
	}
	close(b.done)
	return nil
}

func (t *team) exchange(send, receive []comm.Parcel) error {
	defer t.rt.TrackCollective(record.Compare)()
	return t.rt.Alltoall(send, receive)
}

func bytesOf(sums []int64) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(sums))), 8*len(sums))
}
