package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const sampleBits = 12

// sample takes a multiple of 16 occurrences, and leaves each lane's checksum in
// sums. A key has 22 bits, so its quotient in float32 truncates to the exact one.
func (l level) sample() {
	function("sample"+l.name, "(found *uint32, n, rate int, sums *uint32) (kept int)")
	found, rate, divisor := pointer("found"), broadcast(number("rate"), l.register()), l.register()
	VCVTDQ2PS(rate, divisor)
	constant := func(c uint32) VecVirtual { return splat(l.register(), c) }
	golden, first, second, flanks := constant(0x9e3779b9), constant(0x85ebca6b), constant(0xc2b2ae35), constant(1<<flankBits-1)
	xorShift := func(h VecVirtual, by uint64) {
		t := l.register()
		VPSRLD(Imm(by), h, t)
		VXORPS(t, h, h)
	}
	appendEqual := l.equalAppender(found)
	sums, kept := l.zero(), counter()
	inSteps("loop", number("n"), l.bytes/4, func(i Register) {
		o, key, q, h, picked := l.register(), l.register(), l.register(), l.register(), l.register()
		VMOVUPS(found.Idx(i, 4), o)
		VPSRLD(Imm(flankBits), o, key)
		VCVTDQ2PS(key, q)
		VDIVPS(divisor, q, q)
		VCVTTPS2DQ(q, q)

		VPADDD(golden, q, h)
		xorShift(h, 16)
		VPMULLD(first, h, h)
		xorShift(h, 13)
		VPMULLD(second, h, h)
		xorShift(h, 16)

		VPSRLD(Imm(sampleBits), h, picked)
		VPMULLD(rate, picked, picked)
		VPSRLD(Imm(32-sampleBits), picked, picked)

		VPADDD(o, h, h)
		VPMULLD(h, h, h)
		VPADDD(h, sums, sums)

		VPMULLD(rate, q, h)
		VPADDD(h, picked, picked)
		VPSLLD(Imm(flankBits), q, q)
		VPADDD(l.and(flanks, o), q, q)
		appendEqual(key, picked, q, kept)
	})
	VMOVUPS(sums, pointer("sums"))
	Store(kept, Return("kept"))
	finish()
}

// equalAppender returns a step that appends, to n elements, the values in whose
// lanes a equals b. It writes a whole register.
func (l level) equalAppender(to Mem) func(a, b, values VecVirtual, n Register) {
	if l.wide() {
		return func(a, b, values VecVirtual, n Register) {
			k := K()
			VPCMPEQD(a, b, k)
			VPCOMPRESSD(values, k, values)
			VMOVUPS(values, to.Idx(n, 4))
			addCount(k, n)
		}
	}
	// For each mask of eight lanes, a byte for each lane that is set.
	table := GLOBL("setLanes", RODATA|NOPTR)
	for mask := range 256 {
		var set uint64
		for lane := 7; lane >= 0; lane-- {
			if mask>>lane&1 == 1 {
				set = set<<8 | uint64(lane)
			}
		}
		DATA(8*mask, U64(set))
	}
	setLanes := Mem{Base: GP64()}
	LEAQ(table, setLanes.Base)
	return func(a, b, values VecVirtual, n Register) {
		t, mask := YMM(), GP64()
		VPCMPEQD(a, b, t)
		VMOVMSKPS(t, mask.As32())
		VPMOVZXBD(setLanes.Idx(mask, 8), t)
		VPERMD(values, t, values)
		VMOVUPS(values, to.Idx(n, 4))
		POPCNTL(mask.As32(), mask.As32())
		ADDQ(mask, n)
	}
}
