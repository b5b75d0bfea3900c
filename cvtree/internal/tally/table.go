package tally

import (
	"errors"
	"math"
	"slices"

	"allpairs/cvtree/internal/simd"
)

var errTooCommon = errors.New("one word comes more than 4 billion times, which is past the limit; try a larger k")

// A table has a cell for each letter or Break, on each side of each middle.
func (b *builder[O]) cellsPerKey() int64 { return int64((b.Size + 1) * (b.Size + 1)) }

// writeByTable counts the occurrences of as many keys from lo as the table holds.
func (b *builder[O]) writeByTable(lo uint64, table []O) error {
	cells, sides := int(b.cellsPerKey()), b.cellSides()
	var cellOf [1 << simd.SideBits]uint16
	for cell, s := range sides {
		cellOf[s] = uint16(cell)
	}
	clear(table)
	keys, wrapped := uint64(len(table)/cells), false
	if err := b.scan(lo, keys, func(found []O) {
		for _, o := range found {
			cell := &table[int(uint64(o>>simd.SideBits)-lo)*cells+int(cellOf[o%(1<<simd.SideBits)])]
			if *cell++; *cell == 0 {
				wrapped = true
			}
		}
	}); err != nil {
		return err
	}
	distinct := b.found[:cells]
	b.repeats = slices.Grow(b.repeats[:0], cells)[:cells]
	for key := range keys {
		n, total := 0, uint64(0)
		for cell, count := range table[int(key)*cells:][:cells] {
			distinct[n], b.repeats[n], total = O(lo+key)<<simd.SideBits|sides[cell], uint32(count), total+uint64(count)
			if count != 0 {
				n++
			}
		}
		if wrapped || total > math.MaxUint32 {
			return errTooCommon
		}
		b.emit(distinct[:n], b.repeats)
		if key%4096 == 0 {
			if err := b.check(); err != nil {
				return err
			}
		}
	}
	return nil
}

// cellSides returns the outer letters of each of a key's cells, in ascending order.
func (b *builder[O]) cellSides() (sides []O) {
	var letters []O
	for letter := range b.Size {
		letters = append(letters, O(letter))
	}
	letters = append(letters, Break)
	for _, before := range letters {
		for _, after := range letters {
			sides = append(sides, before<<simd.LetterBits|after)
		}
	}
	return sides
}
