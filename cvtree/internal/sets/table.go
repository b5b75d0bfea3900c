package sets

import (
	"math/bits"
	"slices"
)

// A keyTable has a slot for each key of a batch. It is open addressed, and sized
// by the last batch: close genomes have few keys between them, which then stay in cache.
type keyTable struct {
	slots  []slot
	slotOf []uint32 // by member
	keys   int
	used   []uint32
}

type slot struct {
	key     uint64 // plus one; zero in a free slot
	holders uint32
	centres uint32 // a bit for each

	// With many holders, the key's column and that of its first centre. With a
	// few, where their list starts and how far it is filled.
	first, second uint32
}

func (t *keyTable) fill(members []uint64, shift uint64) {
	t.slotOf = slices.Grow(t.slotOf[:0], len(members))[:len(members)]
	t.keys = min(t.keys, len(members))
	if t.keys == 0 {
		t.keys = len(members)
	}
	for size := 1 << bits.Len(uint(3*t.keys)); ; size *= 4 {
		if t.slots = zeroed(t.slots, size); t.insert(members, shift) {
			return
		}
	}
}

// insert gives up once the table is more than half full.
//
//go:noinline
func (t *keyTable) insert(members []uint64, shift uint64) (fits bool) {
	slots, slotOf, keys := t.slots, t.slotOf[:len(members)], 0
	mask, centre := uint64(len(slots)-1), uint64(1)<<(shift&63)-1
	for i, m := range members {
		key := m>>(shift&63) + 1
		at := key & mask
		s := &slots[at]
		for min(s.key, s.key^key) != 0 { // one branch, whether the slot is free or the key's own
			at = (at + 1) & mask
			s = &slots[at]
		}
		if keys += one(s.key == 0); keys > len(slots)/2 {
			return false
		}
		s.key, s.holders, s.centres, slotOf[i] = key, s.holders+1, s.centres|1<<(m&centre%32), uint32(at)
	}
	t.keys = keys
	return true
}

// shared lists the slots whose keys are in two sets or more.
func (t *keyTable) shared() []uint32 {
	used, n := slices.Grow(t.used[:0], t.keys+1)[:t.keys+1], 0
	for at := range t.slots {
		used[n] = uint32(at)
		n += one(t.slots[at].holders > 1)
	}
	t.used = used
	return used[:n]
}
