// Popcount writes the assembly of cvtree/internal/sets/popcount. Each routine
// is that package's portable, for as many lanes as eight registers hold.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

const wordsBytes = 8 * 64

func main() {
	ConstraintExpr("!noasm")
	function("countAVX512", ZMM, func() func(VecVirtual) {
		return func(x VecVirtual) { VPOPCNTQ(x, x) }
	})
	function("countAVX2", YMM, byTable)
	Generate()
}

// function takes setUp, which returns code that replaces each word of a register by its count.
func function(name string, register func() VecVirtual, setUp func() func(VecVirtual)) {
	TEXT(name, NOSPLIT, "func(counts, theirs, ours *uint64, n int)")
	Pragma("noescape")
	pointer := func(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }
	counts, theirs, ours, n := pointer("counts"), pointer("theirs"), pointer("ours"), Load(Param("n"), GP64())
	count, sums := setUp(), make([]VecVirtual, 8)
	for i := range sums {
		sums[i] = register()
		VXORPD(sums[i], sums[i], sums[i])
	}
	Label("loop")
	word := register()
	VPBROADCASTQ(ours, word)
	for i, sum := range sums {
		common := register()
		VANDPD(theirs.Offset(i*int(sum.Size())), word, common)
		count(common)
		VPADDQ(common, sum, sum)
	}
	ADDQ(U32(wordsBytes), theirs.Base)
	ADDQ(U32(wordsBytes), ours.Base)
	DECQ(n)
	JNZ(LabelRef("loop"))
	for i, sum := range sums {
		VMOVUPD(sum, counts.Offset(i*int(sum.Size())))
	}
	VZEROUPPER()
	RET()
}

// byTable looks up the bits in each half of each byte, as AVX2 has no instruction to count them.
func byTable() func(VecVirtual) {
	data := GLOBL("nibbleBits", RODATA|NOPTR)
	DATA(0, U64(0x0302020102010100))
	DATA(8, U64(0x0403030203020201))
	DATA(16, U64(0x0f0f0f0f0f0f0f0f))
	table, nibbles, zero := YMM(), YMM(), YMM()
	VBROADCASTI128(data, table)
	VPBROADCASTQ(data.Offset(16), nibbles)
	VPXOR(zero, zero, zero)
	return func(x VecVirtual) {
		high := YMM()
		VPSRLQ(Imm(4), x, high)
		for _, half := range []VecVirtual{x, high} {
			VPAND(nibbles, half, half)
			VPSHUFB(half, table, half)
		}
		VPADDB(high, x, x)
		VPSADBW(zero, x, x)
	}
}
