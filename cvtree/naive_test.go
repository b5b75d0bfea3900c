package cvtree

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// This file is the method as it is defined, on strings and maps, and the test
// that holds the kernel to it.

const (
	aminoAcids = "ACDEFGHIKLMNPQRSTVWY"
	bases      = "ACGT"
)

func residuesOf(a Alphabet) string {
	if a == DNA {
		return bases
	}
	return aminoAcids
}

// naiveStretches returns the strings whose k-mers are counted.
func naiveStretches(o Options, records []string) (stretches []string) {
	residues := residuesOf(o.Alphabet)
	aliases := map[rune]rune{'U': 'C'}
	switch {
	case o.Alphabet == DNA && o.Compat:
		aliases = map[rune]rune{'U': 'T', 'Y': 'T', 'K': 'T', 'B': 'T', 'S': 'C'}
	case o.Alphabet == DNA:
		aliases = map[rune]rune{'U': 'T'}
	case o.Compat:
		aliases = map[rune]rune{'B': 'D', 'U': 'C', 'X': 'G', 'Z': 'E'}
	}
	for _, record := range records {
		if strings.HasSuffix(record, "*") || strings.HasSuffix(record, "-") {
			record = record[:len(record)-1]
		}
		stretches = append(stretches, strings.Fields(strings.Map(func(r rune) rune {
			switch {
			case strings.ContainsRune(residues, r):
				return r
			case aliases[r] != 0:
				return aliases[r]
			case o.Compat:
				return 'A'
			case r == '-' || r == '.':
				return -1
			}
			return ' '
		}, strings.ToUpper(record)))...)
	}
	if o.Alphabet == DNA && !o.Compat {
		for _, s := range stretches {
			stretches = append(stretches, reverseComplement(s))
		}
	}
	for group := range strings.FieldsFuncSeq(o.Groups, func(r rune) bool { return r == ',' }) {
		for i := range stretches {
			for _, residue := range group {
				stretches[i] = strings.ReplaceAll(stretches[i], string(residue), group[:1])
			}
		}
	}
	return stretches
}

func reverseComplement(s string) string {
	b := []byte(strings.NewReplacer("A", "T", "C", "G", "G", "C", "T", "A").Replace(s))
	slices.Reverse(b)
	return string(b)
}

func naiveCounts(stretches []string, k int) (counts map[string]float64, total float64) {
	counts = map[string]float64{}
	for _, s := range stretches {
		for i := 0; i+k <= len(s); i++ {
			counts[s[i:i+k]]++
			total++
		}
	}
	return counts, total
}

// naiveVector is empty if it would be all zero.
func naiveVector(o Options, records []string) map[string]float64 {
	stretches := naiveStretches(o, records)
	kmers, n := naiveCounts(stretches, o.K)
	if o.Metric != Hao || n == 0 {
		return naiveSample(o, kmers)
	}
	prefixes, n1 := naiveCounts(stretches, o.K-1)
	cores, n2 := naiveCounts(stretches, o.K-2)
	vector := map[string]float64{}
	for left := range prefixes {
		for _, last := range residuesOf(o.Alphabet) {
			kmer := left + string(last)
			// All are whole numbers, so the one subtraction is exact.
			observed, expected := int64(kmers[kmer]*cores[left[1:]])*int64(n1*n1), int64(prefixes[left]*prefixes[kmer[1:]])*int64(n*n2)
			if expected > 0 && observed != expected {
				vector[kmer] = float64(observed-expected) / float64(expected)
			}
		}
	}
	return naiveSample(o, vector)
}

// A sortedVector fixes the order of the sums, and so their rounding.
type sortedVector struct {
	kmers []string
	at    map[string]float64
}

func naiveDistance(metric Metric, a, b sortedVector) float64 {
	x, y := a.at, b.at
	var xx, yy, xy, sumX, sumY, least, both float64
	for _, kmer := range a.kmers {
		v := x[kmer]
		xx, sumX = xx+v*v, sumX+v
		if w, ok := y[kmer]; ok {
			xy, least, both = xy+v*w, least+min(v, w), both+1
		}
	}
	for _, kmer := range b.kmers {
		w := y[kmer]
		yy, sumY = yy+w*w, sumY+w
	}
	nx, ny := float64(len(x)), float64(len(y))
	switch metric {
	case Jaccard:
		return 1 - both/(nx+ny-both)
	case Dice:
		return 1 - 2*both/(nx+ny)
	case InterSet:
		return 1 - both/math.Sqrt(nx*ny)
	case InterList:
		return 1 - 2*least/(sumX+sumY)
	case Min2Max:
		return 1 - least/(sumX+sumY-least)
	case Euclidean:
		var sum float64
		for _, kmer := range a.kmers {
			sum += math.Pow(x[kmer]/math.Sqrt(xx)-y[kmer]/math.Sqrt(yy), 2)
		}
		for _, kmer := range b.kmers {
			if w := y[kmer]; x[kmer] == 0 {
				sum += w * w / yy
			}
		}
		return math.Sqrt(sum)
	}
	return (1 - xy/math.Sqrt(xx*yy)) / 2
}

func randomResidues(rng *rand.Rand, residues string, n int) string {
	b := make([]byte, n)
	for i := range b {
		b[i] = residues[rng.IntN(len(residues))]
	}
	return string(b)
}

