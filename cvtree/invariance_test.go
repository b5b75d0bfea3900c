package cvtree

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"allpairs/placement"
)

// These tests change everything that must not change a bit.

// family returns related organisms, of which every so many is large enough to be summed by segments.
func family(rng *rand.Rand, residues string, count, largeEvery int) (organisms [][]string) {
	ancestor := []string{randomResidues(rng, residues, 150), randomResidues(rng, residues, 100), randomResidues(rng, residues, 24000)}
	for i := range count {
		records := ancestor[:2]
		if i%largeEvery == 0 {
			records = ancestor
		}
		organisms = append(organisms, mutate(rng, records, residues, 0.2*rng.Float64()))
	}
	return organisms
}

func TestPairsDoNotDependOnTheBlock(t *testing.T) {
	const n = 200
	rng := rand.New(rand.NewPCG(5, 6))
	for _, o := range []Options{
		{Alphabet: Protein, K: 4}, {Alphabet: Protein, K: 6}, {Alphabet: DNA, K: 9}, {Alphabet: DNA, K: 19},
		{Alphabet: Protein, K: 4, Metric: InterList}, {Alphabet: Protein, K: 7, Metric: Cosine},
	} {
		t.Run(fmt.Sprint(o.Alphabet, o.K, o.Metric), func(t *testing.T) {
			vectors := buildAll(t, method(t, o), family(rng, residuesOf(o.Alphabet), n, 37))
			want := distances(t, method(t, o), Block{Vectors: vectors})
			var fromDisk []Storage
			for _, v := range vectors {
				fromDisk = append(fromDisk, streamed{v})
			}
			onEachSet(t, func(t *testing.T) {
				m := method(t, o)
				for _, b := range []Block{
					{Vectors: fromDisk, Memory: 1, Split: onThreads(3), Tiles: []placement.Tile{triangle(0, n)}},
					{Vectors: vectors, Memory: plenty, Split: onThreads(2), Tiles: []placement.Tile{
						rectangle(130, n, 3, 77), triangle(77, 150), rectangle(0, 1, 1, n), rectangle(111, 112, 74, 75), triangle(5, 5),
					}},
					{Vectors: vectors, Memory: plenty, Split: onThreads(1), Tiles: []placement.Tile{rectangle(37, 38, 0, 1), rectangle(1, 2, 2, 3)}},
				} {
					got := distances(t, m, b)
					requireSameBits(t, got, want)
					requireAllPairs(t, got, b.Tiles)
				}
			})

			slices.Reverse(vectors)
			reversed := distances(t, method(t, o), Block{Vectors: vectors})
			slices.Reverse(reversed)
			for _, row := range reversed {
				slices.Reverse(row)
			}
			requireSameBits(t, reversed, want)
		})
	}
}

func requireAllPairs(t *testing.T, got [][]float64, tiles []placement.Tile) {
	t.Helper()
	var set, want int64
	for i, row := range got {
		for _, d := range row[:i] {
			if !math.IsNaN(d) {
				set++
			}
		}
	}
	for _, tile := range tiles {
		want += tile.Pairs()
	}
	if set != want {
		t.Fatalf("%d pairs were set, of %d", set, want)
	}
}

func spillIn(t *testing.T, spills *int) func() (SpillFile, error) {
	return func() (SpillFile, error) {
		*spills++
		f, err := os.CreateTemp(t.TempDir(), "")
		t.Cleanup(func() { f.Close() })
		return f, err
	}
}

func TestVectorsDoNotDependOnMemory(t *testing.T) {
	rng := rand.New(rand.NewPCG(7, 8))
	for _, o := range []Options{
		{Alphabet: Protein, K: 3}, {Alphabet: Protein, K: 6}, {Alphabet: Protein, K: 14},
		{Alphabet: DNA, K: 3}, {Alphabet: DNA, K: 8}, {Alphabet: DNA, K: 13}, {Alphabet: DNA, K: 14}, {Alphabet: DNA, K: 27},
		{Alphabet: DNA, K: 12, Metric: Cosine}, {Alphabet: DNA, K: 24, Groups: "AG,CT"},
		{Alphabet: Protein, K: 5, Resampling: Resampling{Bootstrap: true, Replicate: 1}},
	} {
		t.Run(fmt.Sprint(o.Alphabet, o.K, o.Metric), func(t *testing.T) {
			residues := residuesOf(o.Alphabet)
			records := []string{strings.Repeat("A", 20000), strings.Repeat("-", 17000), strings.Repeat("TG", 9000) + "*"}
			for range 10 {
				records = append(records, randomResidues(rng, strings.Repeat(residues, 30)+"X-", 5000))
			}
			want := build(t, method(t, o), records...)
			onEachSet(t, func(t *testing.T) {
				for _, memory := range []int64{1, 200 << 10, 800 << 10, plenty} {
					var got bytes.Buffer
					spills := 0
					err := method(t, o).Build(t.Context(), &got, &pieces{records: records, size: 777}, Workspace{memory, spillIn(t, &spills)})
					if err != nil || !bytes.Equal(got.Bytes(), want) || (spills > 0) != (memory < 400<<10) {
						t.Errorf("with %d bytes: error %v, %d spills, same bytes %v", memory, err, spills, bytes.Equal(got.Bytes(), want))
					}
				}
			})
		})
	}
}

func TestStopping(t *testing.T) {
	m := method(t, Options{})
	organisms := family(rand.New(rand.NewPCG(9, 10)), aminoAcids, 3, 1)
	vectors := buildAll(t, m, organisms)
	want := distances(t, m, Block{Vectors: vectors})

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	stopping := []Storage{vectors[0], vectors[1], &tripwire{vectors[2], 20, cancel}}
	err := m.Compare(ctx, Block{Vectors: stopping, Tiles: []placement.Tile{triangle(0, 3)}, Memory: plenty, Split: onThreads(1)})
	if !errors.Is(err, context.Canceled) {
		t.Errorf("Compare gave %v", err)
	}
	if err := m.Build(ctx, new(bytes.Buffer), &pieces{records: organisms[0], size: 100}, Workspace{}); !errors.Is(err, context.Canceled) {
		t.Errorf("Build gave %v", err)
	}
	// Nothing of the stopped work may linger in the buffers that are used again.
	requireSameBits(t, distances(t, m, Block{Vectors: buildAll(t, m, organisms)}), want)
}

// A tripwire calls trip at one of its reads.
type tripwire struct {
	Storage
	reads int
	trip  func()
}

func (w *tripwire) Slice(off int64, n int, buf *[]byte) ([]byte, error) {
	if w.reads--; w.reads == 0 {
		w.trip()
	}
	return w.Storage.Slice(off, n, buf)
}
