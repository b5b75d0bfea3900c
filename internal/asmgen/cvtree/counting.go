package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// These routines serve the counting of k-mers, in occurrences of 32 bits.

const residueBits, flankBits = 5, 10

func broadcast(r Register, to VecVirtual) VecVirtual {
	VMOVQ(r, to.AsX())
	VPBROADCASTD(to.AsX(), to)
	return to
}

// translate takes a multiple of 32 bytes. Residues of either case are looked up
// by their low five bits, 16 at a time.
func translate() {
	function("translateAVX2", "(residues, text *uint8, n int, table *uint8)")
	residues, text, table := pointer("residues"), pointer("text"), pointer("table")
	low, high, other, breaks := YMM(), YMM(), YMM(), splat(YMM(), (1<<residueBits-1)*0x01010101)
	VBROADCASTI128(table.Offset('@'), low)
	VBROADCASTI128(table.Offset('@'+16), high)
	VPBROADCASTB(table, other)
	belowResidues, lineEnd := splat(YMM(), '?'*0x01010101), splat(YMM(), '\n'*0x01010101)
	inSteps("loop", number("n"), 32, func(i Register) {
		b, residue, t, choice := YMM(), YMM(), YMM(), YMM()
		VMOVDQU(text.Idx(i, 1), b)
		VPSHUFB(b, low, residue)
		VPSHUFB(b, high, t)
		VPSLLW(Imm(3), b, choice)
		VPBLENDVB(choice, t, residue, residue)
		VPCMPGTB(belowResidues, b, choice)
		VPBLENDVB(choice, residue, other, residue)
		VPCMPEQB(lineEnd, b, choice)
		VPBLENDVB(choice, breaks, residue, residue)
		VMOVDQU(residue, residues.Idx(i, 1))
	})
	finish()
}

// roll takes a multiple of 32 windows, and works each key out afresh.
func (l level) roll() {
	function("roll"+l.name, "(found *uint32, residues *uint8, n, k, size int)")
	found, residues, k := pointer("found"), pointer("residues"), number("k")
	size := broadcast(number("size"), l.register())
	step := l.bytes / 4
	inSteps("loop", number("n"), 32, func(i Register) {
		window, at, last := GP64(), GP64(), GP64()
		LEAQ(residues.Idx(i, 1), window)
		LEAQ(Mem{Base: window, Disp: 2}, at)
		LEAQ(Mem{Base: window, Index: k, Scale: 1, Disp: -1}, last)
		widen := func(from Register, offset int) VecVirtual {
			r := l.register()
			VPMOVZXBD(Mem{Base: from, Disp: offset}, r)
			return r
		}
		var keys []VecVirtual
		for lane := 0; lane < 32; lane += step {
			keys = append(keys, widen(window, lane+1))
		}
		JMP(LabelRef("more"))
		Label("residue")
		for j, key := range keys {
			VPMULLD(size, key, key)
			VPADDD(widen(at, j*step), key, key)
		}
		INCQ(at)
		Label("more")
		CMPQ(at, last)
		JCS(LabelRef("residue"))
		for j, key := range keys {
			for _, flank := range []Register{window, last} {
				VPSLLD(Imm(residueBits), key, key)
				VPADDD(widen(flank, j*step), key, key)
			}
			VMOVUPD(key, found.Idx(i, 4).Offset(j*l.bytes))
		}
	})
	finish()
}

// distribute is scalar: it is here to fetch each bucket's next line ahead of time.
func distribute() {
	function("distributeAMD64", "(buckets *uint32, next *int64, found *uint32, n int, lo uint64, shift int)")
	buckets, next, found := pointer("buckets"), pointer("next"), pointer("found")
	lo, shift := number("lo"), number("shift")
	repeat("loop", number("n"), func(i Register) {
		o := load32(found.Idx(i, 4))
		bucket := copyOf(o)
		SUBQ(lo, bucket)
		SHRXQ(shift, bucket, bucket)
		at := copyOf(next.Idx(bucket, 8))
		MOVL(o.As32(), buckets.Idx(at, 4))
		PREFETCHT0(buckets.Idx(at, 4).Offset(64))
		INCQ(at)
		MOVQ(at, next.Idx(bucket, 8))
	})
	RET()
}

