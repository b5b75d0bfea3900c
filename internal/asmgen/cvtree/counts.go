package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// discount counts in a byte for each lane.
func (l level) discount() {
	function("discount"+l.name, "(counts *uint32, table *uint16, rows *uint32, n int)")
	counts, sets, rows := pointer("counts"), pointer("table").Offset(hasOffset), pointer("rows")
	var tallies []reg.VecVirtual
	for range lanes / l.bytes {
		tallies = append(tallies, l.zero())
	}
	add := l.maskedCounter()
	repeat("loop", number("n"), func(i reg.Register) {
		row := rowAt(rows.Idx(i, 4))
		for half, tally := range tallies {
			add(sets.Idx(row, 1).Offset(4*half), tally)
		}
	})
	l.subtract(counts, tallies)
	finish()
}

// subtract takes a byte for each lane from the counts.
func (l level) subtract(counts operand.Mem, tallies []reg.VecVirtual) {
	bytes := build.AllocLocal(lanes)
	for half, tally := range tallies {
		build.VMOVUPD(tally, bytes.Offset(half*l.bytes))
	}
	for lane := 0; lane < lanes; lane += l.bytes / 4 {
		taken, count := l.register(), l.register()
		build.VPMOVZXBD(bytes.Offset(lane), taken)
		build.VMOVUPD(counts.Offset(4*lane), count)
		build.VPSUBD(taken, count, count)
		build.VMOVUPD(count, counts.Offset(4*lane))
	}
}

// maskedCounter returns code that adds bit i of a set to byte i of a register.
func (l level) maskedCounter() func(set operand.Mem, tally reg.VecVirtual) {
	if l.wide() {
		one := splat(l.register(), 0x01010101)
		return func(set operand.Mem, tally reg.VecVirtual) {
			k := build.K()
			build.KMOVQ(set, k)
			build.VPADDB(one, tally, k, tally)
		}
	}
	table := build.GLOBL("spread", build.RODATA|build.NOPTR)
	for i := range 4 {
		build.DATA(8*i, operand.U64(0x0101010101010101*uint64(i)))
	}
	build.DATA(32, operand.U64(0x8040201008040201))
	byteOf, bitOf := l.register(), l.register()
	build.VMOVUPD(table, byteOf)
	build.VPBROADCASTQ(table.Offset(32), bitOf)
	return func(set operand.Mem, tally reg.VecVirtual) {
		t := l.register()
		build.VPBROADCASTD(set, t)
		build.VPSHUFB(byteOf, t, t)
		build.VPAND(bitOf, t, t)
		build.VPCMPEQB(bitOf, t, t)
		build.VPSUBB(t, tally, tally)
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
		repeat(label, n, func(i reg.Register) {
			place := build.GP64()
			build.MOVQ(middles.Idx(i, 8), place)
			build.SHRQ(operand.Imm(maskBits), place)
			build.IMUL3Q(operand.U32(maxPlanes*lanes), place, place)
			var sides [2]reg.VecVirtual
			for p := range depth {
				mine, theirs, high := build.GP64(), l.register(), l.register()
				build.MOVBLZX(middles.Idx(i, 8).Offset(p), mine.As32())
				build.SHLL(operand.Imm(5), mine.As32())
				build.VMOVUPD(planes.Idx(place, 1).Offset(p*lanes), theirs)
				build.VPSRLW(operand.Imm(4), theirs, high)
				for side, half := range []reg.VecVirtual{theirs, high} {
					count := l.lookUp(common.Idx(mine, 1).Offset(16*side), l.and(nibbles, half))
					if p == 0 {
						sides[side] = count
					} else {
						build.VPADDB(count, sides[side], sides[side])
					}
				}
			}
			for _, half := range [][2]reg.VecVirtual{{lowBytes, even}, {highBytes, odd}} {
				product := l.and(half[0], sides[0])
				build.VPMADDUBSW(sides[1], product, product)
				build.VPADDW(product, half[1], half[1])
			}
		})
		build.JMP(operand.LabelRef("widen"))
	})
	build.Label("widen")
	halves := build.AllocLocal(2 * l.bytes)
	build.VMOVUPD(even, halves)
	build.VMOVUPD(odd, halves.Offset(l.bytes))
	for lane := 0; lane < l.bytes; lane += l.bytes / 4 {
		sum, high := l.register(), l.register()
		build.VPMOVZXWQ(halves.Offset(lane), sum)
		build.VPMOVZXWQ(halves.Offset(l.bytes+lane), high)
		build.VPSLLQ(operand.Imm(32), high, high)
		build.VPADDD(high, sum, sum)
		build.VPADDD(counts.Offset(4*lane), sum, sum)
		build.VMOVUPD(sum, counts.Offset(4*lane))
	}
	finish()
}

// lookUp replaces each byte by its entry in a table of 16.
func (l level) lookUp(table operand.Mem, index reg.VecVirtual) reg.VecVirtual {
	t := l.register()
	if l.wide() {
		build.VBROADCASTI32X4(table, t)
	} else {
		build.VBROADCASTI128(table, t)
	}
	build.VPSHUFB(index, t, t)
	return t
}
