package e2e

import (
	"context"
	"io"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"allpairs/cvtree"
	"allpairs/internal/kernel/cv"
	"allpairs/internal/kernel/vector"
	"allpairs/internal/sys/isa"
	"allpairs/internal/test/testbed"
	"allpairs/spmd"
)

// A holdUp keeps a kernel's first block waiting until the other ranks have compared all its other pairs.
type holdUp struct {
	t     *testing.T
	pairs int64
	seen  atomic.Int64
}

func blockPairs(b *spmd.Block) (n int64) {
	for _, tile := range b.Tiles {
		for range tile.Pairs() {
			n++
		}
	}
	return n
}

func (h *holdUp) wait(b *spmd.Block) {
	n := blockPairs(b)
	if seen := h.seen.Add(n); seen == n {
		testbed.Await(h.t, "the other pairs", func() bool { return h.seen.Load() >= h.pairs })
	} else if seen > h.pairs {
		h.t.Errorf("%d of %d pairs were compared", seen, h.pairs)
	}
}

type heldCVTree struct {
	*cv.Kernel
	*holdUp
}

func (k heldCVTree) Compare(ctx context.Context, b *spmd.Block) error {
	k.wait(b)
	return k.Kernel.Compare(ctx, b)
}

func (k heldCVTree) Replicates() (held []spmd.Kernel) {
	for _, r := range k.Kernel.Replicates() {
		held = append(held, heldCVTree{r.(*cv.Kernel), &holdUp{t: k.t, pairs: k.pairs}})
	}
	return held
}

type heldVectors struct {
	*vector.Kernel
	*holdUp
}

func (k heldVectors) Compare(ctx context.Context, b *spmd.Block) error {
	k.wait(b)
	return k.Kernel.Compare(ctx, b)
}

func newCVTree(t *testing.T, k, replicates int) *cv.Kernel {
	o := cv.Options{Options: cvtree.Options{K: k}, Replicates: replicates}
	o.Resampling.Bootstrap = replicates > 0
	kernel, err := cv.New(o)
	if err != nil {
		t.Fatal(err)
	}
	return kernel
}

// checkStealing runs a job on one rank, and then with stealing on four. It wants the same outputs, and some moves in each folder.
func checkStealing(t *testing.T, o spmd.Options, plain, held []spmd.Kernel, outputs ...string) {
	t.Helper()
	o.Log, o.NoReport, o.Threads = io.Discard, true, 1
	alone := o
	alone.Output, alone.Exchange = t.TempDir(), ""
	if o.Schedule, o.Ranks = "steal", 4; o.Output == "" {
		o.Output = t.TempDir()
	}
	for _, err := range []error{spmd.Run(t.Context(), alone, plain...), spmd.Run(t.Context(), o, held...)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	for _, name := range outputs {
		if run := readRecord(t, o.Output, filepath.Dir(name)); readText(t, o.Output, name) != readText(t, alone.Output, name) || run.Moves == nil {
			t.Errorf("%s differs, or nothing moved: %+v", name, run.Balance)
		}
	}
}

func TestEveryKindOfJobGivesTheSameBytesWithStealing(t *testing.T) {
	const files, pairs = 10, 45
	proteomes := filesIn(t, testbed.Proteomes(t, files, 2000))
	withBad := slices.Insert(slices.Clone(proteomes), files-1, writeText(t, filepath.Join(t.TempDir(), "bad.faa"), "no header\n"))
	begun := runInto(t, t.TempDir(), proteomes[1], proteomes[4], proteomes[5], proteomes[8], "-k", "5")
	t.Setenv("ALLPAIRS_CHECKPOINT", "1ns") // so that a block has one pair

	for name, c := range map[string]struct {
		options    spmd.Options
		ks         []int
		replicates int
		pairs      int64
		outputs    []string
	}{
		"one host, with a bad file": {spmd.Options{Inputs: withBad, SkipBad: true}, []int{5}, 0, pairs, []string{"matrix.tsv"}},
		"resumed":                   {spmd.Options{Inputs: proteomes, Output: begun, SeparateHosts: true}, []int{5}, 0, pairs - 6, []string{"matrix.tsv"}},
		"against, exchange off":     {spmd.Options{Inputs: proteomes[:4], Against: proteomes[4:], SeparateHosts: true, Exchange: "off"}, []int{5}, 0, 24, []string{"matrix.tsv"}},
		"sparse":                    {spmd.Options{Inputs: proteomes, Nearest: 2, SeparateHosts: true}, []int{5}, 0, pairs, []string{"pairs.tsv"}},
		"several k, exchange on":    {spmd.Options{Inputs: proteomes, SeparateHosts: true, Exchange: "on"}, []int{4, 5}, 0, pairs, []string{"k4/matrix.tsv", "k5/matrix.tsv"}},
		"bootstrap, exchange off":   {spmd.Options{Inputs: proteomes, SeparateHosts: true, Exchange: "off"}, []int{5}, 1, pairs, []string{"tree.nwk", "replicates.nwk"}},
	} {
		t.Run(name, func(t *testing.T) {
			var plain, held []spmd.Kernel
			for _, k := range c.ks {
				plain, held = append(plain, newCVTree(t, k, c.replicates)), append(held, heldCVTree{newCVTree(t, k, c.replicates), &holdUp{t: t, pairs: c.pairs}})
			}
			checkStealing(t, c.options, plain, held, c.outputs...)
		})
	}
	t.Run("vectors", func(t *testing.T) {
		k := vector.New(vector.Covariance, isa.Portable)
		checkStealing(t, spmd.Options{Inputs: randomVectors(t, files, 50), SeparateHosts: true}, []spmd.Kernel{k}, []spmd.Kernel{heldVectors{k, &holdUp{t: t, pairs: pairs}}}, "matrix.tsv")
	})
}

// An endlessCVTree's first large block makes progress, but would take hours.
type endlessCVTree struct {
	*cv.Kernel
	begun *atomic.Bool
}

func (k endlessCVTree) Compare(ctx context.Context, b *spmd.Block) error {
	if blockPairs(b) < 20 || k.begun.Swap(true) {
		return k.Kernel.Compare(ctx, b)
	}
	return b.Split(1_000_000, func(int, int) error { time.Sleep(10 * time.Millisecond); return nil })
}

func TestASlowRankAbandonsItsLargeBlock(t *testing.T) {
	k, begun := newCVTree(t, 5, 0), new(atomic.Bool)
	o := spmd.Options{Inputs: filesIn(t, testbed.Proteomes(t, 56, 500)), Output: t.TempDir(), Ranks: 4, Threads: 1, Schedule: "steal", SeparateHosts: true, Log: io.Discard}
	if err := spmd.Run(t.Context(), o, endlessCVTree{k, begun}); err != nil || !begun.Load() {
		t.Fatalf("no block was large, or: %v", err)
	}
	want := readText(t, runInto(t, t.TempDir(), append(o.Inputs, "-k", "5")...), "matrix.tsv")
	if got := readText(t, o.Output, "matrix.tsv"); got != want || savedPairs(t, o.Output) != 56*55/2 {
		t.Errorf("the matrix differs, or the journals have %d pairs", savedPairs(t, o.Output))
	}
}
