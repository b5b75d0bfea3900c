package cvtree

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"allpairs/placement"
)

// naiveContexts gives each context its central residue, as the method defines them.
func naiveContexts(o Options, records []string) map[string]byte {
	centres, half := map[string]byte{}, o.K/2
	kmers, _ := naiveCounts(naiveStretches(o, records), o.K)
	for kmer := range kmers {
		context := kmer[:half] + kmer[half+1:]
		if o.Alphabet == DNA && context >= reverseComplement(context) {
			continue // its other strand stands for it, unless that is the same
		}
		if _, seen := centres[context]; seen {
			centres[context] = 0
		} else {
			centres[context] = kmer[half]
		}
	}
	for context, centre := range centres {
		if centre == 0 {
			delete(centres, context)
		}
	}
	return centres
}

func naiveMashKmers(o Options, records []string) map[string]byte {
	set := map[string]byte{}
	kmers, _ := naiveCounts(naiveStretches(o, records), o.K)
	for kmer := range kmers {
		if o.Alphabet != DNA || kmer <= reverseComplement(kmer) {
			set[kmer] = 1
		}
	}
	return set
}

func naiveSetDistance(o Options, a, b map[string]byte) float64 {
	var shared, differing float64
	for key, centre := range a {
		if other, ok := b[key]; ok && other != centre {
			shared, differing = shared+1, differing+1
		} else if ok {
			shared++
		}
	}
	switch {
	case o.Metric == Mash:
		j := shared / (float64(len(a)+len(b)) - shared)
		return min(-math.Log(2*j/(1+j))/float64(o.K), 1)
	case shared < 0.01*float64(min(len(a), len(b))):
		return math.NaN()
	case o.Metric == SNP:
		return differing / shared
	}
	return differing
}

// strains returns clades of related organisms, with repeats, gaps and ambiguous residues, and one unrelated to all.
func strains(rng *rand.Rand, residues string, count, size int) (organisms [][]string) {
	repeat := randomResidues(rng, residues, 60)
	ancestor := []string{randomResidues(rng, residues, size) + repeat, repeat + "X" + randomResidues(rng, residues, 90) + "-" + repeat, strings.Repeat(residues[:2], 40)}
	for i := range count - 1 {
		parent := ancestor
		if i > 2 {
			parent = organisms[rng.IntN(i)]
		}
		organisms = append(organisms, mutate(rng, parent, residues, 0.02*rng.Float64()))
	}
	return append(organisms, []string{randomResidues(rng, residues, size/2)})
}

// setDistances returns the upper triangle, which may hold NaN.
func setDistances(t *testing.T, m *Method, b Block) map[[2]int]float64 {
	n := len(b.Vectors)
	values := make([]float64, n*n)
	b.Set = func(_, row, col int, d float64) { values[min(row, col)*n+max(row, col)] = d }
	if err := m.Compare(t.Context(), b); err != nil {
		t.Fatal(err)
	}
	d := map[[2]int]float64{}
	for row := range n {
		for col := row + 1; col < n; col++ {
			d[[2]int{row, col}] = values[row*n+col]
		}
	}
	return d
}

func TestSNPAndMashAgreeWithTheirDefinitions(t *testing.T) {
	const n = 140 // three panels, and more than the smallest subblock
	for _, o := range []Options{
		{Alphabet: Protein, K: 11, Metric: SNP}, {Alphabet: Protein, K: 13, Metric: SNPCount}, {Alphabet: Protein, K: 3, Metric: SNP},
		{Alphabet: DNA, K: 21, Metric: SNPCount}, {Alphabet: DNA, K: 27, Metric: SNP}, {Alphabet: DNA, K: 7, Metric: SNP},
		{Alphabet: Protein, K: 14, Metric: Mash}, {Alphabet: Protein, K: 5, Metric: Mash, Groups: "ILV,DE"}, {Alphabet: DNA, K: 21, Metric: Mash}, {Alphabet: DNA, K: 6, Metric: Mash},
	} {
		t.Run(fmt.Sprint(o.Alphabet, o.K, o.Metric), func(t *testing.T) {
			rng := rand.New(rand.NewPCG(11, uint64(o.K)))
			organisms := strains(rng, residuesOf(o.Alphabet), n, 400)
			var naive []map[string]byte
			var vectors []Storage
			for _, records := range organisms {
				if vectors = append(vectors, streamed{build(t, method(t, o), records...)}); o.Metric == Mash {
					naive = append(naive, naiveMashKmers(o, records))
				} else {
					naive = append(naive, naiveContexts(o, records))
				}
			}
			first := setDistances(t, method(t, o), Block{Vectors: vectors, Memory: plenty, Split: onThreads(1), Tiles: []placement.Tile{triangle(0, n)}})
			for pair, got := range first {
				if (pair[0]+pair[1])%7 != 0 {
					continue // the oracle is slow
				}
				if want := naiveSetDistance(o, naive[pair[0]], naive[pair[1]]); math.IsNaN(got) != math.IsNaN(want) || math.Abs(got-want) > 1e-14 {
					t.Fatalf("pair %v: got %v, want %v", pair, got, want)
				}
			}
			onEachSet(t, func(t *testing.T) {
				tiles := []placement.Tile{triangle(0, 3), rectangle(3, n, 0, 3), triangle(3, n)}
				for pair, got := range setDistances(t, method(t, o), Block{Vectors: vectors, Memory: 1, Split: onThreads(2), Tiles: tiles}) {
					if math.Float64bits(got) != math.Float64bits(first[pair]) {
						t.Fatalf("pair %v: got %v in other tiles, and %v before", pair, got, first[pair])
					}
				}
			})
		})
	}
}

