package cvtree

import (
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"testing"

	"allpairs/placement"
)

// sliceOf returns what one slice holds of a vector. It reads that in uneven pieces, as a transfer may.
func sliceOf(t *testing.T, rng *rand.Rand, vector Storage, slices [][]int, slice int) Storage {
	if bytes, err := SegmentBytes(vector); err != nil {
		t.Fatal(err)
	} else if bytes == nil {
		return vector
	}
	cuts, err := Cut(streamed{vector}, slices)
	if err != nil {
		t.Fatal(err)
	}
	part := make(held, cuts[slice].Size())
	for rest := part; len(rest) > 0; {
		n, err := io.ReadFull(cuts[slice], rest[:1+rng.IntN(len(rest))])
		if rest = rest[n:]; err != nil {
			t.Fatal(err)
		}
	}
	return part
}

func TestTheSumsOfSlicesGiveTheSameBits(t *testing.T) {
	const n = 12
	rng := rand.New(rand.NewPCG(7, 8))
	tiles := []placement.Tile{triangle(0, 5), rectangle(0, 5, 5, n), triangle(5, n)}
	for _, o := range []Options{
		{Alphabet: Protein, K: 4}, {Alphabet: Protein, K: 6}, {Alphabet: Protein, K: 12}, {Alphabet: DNA, K: 9}, {Alphabet: DNA, K: 19},
		{Alphabet: Protein, K: 5, Metric: InterList}, {Alphabet: DNA, K: 15, Metric: Jaccard},
		{Alphabet: Protein, K: 5, Metric: SNPCount}, {Alphabet: DNA, K: 11, Metric: Mash}, {Alphabet: DNA, K: 16, Metric: Dice},
	} {
		m := method(t, o)
		vectors := buildAll(t, m, family(rng, residuesOf(o.Alphabet), n, 3))
		want := distances(t, m, Block{Vectors: vectors})
		for _, count := range []int{1, 2, 7} {
			t.Run(fmt.Sprint(o.Alphabet, o.K, o.Metric, count), func(t *testing.T) {
				slices := make([][]int, count+1) // the last stays empty
				for segment := range 256 {
					slice := rng.IntN(count)
					slices[slice] = append(slices[slice], segment)
				}
				var totals [n][n]int64
				var mu sync.Mutex
				b := Block{Tiles: tiles, Memory: plenty, Split: onThreads(2)}
				for slice, segments := range slices {
					b.Vectors = nil
					for _, v := range vectors {
						b.Vectors = append(b.Vectors, sliceOf(t, rng, v, slices, slice))
					}
					err := m.SumSlice(t.Context(), b, segments, func(tile int) bool { return tile%len(slices) == slice }, func(_, row, col int, sum int64) {
						mu.Lock()
						defer mu.Unlock()
						totals[row][col] += sum
					})
					if err != nil {
						t.Fatal(err)
					}
				}
				distance, err := m.FromSums(b.Vectors)
				if err != nil {
					t.Fatal(err)
				}
				for row := range n {
					for col := row + 1; col < n; col++ {
						if got := distance(row, col, totals[row][col]); got != want[row][col] {
							t.Fatalf("pair %d, %d: got %v, want %v", row, col, got, want[row][col])
						}
					}
				}
			})
		}
	}
}

func TestSlicesOfALargeVectorShareOutItsBytes(t *testing.T) {
	rng := rand.New(rand.NewPCG(9, 10))
	vector := build(t, method(t, Options{Alphabet: Protein}), randomResidues(rng, residuesOf(Protein), 200_000))
	slices := make([][]int, 4)
	for segment := range 256 {
		slices[segment%4] = append(slices[segment%4], segment)
	}
	bytes, err := SegmentBytes(vector)
	if err != nil {
		t.Fatal(err)
	}
	for slice, segments := range slices {
		var pages int64
		for _, segment := range segments {
			pages += bytes[segment]
		}
		if size := sliceOf(t, rng, vector, slices, slice).Size(); size < pages || size > pages*101/100 || size > vector.Size()*26/100 {
			t.Errorf("slice %d has %d of %d bytes, and its segments %d", slice, size, vector.Size(), pages)
		}
	}
}
