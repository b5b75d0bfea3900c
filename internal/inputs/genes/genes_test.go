package genes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

func TestFindsKnownGenes(t *testing.T) {
	for _, code := range Codes() {
		for _, gc := range []int{30, 50, 70} {
			for _, count := range []int{40, 300} {
				t.Run(fmt.Sprintf("code%d/gc%d/genes%d", code, gc, count), func(t *testing.T) {
					dna, want := generate(uint64(code), count, gc, code)
					p, got := mustFind(t, code, dna)
					checkPlaces(t, got, code, dna)
					exact, stops, bases := 0, 0, 0
					for _, w := range want {
						bases += w.End - w.Start + 1
						if i := slices.IndexFunc(got, func(g protein) bool { return g.stop() == w.stop() }); i >= 0 {
							stops++
							if got[i] == w {
								exact++
							}
						}
					}
					if 100*stops < 95*max(count, len(got)) || 100*exact < 85*count {
						t.Errorf("found %d genes, %d with a true stop and %d exact", len(got), stops, exact)
					}
					share := float64(bases) / float64(len(dna))
					if p.Code != code || p.Count != len(got) || math.Abs(p.CodingShare-share) > 0.03 {
						t.Errorf("got %+v for %d genes and a share of %.3f", p, len(got), share)
					}
				})
			}
		}
	}
}

func TestDetectsCode(t *testing.T) {
	for _, code := range []int{4, 11} {
		for _, gc := range []int{25, 40, 55, 70} {
			for _, count := range []int{50, 400} {
				dna, _ := generate(2, count, gc, code)
				p, detected := mustFind(t, Detect, dna)
				if _, given := mustFind(t, code, dna); p.Code != code || !slices.Equal(detected, given) {
					t.Errorf("code %d, %d%% GC, %d genes: detected %d, or found other genes than when told", code, gc, count, p.Code)
				}
			}
		}
	}
}

func TestIgnoresOrderOrientationAndSpelling(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	dna, _ := generate(3, 1200, 55, 11) // more than is trained on
	for range 200 {
		copy(dna[random.IntN(len(dna)):], strings.Repeat("N", 1+random.IntN(20)))
	}
	contigs := slices.Concat(slices.Collect(slices.Chunk(dna[:200_000], 640)), slices.Collect(slices.Chunk(dna[200_000:], 70_001)))
	contigs = append(contigs, contigs[0], dna[:20], slices.Concat(dna[:3000], reverseComplement(dna[:3000])))
	_, want := mustFind(t, Detect, contigs...)
	checkPlaces(t, want, 11, contigs...)

	var calls sync.WaitGroup
	for _, size := range []int{7, 64, 1 << 20} {
		var changed, spelt [][]byte
		for _, i := range random.Perm(len(contigs)) {
			c := contigs[i]
			if random.IntN(2) == 0 {
				c = reverseComplement(c)
			}
			changed = append(changed, c)
			spelt = append(spelt, []byte(strings.NewReplacer("AC", "a-c", "GT", "gU..", "TT", "ut", "NN", "r?").Replace(string(c))))
		}
		calls.Go(func() {
			p, err := Find(t.Context(), &pieces{contigs: spelt, size: size}, Detect)
			if err != nil {
				t.Error(err)
				return
			}
			got := readAll(p)
			if !sameResidues(got, want) {
				t.Errorf("pieces of %d: the proteins differ", size)
			}
			checkPlaces(t, got, 11, changed...)
		})
	}
	calls.Wait()
}

func TestContigEndsAndUnknownBases(t *testing.T) {
	dna, genes := generate(4, 100, 50, 11)
	g := genes[slices.IndexFunc(genes[10:], func(g protein) bool { return !g.Reverse && len(g.residues) > 300 })+10]
	cut := g.Start - 1 + 3*150
	before, after := dna[:cut], dna[cut:]
	for name, c := range map[string]struct {
		contigs [][]byte
		want    []string
	}{
		"contig ends":     {[][]byte{dna[:cut+1], after[1:]}, []string{g.residues[:150], g.residues[151:]}},
		"one unknown":     {[][]byte{slices.Concat(before, []byte("Y"), after[1:])}, []string{g.residues[:150] + "X" + g.residues[151:]}},
		"gap in scaffold": {[][]byte{slices.Concat(before, bytes.Repeat([]byte("N"), 100), after)}, []string{g.residues[:150], g.residues[150:]}},
	} {
		_, got := mustFind(t, 11, c.contigs...)
		checkPlaces(t, got, 11, c.contigs...)
		for _, want := range c.want {
			if !slices.ContainsFunc(got, func(p protein) bool { return p.residues == want }) {
				t.Errorf("%s: did not find %s", name, want)
			}
		}
	}
}

func TestCodingShareIsLowWhereGenesAreFew(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 5))
	dna, _ := generate(5, 30, 40, 11)
	for range 300_000 {
		dna = append(dna, "AAACCGGTTT"[random.IntN(10)])
	}
	if p, _ := mustFind(t, Detect, dna); p.CodingShare > 0.25 {
		t.Errorf("the share is %.2f", p.CodingShare)
	}
}

