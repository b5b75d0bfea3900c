package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// unpack takes eight words at a time, until it has passed the last middle.
func (l level) unpack() {
	function("unpack"+l.name, "(rows *uint32, values *float64, words, bases *uint32, middles int, scale, shift float64) (n int, patched bool)")
	rows, values, words, bases := pointer("rows"), pointer("values"), pointer("words"), pointer("bases")
	middles := number("middles")
	scale, shift := l.register(), l.register()
	build.Load(build.Param("scale"), scale.AsX()) // both first: these are SSE instructions
	build.Load(build.Param("shift"), shift.AsX())
	build.VBROADCASTSD(scale.AsX(), scale)
	build.VBROADCASTSD(shift.AsX(), shift)
	codes, nums, dens := splat(build.YMM(), 1<<codeBits-1), splat(build.YMM(), 1<<numBits-1), splat(build.YMM(), 1<<denBits-1)
	least := build.YMM() // of the denominators
	build.VMOVDQA(dens, least)
	i, seen, first, later := build.GP64(), build.GP64(), build.GP64(), build.YMM()
	build.MOVQ(operand.I32(-8), i)
	build.MOVQ(operand.I32(-1), seen)
	spread, lowBits := build.GP64(), build.GP64()
	build.MOVQ(operand.U64(0x0002040810204081), spread)
	build.MOVQ(operand.U64(0x0101010101010101), lowBits)

	build.Label("loop")
	build.ADDQ(operand.Imm(8), i)
	w, marks, counts := build.YMM(), build.GP64(), build.GP64()
	build.VMOVDQU(words.Idx(i, 4), w)
	build.VMOVMSKPS(w, marks.As32())
	build.Comment("The first word's middle, and how many later each of the others is.")
	build.MOVQ(marks, first)
	build.ANDQ(operand.Imm(1), first)
	build.ADDQ(seen, first)
	build.MOVQ(marks, counts)
	build.ANDL(operand.U32(0xfe), counts.As32())
	build.IMULQ(spread, counts)
	build.ANDQ(lowBits, counts)
	build.IMULQ(lowBits, counts)
	build.VMOVQ(counts, later.AsX())
	build.VPMOVZXBD(later.AsX(), later)
	row, code, num, den := build.YMM(), build.YMM(), build.YMM(), build.YMM()
	build.VPERMD(bases.Idx(first, 4), later, row)
	build.VPAND(codes, w, code)
	build.VPADDD(code, row, row)
	build.VMOVDQU(row, rows.Idx(i, 4))
	build.VPSRLD(operand.Imm(codeBits), w, num)
	build.VPAND(nums, num, num)
	build.VPSRLD(operand.Imm(codeBits+numBits), w, den)
	build.VPAND(dens, den, den)
	build.VPMINUD(den, least, least)
	build.VPSUBD(den, num, num)
	for at := 0; at < 64; at += l.bytes {
		value := l.float(num, at)
		build.VDIVPD(l.float(den, at), value, value)
		build.VMULPD(scale, value, value)
		build.VADDPD(shift, value, value)
		build.VMOVUPD(value, values.Idx(i, 8).Offset(at))
	}
	build.POPCNTQ(marks, marks)
	build.ADDQ(marks, seen)
	build.CMPQ(seen, middles)
	build.JLT(operand.LabelRef("loop"))

	left := build.YMM()
	build.SUBQ(first, middles)
	build.VMOVQ(middles, left.AsX())
	build.VPBROADCASTD(left.AsX(), left)
	build.VPCMPGTD(later, left, left)
	build.VMOVMSKPS(left, marks.As32())
	build.POPCNTQ(marks, marks)
	build.ADDQ(marks, i)
	build.Store(i, build.Return("n"))
	build.VPXOR(left, left, left)
	build.VPCMPEQD(least, left, left)
	build.VPTEST(left, left)
	build.SETNE(marks.As8())
	build.Store(marks.As8(), build.Return("patched"))
	finish()
}

