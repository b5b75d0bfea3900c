package cv

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"

	"allpairs/cvtree"
	"allpairs/internal/engine"
	"allpairs/internal/engine/blob"
	"allpairs/internal/test/testbed"
	"allpairs/io/input"
	"allpairs/placement"
	"allpairs/spmd"
)

func TestPrepareNeedsNoScratchWithItsMemory(t *testing.T) {
	genome, proteome := filepath.Join(testbed.Genomes(t, 2, 1_000_000), "s1.fna"), filepath.Join(testbed.Proteomes(t, 2, 1_000_000), "s1.faa")
	for _, c := range []struct {
		path, kind string
		o          cvtree.Options
	}{
		{genome, "DNA", cvtree.Options{K: 7}},
		{genome, "DNA", cvtree.Options{K: 15}},
		{genome, "DNA", cvtree.Options{K: 8, Sample: 16}},
		{genome, "DNA", cvtree.Options{K: 15, Sample: 3}},
		{proteome, "protein", cvtree.Options{K: 3}},
		{proteome, "protein", cvtree.Options{Resampling: cvtree.Resampling{Bootstrap: true, Replicate: 1}}},
	} {
		k, err := New(Options{Options: c.o})
		info, statErr := os.Stat(c.path)
		if err != nil || statErr != nil {
			t.Fatal(err, statErr)
		}
		hints, vector := k.Hints(), new(bytes.Buffer)
		in := spmd.Input{Path: c.path, Scratch: "/no/such/folder", Memory: hints.PrepareMemory(input.File{Path: c.path, Size: info.Size()})}
		if err := k.Prepare(t.Context(), &in, vector); err != nil || float64(vector.Len()) > hints.LargestItem(c.kind) {
			t.Errorf("%+v: the vector has %d bytes, of at most %.0f; error %v", c.o, vector.Len(), hints.LargestItem(c.kind), err)
		}
	}
}

func TestHintsShrinkWithTheSample(t *testing.T) {
	genome := input.File{Path: filepath.Join(testbed.Genomes(t, 2, 200_000), "s1.fna"), Size: 200_000}
	measure := func(sample int) (h engine.Hints, bytesByHint float64) {
		k, err := New(Options{Options: cvtree.Options{K: 15, Sample: sample}})
		if err != nil {
			t.Fatal(err)
		}
		var vector bytes.Buffer
		if err := k.Prepare(t.Context(), &spmd.Input{Path: genome.Path, Memory: 1 << 30}, &vector); err != nil {
			t.Fatal(err)
		}
		return k.Hints(), float64(vector.Len()) / k.Hints().Expansion
	}
	exact, want := measure(1)
	sampled, got := measure(16)
	if got < 0.9*want || got > 1.1*want {
		t.Errorf("a sampled vector is %.2f times as large, for its hint, as an exact one", got/want)
	}
	if 16*sampled.LargestItem("DNA") != exact.LargestItem("DNA") || sampled.PrepareMemory(genome) >= exact.PrepareMemory(genome) {
		t.Errorf("sampling has a largest vector of %g bytes, and takes %d to prepare", sampled.LargestItem("DNA"), sampled.PrepareMemory(genome))
	}
}

// Small vectors make one part for each subblock.
func TestCompareTakesAllVectorsAtOnceWithItsMemory(t *testing.T) {
	k, err := New(Options{Options: cvtree.Options{}})
	if err != nil {
		t.Fatal(err)
	}
	arena := blob.NewArena(t.TempDir(), 8<<20)
	defer arena.Close()
	w := arena.NewWriter()
	if err := k.Prepare(t.Context(), &spmd.Input{Path: filepath.Join(testbed.Proteomes(t, 2, 300), "s1.faa"), Memory: 1 << 20}, w); err != nil {
		t.Fatal(err)
	}
	vector, _ := w.Finish()
	parts := func(n int, memory int64) (parts int) {
		all := placement.Span{Hi: n}
		b := &engine.Block{Memory: memory, Threads: 1, Tiles: []*engine.Tile{{Tile: placement.Tile{Rows: all, Cols: all, Triangle: true}}}}
		b.Split = func(n int, _ func(int, int) error) error { parts = n; return nil }
		for range n {
			b.Items = append(b.Items, engine.Item{Blob: vector})
		}
		if err := engine.Adapt(k).Compare(t.Context(), b); err != nil {
			t.Fatal(err)
		}
		return parts
	}
	for _, n := range []int{129, 256, 257, 700, 1024} {
		if enough, less := parts(n, compareMemory(n)), parts(n, compareMemory(n)-1); enough != 1 || less == 1 {
			t.Errorf("%d vectors make %d subblocks, and %d with a byte less", n, enough, less)
		}
	}
}
