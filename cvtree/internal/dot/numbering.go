package dot

import "math/bits"

// A numbering gives 0, 1, 2... to keys in the order that it first sees them.
// It is several times faster than a map, and as quick to empty as to fill.
type numbering struct {
	keys  []uint64 // by number
	table []uint32 // number+1, open addressed and at most a quarter full
	shift int
}

func (n *numbering) reset() {
	if len(n.keys) > 0 {
		n.resize(max(1024, 1<<bits.Len(uint(4*len(n.keys)))))
		n.keys = n.keys[:0]
	}
}

func (n *numbering) resize(size int) {
	n.table, n.shift = zeroed(n.table, size), 64-bits.TrailingZeros(uint(size))
}

func (n *numbering) of(key uint64) uint32 {
	if 4*len(n.keys) >= len(n.table) {
		n.grow()
	}
	for at := key * 0x9e3779b97f4a7c15 >> (n.shift & 63); ; at = (at + 1) & uint64(len(n.table)-1) {
		entry := n.table[at]
		if entry == 0 {
			n.keys = append(n.keys, key)
			n.table[at] = uint32(len(n.keys))
			return uint32(len(n.keys) - 1)
		}
		if n.keys[entry-1] == key {
			return entry - 1
		}
	}
}

func (n *numbering) grow() {
	keys := n.keys
	n.keys = keys[:0]
	n.resize(max(1024, 2*len(n.table)))
	for _, key := range keys {
		n.of(key)
	}
}
