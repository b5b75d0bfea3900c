//go:build !noasm

package panel

import "allpairs/internal/sys/isa"

//go:generate go run -C ../../../../asmgen ./vector -pkg panel -out ../kernel/vector/internal/panel/asm_amd64.s -stubs ../kernel/vector/internal/panel/asm_amd64.go

func add(set isa.Set, term Term, s *Sums, left *Left, right *Right, depth int) {
	switch {
	case set == isa.AVX512 && term == Product:
		productsAVX512(&s[0][0], &left[0][0], &right[0][0], depth)
	case set == isa.AVX512:
		squaresAVX512(&s[0][0], &left[0][0], &right[0][0], depth)
	case set == isa.AVX2:
		quarter := productsAVX2
		if term == SquaredDifference {
			quarter = squaresAVX2
		}
		for row := 0; row < Rows; row += Rows / 2 {
			for col := 0; col < Cols; col += Cols / 2 {
				quarter(&s[row][col], &left[row][0], &right[0][col], depth)
			}
		}
	default:
		addPortable(term, s, left, right, depth)
	}
}
