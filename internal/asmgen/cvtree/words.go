package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// These routines serve the counting of words, in occurrences of 32 bits.

const letterBits, sideBits = 5, 10

func broadcast(r reg.Register, to reg.VecVirtual) reg.VecVirtual {
	build.VMOVQ(r, to.AsX())
	build.VPBROADCASTD(to.AsX(), to)
	return to
}

// translate takes a multiple of 32 bytes. Letters of either case are looked up
// by their low five bits, 16 at a time.
func translate() {
	function("translateAVX2", "(letters, text *uint8, n int, table *uint8)")
	letters, text, table := pointer("letters"), pointer("text"), pointer("table")
	low, high, other, breaks := build.YMM(), build.YMM(), build.YMM(), splat(build.YMM(), (1<<letterBits-1)*0x01010101)
	build.VBROADCASTI128(table.Offset('@'), low)
	build.VBROADCASTI128(table.Offset('@'+16), high)
	build.VPBROADCASTB(table, other)
	belowLetters, lineEnd := splat(build.YMM(), '?'*0x01010101), splat(build.YMM(), '\n'*0x01010101)
	inSteps("loop", number("n"), 32, func(i reg.Register) {
		b, letter, t, choice := build.YMM(), build.YMM(), build.YMM(), build.YMM()
		build.VMOVDQU(text.Idx(i, 1), b)
		build.VPSHUFB(b, low, letter)
		build.VPSHUFB(b, high, t)
		build.VPSLLW(operand.Imm(3), b, choice)
		build.VPBLENDVB(choice, t, letter, letter)
		build.VPCMPGTB(belowLetters, b, choice)
		build.VPBLENDVB(choice, letter, other, letter)
		build.VPCMPEQB(lineEnd, b, choice)
		build.VPBLENDVB(choice, breaks, letter, letter)
		build.VMOVDQU(letter, letters.Idx(i, 1))
	})
	finish()
}

// roll takes a multiple of 32 windows, and works each key out afresh.
func (l level) roll() {
	function("roll"+l.name, "(found *uint32, letters *uint8, n, k, size int)")
	found, letters, k := pointer("found"), pointer("letters"), number("k")
	size := broadcast(number("size"), l.register())
	step := l.bytes / 4
	inSteps("loop", number("n"), 32, func(i reg.Register) {
		window, at, last := build.GP64(), build.GP64(), build.GP64()
		build.LEAQ(letters.Idx(i, 1), window)
		build.LEAQ(operand.Mem{Base: window, Disp: 2}, at)
		build.LEAQ(operand.Mem{Base: window, Index: k, Scale: 1, Disp: -1}, last)
		widen := func(from reg.Register, offset int) reg.VecVirtual {
			r := l.register()
			build.VPMOVZXBD(operand.Mem{Base: from, Disp: offset}, r)
			return r
		}
		var keys []reg.VecVirtual
		for lane := 0; lane < 32; lane += step {
			keys = append(keys, widen(window, lane+1))
		}
		build.JMP(operand.LabelRef("more"))
		build.Label("letter")
		for j, key := range keys {
			build.VPMULLD(size, key, key)
			build.VPADDD(widen(at, j*step), key, key)
		}
		build.INCQ(at)
		build.Label("more")
		build.CMPQ(at, last)
		build.JCS(operand.LabelRef("letter"))
		for j, key := range keys {
			for _, side := range []reg.Register{window, last} {
				build.VPSLLD(operand.Imm(letterBits), key, key)
				build.VPADDD(widen(side, j*step), key, key)
			}
			build.VMOVUPD(key, found.Idx(i, 4).Offset(j*l.bytes))
		}
	})
	finish()
}

