// Cvtree writes the assembly of cvtree/internal/simd. What each routine does is
// said there, by its twin in Go.
package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The shapes of package simd, in numbers.
const (
	lanes      = 64
	group      = 8
	groupBytes = (group*1023 + 1 + 16) * group * 8
	maxPlanes  = 5
	maskBits   = 8 * maxPlanes

	codeBits, numBits, denBits = 9, 12, 10

	rowBytes, hasOffset, lacksOffset = 32, 16, 24
)

// A level is an instruction set.
type level struct {
	name     string
	bytes    int // in a register
	groups   int // whose sums the registers hold
	register func() reg.VecVirtual
}

func (l level) wide() bool { return l.bytes == 64 }

func main() {
	build.ConstraintExpr("!noasm")
	for _, l := range []level{{"AVX512", 64, 8, build.ZMM}, {"AVX2", 32, 4, build.YMM}} {
		l.roll()
		l.unpack()
		l.shared("products", build.VMULPD)
		l.shared("minima", build.VMINPD)
		l.missed()
		l.expected()
		l.transpose()
		if l.wide() {
			l.meet()
		} else {
			l.discount()
		}
	}
	deposit()
	mark()
	translate()
	expect()
	expectEach()
	prefetch()
	deal()
	sortByDigit()
	collapse()
	pack()
	moments()
	build.Generate()
}

func function(name, parameters string) {
	build.TEXT(name, build.NOSPLIT, "func"+parameters)
	build.Pragma("noescape")
}

func finish() {
	build.VZEROUPPER()
	build.RET()
}

func number(name string) reg.Register { return build.Load(build.Param(name), build.GP64()) }

func pointer(name string) operand.Mem { return operand.Mem{Base: number(name)} }

// repeat runs body for each index below n, which is at least 1.
func repeat(label string, n reg.Register, body func(i reg.Register)) { inSteps(label, n, 1, body) }

// inSteps is repeat for the multiples of step.
func inSteps(label string, n reg.Register, step int, body func(i reg.Register)) {
	i := build.GP64()
	build.XORL(i.As32(), i.As32())
	build.Label(label)
	body(i)
	build.ADDQ(operand.Imm(uint64(step)), i)
	build.CMPQ(i, n)
	build.JLT(operand.LabelRef(label))
}

// rowAt returns where a word's Row is, in bytes from the first.
func rowAt(row operand.Mem) reg.GPVirtual {
	r := build.GP64()
	build.MOVL(row, r.As32())
	build.SHLQ(operand.Imm(5), r)
	return r
}

// offset returns an address so many elements on.
func offset(m operand.Mem, n reg.Register, size uint8) operand.Mem {
	r := build.GP64()
	build.LEAQ(m.Idx(n, size), r)
	return operand.Mem{Base: r}
}

// choose makes a version of body for each value, the last being the default.
// Each must end by returning or jumping.
func choose(value reg.Register, values []int, body func(label string, value int)) {
	for i, v := range values {
		other := fmt.Sprint("not", v)
		if i < len(values)-1 {
			build.CMPQ(value, operand.Imm(uint64(v)))
			build.JNE(operand.LabelRef(other))
		}
		body(fmt.Sprint("loop", v), v)
		if i < len(values)-1 {
			build.Label(other)
		}
	}
}

// splat fills a register with a 32-bit pattern.
func splat(to reg.VecVirtual, pattern uint32) reg.VecVirtual {
	r := build.GP32()
	build.MOVL(operand.U32(pattern), r)
	build.VMOVD(r, to.AsX())
	build.VPBROADCASTD(to.AsX(), to)
	return to
}

func (l level) zero() reg.VecVirtual {
	r := l.register()
	build.VXORPD(r, r, r)
	return r
}

func (l level) and(a, b operand.Op) reg.VecVirtual {
	r := l.register()
	if l.wide() {
		build.VPANDD(a, b, r)
	} else {
		build.VPAND(a, b, r)
	}
	return r
}
