package cvtree

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func naivePick(x, n uint64) uint64 {
	h := uint32(x + 0x9e3779b9*(1+x>>32))
	h = (h ^ h>>16) * 0x85ebca6b
	h = (h ^ h>>13) * 0xc2b2ae35
	h ^= h >> 16
	return uint64(h>>12) * n >> 20
}

// naiveKeeps is the choice as the comment in sample.go gives it, for a k-mer without its last residue.
func naiveKeeps(o Options, prefix string) bool {
	groups, _ := o.Alphabet.groups(o.Groups)
	number := func(residues string) (n uint64) {
		for _, residue := range residues {
			n = n*uint64(len(groups)) + uint64(slices.IndexFunc(groups, func(g string) bool { return strings.ContainsRune(g, residue) }))
		}
		return n
	}
	s, c := uint64(o.Sample), uint64(o.Sample)
	if o.Metric == Hao && len(groups) > 4 {
		c = max(2, (s+3)/4)
	}
	first, core := number(prefix[:1]), number(prefix[1:])
	return core%c == naivePick(core/c, c) && naivePick(core/c*32+first, s) < c
}

// naiveSample drops the components that are not kept.
func naiveSample(o Options, vector map[string]float64) map[string]float64 {
	if o.Sample > 1 {
		kept := map[string]bool{}
		maps.DeleteFunc(vector, func(kmer string, _ float64) bool {
			prefix := kmer[:o.K-1]
			if _, known := kept[prefix]; !known {
				kept[prefix] = naiveKeeps(o, prefix)
			}
			return !kept[prefix]
		})
	}
	return vector
}

func TestSampledAgainstNaive(t *testing.T) {
	rng := rand.New(rand.NewPCG(11, 12))
	all := []Options{
		{Alphabet: Protein, K: 5, Sample: 31},
		{Alphabet: Protein, K: 7, Sample: 2, Compat: true},
		{Alphabet: Protein, K: 8, Sample: 7, Groups: "ILV,FWY,DE,KR"},
		{Alphabet: Protein, K: 14, Sample: 3},
		{Alphabet: Protein, K: 9, Sample: 17},
		{Alphabet: Protein, K: 8, Sample: 9, Groups: "ACFGILMPV,DE,HKR,NQSTWY"},
		{Alphabet: Protein, K: 7, Sample: 9, Groups: "ACGILMPV,DE,HKR,NQST,FWY"},
		{Alphabet: DNA, K: 8, Sample: 16},
		{Alphabet: DNA, K: 13, Sample: 5, Compat: true},
		{Alphabet: DNA, K: 16, Sample: 4, Groups: "AG,CT"},
		{Alphabet: DNA, K: 27, Sample: 100},
	}
	for metric := range Euclidean + 1 {
		all = append(all, Options{Alphabet: Protein, K: 6, Sample: 16, Metric: metric}, Options{Alphabet: DNA, K: 12, Sample: 10, Metric: metric})
	}
	for _, o := range all {
		organisms := awkwardOrganisms(rng, o)
		ancestor := []string{randomResidues(rng, residuesOf(o.Alphabet), 2000)}
		if o.Metric == Euclidean {
			organisms = organisms[7:] // the others may have equal samples, whose leastDistance is above the tolerance
		}
		organisms = append(organisms, ancestor, mutate(rng, ancestor, residuesOf(o.Alphabet)+"X", 0.03))
		t.Run(fmt.Sprint(o.Alphabet, o.K, o.Metric, o.Sample), func(t *testing.T) { checkAgainstNaive(t, o, organisms) })
	}
}

// Journals are reused under this choice of cores.
func TestSamplesNeverChange(t *testing.T) {
	for _, c := range []struct {
		o          Options
		stem, want string
	}{
		{Options{Alphabet: Protein, K: 6, Sample: 16}, "AA", "AL CG DE ED EL FG GE GR ID IQ KE LE MC NE NP PM PY RD SD SI TG TY WA WW YM"},
		{Options{Alphabet: Protein, K: 14, Sample: 50}, "WYMKTAYIAK", "DH ES HG LK MF QP TI VN"},
		{Options{Alphabet: DNA, K: 12, Sample: 3}, "GATTACAG", "AA AG CC CT GT TT"},
	} {
		c.o.Compat, c.o.Metric = true, Jaccard
		m, kept := method(t, c.o), []string(nil)
		for _, a := range residuesOf(c.o.Alphabet) {
			for _, b := range residuesOf(c.o.Alphabet) {
				if _, err := tryBuild(t, m, "A"+c.stem+string(a)+string(b)+"A"); err == nil {
					kept = append(kept, string(a)+string(b))
				}
			}
		}
		if got := strings.Join(kept, " "); got != c.want {
			t.Errorf("after %s, the cores that are kept end in %q, not %q", c.stem, got, c.want)
		}
	}
}

