package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// unpack takes eight k-mers at a time, until it has passed the last core.
func (l level) unpack() {
	function("unpack"+l.name, "(rows *uint32, values *float64, kmers, firstRows *uint32, cores int, scale, shift float64) (n int, patched bool)")
	rows, values, kmers, firstRows := pointer("rows"), pointer("values"), pointer("kmers"), pointer("firstRows")
	cores := number("cores")
	scale, shift := l.register(), l.register()
	Load(Param("scale"), scale.AsX()) // both first: these are SSE instructions
	Load(Param("shift"), shift.AsX())
	VBROADCASTSD(scale.AsX(), scale)
	VBROADCASTSD(shift.AsX(), shift)
	codes, nums, dens := splat(YMM(), 1<<codeBits-1), splat(YMM(), 1<<numBits-1), splat(YMM(), 1<<denBits-1)
	least := YMM() // of the denominators
	VMOVDQA(dens, least)
	i, seen, first, later := copyOf(I32(-8)), copyOf(I32(-1)), GP64(), YMM()
	spread, lowBits := copyOf(U64(0x0002040810204081)), copyOf(U64(0x0101010101010101))

	Label("loop")
	ADDQ(Imm(8), i)
	w, marks, counts := YMM(), GP64(), GP64()
	VMOVDQU(kmers.Idx(i, 4), w)
	VMOVMSKPS(w, marks.As32())
	Comment("The first kmer's core, and how many later each of the others is.")
	MOVQ(marks, first)
	ANDQ(Imm(1), first)
	ADDQ(seen, first)
	MOVQ(marks, counts)
	ANDL(U32(0xfe), counts.As32())
	IMULQ(spread, counts)
	ANDQ(lowBits, counts)
	IMULQ(lowBits, counts)
	VMOVQ(counts, later.AsX())
	VPMOVZXBD(later.AsX(), later)
	row, code, num, den := YMM(), YMM(), YMM(), YMM()
	VPERMD(firstRows.Idx(first, 4), later, row)
	VPAND(codes, w, code)
	VPADDD(code, row, row)
	VMOVDQU(row, rows.Idx(i, 4))
	VPSRLD(Imm(codeBits), w, num)
	VPAND(nums, num, num)
	VPSRLD(Imm(codeBits+numBits), w, den)
	VPAND(dens, den, den)
	VPMINUD(den, least, least)
	VPSUBD(den, num, num)
	for at := 0; at < 64; at += l.bytes {
		value := l.float(num, at)
		VDIVPD(l.float(den, at), value, value)
		VMULPD(scale, value, value)
		VADDPD(shift, value, value)
		VMOVUPD(value, values.Idx(i, 8).Offset(at))
	}
	POPCNTQ(marks, marks)
	ADDQ(marks, seen)
	CMPQ(seen, cores)
	JLT(LabelRef("loop"))

	SUBQ(first, cores)
	left := broadcast(cores, YMM())
	VPCMPGTD(later, left, left)
	VMOVMSKPS(left, marks.As32())
	POPCNTQ(marks, marks)
	ADDQ(marks, i)
	Store(i, Return("n"))
	VPXOR(left, left, left)
	VPCMPEQD(least, left, left)
	VPTEST(left, left)
	SETNE(marks.As8())
	Store(marks.As8(), Return("patched"))
	finish()
}

// float converts those of eight integers that fill a register, from a byte offset in the result.
func (l level) float(integers VecVirtual, at int) VecVirtual {
	r := l.register()
	switch {
	case l.wide():
		VCVTDQ2PD(integers, r)
	case at == 0:
		VCVTDQ2PD(integers.AsX(), r)
	default:
		VEXTRACTI128(Imm(1), integers, r.AsX())
		VCVTDQ2PD(r.AsX(), r)
	}
	return r
}

// scatter is scalar: it is here to be free of branches.
func scatter() {
	function("scatterAVX2", "(table *uint16, group int, cells *float64, bit uint64, used int, rows *uint32, values *float64, n int) (nowUsed int)")
	table, cells, rows, values := pointer("table"), pointer("cells"), pointer("rows"), pointer("values")
	starts, used, flip := offset(table, number("group"), 2), number("used"), flipper(table)
	repeat("loop", number("n"), func(i Register) {
		row, at, next := rowAt(rows.Idx(i, 4)), GP64(), GP64()
		MOVWLZX(starts.Idx(row, 1), at.As32())
		flip(row)
		LEAQ(Mem{Base: used, Disp: group}, next)
		TESTQ(at, at)
		CMOVQEQ(next, at)
		CMOVQEQ(next, used)
		MOVW(at.As16(), starts.Idx(row, 1))
		MOVQ(values.Idx(i, 8), next)
		MOVQ(next, cells.Idx(at, 8))
	})
	Store(used, Return("nowUsed"))
	RET()
}

// flipper returns code that moves a lane from a row's lacks to its has.
func flipper(table Mem) func(row Register) {
	bits := XMM()
	VMOVQ(number("bit"), bits)
	VPBROADCASTQ(bits, bits)
	return func(row Register) {
		sets := XMM()
		VPXOR(table.Idx(row, 1).Offset(hasOffset), bits, sets)
		VMOVDQU(sets, table.Idx(row, 1).Offset(hasOffset))
	}
}

