package dot

import "math/bits"

// A numbering gives 0, 1, 2... to keys in the order that it first sees them.
// It is several times faster than a map, and as quick to empty as to fill.
type numbering struct {
	count uint32
	table []uint64 // key above number+1, open addressed and at most half full
	shift int
}

// numberBits leaves 40 for a key.
const numberBits = 24

// reset makes room for so many keys.
func (n *numbering) reset(most int) {
	size := bits.Len(uint(2 * most))
	n.count, n.table, n.shift = 0, zeroed(n.table, 1<<size), 64-size
}

func (n *numbering) of(key uint64) uint32 {
	for at := key * 0x9e3779b97f4a7c15 >> (n.shift & 63); ; at = (at + 1) & uint64(len(n.table)-1) {
		entry := n.table[at]
		if entry == 0 {
			n.count++
			n.table[at] = key<<numberBits | uint64(n.count)
			return n.count - 1
		}
		if entry>>numberBits == key {
			return uint32(entry%(1<<numberBits)) - 1
		}
	}
}