// sortByDigit is scalar too: BEXTR saves a third of the instructions.
func sortByDigit() {
	function("sortByDigitAMD64", "(to, from *uint32, n int, next *uint32, digits, field int)")
	to, from, next, n, field := pointer("to"), pointer("from"), pointer("next"), number("n"), number("field").(GP)
	digit, o, at := GP64(), GP64(), GP64()
	repeat("count", n, func(i Register) {
		BEXTRL(field.As32(), from.Idx(i, 4), digit.As32())
		INCL(next.Idx(digit, 4))
	})
	XORL(at.As32(), at.As32())
	repeat("sum", number("digits"), func(i Register) {
		MOVL(next.Idx(i, 4), o.As32())
		MOVL(at.As32(), next.Idx(i, 4))
		ADDL(o.As32(), at.As32())
	})
	repeat("distribute", n, func(i Register) {
		MOVL(from.Idx(i, 4), o.As32())
		BEXTRL(field.As32(), o.As32(), digit.As32())
		MOVL(next.Idx(digit, 4), at.As32())
		MOVL(o.As32(), to.Idx(at, 4))
		INCL(at.As32())
		MOVL(at.As32(), next.Idx(digit, 4))
	})
	RET()
}

// firstLanes returns a mask of the first n of 16 lanes, or of all.
func firstLanes(n Register) OpmaskVirtual {
	count := copyOf(U32(16))
	CMPQ(n, count)
	CMOVQLT(n, count)
	set, k := copyOf(I32(-1)), K()
	BZHIQ(count, set, set)
	KMOVW(set.As32(), k)
	return k
}

func difference(a, b Register) GPVirtual {
	r := copyOf(a)
	SUBQ(b, r)
	return r
}

func addCount(k OpmaskVirtual, to Register) {
	n := GP64()
	KMOVW(k, n.As32())
	POPCNTL(n.As32(), n.As32())
	ADDQ(n, to)
}

// collapse keeps the first of each run with its position, and then turns the
// positions into lengths.
func collapse() {
	function("collapseAVX512", "(sorted, repeats *uint32, n int) (distinct int)")
	sorted, repeats, n := pointer("sorted"), pointer("repeats"), number("n")
	table := GLOBL("positions", RODATA|NOPTR)
	for i := range 16 {
		DATA(4*i, U32(i))
	}
	positions, previous, sixteen := ZMM(), ZMM(), splat(ZMM(), 16)
	VMOVDQU32(table, positions)
	VPADDD_BCST(sorted, sixteen, previous) // unlike the first
	distinct := counter()
	inSteps("find", n, 16, func(i Register) {
		fresh, o, t := firstLanes(difference(n, i)), ZMM(), ZMM()
		VMOVDQU32_Z(sorted.Idx(i, 4), fresh, o)
		VALIGND(Imm(15), previous, o, t)
		VMOVDQA32(o, previous)
		VPCMPD(Imm(4), o, t, fresh, fresh) // not equal
		start := copyOf(distinct)
		addCount(fresh, distinct)
		kept := firstLanes(difference(distinct, start))
		VPCOMPRESSD(o, fresh, o)
		VMOVDQU32(o, kept, sorted.Idx(start, 4))
		VPCOMPRESSD(positions, fresh, t)
		VMOVDQU32(t, kept, repeats.Idx(start, 4))
		VPADDD(sixteen, positions, positions)
	})
	end := broadcast(n, ZMM())
	inSteps("measure", distinct, 16, func(i Register) {
		left, start, next := difference(distinct, i), ZMM(), ZMM()
		k := firstLanes(left)
		DECQ(left)
		VMOVDQU32_Z(repeats.Idx(i, 4), k, start)
		VMOVDQA32(end, next)
		VMOVDQU32(repeats.Idx(i, 4).Offset(4), firstLanes(left), next)
		VPSUBD(start, next, next)
		VMOVDQU32(next, k, repeats.Idx(i, 4))
	})
	Store(distinct, Return("distinct"))
	finish()
}

