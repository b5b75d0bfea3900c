// Package panel is the inner loop of the vector kernel: the sums between a few
// rows and a few columns, over a run of their numbers, held in registers.
//
// Each lane holds one pair and adds its terms in order with fused
// multiply-adds, so the assembly and its Go twin give the same bits.
package panel

import (
	"math"

	"allpairs/internal/sys/isa"
)

// The shape of a panel. Depth fixes the order of the additions: changing it
// changes the last bits of every value.
const (
	Rows  = 8
	Cols  = 24
	Depth = 256
)

// Left holds a run of each row. The spare cache line keeps the rows in different cache sets.
type Left [Rows][Depth + 8]float64

// Right holds a run of each column, interleaved.
type Right [Depth][Cols]float64

// Sums holds the running total of each row with each column.
type Sums [Rows][Cols]float64

// A Term is what two numbers add to their pair's sum.
type Term int

// The terms.
const (
	Product           Term = iota // a * b
	SquaredDifference             // (a - b)²
)

// Fill makes the rows of from the columns that begin at col.
func (r *Right) Fill(col int, from *Left, depth int) {
	for k := range r[:depth] {
		to := (*[Rows]float64)(r[k][col:])
		to[0], to[1], to[2], to[3] = from[0][k], from[1][k], from[2][k], from[3][k]
		to[4], to[5], to[6], to[7] = from[4][k], from[5][k], from[6][k], from[7][k]
	}
}

// Add sums the first depth terms of each pair, and adds that to its total.
func (s *Sums) Add(set isa.Set, term Term, left *Left, right *Right, depth int) {
	if depth < 1 || depth > Depth {
		panic("panel: depth out of range")
	}
	add(set, term, s, left, right, depth)
}

// addPortable works on two rows and four columns at once, to keep eight
// independent additions in flight.
func addPortable(term Term, s *Sums, left *Left, right *Right, depth int) {
	for row := 0; row < Rows; row += 2 {
		upper, lower := left[row][:depth], left[row+1][:depth]
		for col := 0; col <= Cols-4; col += 4 {
			var u0, u1, u2, u3, l0, l1, l2, l3 float64
			for k := range right[:depth] {
				u, l, c := upper[k], lower[k], (*[4]float64)(right[k][col:])
				if term == Product {
					u0, l0 = math.FMA(u, c[0], u0), math.FMA(l, c[0], l0)
					u1, l1 = math.FMA(u, c[1], u1), math.FMA(l, c[1], l1)
					u2, l2 = math.FMA(u, c[2], u2), math.FMA(l, c[2], l2)
					u3, l3 = math.FMA(u, c[3], u3), math.FMA(l, c[3], l3)
				} else {
					u0, l0 = plusSquare(u0, u-c[0]), plusSquare(l0, l-c[0])
					u1, l1 = plusSquare(u1, u-c[1]), plusSquare(l1, l-c[1])
					u2, l2 = plusSquare(u2, u-c[2]), plusSquare(l2, l-c[2])
					u3, l3 = plusSquare(u3, u-c[3]), plusSquare(l3, l-c[3])
				}
			}
			for i, sum := range [8]float64{u0, u1, u2, u3, l0, l1, l2, l3} {
				s[row+i/4][col+i%4] += sum
			}
		}
	}
}

func plusSquare(sum, x float64) float64 { return math.FMA(x, x, sum) }
