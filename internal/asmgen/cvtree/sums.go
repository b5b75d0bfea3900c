package main

import (
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// overWords keeps the sums of some groups in registers, and calls step with
// them for each word. There is a loop for each number of groups.
func (l level) overWords(step func(sums [][]reg.VecVirtual, row reg.GPVirtual, value reg.VecVirtual)) {
	totals, rows, values, n := pointer("sums"), pointer("rows"), pointer("values"), number("n")
	var widths []int
	for groups := l.groups; groups > 0; groups-- {
		widths = append(widths, groups)
	}
	choose(number("groups"), widths, func(label string, groups int) {
		sums := make([][]reg.VecVirtual, groups)
		for g := range sums {
			for at := 0; at < 8*group; at += l.bytes {
				sum := l.register()
				build.VMOVUPD(totals.Offset(8*group*g+at), sum)
				sums[g] = append(sums[g], sum)
			}
		}
		repeat(label, n, func(i reg.Register) {
			row, value := build.GP64(), l.register()
			build.MOVL(rows.Idx(i, 4), row.As32())
			build.VBROADCASTSD(values.Idx(i, 8), value)
			step(sums, row, value)
		})
		for g := range sums {
			for part, sum := range sums[g] {
				build.VMOVUPD(sum, totals.Offset(8*group*g+part*l.bytes))
			}
		}
		finish()
	})
}

func (l level) shared(name string, term func(...operand.Op)) {
	function(name+l.name, "(sums *float64, table *uint16, cells *float64, groups int, rows *uint32, values *float64, n int)")
	table, cells := pointer("table"), pointer("cells")
	l.overWords(func(sums [][]reg.VecVirtual, row reg.GPVirtual, value reg.VecVirtual) {
		build.ADDQ(row, row)
		for g := range sums {
			at := build.GP64()
			build.MOVWLZX(table.Idx(row, 8).Offset(2*g), at.As32())
			for part, sum := range sums[g] {
				t := l.register()
				term(cells.Idx(at, 8).Offset(g*groupBytes+part*l.bytes), value, t)
				build.VADDPD(t, sum, sum)
			}
		}
	})
}

func (l level) missed() {
	function("missed"+l.name, "(sums *float64, sets *uint8, ones *float64, groups int, rows *uint32, values *float64, n int)")
	sets, ones := pointer("sets"), pointer("ones")
	one, r := l.register(), build.GP64()
	build.MOVQ(operand.U64(math.Float64bits(1)), r)
	build.VMOVQ(r, one.AsX())
	build.VBROADCASTSD(one.AsX(), one)
	l.overWords(func(sums [][]reg.VecVirtual, row reg.GPVirtual, value reg.VecVirtual) {
		build.VADDPD(one, value, value)
		for g := range sums {
			set := sets.Idx(row, 8).Offset(g)
			if l.wide() {
				k := build.K()
				build.KMOVB(set, k)
				build.VADDPD(value, sums[g][0], k, sums[g][0])
				continue
			}
			at := build.GP64()
			build.MOVBLZX(set, at.As32())
			build.SHLL(operand.Imm(6), at.As32())
			for part, sum := range sums[g] {
				build.VFMADD231PD(ones.Idx(at, 1).Offset(part*l.bytes), value, sum)
			}
		}
	})
}
