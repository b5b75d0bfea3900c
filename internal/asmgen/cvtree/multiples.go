package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

func constant(to VecVirtual, bits uint64) VecVirtual {
	VMOVQ(copyOf(U64(bits)), to.AsX())
	VBROADCASTSD(to.AsX(), to)
	return to
}

// findMultiples takes four k-mers at a time.
func findMultiples() {
	const less, negated = 0x11, 0xf // an ordered comparison; the four bits of a set
	function("findMultiplesAVX2", "(multiples, otherRows *uint32, otherValues *float64, packLow, rows *uint32, values *float64, n int, factor float64) (others int)")
	factor := YMM()
	Load(Param("factor"), factor.AsX())
	VBROADCASTSD(factor.AsX(), factor)
	multiples, otherRows, otherValues, packLow := pointer("multiples"), pointer("otherRows"), pointer("otherValues"), pointer("packLow")
	rows, values, others := pointer("rows"), pointer("values"), counter()
	one, big, magnitude := constant(YMM(), math.Float64bits(1)), constant(YMM(), math.Float64bits(1<<52)), constant(YMM(), math.MaxInt64)
	tolerance, most := constant(YMM(), math.Float64bits(1./(1<<28))), constant(YMM(), math.Float64bits(1<<22))
	inSteps("loop", number("n"), 4, func(i Register) {
		value, x, nearest, fits, order := YMM(), YMM(), YMM(), YMM(), YMM()
		VMOVUPD(values.Idx(i, 8), value)
		VADDPD(one, value, x)
		VMULPD(factor, x, x)
		VADDPD(big, x, nearest)
		VSUBPD(big, nearest, nearest)
		VSUBPD(nearest, x, x)
		VANDPD(magnitude, x, x)
		VCMPPD(Imm(less), tolerance, x, x)
		VCMPPD(Imm(less), most, nearest, fits)
		VANDPD(x, fits, fits)
		VANDPD(fits, nearest, nearest)
		VCVTTPD2DQY(nearest, nearest.AsX())
		VMOVDQU(nearest.AsX(), multiples.Idx(i, 4))

		set, at, row := GP64(), GP64(), XMM()
		VMOVMSKPD(fits, set.As32())
		XORL(Imm(negated), set.As32())
		RORXL(Imm(32-6), set.As32(), at.As32())
		VMOVDQU(packLow.Idx(at, 1), order)
		VPERMD(value, order, value)
		VMOVUPD(value, otherValues.Idx(others, 8))
		VMOVDQU(rows.Idx(i, 4), row)
		VPERMILPS(packLow.Idx(at, 1).Offset(32), row, row)
		VMOVDQU(row, otherRows.Idx(others, 4))
		POPCNTL(set.As32(), set.As32())
		ADDQ(set, others)
	})
	Store(others, Return("others"))
	finish()
}

// integerSums are 32 bits for each lane, which start a call at zero.
type integerSums []VecVirtual

func (l level) newIntegerSums() (sums integerSums) {
	for range 4 * lanes / l.bytes {
		sums = append(sums, l.zero())
	}
	return sums
}

// addMultiple adds a number to the lanes of a set. AVX2 has no mask registers, and reads its masks from a table.
func (l level) addMultiple(sums integerSums, set, number, masks Mem) {
	multiple := l.register()
	VPBROADCASTD(number, multiple)
	if l.wide() {
		all := K()
		KMOVQ(set, all) // loads are the bottleneck, so the masks are shifted out of one
		for i, s := range sums {
			k := all
			if i > 0 {
				k = K()
				KSHIFTRQ(Imm(uint64(16*i)), all, k)
			}
			VPADDD(multiple, s, k, s)
		}
		return
	}
	all := copyOf(set)
	for g, s := range sums {
		at, term := GP64(), l.register()
		RORXQ(Imm(uint64(8*g+64-5)%64), all, at)
		ANDL(U32(0xff<<5), at.As32())
		VPAND(masks.Idx(at, 1), multiple, term)
		VPADDD(term, s, s)
	}
}

// addTo adds the sums to 64 bits for each lane.
func (l level) addTo(home Mem, sums integerSums) {
	for i, s := range sums {
		for half := range 2 {
			wide, at := l.register(), home.Offset((2*i+half)*l.bytes)
			switch {
			case l.wide():
				VEXTRACTI64X4(Imm(uint64(half)), s, wide.AsY())
				VPMOVZXDQ(wide.AsY(), wide)
			default:
				VEXTRACTI128(Imm(uint64(half)), s, wide.AsX())
				VPMOVZXDQ(wide.AsX(), wide)
			}
			VPADDQ(at, wide, wide)
			VMOVUPD(wide, at)
		}
	}
}

func (l level) absentMultiples() {
	function("absentMultiples"+l.name, "(sums *uint64, table *uint16, masks, rows, multiples *uint32, n int)")
	lacks, masks, rows, multiples := pointer("table").Offset(lacksOffset), pointer("masks"), pointer("rows"), pointer("multiples")
	fetchNext(pointer("sums"), absentBytes)
	sums := l.newIntegerSums()
	repeat("loop", number("n"), func(i Register) {
		fetchRow(lacks, rows, i)
		l.addMultiple(sums, lacks.Idx(rowAt(rows.Idx(i, 4)), 1), multiples.Idx(i, 4), masks)
	})
	l.addTo(pointer("sums"), sums)
	finish()
}
