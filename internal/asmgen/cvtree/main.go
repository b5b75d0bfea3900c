// Cvtree writes the assembly of cvtree/internal/simd. What each routine does is
// said there, by its twin in Go.
package main

import (
	"fmt"

	. "github.com/mmcloughlin/avo/build"
	. "github.com/mmcloughlin/avo/operand"
	. "github.com/mmcloughlin/avo/reg"
)

// The shapes of package simd, in numbers.
const (
	lanes      = 64
	group      = 8
	groupBytes = (group*1023 + 1 + 16) * group * 8
	maskBytes  = 5
	maskBits   = 8 * maskBytes

	codeBits, numBits, denBits = 9, 12, 10

	absentBytes = 16 * lanes // of a pairing: its multiples, and its other terms

	rowBytes, hasOffset, lacksOffset = 32, 16, 24
)

// A level is an instruction set.
type level struct {
	name     string
	bytes    int // in a register
	groups   int // whose sums the registers hold
	register func() VecVirtual
}

func (l level) wide() bool { return l.bytes == 64 }

func main() {
	ConstraintExpr("!noasm")
	for _, l := range []level{{"AVX512", 64, 8, ZMM}, {"AVX2", 32, 4, YMM}} {
		l.roll()
		l.sample()
		l.unpack()
		l.shared("products", addProduct)
		l.shared("minima", l.addMinimum)
		l.absent()
		l.absentMultiples()
		l.countExpected()
		l.transpose()
		if l.wide() {
			l.composition()
		} else {
			l.subtractPresent()
		}
	}
	findMultiples()
	scatter()
	mark()
	translate()
	initRows()
	initEachRow()
	prefetch()
	distribute()
	sortByDigit()
	collapse()
	pack()
	moments()
	Generate()
}

func function(name, parameters string) {
	TEXT(name, NOSPLIT, "func"+parameters)
	Pragma("noescape")
}

func finish() {
	VZEROUPPER()
	RET()
}

func number(name string) Register { return Load(Param(name), GP64()) }

func pointer(name string) Mem { return Mem{Base: number(name)} }

// counter returns a register that holds zero.
func counter() GPVirtual {
	r := GP64()
	XORL(r.As32(), r.As32())
	return r
}

// copyOf returns a new register that holds a value.
func copyOf(value Op) GPVirtual {
	r := GP64()
	MOVQ(value, r)
	return r
}

func load32(m Mem) GPVirtual {
	r := GP64()
	MOVL(m, r.As32())
	return r
}

// repeat runs body for each index below n, which is at least 1.
func repeat(label string, n Register, body func(i Register)) { inSteps(label, n, 1, body) }

// inSteps is repeat for the multiples of step.
func inSteps(label string, n Register, step int, body func(i Register)) {
	i := counter()
	Label(label)
	body(i)
	ADDQ(Imm(uint64(step)), i)
	CMPQ(i, n)
	JLT(LabelRef(label))
}

// rowAt returns where a k-mer's Row is, in bytes from the first.
func rowAt(row Mem) GPVirtual {
	r := load32(row)
	SHLQ(Imm(5), r)
	return r
}

// offset returns an address so many elements on.
func offset(m Mem, n Register, size uint8) Mem {
	r := GP64()
	LEAQ(m.Idx(n, size), r)
	return Mem{Base: r}
}

// choose makes a version of body for each value, the last being the default.
// Each must end by returning or jumping.
func choose(value Register, values []int, body func(label string, value int)) {
	for i, v := range values {
		other := fmt.Sprint("not", v)
		if i < len(values)-1 {
			CMPQ(value, Imm(uint64(v)))
			JNE(LabelRef(other))
		}
		body(fmt.Sprint("loop", v), v)
		if i < len(values)-1 {
			Label(other)
		}
	}
}

// splat fills a register with a 32-bit pattern.
func splat(to VecVirtual, pattern uint32) VecVirtual {
	r := GP32()
	MOVL(U32(pattern), r)
	VMOVD(r, to.AsX())
	VPBROADCASTD(to.AsX(), to)
	return to
}

func (l level) zero() VecVirtual {
	r := l.register()
	VXORPD(r, r, r)
	return r
}

func (l level) and(a, b Op) VecVirtual {
	r := l.register()
	if l.wide() {
		VPANDD(a, b, r)
	} else {
		VPAND(a, b, r)
	}
	return r
}
