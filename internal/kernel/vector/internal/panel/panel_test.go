package panel

import (
	"math"
	"math/rand/v2"
	"testing"

	"allpairs/internal/sys/isa"
)

// FuzzAdd holds every instruction set to the plain loop, bit for bit. NaN
// fills all that lies past the depth, and guards surround the sums.
func FuzzAdd(f *testing.F) {
	for _, depth := range []uint8{0, 1, 2, 6, 7, 8, 100, 254, 255} {
		f.Add(uint64(depth), depth)
	}
	f.Fuzz(func(t *testing.T, seed uint64, less uint8) {
		depth := Depth - int(less)%Depth
		random := rand.New(rand.NewPCG(seed, 0))
		number := func(k int) float64 {
			if k >= depth {
				return math.NaN()
			}
			return math.Ldexp(random.NormFloat64(), random.IntN(40)-20)
		}
		var left, columns Left
		var right Right
		var start Sums
		for col := 0; col < Cols; col += Rows {
			for i := range Rows {
				for k := range left[i] {
					left[i][k], columns[i][k] = number(k), number(k)
				}
				start[i][col+i] = number(0)
			}
			right.Fill(col, &columns, Depth)
			if got, want := right[depth-1][col+5], columns[5][depth-1]; got != want {
				t.Fatalf("Fill put %v where %v belongs", got, want)
			}
		}
		for _, term := range []Term{Product, SquaredDifference} {
			want := [3]Sums{start, plainAdd(term, start, &left, &right, depth), start}
			for _, set := range isa.Supported() {
				got := [3]Sums{start, start, start}
				got[1].Add(set, term, &left, &right, depth)
				if got != want {
					t.Errorf("%v, term %d, depth %d: got %v, want %v", set, term, depth, got, want)
				}
			}
		}
	})
}

func plainAdd(term Term, s Sums, left *Left, right *Right, depth int) Sums {
	for row := range Rows {
		for col := range Cols {
			sum := 0.0
			for k := range depth {
				a, b := left[row][k], right[k][col]
				if term == SquaredDifference {
					a, b = a-b, a-b
				}
				sum = math.FMA(a, b, sum)
			}
			s[row][col] += sum
		}
	}
	return s
}

// BenchmarkAdd is the inner loop alone, on panels that stay in cache.
func BenchmarkAdd(b *testing.B) {
	for _, set := range isa.Supported() {
		for term, name := range []string{Product: "products", SquaredDifference: "squares"} {
			b.Run(set.String()+"/"+name, func(b *testing.B) {
				left, right, sums := new(Left), new(Right), new(Sums)
				for b.Loop() {
					sums.Add(set, Term(term), left, right, Depth)
				}
				b.ReportMetric(Rows*Cols*Depth*float64(b.N)/float64(b.Elapsed()), "terms/ns")
			})
		}
	}
}
