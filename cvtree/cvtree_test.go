package cvtree

import (
	"bytes"
	"errors"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/zeebo/xxh3"

	"allpairs/internal/test/testbed"
	"allpairs/placement"
)

func TestDetection(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	genome, proteome := randomResidues(rng, bases, 3000), randomResidues(rng, aminoAcids, 3000)
	for name, c := range map[string]struct {
		residues string
		want     Alphabet
	}{
		"genome":            {genome, DNA},
		"lower-case RNA":    {strings.ToLower(strings.ReplaceAll(genome, "T", "U")), DNA},
		"mostly N":          {strings.Repeat("N", 100000) + genome[:50], DNA},
		"masked with X":     {strings.Repeat("X", 9000) + genome, DNA},
		"many IUPAC codes":  {genome + randomResidues(rng, "RYKMSWBDHV", 900), DNA},
		"missing data":      {strings.Repeat("?", 9000) + genome, DNA},
		"aligned":           {strings.Repeat("-", 9000) + genome[:40], DNA},
		"proteome":          {proteome, Protein},
		"mostly X":          {strings.Repeat("X", 100000) + proteome[:50], Protein},
		"peptide":           {"MKTAYIAKQR", Protein},
		"all IUPAC peptide": {"MKVHSDGRWYAC", Protein},
		"rich in N":         {"MNNNNNNKNNNNNNSNNT", Protein},
		"silk":              {strings.Repeat("GAGAGSGAGAGY", 50) + "MRVKTFVILCCALQ", Protein},
	} {
		facts, err := Describe(build(t, method(t, Options{K: 4}), c.residues))
		if err != nil || facts.Alphabet != c.want {
			t.Errorf("%s is %v, %v", name, facts.Alphabet, err)
		}
	}
}

func TestTheSettingDecidesWhereThereIsDoubt(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, residues := range []string{randomResidues(rng, bases, 99), strings.Repeat("GAGAGSGAGAGY", 50), randomResidues(rng, "GA", 500), randomResidues(rng, bases, 190) + "MLEFPQ"} {
		facts, err := Describe(build(t, method(t, Options{K: 4, Alphabet: Protein}), residues))
		if err != nil || facts.Alphabet != Protein {
			t.Errorf("%.20s is %v, %v", residues, facts.Alphabet, err)
		}
	}
}

func TestFacts(t *testing.T) {
	got, err := Describe(build(t, method(t, Options{K: 3}), "MKTAYiakqr*", "*", "MX-BU?ELF"))
	if want := (Facts{Protein, 2, 18, 3}); got != want || err != nil {
		t.Errorf("got %+v, %v; want %+v", got, err, want)
	}
	if _, err := Describe(held(make([]byte, 4096))); err == nil {
		t.Error("zeros pass for a vector")
	}
}

func TestBadOptions(t *testing.T) {
	for want, o := range map[string]Options{
		"for protein it must be from 3 to 14": {K: 15, Alphabet: Protein},
		"for DNA it must be from 3 to 27":     {K: 28},
		"k is 2":                              {K: 2},
		"not among the DNA residues":          {Groups: "IL", Alphabet: DNA},
		"'A' twice":                           {Groups: "AG,AT"},
		"at least two":                        {Groups: "ACGU", Alphabet: DNA},
		"between 0 and 1":                     {Resampling: Resampling{Jackknife: math.NaN()}},
		"either":                              {Resampling: Resampling{Jackknife: 0.5, Bootstrap: true}},
	} {
		if _, err := New(o); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%+v gives %v; want %q", o, err, want)
		}
	}
}