// float converts those of eight integers that fill a register, from a byte offset in the result.
func (l level) float(integers reg.VecVirtual, at int) reg.VecVirtual {
	r := l.register()
	switch {
	case l.wide():
		build.VCVTDQ2PD(integers, r)
	case at == 0:
		build.VCVTDQ2PD(integers.AsX(), r)
	default:
		build.VEXTRACTI128(operand.Imm(1), integers, r.AsX())
		build.VCVTDQ2PD(r.AsX(), r)
	}
	return r
}

// deposit is scalar: it is here to be free of branches.
func deposit() {
	function("depositAVX2", "(table *uint16, group int, cells *float64, bit uint64, used int, rows *uint32, values *float64, n int) (nowUsed int)")
	table, cells, rows, values := pointer("table"), pointer("cells"), pointer("rows"), pointer("values")
	places, used, flip := offset(table, number("group"), 2), number("used"), flipper(table)
	repeat("loop", number("n"), func(i reg.Register) {
		row, at, next := rowAt(rows.Idx(i, 4)), build.GP64(), build.GP64()
		build.MOVWLZX(places.Idx(row, 1), at.As32())
		flip(row)
		build.LEAQ(operand.Mem{Base: used, Disp: group}, next)
		build.TESTQ(at, at)
		build.CMOVQEQ(next, at)
		build.CMOVQEQ(next, used)
		build.MOVW(at.As16(), places.Idx(row, 1))
		build.MOVQ(values.Idx(i, 8), next)
		build.MOVQ(next, cells.Idx(at, 8))
	})
	build.Store(used, build.Return("nowUsed"))
	build.RET()
}

// flipper returns code that moves a lane from a row's lacks to its has.
func flipper(table operand.Mem) func(row reg.Register) {
	bits := build.XMM()
	build.VMOVQ(number("bit"), bits)
	build.VPBROADCASTQ(bits, bits)
	return func(row reg.Register) {
		sets := build.XMM()
		build.VPXOR(table.Idx(row, 1).Offset(hasOffset), bits, sets)
		build.VMOVDQU(sets, table.Idx(row, 1).Offset(hasOffset))
	}
}

func mark() {
	function("markAVX2", "(table *uint16, bit uint64, rows *uint32, n int)")
	flip, rows := flipper(pointer("table")), pointer("rows")
	repeat("loop", number("n"), func(i reg.Register) { flip(rowAt(rows.Idx(i, 4))) })
	build.RET()
}

func (l level) transpose() {
	function("transpose"+l.name, "(sets *uint64, planes *uint8, depth int)")
	sets, planes := pointer("sets"), pointer("planes")
	repeat("loop", number("depth"), func(reg.Register) {
		for lane := 0; lane < lanes; lane += l.bytes {
			masks := l.register()
			build.VMOVUPD(planes.Offset(lane), masks)
			for bit := 7; bit >= 0; bit-- {
				l.storeTopBits(masks, sets.Offset(8*bit+lane/8))
				build.VPADDB(masks, masks, masks)
			}
		}
		build.ADDQ(operand.Imm(lanes), planes.Base)
		build.ADDQ(operand.Imm(8*8), sets.Base)
	})
	finish()
}

func (l level) storeTopBits(bytes reg.VecVirtual, to operand.Mem) {
	if l.wide() {
		k := build.K()
		build.VPMOVB2M(bytes, k)
		build.KMOVQ(k, to)
		return
	}
	r := build.GP32()
	build.VPMOVMSKB(bytes, r)
	build.MOVL(r, to)
}

