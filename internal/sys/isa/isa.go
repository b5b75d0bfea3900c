// Package isa chooses the instruction set for the kernels.
package isa

import (
	"fmt"
	"os"
	"slices"
)

// A Set is a level of vector instructions. Each includes those below it.
type Set int

// The levels, and the features that code at each may use.
const (
	Portable Set = iota // plain Go
	AVX2                // AVX2, FMA, BMI1, BMI2, POPCNT: Haswell, Zen 1
	AVX512              // AVX-512 F, CD, BW, DQ, VL: Skylake-SP, Zen 4
)

// Variable is the environment variable that caps the choice.
const Variable = "ALLPAIRS_ISA"

func (s Set) String() string { return [...]string{"portable", "avx2", "avx512"}[s] }

// Supported lists the sets that this processor and build can run, best last.
func Supported() []Set { return []Set{Portable, AVX2, AVX512}[:best()+1] }

// Choose returns the best supported set that Variable allows.
func Choose() (Set, error) {
	name := os.Getenv(Variable)
	if name == "" {
		return best(), nil
	}
	limit := slices.Index([]string{Portable.String(), AVX2.String(), AVX512.String()}, name)
	if limit < 0 {
		return Portable, fmt.Errorf("%s is %q; use avx512, avx2 or portable", Variable, name)
	}
	return min(Set(limit), best()), nil
}