func TestLargeSetsAreTheSameInLittleMemory(t *testing.T) {
	rng := rand.New(rand.NewPCG(12, 13))
	o := Options{Alphabet: DNA, K: 15, Metric: SNPCount}
	a := []string{randomResidues(rng, bases, 60_000), strings.Repeat("AC", 30_000), strings.Repeat("A", 50_000)}
	b, m := mutate(rng, a, bases, 0.01), method(t, o)
	var tight bytes.Buffer
	if err := m.Build(t.Context(), &tight, &pieces{records: a, size: 1000}, Workspace{Memory: 1}); err != nil {
		t.Fatal(err)
	}
	small := []string{a[0][:2000]}
	d := distances(t, m, Block{Vectors: []Storage{held(tight.Bytes()), build(t, m, b...), build(t, m, small...)}})
	if !bytes.Equal(tight.Bytes(), build(t, m, a...)) {
		t.Error("the set depends on the memory")
	}
	for i, other := range [][]string{a, small} {
		if want := naiveSetDistance(o, naiveContexts(o, other), naiveContexts(o, b)); d[1][2*i] != want || want == 0 {
			t.Errorf("%v differences, want %v", d[1][2*i], want)
		}
	}
}

func TestSampledSetsEstimateTheExactValues(t *testing.T) {
	rng := rand.New(rand.NewPCG(14, 15))
	for _, a := range []Alphabet{Protein, DNA} {
		first := []string{randomResidues(rng, residuesOf(a), 400_000)}
		organisms := [][]string{first, mutate(rng, first, residuesOf(a), 0.02)}
		for _, metric := range []Metric{SNP, SNPCount, Mash} {
			var d [2]float64
			var size [2]int64
			for i, rate := range []int{1, 8} {
				m := method(t, Options{Metric: metric, Sample: rate})
				vectors := buildAll(t, m, organisms)
				d[i], size[i] = distances(t, m, Block{Vectors: vectors})[0][1], vectors[0].Size()
			}
			// About 500 differences are sampled, so this is over three standard errors.
			if d[0] == d[1] || math.Abs(d[1]/d[0]-1) > 0.15 || 5*size[1] > size[0] {
				t.Errorf("%v, %v: the exact value and the estimate are %v, from %v bytes", a, metric, d, size)
			}
		}
	}
}

func TestSampledSNPsOfDifferentGenomesAreNeverZero(t *testing.T) {
	genome, m := randomResidues(rand.New(rand.NewPCG(16, 17)), bases, 2000), method(t, Options{Metric: SNP, Sample: 8})
	for at := 100; at < 110; at++ {
		other := genome[:at] + reverseComplement(genome[at:at+1]) + genome[at+1:]
		if d := distances(t, m, Block{Vectors: buildAll(t, m, [][]string{{genome}, {other}, {reverseComplement(genome)}})}); !(d[0][1] > 0) || d[0][2] != 0 {
			t.Errorf("with a change at %d, the distances are %v", at, d[0])
		}
	}
}

func TestOnlyGenomesAndNotReplicatesAreTooDistant(t *testing.T) {
	rng := rand.New(rand.NewPCG(18, 19))
	var a, b []string
	for range 200 {
		gene := randomResidues(rng, bases, 21)
		a, b = append(a, gene+randomResidues(rng, bases, 300)), append(b, gene+randomResidues(rng, bases, 300))
	}
	for replicate, want := range []bool{true, false} {
		m := method(t, Options{Metric: SNP, Resampling: Resampling{Bootstrap: true, Replicate: replicate}})
		block := Block{Vectors: buildAll(t, m, [][]string{a, b}), Tiles: []placement.Tile{triangle(0, 2)}, Memory: plenty, Split: onThreads(1)}
		if d := setDistances(t, m, block)[[2]int{0, 1}]; math.IsNaN(d) != want {
			t.Errorf("replicate %d has the distance %v", replicate, d)
		}
	}
}

func TestSetsThatCannotBeMade(t *testing.T) {
	for want, o := range map[string]Options{"must be odd": {K: 10, Metric: SNP}, "leave out --compat": {Metric: Mash, Compat: true}} {
		if _, err := New(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v: %v", o, err)
		}
	}
	for want, record := range map[string]string{"several central residues": "MAKXMEK", "no protein k-mer of length 3": "MKXEL"} {
		err := method(t, Options{K: 3, Metric: SNP}).Build(t.Context(), io.Discard, &pieces{records: []string{record}, size: 100}, Workspace{})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", record, err)
		}
	}
}
