// Vector writes the assembly of internal/kernel/vector/internal/panel.
package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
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
	register    func() reg.VecVirtual
}

func main() {
	build.ConstraintExpr("!noasm")
	for _, l := range []level{{"AVX512", 8, 8, build.ZMM}, {"AVX2", 4, 4, build.YMM}} {
		l.function("products", "a * b", l.products)
		l.function("squares", "(a - b)²", l.squares)
	}
	build.Generate()
}

// function covers as much of a panel as the registers hold, with one step for each of its numbers.
func (l level) function(name, term string, step func(sums []reg.VecVirtual, a operand.Mem, b []reg.VecVirtual)) {
	build.TEXT(name+l.name, build.NOSPLIT, "func(sums, left, right *float64, depth int)")
	build.Pragma("noescape")
	build.Doc(name+l.name+" is addPortable for the term "+term+", on the rows and", "columns that its registers hold, counted from the three pointers.")
	totals := operand.Mem{Base: build.Load(build.Param("sums"), build.GP64())}
	left := operand.Mem{Base: build.Load(build.Param("left"), build.GP64())}
	right := operand.Mem{Base: build.Load(build.Param("right"), build.GP64())}
	depth := build.Load(build.Param("depth"), build.GP64())
	total := func(i int) operand.Mem { return totals.Offset(8 * (i/across*cols + i%across*l.lanes)) }

	sums := l.registers(l.rows * across)
	for i, sum := range sums {
		build.VXORPD(sum, sum, sum)
		build.PREFETCHT0(total(i))
	}

	build.Label("next")
	b := l.registers(across)
	for i := range b {
		build.VMOVUPD(right.Offset(8*i*l.lanes), b[i])
	}
	for row := range l.rows {
		step(sums[row*across:][:across], left.Offset(8*row*leftStride), b)
	}
	build.ADDQ(operand.U8(8), left.Base)
	build.ADDQ(operand.U32(8*cols), right.Base)
	build.DECQ(depth)
	build.JNZ(operand.LabelRef("next"))

	for i, sum := range sums {
		build.VADDPD(total(i), sum, sum)
		build.VMOVUPD(sum, total(i))
	}
	build.VZEROUPPER()
	build.RET()
}

func (l level) registers(n int) []reg.VecVirtual {
	list := make([]reg.VecVirtual, n)
	for i := range list {
		list[i] = l.register()
	}
	return list
}

func (l level) broadcast(from operand.Mem) reg.VecVirtual {
	r := l.register()
	build.VBROADCASTSD(from, r)
	return r
}

func (l level) products(sums []reg.VecVirtual, from operand.Mem, b []reg.VecVirtual) {
	a := l.broadcast(from)
	for i, sum := range sums {
		build.VFMADD231PD(a, b[i], sum)
	}
}

func (l level) squares(sums []reg.VecVirtual, from operand.Mem, b []reg.VecVirtual) {
	var a reg.VecVirtual
	for i, sum := range sums {
		// AVX2 has one register to spare, so the difference overwrites a.
		if i == 0 || l.name == "AVX2" {
			a = l.broadcast(from)
		}
		difference := l.register()
		build.VSUBPD(b[i], a, difference)
		build.VFMADD231PD(difference, difference, sum)
	}
}
