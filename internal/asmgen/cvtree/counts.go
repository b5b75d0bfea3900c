package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// discount counts in a byte for each lane.
func (l level) discount() {
	function("discount"+l.name, "(counts *uint32, table *uint16, rows *uint32, n int)")
	counts, sets, rows := pointer("counts"), pointer("table").Offset(hasOffset), pointer("rows")
	var tallies []VecVirtual
	for range lanes / l.bytes {
		tallies = append(tallies, l.zero())
	}
	add := l.maskedCounter()
	repeat("loop", number("n"), func(i Register) {
		row := rowAt(rows.Idx(i, 4))
		for half, tally := range tallies {
			add(sets.Idx(row, 1).Offset(4*half), tally)
		}
	})
	l.subtract(counts, tallies)
	finish()
}

// subtract takes a byte for each lane from the counts.
func (l level) subtract(counts Mem, tallies []VecVirtual) {
	bytes := AllocLocal(lanes)
	for half, tally := range tallies {
		VMOVUPD(tally, bytes.Offset(half*l.bytes))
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
func (l level) maskedCounter() func(set Mem, tally VecVirtual) {
	if l.wide() {
		one := splat(l.register(), 0x01010101)
		return func(set Mem, tally VecVirtual) {
			k := K()
			KMOVQ(set, k)
			VPADDB(one, tally, k, tally)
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
	return func(set Mem, tally VecVirtual) {
		t := l.register()
		VPBROADCASTD(set, t)
		VPSHUFB(byteOf, t, t)
		VPAND(bitOf, t, t)
		VPCMPEQB(bitOf, t, t)
		VPSUBB(t, tally, tally)
	}
}

// expected covers as many lanes as a register has bytes. It looks each half of
// their mask bytes up in a table of what it has in common with the visitor's,
// and keeps the products in 16 bits: even lanes in one register, odd in another.
func (l level) expected() {
	function("expected"+l.name, "(counts *uint32, planes, common *uint8, depth int, middles *uint64, n int)")
	counts, planes, common := pointer("counts"), pointer("planes"), pointer("common")
	middles, n := pointer("middles"), number("n")
	nibbles, lowBytes, highBytes := splat(l.register(), 0x0f0f0f0f), splat(l.register(), 0x00ff00ff), splat(l.register(), 0xff00ff00)
	even, odd := l.zero(), l.zero()
	choose(number("depth"), []int{1, maxPlanes}, func(label string, depth int) {
		repeat(label, n, func(i Register) {
			place := copyOf(middles.Idx(i, 8))
			SHRQ(Imm(maskBits), place)
			IMUL3Q(U32(maxPlanes*lanes), place, place)
			var sides [2]VecVirtual
			for p := range depth {
				mine, theirs, high := GP64(), l.register(), l.register()
				MOVBLZX(middles.Idx(i, 8).Offset(p), mine.As32())
				SHLL(Imm(5), mine.As32())
				VMOVUPD(planes.Idx(place, 1).Offset(p*lanes), theirs)
				VPSRLW(Imm(4), theirs, high)
				for side, half := range []VecVirtual{theirs, high} {
					count := l.lookUp(common.Idx(mine, 1).Offset(16*side), l.and(nibbles, half))
					if p == 0 {
						sides[side] = count
					} else {
						VPADDB(count, sides[side], sides[side])
					}
				}
			}
			for _, half := range [][2]VecVirtual{{lowBytes, even}, {highBytes, odd}} {
				product := l.and(half[0], sides[0])
				VPMADDUBSW(sides[1], product, product)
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