// deal is scalar: it is here to fetch each bucket's next line ahead of time.
func deal() {
	function("dealAMD64", "(waiting *uint32, next *int64, found *uint32, n int, lo uint64, shift int)")
	waiting, next, found := pointer("waiting"), pointer("next"), pointer("found")
	lo, shift := number("lo"), number("shift")
	repeat("loop", number("n"), func(i reg.Register) {
		o, bucket, at := build.GP64(), build.GP64(), build.GP64()
		build.MOVL(found.Idx(i, 4), o.As32())
		build.MOVQ(o, bucket)
		build.SUBQ(lo, bucket)
		build.SHRXQ(shift, bucket, bucket)
		build.MOVQ(next.Idx(bucket, 8), at)
		build.MOVL(o.As32(), waiting.Idx(at, 4))
		build.PREFETCHT0(waiting.Idx(at, 4).Offset(64))
		build.INCQ(at)
		build.MOVQ(at, next.Idx(bucket, 8))
	})
	build.RET()
}

// sortByDigit is scalar too: BEXTR saves a third of the instructions.
func sortByDigit() {
	function("sortByDigitAMD64", "(to, from *uint32, n int, next *uint32, digits, field int)")
	to, from, next, n, field := pointer("to"), pointer("from"), pointer("next"), number("n"), number("field").(reg.GP)
	digit, o, at := build.GP64(), build.GP64(), build.GP64()
	repeat("count", n, func(i reg.Register) {
		build.BEXTRL(field.As32(), from.Idx(i, 4), digit.As32())
		build.INCL(next.Idx(digit, 4))
	})
	build.XORL(at.As32(), at.As32())
	repeat("sum", number("digits"), func(i reg.Register) {
		build.MOVL(next.Idx(i, 4), o.As32())
		build.MOVL(at.As32(), next.Idx(i, 4))
		build.ADDL(o.As32(), at.As32())
	})
	repeat("deal", n, func(i reg.Register) {
		build.MOVL(from.Idx(i, 4), o.As32())
		build.BEXTRL(field.As32(), o.As32(), digit.As32())
		build.MOVL(next.Idx(digit, 4), at.As32())
		build.MOVL(o.As32(), to.Idx(at, 4))
		build.INCL(at.As32())
		build.MOVL(at.As32(), next.Idx(digit, 4))
	})
	build.RET()
}

// firstLanes returns a mask of the first n of 16 lanes, or of all.
func firstLanes(n reg.Register) reg.OpmaskVirtual {
	count, set, k := build.GP64(), build.GP64(), build.K()
	build.MOVQ(operand.U32(16), count)
	build.CMPQ(n, count)
	build.CMOVQLT(n, count)
	build.MOVQ(operand.I32(-1), set)
	build.BZHIQ(count, set, set)
	build.KMOVW(set.As32(), k)
	return k
}

func difference(a, b reg.Register) reg.GPVirtual {
	r := build.GP64()
	build.MOVQ(a, r)
	build.SUBQ(b, r)
	return r
}

func addCount(k reg.OpmaskVirtual, to reg.Register) {
	n := build.GP64()
	build.KMOVW(k, n.As32())
	build.POPCNTL(n.As32(), n.As32())
	build.ADDQ(n, to)
}

// collapse keeps the first of each run with its position, and then turns the
// positions into lengths.
func collapse() {
	function("collapseAVX512", "(sorted, repeats *uint32, n int) (distinct int)")
	sorted, repeats, n := pointer("sorted"), pointer("repeats"), number("n")
	table := build.GLOBL("positions", build.RODATA|build.NOPTR)
	for i := range 16 {
		build.DATA(4*i, operand.U32(i))
	}
	positions, previous, sixteen := build.ZMM(), build.ZMM(), splat(build.ZMM(), 16)
	build.VMOVDQU32(table, positions)
	build.VPADDD_BCST(sorted, sixteen, previous) // unlike the first
	distinct := build.GP64()
	build.XORL(distinct.As32(), distinct.As32())
	inSteps("find", n, 16, func(i reg.Register) {
		fresh, o, t := firstLanes(difference(n, i)), build.ZMM(), build.ZMM()
		build.VMOVDQU32_Z(sorted.Idx(i, 4), fresh, o)
		build.VALIGND(operand.Imm(15), previous, o, t)
		build.VMOVDQA32(o, previous)
		build.VPCMPD(operand.Imm(4), o, t, fresh, fresh) // not equal
		start := build.GP64()
		build.MOVQ(distinct, start)
		addCount(fresh, distinct)
		kept := firstLanes(difference(distinct, start))
		build.VPCOMPRESSD(o, fresh, o)
		build.VMOVDQU32(o, kept, sorted.Idx(start, 4))
		build.VPCOMPRESSD(positions, fresh, t)
		build.VMOVDQU32(t, kept, repeats.Idx(start, 4))
		build.VPADDD(sixteen, positions, positions)
	})
	end := broadcast(n, build.ZMM())
	inSteps("measure", distinct, 16, func(i reg.Register) {
		left, start, next := difference(distinct, i), build.ZMM(), build.ZMM()
		k := firstLanes(left)
		build.DECQ(left)
		build.VMOVDQU32_Z(repeats.Idx(i, 4), k, start)
		build.VMOVDQA32(end, next)
		build.VMOVDQU32(repeats.Idx(i, 4).Offset(4), firstLanes(left), next)
		build.VPSUBD(start, next, next)
		build.VMOVDQU32(next, k, repeats.Idx(i, 4))
	})
	build.Store(distinct, build.Return("distinct"))
	finish()
}

