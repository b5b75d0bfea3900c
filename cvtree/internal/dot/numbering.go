package dot

import "math/bits"

// A numbering gives 0, 1, 2... to keys in the order that it first sees them.
// It is several times faster than a map, and as quick to empty as to fill.
type numbering[K uint32 | uint64] struct {
	table []numbered[K] // open addressed, and at most a quarter full
}

type numbered[K uint32 | uint64] struct {
	key   K
	count uint32 // when it had been added; zero in a free entry
}

// assign sets numbers[i] to that of keys[i], and returns how many are distinct.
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
