// Vector writes the assembly of internal/kernel/vector/internal/panel.
package main

import (
	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The shapes of package panel, in numbers.
const (
	rows       = 8
	cols       = 24
	leftStride = 256 + 8
	across     = 3 // registers in a row of sums
)

// A level is an instruction set, and as many rows of sums as its registers hold.
type level struct {
	name        string
	lanes, rows int
	register    func() VecVirtual
}

func main() {
	ConstraintExpr("!noasm")
	for _, l := range []level{{"AVX512", 8, 8, ZMM}, {"AVX2", 4, 4, YMM}} {
		l.function("products", "a * b", l.products)
		l.function("squares", "(a - b)²", l.squares)
	}
	Generate()
}

// function covers as much of a panel as the registers hold, with one step for each of its numbers.
func (l level) function(name, term string, step func(sums []VecVirtual, a Mem, b []VecVirtual)) {
	TEXT(name+l.name, NOSPLIT, "func(sums, left, right *float64, depth int)")
	Pragma("noescape")
	Doc(name+l.name+" is addPortable for the term "+term+", on the rows and", "columns that its registers hold, counted from the three pointers.")
	pointer := func(name string) Mem { return Mem{Base: Load(Param(name), GP64())} }
	totals, left, right := pointer("sums"), pointer("left"), pointer("right")
	depth := Load(Param("depth"), GP64())
	total := func(i int) Mem { return totals.Offset(8 * (i/across*cols + i%across*l.lanes)) }

	sums := l.registers(l.rows * across)
	for i, sum := range sums {
		VXORPD(sum, sum, sum)
		PREFETCHT0(total(i))
	}

	Label("next")
	b := l.registers(across)
	for i := range b {
		VMOVUPD(right.Offset(8*i*l.lanes), b[i])
	}
	for row := range l.rows {
		step(sums[row*across:][:across], left.Offset(8*row*leftStride), b)
	}
	ADDQ(U8(8), left.Base)
	ADDQ(U32(8*cols), right.Base)
	DECQ(depth)
	JNZ(LabelRef("next"))

	for i, sum := range sums {
		VADDPD(total(i), sum, sum)
		VMOVUPD(sum, total(i))
	}
	VZEROUPPER()
	RET()
}

func (l level) registers(n int) []VecVirtual {
	list := make([]VecVirtual, n)
	for i := range list {
		list[i] = l.register()
	}
	return list
}

func (l level) broadcast(from Mem) VecVirtual {
	r := l.register()
	VBROADCASTSD(from, r)
	return r
}

func (l level) products(sums []VecVirtual, from Mem, b []VecVirtual) {
	a := l.broadcast(from)
	for i, sum := range sums {
		VFMADD231PD(a, b[i], sum)
	}
}

func (l level) squares(sums []VecVirtual, from Mem, b []VecVirtual) {
	var a VecVirtual
	for i, sum := range sums {
		// AVX2 has one register to spare, so the difference overwrites a.
		if i == 0 || l.name == "AVX2" {
			a = l.broadcast(from)
		}
		difference := l.register()
		VSUBPD(b[i], a, difference)
		VFMADD231PD(difference, difference, sum)
	}
}