// Journals are reused under this choice of first residues too.
func TestSampledFirstResiduesNeverChange(t *testing.T) {
	for _, c := range []struct {
		sample     int
		core, want string
	}{
		{16, "MKTC", "KM"},
		{3, "MKTC", "CFGHKLMQRSVY"},
		{50, "WYMKTAYIAKQG", "DGKLMVW"},
	} {
		m, kept := method(t, Options{Alphabet: Protein, K: len(c.core) + 2, Sample: c.sample}), ""
		for _, first := range aminoAcids {
			if _, err := tryBuild(t, m, string(first)+c.core+"A"); err == nil {
				kept += string(first)
			}
		}
		if kept != c.want {
			t.Errorf("1 in %d keeps %q before %s, not %q", c.sample, kept, c.core, c.want)
		}
	}
}

func TestSampledVectorsDoNotDependOnMemory(t *testing.T) {
	rng := rand.New(rand.NewPCG(13, 14))
	for _, o := range []Options{
		{Alphabet: Protein, K: 6, Sample: 16}, {Alphabet: Protein, K: 9, Sample: 8, Metric: Cosine},
		{Alphabet: DNA, K: 7, Sample: 3}, {Alphabet: DNA, K: 12, Sample: 16},
		{Alphabet: Protein, K: 5, Sample: 4, Resampling: Resampling{Bootstrap: true, Replicate: 1}},
	} {
		t.Run(fmt.Sprint(o.Alphabet, o.K), func(t *testing.T) {
			residues := residuesOf(o.Alphabet)
			// A core that is kept, and is too common for the room that a sample is given.
			core := randomResidues(rng, residues, o.K-2)
			for !naiveKeeps(o, "A"+core) {
				core = randomResidues(rng, residues, o.K-2)
			}
			records := []string{strings.Repeat(core, 9000), strings.Repeat("-", 17000)}
			for range 10 {
				records = append(records, randomResidues(rng, strings.Repeat(residues, 30)+"X-", 5000))
			}
			want := build(t, method(t, o), records...)
			onEachSet(t, func(t *testing.T) {
				for _, memory := range []int64{1, 200 << 10, plenty} {
					var got bytes.Buffer
					err := method(t, o).Build(t.Context(), &got, &pieces{records: records, size: 777}, Workspace{memory, spillIn(t, new(int))})
					if err != nil || !bytes.Equal(got.Bytes(), want) {
						t.Errorf("with %d bytes: error %v, same bytes %v", memory, err, bytes.Equal(got.Bytes(), want))
					}
				}
			})
		})
	}
}

// A countedSpill is a SpillFile in memory.
type countedSpill struct {
	bytes.Buffer
	read int
}

func (s *countedSpill) ReadAt(b []byte, off int64) (int, error) {
	s.read += len(b)
	return bytes.NewReader(s.Bytes()).ReadAt(b, off)
}

func TestASampleThatFitsIsReadOnce(t *testing.T) {
	spill := new(countedSpill)
	records := &pieces{records: []string{randomResidues(rand.New(rand.NewPCG(15, 16)), aminoAcids, 200_000)}, size: 1000}
	err := method(t, Options{Sample: 64}).Build(t.Context(), new(bytes.Buffer), records, Workspace{200 << 10, func() (SpillFile, error) { return spill, nil }})
	if err != nil || spill.Len() == 0 || spill.read != spill.Len() {
		t.Errorf("%d bytes were read of %d; error %v", spill.read, spill.Len(), err)
	}
}

func TestEqualSamplesAreNotIdentical(t *testing.T) {
	rng := rand.New(rand.NewPCG(17, 18))
	o := Options{Alphabet: DNA, K: 12, Sample: 16}
	dropped := func() string {
		for {
			if s := randomResidues(rng, bases, o.K); len(naiveVector(Options{Alphabet: DNA, K: o.K, Sample: o.Sample, Metric: Dice}, []string{s})) == 0 {
				return s
			}
		}
	}
	shared, one, other := randomResidues(rng, bases, 20_000), dropped(), dropped()
	for metric := range Euclidean + 1 {
		o.Metric = metric
		m := method(t, o)
		d := distances(t, m, Block{Vectors: buildAll(t, m, [][]string{{shared, one}, {one, reverseComplement(shared)}, {shared, other}})})
		if d[0][1] != 0 || d[0][2] != metric.leastDistance() || fmt.Sprintf("%.10f", metric.Similarity(d[0][2])) == "1.0000000000" {
			t.Errorf("%v is %v for the same sequences, and %v for the same sample", metric, d[0][1], d[0][2])
		}
	}
}

func TestRefusalsNameSampling(t *testing.T) {
	for _, c := range []struct {
		o            Options
		record, want string
	}{
		{Options{Sample: 16}, "MKTAYIA", "sampling 1 in 16 keeps none of its k-mers"},
		{Options{Sample: 16, Metric: Jaccard}, "MKTAYIA", "sampling 1 in 16 keeps none of its k-mers"},
		{Options{Sample: 16, K: 6}, "GATTACAGATTACA", "for DNA is too short to sample 1 in 16: use a k of 8 or more"},
		{Options{Sample: 16}, "MKL", "no protein k-mer of length 6"},
	} {
		if _, err := tryBuild(t, method(t, c.o), c.record); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s gives %v; want %q", c.record, err, c.want)
		}
	}
}
