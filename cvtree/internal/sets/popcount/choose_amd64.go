//go:build !noasm

package popcount

import (
	"golang.org/x/sys/cpu"

	"allpairs/internal/sys/isa"
)

//go:generate go run -C ../../../../internal/asmgen ./popcount -pkg popcount -out ../../cvtree/internal/sets/popcount/asm_amd64.s -stubs ../../cvtree/internal/sets/popcount/asm_amd64.go

// For returns the loop for an instruction set, and about how many cycles it takes for each Words.
func For(set isa.Set) (_ Func, cycles float64) {
	switch {
	case set == isa.AVX512 && cpu.X86.HasAVX512VPOPCNTDQ: // which Skylake lacks
		return func(counts *Words, theirs, ours []Words, lane int) {
			countAVX512(&counts[0], &theirs[0][0], &ours[:len(theirs)][0][lane], len(theirs))
		}, 8
	case set >= isa.AVX2:
		return func(counts *Words, theirs, ours []Words, lane int) {
			for first := 0; first < Lanes; first += Lanes / 2 {
				countAVX2(&counts[first], &theirs[0][first], &ours[:len(theirs)][0][lane], len(theirs))
			}
		}, 40
	}
	return portable, portableCycles
}
