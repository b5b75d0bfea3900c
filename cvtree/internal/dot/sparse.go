package dot

import (
	"math/bits"

	"allpairs/cvtree/internal/simd"
)

// compact finishes a sparse batch, whose rows so far name each k-mer's core by
// its position. It drops the cores that only one vector has, which add nothing
// to any pair, and numbers what is left.
func (b *batch) compact(width uint64) {
	b.assignCoreIDs(width)
	b.holders = zeroed(b.holders, b.idCount)
	for _, id := range b.ids {
		b.holders[id]++
	}
	b.kmers = sized(b.kmers, len(b.rows))
	cores, kmers, values, ids, holders := b.cores, b.kmers, b.values, b.ids, b.holders
	var from, kept extent
	for i, to := range b.ends[1:] {
		for at := from.cores; at < to.cores; at++ {
			id := ids[at]
			cores[kept.cores] = uint64(id)<<simd.MaskBits | cores[at]&simd.Masks
			if holders[id] > 1 {
				kept.cores++
			}
		}
		for at := from.kmers; at < to.kmers; at++ {
			row := b.rows[at]
			id := ids[row>>simd.CodeBits]
			kmers[kept.kmers], values[kept.kmers] = id<<simd.CodeBits|row%simd.Codes, values[at]
			if holders[id] > 1 {
				kept.kmers++
			}
		}
		from, b.ends[i+1] = to, kept
	}
	b.rows = b.rows[:kept.kmers]
	b.rowCount = b.rowNumbers.assign(b.rows, kmers[:kept.kmers])
}

// assignCoreIDs gives an ID to each key, or if most would go unused, to each core.
func (b *batch) assignCoreIDs(width uint64) {
	b.ids = sized(b.ids, len(b.keys))
	if width <= 4*uint64(len(b.keys)) {
		for i, key := range b.keys {
			b.ids[i] = uint32(key)
		}
		b.idCount = int(width)
		return
	}
	b.idCount = b.coreNumbers.assign(b.ids, b.keys)
}

// A numbering gives 0, 1, 2... to keys in the order that it first sees them.
// It is several times faster than a map, and as quick to empty as to fill.
type numbering[K uint32 | uint64] struct {
	table []numbered[K] // open addressed, and at most a quarter full
}

type numbered[K uint32 | uint64] struct {
	key   K
	count uint32 // the key's number plus one; zero in a free entry
}

// assign sets numbers[i] to the number of keys[i], and returns how many are distinct.
func (n *numbering[K]) assign(numbers []uint32, keys []K) int {
	size := bits.Len(uint(4 * len(keys)))
	n.table = zeroed(n.table, 1<<size)
	table, count := n.table, uint32(0)
	for i, key := range keys {
		at := uint64(key) * 0x9e3779b97f4a7c15 >> ((64 - size) & 63)
		for table[at].count != 0 && table[at].key != key {
			at = (at + 1) & uint64(len(table)-1)
		}
		given, next := table[at].count, count+1
		if given == 0 {
			given = next
		}
		table[at], count, numbers[i] = numbered[K]{key, given}, max(count, given), given-1
	}
	return int(count)
}