func mark() {
	function("markAVX2", "(table *uint16, bit uint64, rows *uint32, n int)")
	flip, rows := flipper(pointer("table")), pointer("rows")
	repeat("loop", number("n"), func(i Register) { flip(rowAt(rows.Idx(i, 4))) })
	RET()
}

func (l level) transpose() {
	function("transpose"+l.name, "(sets *uint64, laneMasks *uint8, usedBytes int)")
	sets, laneMasks := pointer("sets"), pointer("laneMasks")
	repeat("loop", number("usedBytes"), func(Register) {
		for lane := 0; lane < lanes; lane += l.bytes {
			masks := l.register()
			VMOVUPD(laneMasks.Offset(lane), masks)
			for bit := 7; bit >= 0; bit-- {
				l.storeTopBits(masks, sets.Offset(8*bit+lane/8))
				VPADDB(masks, masks, masks)
			}
		}
		ADDQ(Imm(lanes), laneMasks.Base)
		ADDQ(Imm(8*8), sets.Base)
	})
	finish()
}

func (l level) storeTopBits(bytes VecVirtual, to Mem) {
	if l.wide() {
		k := K()
		VPMOVB2M(bytes, k)
		KMOVQ(k, to)
		return
	}
	r := GP32()
	VPMOVMSKB(bytes, r)
	MOVL(r, to)
}

// initRows takes four last residues at a time. What it writes past the k-mers of
// one first residue, the next overwrites.
func initRows() {
	function("initRowsAVX2", "(table *uint16, sets *uint64, usedBytes, alphabet int)")
	table, sets, alphabet := pointer("table"), pointer("sets"), number("alphabet")
	afters, zero, stride := AllocLocal((4*maskBytes+1)*rowBytes), YMM(), GP64()
	aligned := Mem{Base: GP64()}
	LEAQ(afters.Offset(rowBytes), aligned.Base)
	ANDQ(I8(-rowBytes), aligned.Base)
	IMUL3Q(Imm(rowBytes), alphabet, stride)
	VPXOR(zero, zero, zero)
	for last := range 4 * maskBytes {
		row := YMM()
		VPBROADCASTQ(sets.Offset(8*(last/4*8+last%4+4)), row)
		VPBLENDD(Imm(0xc0), row, zero, row)
		VMOVDQU(row, aligned.Offset(last*rowBytes))
	}
	choose(number("usedBytes"), []int{maskBytes, 4, 3, 2, 1}, func(label string, usedBytes int) {
		repeat(label, alphabet, func(first Register) {
			bit, before := copyOf(first), YMM()
			ANDQ(I8(-4), bit)
			ADDQ(first, bit)
			VPBROADCASTQ(sets.Idx(bit, 8), before)
			for last := range 4 * usedBytes {
				row := YMM()
				VPAND(aligned.Offset(last*rowBytes), before, row)
				VMOVDQU(row, table.Offset(last*rowBytes))
			}
			ADDQ(stride, table.Base)
		})
		finish()
	})
}

func initEachRow() {
	function("initEachRowAVX2", "(table *uint16, laneMasks *uint8, kmers *uint32, n int, flanks *uint32)")
	table, laneMasks, kmers, flanks := pointer("table"), pointer("laneMasks"), pointer("kmers"), pointer("flanks")
	zero := YMM()
	VPXOR(zero, zero, zero)
	repeat("loop", number("n"), func(i Register) {
		id := load32(kmers.Idx(i, 4))
		code := copyOf(id)
		ANDL(U32(1<<codeBits-1), code.As32())
		SHLL(Imm(4), code.As32())
		SHRL(Imm(codeBits), id.As32())
		IMUL3Q(U32(maskBytes*lanes), id, id)
		ADDQ(laneMasks.Base, id)
		var halves [2][2]VecVirtual
		for flank := range 2 {
			maskByte, shift := load32(flanks.Idx(code, 1).Offset(8*flank)), YMM()
			VPBROADCASTD(flanks.Idx(code, 1).Offset(8*flank+4), shift)
			for half := range halves {
				masks := YMM()
				VMOVDQU(Mem{Base: id, Index: maskByte, Scale: 1, Disp: 32 * half}, masks)
				VPSLLVD(shift, masks, masks)
				halves[half][flank] = masks
			}
		}
		var sets [2]GPVirtual
		for half, masks := range halves {
			sets[half] = GP64()
			VPAND(masks[0], masks[1], masks[1])
			VPMOVMSKB(masks[1], sets[half].As32())
		}
		SHLQ(Imm(32), sets[1])
		ORQ(sets[1], sets[0])
		VMOVDQU(zero, table)
		MOVQ(sets[0], table.Offset(lacksOffset))
		ADDQ(Imm(rowBytes), table.Base)
	})
	finish()
}

func prefetch() {
	function("prefetchAMD64", "(cores *uint64, kmers *uint32)")
	cores, kmers := pointer("cores"), pointer("kmers")
	for line := range 5 {
		PREFETCHT0(cores.Offset(64 * line))
	}
	for line := range 14 {
		PREFETCHT0(kmers.Offset(64 * line))
	}
	RET()
}