// pack keeps a core's counts in one register, a byte for each mask bit, and
// looks up those of 16 k-mers at once. A Break's byte is zero.
func pack() {
	function("packAVX512", "(cores *uint64, kmers *uint32, room int, distinct, repeats *uint32, n int, flankMasks *uint64, size int) (taken, coreCount, kmerCount int)")
	kmers, distinct, repeats, flankMasks := pointer("kmers"), pointer("distinct"), pointer("repeats"), pointer("flankMasks")
	n, size := number("n"), broadcast(number("size"), ZMM())
	residue, maskByte, four := splat(ZMM(), 1<<residueBits-1), splat(ZMM(), 1<<residueBits-4), splat(ZMM(), 4)
	numLimit, denLimit := splat(ZMM(), 1<<numBits), splat(ZMM(), 1<<denBits)
	lowHalves, t := K(), GP32()
	MOVL(U32(0x55555555), t)
	KMOVD(t, lowHalves)
	first, coreCount, kmerCount := counter(), counter(), counter()

	Label("core")
	counts, total, end := sumCore(distinct, repeats, flankMasks, first, n)
	low, high := ZMM(), ZMM()
	VPMOVZXBW(counts.AsY(), low)
	VEXTRACTI64X4(Imm(1), counts, high.AsY())
	VPMOVZXBW(high.AsY(), high)
	countOf := func(residues VecVirtual, after bool) VecVirtual {
		bit := ZMM()
		VPANDD(maskByte, residues, bit)
		VPADDD(residues, bit, bit)
		if after {
			VPADDD(four, bit, bit)
		}
		VPERMI2W_Z(high, low, lowHalves, bit)
		return bit
	}
	i, packed := copyOf(first), copyOf(kmerCount)

	Label("kmers")
	k, before, after, num := firstLanes(difference(end, i)), ZMM(), ZMM(), ZMM()
	VMOVDQU32_Z(distinct.Idx(i, 4), k, after)
	VMOVDQU32_Z(repeats.Idx(i, 4), k, num)
	VPSRLD(Imm(residueBits), after, before)
	VPANDD(residue, before, before)
	VPANDD(residue, after, after)
	den := countOf(before, false)
	VPMADDWD(countOf(after, true), den, den)
	VPMADDWD(total, num, num)
	VPTESTMD(den, den, k, k)
	bigNum, bigDen := K(), K()
	VPCMPD(Imm(5), numLimit, num, k, bigNum) // not less
	VPCMPD(Imm(5), denLimit, den, k, bigDen)
	KORTESTW(bigNum, bigDen)
	JNE(LabelRef("stop"))
	VPMADDWD(size, before, before)
	VPADDD(after, before, before)
	VPSLLD(Imm(codeBits), num, num)
	VPSLLD(Imm(codeBits+numBits), den, den)
	VPTERNLOGD(Imm(0xfe), num, den, before) // or
	VPCOMPRESSD(before, k, before)
	VMOVDQU32(before, kmers.Idx(packed, 4))
	addCount(k, packed)
	ADDQ(Imm(16), i)
	CMPQ(i, end)
	JLT(LabelRef("kmers"))

	CMPQ(packed, kmerCount)
	JEQ(LabelRef("stop"))
	ORL(U32(1<<31), kmers.Idx(kmerCount, 4))
	masks, key := GP64(), GP64()
	VPTESTMB(counts, counts, k)
	KMOVQ(k, masks)
	MOVL(distinct.Idx(first, 4), key.As32())
	SHRQ(Imm(flankBits), key)
	SHLQ(Imm(maskBits), key)
	ORQ(key, masks)
	MOVQ(masks, pointer("cores").Idx(coreCount, 8))
	INCQ(coreCount)
	MOVQ(packed, kmerCount)
	MOVQ(end, first)
	CMPQ(first, n)
	JGE(LabelRef("stop"))
	CMPQ(kmerCount, number("room"))
	JLE(LabelRef("core"))

	Label("stop")
	Store(first, Return("taken"))
	Store(coreCount, Return("coreCount"))
	Store(kmerCount, Return("kmerCount"))
	finish()
}

// sumCore counts the core that starts at first, and stops if bytes cannot.
func sumCore(distinct, repeats, flankMasks Mem, first, n Register) (counts, totals VecVirtual, end GPVirtual) {
	counts, totals, end = ZMM(), ZMM(), GP64()
	key, flanks, total := GP64(), GP64(), GP64()
	VPXORD(counts, counts, counts)
	XORL(total.As32(), total.As32())
	MOVQ(first, end)
	MOVL(distinct.Idx(first, 4), key.As32())
	ANDL(U32(1<<32-1<<flankBits), key.As32())
	Label("sum")
	MOVL(distinct.Idx(end, 4), flanks.As32())
	SUBL(key.As32(), flanks.As32())
	CMPL(flanks.As32(), U32(1<<flankBits))
	JCC(LabelRef("summed"))
	k, count := K(), ZMM()
	KMOVQ(flankMasks.Idx(flanks, 8), k)
	VPBROADCASTB(repeats.Idx(end, 4), count)
	VPADDB(count, counts, k, counts)
	ADDL(repeats.Idx(end, 4), total.As32())
	INCQ(end)
	CMPQ(end, n)
	JLT(LabelRef("sum"))
	Label("summed")
	CMPL(total.As32(), U32(1<<8))
	JCC(LabelRef("stop"))
	VPBROADCASTD(total.As32(), totals)
	return counts, totals, end
}

// moments adds up eight lanes of values and of their squares.
func moments() {
	function("momentsAVX2", "(sums *float64, values *float64, n int)")
	l := level{bytes: 32, register: YMM}
	sums, values := l.load(pointer("sums"), 2), pointer("values")
	inSteps("loop", number("n"), group, func(i Register) {
		for half := range 2 {
			v := YMM()
			VMOVUPD(values.Idx(i, 8).Offset(32*half), v)
			VADDPD(v, sums[half].VecVirtual, sums[half].VecVirtual)
			VMULPD(v, v, v)
			VADDPD(v, sums[2+half].VecVirtual, sums[2+half].VecVirtual)
		}
	})
	store(sums)
	finish()
}
