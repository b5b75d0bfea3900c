package count

import (
	"errors"
	"math"
	"slices"

	"allpairs/cvtree/internal/simd"
)

var errTooCommon = errors.New("one k-mer occurs more than 4 billion times, which is past the limit; try a larger k")

// A table has a cell for each residue or Break, on each side of each core.
func (b *builder[O]) cellsPerKey() int64 { return int64((b.Size + 1) * (b.Size + 1)) }

// writeByTable counts the occurrences of as many keys from lo as the table holds.
func (b *builder[O]) writeByTable(lo uint64, table []O) error {
	cells, flanks := int(b.cellsPerKey()), b.cellFlanks()
	var cellOf [1 << simd.FlankBits]uint16
	for cell, s := range flanks {
		cellOf[s] = uint16(cell)
	}
	clear(table)
	keys, wrapped := uint64(len(table)/cells), false
	if err := b.scan(lo, keys, func(found []O) {
		for _, o := range found {
			cell := &table[int(uint64(o>>simd.FlankBits)-lo)*cells+int(cellOf[o%(1<<simd.FlankBits)])]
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
			distinct[n], b.repeats[n], total = O(lo+key)<<simd.FlankBits|flanks[cell], uint32(count), total+uint64(count)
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

// cellFlanks returns the flanking residues of each of a key's cells, in ascending order.
func (b *builder[O]) cellFlanks() (flanks []O) {
	for both := range 1 << simd.FlankBits {
		before, after := both>>simd.ResidueBits, both&simd.Break
		if (before < b.Size || before == simd.Break) && (after < b.Size || after == simd.Break) {
			flanks = append(flanks, O(both))
		}
	}
	return flanks
}