// pack keeps a middle's counts in one register, a byte for each mask bit, and
// looks up those of 16 words at once. A Break's byte is zero.
func pack() {
	function("packAVX512", "(middles *uint64, words *uint32, room int, distinct, repeats *uint32, n int, sideMasks *uint64, size int) (taken, middleCount, wordCount int)")
	words, distinct, repeats, sideMasks := pointer("words"), pointer("distinct"), pointer("repeats"), pointer("sideMasks")
	n, size := number("n"), broadcast(number("size"), build.ZMM())
	letter, plane, four := splat(build.ZMM(), 1<<letterBits-1), splat(build.ZMM(), 1<<letterBits-4), splat(build.ZMM(), 4)
	numLimit, denLimit := splat(build.ZMM(), 1<<numBits), splat(build.ZMM(), 1<<denBits)
	lowHalves, t := build.K(), build.GP32()
	build.MOVL(operand.U32(0x55555555), t)
	build.KMOVD(t, lowHalves)
	first, middleCount, wordCount := build.GP64(), build.GP64(), build.GP64()
	for _, r := range []reg.GPVirtual{first, middleCount, wordCount} {
		build.XORL(r.As32(), r.As32())
	}

	build.Label("middle")
	counts, total, end := sumMiddle(distinct, repeats, sideMasks, first, n)
	low, high := build.ZMM(), build.ZMM()
	build.VPMOVZXBW(counts.AsY(), low)
	build.VEXTRACTI64X4(operand.Imm(1), counts, high.AsY())
	build.VPMOVZXBW(high.AsY(), high)
	countOf := func(letters reg.VecVirtual, after bool) reg.VecVirtual {
		bit := build.ZMM()
		build.VPANDD(plane, letters, bit)
		build.VPADDD(letters, bit, bit)
		if after {
			build.VPADDD(four, bit, bit)
		}
		build.VPERMI2W_Z(high, low, lowHalves, bit)
		return bit
	}
	i, packed := build.GP64(), build.GP64()
	build.MOVQ(first, i)
	build.MOVQ(wordCount, packed)

	build.Label("words")
	k, before, after, num := firstLanes(difference(end, i)), build.ZMM(), build.ZMM(), build.ZMM()
	build.VMOVDQU32_Z(distinct.Idx(i, 4), k, after)
	build.VMOVDQU32_Z(repeats.Idx(i, 4), k, num)
	build.VPSRLD(operand.Imm(letterBits), after, before)
	build.VPANDD(letter, before, before)
	build.VPANDD(letter, after, after)
	den := countOf(before, false)
	build.VPMADDWD(countOf(after, true), den, den)
	build.VPMADDWD(total, num, num)
	build.VPTESTMD(den, den, k, k)
	bigNum, bigDen := build.K(), build.K()
	build.VPCMPD(operand.Imm(5), numLimit, num, k, bigNum) // not less
	build.VPCMPD(operand.Imm(5), denLimit, den, k, bigDen)
	build.KORTESTW(bigNum, bigDen)
	build.JNE(operand.LabelRef("stop"))
	build.VPMADDWD(size, before, before)
	build.VPADDD(after, before, before)
	build.VPSLLD(operand.Imm(codeBits), num, num)
	build.VPSLLD(operand.Imm(codeBits+numBits), den, den)
	build.VPTERNLOGD(operand.Imm(0xfe), num, den, before) // or
	build.VPCOMPRESSD(before, k, before)
	build.VMOVDQU32(before, words.Idx(packed, 4))
	addCount(k, packed)
	build.ADDQ(operand.Imm(16), i)
	build.CMPQ(i, end)
	build.JLT(operand.LabelRef("words"))

	build.CMPQ(packed, wordCount)
	build.JEQ(operand.LabelRef("stop"))
	build.ORL(operand.U32(1<<31), words.Idx(wordCount, 4))
	masks, key := build.GP64(), build.GP64()
	build.VPTESTMB(counts, counts, k)
	build.KMOVQ(k, masks)
	build.MOVL(distinct.Idx(first, 4), key.As32())
	build.SHRQ(operand.Imm(sideBits), key)
	build.SHLQ(operand.Imm(maskBits), key)
	build.ORQ(key, masks)
	build.MOVQ(masks, pointer("middles").Idx(middleCount, 8))
	build.INCQ(middleCount)
	build.MOVQ(packed, wordCount)
	build.MOVQ(end, first)
	build.CMPQ(first, n)
	build.JGE(operand.LabelRef("stop"))
	build.CMPQ(wordCount, number("room"))
	build.JLE(operand.LabelRef("middle"))

	build.Label("stop")
	build.Store(first, build.Return("taken"))
	build.Store(middleCount, build.Return("middleCount"))
	build.Store(wordCount, build.Return("wordCount"))
	finish()
}

