package main

import (
	"math"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// A register of sums, and where it is kept between calls.
type sum struct {
	VecVirtual
	home Mem
}

// load returns the sums of some groups, in order.
func (l level) load(home Mem, groups int) []sum {
	sums := make([]sum, 8*group*groups/l.bytes)
	for i := range sums {
		sums[i] = sum{l.register(), home.Offset(i * l.bytes)}
		VMOVUPD(sums[i].home, sums[i].VecVirtual)
	}
	return sums
}

func store(sums []sum) {
	for _, s := range sums {
		VMOVUPD(s.VecVirtual, s.home)
	}
}

// fetchNext asks for the sums that follow those at home. The next call is likely to need
// them, and a large block's sums do not stay in the nearer caches.
func fetchNext(home Mem, bytes int) {
	for at := bytes; at < 2*bytes; at += 64 {
		PREFETCHT0(home.Offset(at))
	}
}

// fetchRow asks for a table's row eight k-mers ahead.
func fetchRow(table, rows Mem, i Register) {
	PREFETCHT0(table.Idx(rowAt(rows.Idx(i, 4).Offset(4*8)), 1))
}

// A term adds what a value and some cells give to their sums.
type term func(cells Mem, value, sums VecVirtual)

func addProduct(cells Mem, value, sums VecVirtual) { VFMADD231PD(cells, value, sums) }

func (l level) addMinimum(cells Mem, value, sums VecVirtual) {
	least := l.register()
	VMINPD(cells, value, least)
	VADDPD(least, sums, sums)
}

// A kmerLoop calls step for each k-mer.
type kmerLoop func(step func(i Register, row GPVirtual, value VecVirtual))

// forEachWidth makes a version of body for each number of groups. If given a
// table, the loop calls fetchRow.
func (l level) forEachWidth(body func(groups int, loop kmerLoop), fetch ...Mem) {
	rows, values, n := pointer("rows"), pointer("values"), number("n")
	var widths []int
	for groups := l.groups; groups > 0; groups-- {
		widths = append(widths, groups)
	}
	choose(number("groups"), widths, func(label string, groups int) {
		body(groups, func(step func(Register, GPVirtual, VecVirtual)) {
			repeat(label, n, func(i Register) {
				if len(fetch) > 0 {
					fetchRow(fetch[0], rows, i)
				}
				row, value := rowAt(rows.Idx(i, 4)), l.register()
				VBROADCASTSD(values.Idx(i, 8), value)
				step(i, row, value)
			})
		})
		JMP(LabelRef("end"))
	})
	Label("end")
}

const kmerParameters = "groups int, rows *uint32, values *float64, n int)"

func (l level) shared(name string, add term) {
	function(name+l.name, "(sums *float64, table *uint16, cells *float64, "+kmerParameters)
	home, table, cells := pointer("sums"), pointer("table"), pointer("cells")
	l.forEachWidth(func(groups int, loop kmerLoop) {
		sums := l.load(home, groups)
		loop(func(_ Register, row GPVirtual, value VecVirtual) { l.addTerms(sums, table, cells, row, value, add) })
		store(sums)
	})
	finish()
}

// addTerms reads four of a row's cell offsets at once, since loads are the bottleneck.
func (l level) addTerms(sums []sum, table, cells Mem, row GPVirtual, value VecVirtual, add term) {
	starts, perGroup := GP64(), 8*group/l.bytes
	for g := range len(sums) / perGroup {
		if g%4 == 0 {
			MOVQ(table.Idx(row, 1).Offset(2*g), starts)
		} else {
			SHRQ(Imm(16), starts)
		}
		at := starts
		if g%4 < 3 {
			at = GP64()
			MOVWLZX(starts.As16(), at.As32())
		}
		for part, s := range sums[g*perGroup:][:perGroup] {
			add(cells.Idx(at, 8).Offset(g*groupBytes+part*l.bytes), value, s.VecVirtual)
		}
	}
}

func (l level) one() VecVirtual {
	one, r := l.register(), copyOf(U64(math.Float64bits(1)))
	VMOVQ(r, one.AsX())
	VBROADCASTSD(one.AsX(), one)
	return one
}

func addMasked(sums []sum, set Mem, value VecVirtual) {
	for g, s := range sums {
		k := K()
		KMOVB(set.Offset(g), k)
		VADDPD(value, s.VecVirtual, k, s.VecVirtual)
	}
}

// absent has no mask registers in AVX2, where it multiplies by zeros and ones.
func (l level) absent() {
	function("absent"+l.name, "(sums *float64, table *uint16, first int, ones *float64, "+kmerParameters)
	home, sets, ones, one := pointer("sums"), offset(pointer("table"), number("first"), 1).Offset(lacksOffset), pointer("ones"), l.one()
	l.forEachWidth(func(groups int, loop kmerLoop) {
		sums := l.load(home, groups)
		loop(func(_ Register, row GPVirtual, value VecVirtual) {
			VADDPD(one, value, value)
			if l.wide() {
				addMasked(sums, sets.Idx(row, 1), value)
				return
			}
			set := load32(sets.Idx(row, 1)) // may reach into the next row
			for g := range groups {
				at := GP64()
				RORXL(Imm(uint64(8*g+32-6)%32), set.As32(), at.As32())
				ANDL(U32(0xff<<6), at.As32())
				for half, s := range sums[2*g:][:2] {
					VFMADD231PD(ones.Idx(at, 1).Offset(32*half), value, s.VecVirtual)
				}
			}
		})
		store(sums)
	})
	finish()
}

// composition is products, absentMultiples and subtractPresent in one loop, for which only
// AVX-512 has the registers. Each hides the others' waits.
func (l level) composition() {
	function("composition"+l.name, "(shared *float64, absent *uint64, counts *uint32, table *uint16, first int, cells *float64, multiples *uint32, "+kmerParameters)
	has, cells, multiples := pointer("table").Offset(hasOffset), pointer("cells"), pointer("multiples")
	table, home := offset(has.Offset(-hasOffset), number("first"), 2), pointer("shared")
	fetchNext(pointer("shared"), 8*lanes)
	fetchNext(pointer("absent"), absentBytes)
	fetchNext(pointer("counts"), 4*lanes)
	absent, counts8, count := l.newIntegerSums(), l.zero(), l.maskedCounter()
	l.forEachWidth(func(groups int, loop kmerLoop) {
		shared := l.load(home, groups)
		loop(func(i Register, row GPVirtual, value VecVirtual) {
			count(has.Idx(row, 1), counts8)
			l.addMultiple(absent, has.Idx(row, 1).Offset(lacksOffset-hasOffset), multiples.Idx(i, 4), Mem{})
			l.addTerms(shared, table, cells, row, value, addProduct)
		})
		store(shared)
	}, has)
	l.addTo(pointer("absent"), absent)
	l.subtract(pointer("counts"), []VecVirtual{counts8})
	finish()
}