// mutate redraws a share of the residues.
func mutate(rng *rand.Rand, records []string, residues string, share float64) (changed []string) {
	for _, record := range records {
		b := []byte(record)
		for i := range b {
			if rng.Float64() < share {
				b[i] = residues[rng.IntN(len(residues))]
			}
		}
		changed = append(changed, string(b))
	}
	return changed
}

// awkwardOrganisms are related, so that long k-mers are shared too.
func awkwardOrganisms(rng *rand.Rand, o Options) [][]string {
	residues := residuesOf(o.Alphabet)
	var ancestor, repeats, scraps []string
	for range 1 + rng.IntN(6) {
		ancestor = append(ancestor, randomResidues(rng, residues, o.K+rng.IntN(200)))
	}
	for range 3 {
		repeats = append(repeats, strings.Repeat(randomResidues(rng, residues, 1+rng.IntN(4)), 30+rng.IntN(2000)))
	}
	for range 60 {
		scraps = append(scraps, ancestor[0][rng.IntN(3):][:o.K-2][rng.IntN(2):]+randomResidues(rng, residues, rng.IntN(4)))
	}
	return [][]string{
		ancestor,
		mutate(rng, ancestor, residues, 0.01),
		slices.Concat(mutate(rng, ancestor, residues, 0.03), mutate(rng, ancestor, residues, 0.03), ancestor[:1]),
		mutate(rng, ancestor, "XBZUNYKSOJ*-.?acgtw", 0.03),
		{ancestor[0][:o.K]},
		{ancestor[0][:o.K] + "*", "*", ancestor[0] + "-", "-"},
		repeats,
		slices.Concat(mutate(rng, repeats, residues, 0.005), ancestor),
		scraps,
		{randomResidues(rng, residues[:2], 1500)},
		{randomResidues(rng, residues, 3000)},
	}
}

func checkAgainstNaive(t *testing.T, o Options, organisms [][]string) {
	var vectors []sortedVector
	var sound [][]string
	for _, records := range organisms {
		if v := naiveVector(o, records); len(v) > 0 {
			vectors, sound = append(vectors, sortedVector{slices.Sorted(maps.Keys(v)), v}), append(sound, records)
		} else if _, err := tryBuild(t, method(t, o), records...); err == nil {
			t.Errorf("%.40q has no vector, but gave no error", records)
		}
	}
	var first [][]float64
	onEachSet(t, func(t *testing.T) {
		m := method(t, o)
		got := distances(t, m, Block{Vectors: buildAll(t, m, sound)})
		if first != nil {
			requireSameBits(t, got, first)
			return
		}
		first = got
		for i := range got {
			for j := range i {
				if want := naiveDistance(o.Metric, vectors[i], vectors[j]); !(math.Abs(got[i][j]-want) < 1e-9) || math.Signbit(got[i][j]) {
					t.Errorf("pair %d, %d: got %v, want %v", i, j, got[i][j], want)
				}
			}
		}
	})
}

func TestAgainstNaive(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	groups := map[Alphabet][]string{Protein: {"ILV,FWY,DE,KR", "ACDEFGHIKL,MNPQRSTVWY", "ST"}, DNA: {"AG,CT", "AT,CG", "AC"}}
	for _, a := range []Alphabet{Protein, DNA} {
		for k := 3; k <= a.conventions().longestK; k++ {
			for _, o := range []Options{
				{},
				{Compat: true},
				{Groups: groups[a][k%3]},
				{Metric: Metric(1 + k%7), Compat: k%2 == 0},
			} {
				o.Alphabet, o.K = a, k
				organisms := awkwardOrganisms(rng, o)
				t.Run(fmt.Sprint(a, k, o.Metric, o.Compat, o.Groups), func(t *testing.T) { checkAgainstNaive(t, o, organisms) })
			}
		}
	}
}

// These are summed by segments, and fill several pages and chunks.
func TestLargerAgainstNaive(t *testing.T) {
	rng := rand.New(rand.NewPCG(3, 4))
	for _, o := range []Options{
		{Alphabet: Protein, K: 4}, {Alphabet: Protein, K: 9}, {Alphabet: DNA, K: 8}, {Alphabet: DNA, K: 21},
		{Alphabet: Protein, K: 4, Metric: Min2Max}, {Alphabet: DNA, K: 10, Metric: Euclidean},
	} {
		residues := residuesOf(o.Alphabet)
		// The second record crowds a few keys with many k-mers.
		ancestor := []string{randomResidues(rng, residues, 20000), randomResidues(rng, residues[:3], 9000)}
		organisms := [][]string{ancestor, mutate(rng, ancestor, residues+"X", 0.02), {ancestor[1][:900]}, {ancestor[0][:500], ancestor[1][:200]}}
		t.Run(fmt.Sprint(o.Alphabet, o.K, o.Metric), func(t *testing.T) { checkAgainstNaive(t, o, organisms) })
	}
}

// With unique cores and one long run, every component is under 1e-7.
func TestTinyVectorsAgainstNaive(t *testing.T) {
	unique := randomResidues(rand.New(rand.NewPCG(5, 5)), aminoAcids, 70000)
	checkAgainstNaive(t, Options{Alphabet: Protein, K: 14}, [][]string{{unique, strings.Repeat("A", 5000)}, {unique}})
}