// sumMiddle counts the middle that starts at first, and stops if bytes cannot.
func sumMiddle(distinct, repeats, sideMasks operand.Mem, first, n reg.Register) (counts, totals reg.VecVirtual, end reg.GPVirtual) {
	counts, totals, end = build.ZMM(), build.ZMM(), build.GP64()
	key, sides, total := build.GP64(), build.GP64(), build.GP64()
	build.VPXORD(counts, counts, counts)
	build.XORL(total.As32(), total.As32())
	build.MOVQ(first, end)
	build.MOVL(distinct.Idx(first, 4), key.As32())
	build.ANDL(operand.U32(1<<32-1<<sideBits), key.As32())
	build.Label("sum")
	build.MOVL(distinct.Idx(end, 4), sides.As32())
	build.SUBL(key.As32(), sides.As32())
	build.CMPL(sides.As32(), operand.U32(1<<sideBits))
	build.JCC(operand.LabelRef("summed"))
	k, count := build.K(), build.ZMM()
	build.KMOVQ(sideMasks.Idx(sides, 8), k)
	build.VPBROADCASTB(repeats.Idx(end, 4), count)
	build.VPADDB(count, counts, k, counts)
	build.ADDL(repeats.Idx(end, 4), total.As32())
	build.INCQ(end)
	build.CMPQ(end, n)
	build.JLT(operand.LabelRef("sum"))
	build.Label("summed")
	build.CMPL(total.As32(), operand.U32(1<<8))
	build.JCC(operand.LabelRef("stop"))
	build.VPBROADCASTD(total.As32(), totals)
	return counts, totals, end
}

// moments adds up eight lanes of values and of their squares.
func moments() {
	function("momentsAVX2", "(sums *float64, values *float64, n int)")
	l := level{bytes: 32, register: build.YMM}
	sums, values := l.load(pointer("sums"), 2), pointer("values")
	inSteps("loop", number("n"), group, func(i reg.Register) {
		for half := range 2 {
			v := build.YMM()
			build.VMOVUPD(values.Idx(i, 8).Offset(32*half), v)
			build.VADDPD(v, sums[half].VecVirtual, sums[half].VecVirtual)
			build.VMULPD(v, v, v)
			build.VADDPD(v, sums[2+half].VecVirtual, sums[2+half].VecVirtual)
		}
	})
	store(sums)
	finish()
}
