//go:build !amd64 || noasm

package popcount

import "allpairs/internal/sys/isa"

// For returns the loop for an instruction set, and about how many cycles it takes for each Words.
func For(isa.Set) (_ Func, cycles float64) { return portable, portableCycles }