func TestBadSequences(t *testing.T) {
	for want, c := range map[string]struct {
		Options
		records []string
	}{
		"no protein k-mer of length 6": {Options{}, []string{"MKTAY", "MKTAXIAKQ"}},
		"no DNA k-mer of length 12":    {Options{}, []string{strings.Repeat("N", 99) + "ACGT"}},
		"it has only N":                {Options{}, []string{strings.Repeat("N", 99), "n?"}},
		"only N,":                      {Options{Compat: true}, []string{strings.Repeat("N", 99)}},
		"it has only X":                {Options{}, []string{strings.Repeat("X", 99) + "*"}},
		"it has only gaps":             {Options{}, []string{"---..---"}},
		"it holds DNA":                 {Options{Alphabet: Protein}, []string{strings.Repeat("ACGTTGCATR", 10)}},
		"no DNA k-mer of length 3":     {Options{K: 3, Metric: Jaccard}, nil},
		"all zero":                     {Options{}, []string{strings.Repeat("L", 1234)}},
		"for protein it must be":       {Options{K: 20}, []string{"MKTAYIAKQRMKTAYIAKQRLLL"}},
		"not among the DNA":            {Options{Groups: "IL"}, []string{"ACGTTGCATGCATGAC"}},
		"both protein and DNA":         {Options{}, []string{strings.Repeat("MKTAYIAKQR", 20), strings.Repeat("ACGTTGCATG", 60)}},
		"it holds protein":             {Options{Alphabet: DNA, K: 3}, []string{strings.Repeat("MKTACGFLEP", 20)}},
		"too few records":              {Options{Resampling: Resampling{Bootstrap: true}}, []string{"MKTAYIAKQR", "MKTAYIAKQR"}},
	} {
		if _, err := tryBuild(t, method(t, c.Options), c.records...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v; want %q", err, want)
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, os.ErrClosed }

func TestWriteErrorsAreReturned(t *testing.T) {
	for _, size := range []int{20, 100000} {
		records := &pieces{records: []string{randomResidues(rand.New(rand.NewPCG(1, 1)), aminoAcids, size)}, size: size}
		if err := method(t, Options{}).Build(t.Context(), fullDisk{}, records, Workspace{Memory: plenty}); !errors.Is(err, os.ErrClosed) {
			t.Errorf("%d residues: got %v", size, err)
		}
	}
}

func TestAlphabetsDoNotMix(t *testing.T) {
	m := method(t, Options{K: 4})
	vectors := []Storage{build(t, m, "MKTAYIAKQR"), build(t, m, "ACGTTGCATGCATGAC")}
	if err := m.Compare(t.Context(), Block{Vectors: vectors, Tiles: []placement.Tile{triangle(0, 2)}}); err == nil {
		t.Error("protein was compared with DNA")
	}
}

func TestTheSameOrganismIsAtZero(t *testing.T) {
	rng := rand.New(rand.NewPCG(2, 2))
	a, b := randomResidues(rng, bases, 20000), randomResidues(rng, bases, 700)
	for metric := Hao; metric <= Euclidean; metric++ {
		m := method(t, Options{K: 7, Metric: metric})
		d := distances(t, m, Block{Vectors: buildAll(t, m, [][]string{{a, b}, {strings.ToLower(b), reverseComplement(a)}})})[0][1]
		if math.Float64bits(d) != 0 || metric.Similarity(d) != 1 {
			t.Errorf("%v: distance %v, similarity %v", metric, d, metric.Similarity(d))
		}
	}
}

// Counts in the same proportions have different vectors but one direction.
func TestEuclideanNearZero(t *testing.T) {
	m, a := method(t, Options{K: 4, Metric: Euclidean}), randomResidues(rand.New(rand.NewPCG(3, 3)), aminoAcids, 50000)
	if d := distances(t, m, Block{Vectors: buildAll(t, m, [][]string{{a}, {a, a, a}})})[0][1]; d != 0 {
		t.Errorf("got %v", d)
	}
}

func TestGroupsHaveOneSpelling(t *testing.T) {
	if got := method(t, Options{Groups: "uc, ga"}).Options(DNA).Groups; got != "AG,CT" {
		t.Errorf("got %q", got)
	}
}

func TestResampling(t *testing.T) {
	rng := rand.New(rand.NewPCG(4, 4))
	var records, lower []string
	for range 200 {
		records = append(records, randomResidues(rng, aminoAcids, 30))
		lower = append(lower, strings.ToLower(records[len(records)-1])+"*")
	}
	// Every record has 21 k-mers of its own, so the metrics count the records drawn.
	whole := Options{K: 10, Metric: Jaccard}
	for _, c := range []struct {
		Resampling
		kept, within float64
	}{{Resampling{Jackknife: 0.8}, 0.8, 1e-12}, {Resampling{Bootstrap: true}, 1 - 1/math.E, 0.07}} {
		draw := func(seed uint64, replicate int, records []string) held {
			o := whole
			o.Resampling = Resampling{c.Bootstrap, c.Jackknife, seed, replicate}
			return build(t, method(t, o), records...)
		}
		all, first := build(t, method(t, whole), records...), draw(1, 1, records)
		if !bytes.Equal(draw(1, 0, records), all) || !bytes.Equal(draw(1, 1, lower), first) {
			t.Errorf("%+v: the same sequences give another vector", c.Resampling)
		}
		d := distances(t, method(t, whole), Block{Vectors: []Storage{all, first, draw(1, 2, records), draw(2, 1, records)}})
		for i := 1; i < len(d); i++ {
			if math.Abs(1-d[0][i]-c.kept) > c.within || slices.Contains(d[i][:i], 0) {
				t.Errorf("%+v: replicate %d is at %v", c.Resampling, i, d[i])
			}
		}
	}
}

func TestAGenomeInFewRecordsIsResampledInWindows(t *testing.T) {
	rng := rand.New(rand.NewPCG(5, 5))
	// The 1,000 k-mers of a window are all its own, so the metric counts the windows drawn.
	whole, genome := Options{K: 21, Metric: Jaccard}, []string{randomResidues(rng, bases, 150_020), randomResidues(rng, bases, 50_020)}
	for _, c := range []struct {
		Resampling
		kept, within float64
	}{{Resampling{Jackknife: 0.8, Replicate: 1}, 0.8, 1e-12}, {Resampling{Bootstrap: true, Replicate: 1}, 1 - 1/math.E, 0.07}} {
		o := whole
		o.Resampling = c.Resampling
		d := distances(t, method(t, whole), Block{Vectors: []Storage{build(t, method(t, whole), genome...), build(t, method(t, o), genome...)}})
		if math.Abs(1-d[0][1]-c.kept) > c.within {
			t.Errorf("%+v keeps %v of the k-mers", c.Resampling, 1-d[0][1])
		}
	}
	// Journals rest on these too.
	if got := windows([]stretch{{0, 25}, {26, 28}, {29, 41}}, 10, 3); !slices.Equal(got, []stretch{{0, 12}, {10, 22}, {20, 25}, {26, 28}, {29, 41}}) {
		t.Errorf("the windows are %v", got)
	}
}

// Journals hold replicates' distances, so a later release must draw the same records.
func TestDrawsNeverChange(t *testing.T) {
	for r, want := range map[Resampling][]int32{
		{Bootstrap: true, Seed: 1, Replicate: 1}: {2, 1, 0, 1, 1, 1, 1, 0, 3, 0},
		{Jackknife: 0.7, Seed: 1, Replicate: 1}:  {1, 1, 0, 0, 1, 1, 1, 0, 1, 1},
	} {
		if got := r.copies(10, xxh3.HashString128("MKTAYIAKQR\n")); !slices.Equal(got, want) {
			t.Errorf("%+v draws %v", r, got)
		}
	}
}

func TestBytesPerResidue(t *testing.T) {
	for _, path := range filesIn(t, testbed.ReferenceData(t, "bacteria")) {
		v := build(t, method(t, Options{}), readFASTA(t, path)...)
		facts, err := Describe(v)
		each := float64(v.Size()) / float64(facts.Letters)
		if t.Logf("%d residues, %.2f bytes each", facts.Letters, each); each > 8 || err != nil {
			t.Errorf("%s: %.2f bytes a residue, %v", path, each, err)
		}
	}
}