// expect takes four last letters at a time. What it writes past the words of
// one first letter, the next overwrites.
func expect() {
	function("expectAVX2", "(table *uint16, sets *uint64, depth, letters int)")
	table, sets, letters := pointer("table"), pointer("sets"), number("letters")
	afters, zero, stride := build.AllocLocal((4*maxPlanes+1)*rowBytes), build.YMM(), build.GP64()
	aligned := operand.Mem{Base: build.GP64()}
	build.LEAQ(afters.Offset(rowBytes), aligned.Base)
	build.ANDQ(operand.I8(-rowBytes), aligned.Base)
	build.IMUL3Q(operand.Imm(rowBytes), letters, stride)
	build.VPXOR(zero, zero, zero)
	for last := range 4 * maxPlanes {
		row := build.YMM()
		build.VPBROADCASTQ(sets.Offset(8*(last/4*8+last%4+4)), row)
		build.VPBLENDD(operand.Imm(0xc0), row, zero, row)
		build.VMOVDQU(row, aligned.Offset(last*rowBytes))
	}
	choose(number("depth"), []int{maxPlanes, 4, 3, 2, 1}, func(label string, depth int) {
		repeat(label, letters, func(first reg.Register) {
			bit, before := build.GP64(), build.YMM()
			build.MOVQ(first, bit)
			build.ANDQ(operand.I8(-4), bit)
			build.ADDQ(first, bit)
			build.VPBROADCASTQ(sets.Idx(bit, 8), before)
			for last := range 4 * depth {
				row := build.YMM()
				build.VPAND(aligned.Offset(last*rowBytes), before, row)
				build.VMOVDQU(row, table.Offset(last*rowBytes))
			}
			build.ADDQ(stride, table.Base)
		})
		finish()
	})
}

func expectEach() {
	function("expectEachAVX2", "(table *uint16, planes *uint8, words *uint32, n int, sides *uint32)")
	table, planes, words, sides := pointer("table"), pointer("planes"), pointer("words"), pointer("sides")
	zero := build.YMM()
	build.VPXOR(zero, zero, zero)
	repeat("loop", number("n"), func(i reg.Register) {
		place, code := build.GP64(), build.GP64()
		build.MOVL(words.Idx(i, 4), place.As32())
		build.MOVQ(place, code)
		build.ANDL(operand.U32(1<<codeBits-1), code.As32())
		build.SHLL(operand.Imm(4), code.As32())
		build.SHRL(operand.Imm(codeBits), place.As32())
		build.IMUL3Q(operand.U32(maxPlanes*lanes), place, place)
		build.ADDQ(planes.Base, place)
		var halves [2][2]reg.VecVirtual
		for side := range 2 {
			plane, shift := build.GP64(), build.YMM()
			build.MOVL(sides.Idx(code, 1).Offset(8*side), plane.As32())
			build.VPBROADCASTD(sides.Idx(code, 1).Offset(8*side+4), shift)
			for half := range halves {
				masks := build.YMM()
				build.VMOVDQU(operand.Mem{Base: place, Index: plane, Scale: 1, Disp: 32 * half}, masks)
				build.VPSLLVD(shift, masks, masks)
				halves[half][side] = masks
			}
		}
		var sets [2]reg.GPVirtual
		for half, masks := range halves {
			sets[half] = build.GP64()
			build.VPAND(masks[0], masks[1], masks[1])
			build.VPMOVMSKB(masks[1], sets[half].As32())
		}
		build.SHLQ(operand.Imm(32), sets[1])
		build.ORQ(sets[1], sets[0])
		build.VMOVDQU(zero, table)
		build.MOVQ(sets[0], table.Offset(lacksOffset))
		build.ADDQ(operand.Imm(rowBytes), table.Base)
	})
	finish()
}

func prefetch() {
	function("prefetchAMD64", "(middles *uint64, words *uint32)")
	middles, words := pointer("middles"), pointer("words")
	for line := range 5 {
		build.PREFETCHT0(middles.Offset(64 * line))
	}
	for line := range 14 {
		build.PREFETCHT0(words.Offset(64 * line))
	}
	build.RET()
}
