package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// subtractPresent counts in a byte for each lane.
func (l level) subtractPresent() {
	function("subtractPresent"+l.name, "(counts *uint32, table *uint16, rows *uint32, n int)")
	counts, sets, rows := pointer("counts"), pointer("table").Offset(hasOffset), pointer("rows")
	var counters []VecVirtual
	for range lanes / l.bytes {
		counters = append(counters, l.zero())
	}
	add := l.maskedCounter()
	repeat("loop", number("n"), func(i Register) {
		row := rowAt(rows.Idx(i, 4))
		for half, counts8 := range counters {
			add(sets.Idx(row, 1).Offset(4*half), counts8)
		}
	})
	l.subtract(counts, counters)
	finish()
}

// subtract takes a byte for each lane from the counts.
func (l level) subtract(counts Mem, counters []VecVirtual) {
	bytes := AllocLocal(lanes)
	for half, counts8 := range counters {
		VMOVUPD(counts8, bytes.Offset(half*l.bytes))
	}
	for lane := 0; lane < lanes; lane += l.bytes / 4 {
		taken, count := l.register(), l.register()
		VPMOVZXBD(bytes.Offset(lane), taken)
		VMOVUPD(counts.Offset(4*lane), count)
		VPSUBD(taken, count, count)
		VMOVUPD(count, counts.Offset(4*lane))
	}
}

// maskedCounter returns code that adds bit i of a set to byte i of a register.
func (l level) maskedCounter() func(set Mem, counts8 VecVirtual) {
	if l.wide() {
		one := splat(l.register(), 0x01010101)
		return func(set Mem, counts8 VecVirtual) {
			k := K()
			KMOVQ(set, k)
			VPADDB(one, counts8, k, counts8)
		}
	}
	table := GLOBL("spread", RODATA|NOPTR)
	for i := range 4 {
		DATA(8*i, U64(0x0101010101010101*uint64(i)))
	}
	DATA(32, U64(0x8040201008040201))
	byteOf, bitOf := l.register(), l.register()
	VMOVUPD(table, byteOf)
	VPBROADCASTQ(table.Offset(32), bitOf)
	return func(set Mem, counts8 VecVirtual) {
		t := l.register()
		VPBROADCASTD(set, t)
		VPSHUFB(byteOf, t, t)
		VPAND(bitOf, t, t)
		VPCMPEQB(bitOf, t, t)
		VPSUBB(t, counts8, counts8)
	}
}

// countExpected covers as many lanes as a register has bytes. It looks each half of
// their mask bytes up in a table of what it has in common with the given core's,
// and keeps the products in 16 bits: even lanes in one register, odd in another.
func (l level) countExpected() {
	function("countExpected"+l.name, "(counts *uint32, laneMasks, common *uint8, usedBytes int, cores *uint64, n int)")
	counts, laneMasks, common := pointer("counts"), pointer("laneMasks"), pointer("common")
	cores, n := pointer("cores"), number("n")
	nibbles, lowBytes, highBytes := splat(l.register(), 0x0f0f0f0f), splat(l.register(), 0x00ff00ff), splat(l.register(), 0xff00ff00)
	even, odd := l.zero(), l.zero()
	choose(number("usedBytes"), []int{1, maskBytes}, func(label string, usedBytes int) {
		repeat(label, n, func(i Register) {
			id := copyOf(cores.Idx(i, 8))
			SHRQ(Imm(maskBits), id)
			IMUL3Q(U32(maskBytes*lanes), id, id)
			var flanks [2]VecVirtual
			for p := range usedBytes {
				mine, theirs, high := GP64(), l.register(), l.register()
				MOVBLZX(cores.Idx(i, 8).Offset(p), mine.As32())
				SHLL(Imm(5), mine.As32())
				VMOVUPD(laneMasks.Idx(id, 1).Offset(p*lanes), theirs)
				VPSRLW(Imm(4), theirs, high)
				for flank, half := range []VecVirtual{theirs, high} {
					count := l.lookUp(common.Idx(mine, 1).Offset(16*flank), l.and(nibbles, half))
					if p == 0 {
						flanks[flank] = count
					} else {
						VPADDB(count, flanks[flank], flanks[flank])
					}
				}
			}
			for _, half := range [][2]VecVirtual{{lowBytes, even}, {highBytes, odd}} {
				product := l.and(half[0], flanks[0])
				VPMADDUBSW(flanks[1], product, product)
				VPADDW(product, half[1], half[1])
			}
		})
		JMP(LabelRef("widen"))
	})
	Label("widen")
	halves := AllocLocal(2 * l.bytes)
	VMOVUPD(even, halves)
	VMOVUPD(odd, halves.Offset(l.bytes))
	for lane := 0; lane < l.bytes; lane += l.bytes / 4 {
		sum, high := l.register(), l.register()
		VPMOVZXWQ(halves.Offset(lane), sum)
		VPMOVZXWQ(halves.Offset(l.bytes+lane), high)
		VPSLLQ(Imm(32), high, high)
		VPADDD(high, sum, sum)
		VPADDD(counts.Offset(4*lane), sum, sum)
		VMOVUPD(sum, counts.Offset(4*lane))
	}
	finish()
}

// lookUp replaces each byte by its entry in a table of 16.
func (l level) lookUp(table Mem, index VecVirtual) VecVirtual {
	t := l.register()
	if l.wide() {
		VBROADCASTI32X4(table, t)
	} else {
		VBROADCASTI128(table, t)
	}
	VPSHUFB(index, t, t)
	return t
}