type failing struct{ err error }

func (f failing) Next() ([]byte, bool, error) { return nil, false, f.err }

// cancelling cancels a context once its contigs have all been read.
type cancelling struct {
	Contigs
	cancel func()
}

func (c cancelling) Next() ([]byte, bool, error) {
	residues, more, err := c.Contigs.Next()
	if err != nil {
		c.cancel()
	}
	return residues, more, err
}

func TestErrors(t *testing.T) {
	for _, text := range []string{"", "N", "-", "TTAATTAATTAA", "MKLEFIPQ"} {
		for _, copies := range []int{1, 600} {
			if _, err := Find(t.Context(), contigsOf(bytes.Repeat([]byte(text), copies)), Detect); !errors.Is(err, ErrNoGenes) {
				t.Errorf("%d of %q: got %v", copies, text, err)
			}
		}
	}
	if _, err := Find(t.Context(), contigsOf(), 2); err == nil || !strings.Contains(err.Error(), "1 4 11") {
		t.Errorf("code 2: got %v", err)
	}
	broken := errors.New("broken")
	if _, err := Find(t.Context(), failing{broken}, Detect); err != broken {
		t.Errorf("failed read: got %v", err)
	}
	dna, _ := generate(6, 10, 50, 11)
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := Find(ctx, cancelling{contigsOf(dna), cancel}, Detect); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled: got %v", err)
	}
}

func liveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestStaysWithinMemory(t *testing.T) {
	const bases = 4 << 20
	dna, genes := generate(7, 500, 50, 11)
	repeat := func(unit []byte) []byte { return bytes.Repeat(unit, bases/len(unit)) }
	inGene := dna[genes[0].Start+30:]
	for name, contigs := range map[string][][]byte{
		"ordinary":          {repeat(dna)},
		"no stops":          {repeat([]byte("GCCGAAGCTG"))},
		"only starts":       {repeat([]byte("ATG"))},
		"short genes":       {repeat([]byte("AAGGAGGCTTAATT" + strings.Repeat("ATGGAAAAAGCT", 9) + "TAA"))},
		"short contigs":     slices.Collect(slices.Chunk(repeat(inGene[:129]), 129)),
		"shortest contigs":  slices.Collect(slices.Chunk(repeat(inGene[:shortestContig]), shortestContig)),
		"a million contigs": slices.Collect(slices.Chunk(repeat(dna), 4)),
	} {
		runtime.GC() // the pool empties over two collections
		before := liveBytes()
		f := new(finder)
		if err := f.find(t.Context(), contigsOf(contigs...), Detect); err != nil && !errors.Is(err, ErrNoGenes) {
			t.Fatal(err)
		}
		used := liveBytes() - before
		t.Logf("%s: %.2f bytes a base", name, float64(used)/bases)
		if used > Memory(bases) {
			t.Errorf("%s: holds %d bytes, over %d", name, used, Memory(bases))
		}
		runtime.KeepAlive(f)
		runtime.KeepAlive(contigs)
	}
}

func TestLog2(t *testing.T) {
	for n := int64(1); n < 1<<61; n += n/3 + 1 {
		if got, want := float64(log2(n)), bit*math.Log2(float64(n)); math.Abs(got-want) > 1.01 {
			t.Errorf("log2(%d) = %v, want %v", n, got, want)
		}
	}
}

func FuzzFind(f *testing.F) {
	dna, _ := generate(8, 3, 50, 11)
	f.Add(dna, uint16(500), uint8(0))
	f.Add(slices.Concat(dna[:400], []byte("NNNNNNNNNNNNACNNN"), dna[400:]), uint16(128), uint8(2))
	f.Add(bytes.Repeat([]byte("ATG"), 200), uint16(90), uint8(3))
	f.Fuzz(func(t *testing.T, text []byte, cut uint16, choice uint8) {
		dna := bytes.Clone(text)
		for i, letter := range dna {
			if !strings.Contains("ACGTN", string(rune(letter))) {
				dna[i] = "ACGT"[letter&3]
			}
		}
		codes := append(Codes(), Detect)
		code, at := codes[int(choice)%len(codes)], min(int(cut), len(dna))
		find := func(contigs ...[]byte) ([]protein, int) {
			p, err := Find(t.Context(), contigsOf(contigs...), code)
			if errors.Is(err, ErrNoGenes) {
				return nil, code
			} else if err != nil {
				t.Fatal(err)
			}
			if p.CodingShare <= 0 || p.CodingShare > 1 {
				t.Errorf("the share is %v", p.CodingShare)
			}
			return readAll(p), p.Code
		}
		find(text)
		found, used := find(dna[:at], dna[at:])
		checkPlaces(t, found, used, dna[:at], dna[at:])
		if other, _ := find(reverseComplement(dna[at:]), dna[:at]); !sameResidues(found, other) {
			t.Error("the proteins depend on the order or orientation of the contigs")
		}
	})
}
