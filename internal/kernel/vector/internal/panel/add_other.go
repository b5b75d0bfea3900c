//go:build !amd64 || noasm

package panel

import "allpairs/internal/sys/isa"

func add(_ isa.Set, term Term, s *Sums, left *Left, right *Right, depth int) {
	addPortable(term, s, left, right, depth)
}
