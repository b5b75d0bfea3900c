package spmd_test

import (
	"context"
	"math/rand/v2"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"allpairs/internal/result/record"
	"allpairs/spmd"
)

func randomLayout(random *rand.Rand, o spmd.Options) spmd.Options {
	o.Ranks, o.Threads, o.SeparateHosts = 1+random.IntN(8), 1+random.IntN(3), random.IntN(3) > 0
	o.Exchange = []string{"auto", "on", "off"}[random.IntN(3)]
	o.Placement = []string{"", "", "", "greedy", "everywhere", "hadoop:1"}[random.IntN(6)]
	o.NoReport = true
	return o
}

func TestEveryLayoutComparesEachPairOnce(t *testing.T) {
	all := numbered(t, 30)
	random := rand.New(rand.NewPCG(1, 2))
	for range 60 {
		k := &toy{ordered: random.IntN(3) == 0}
		n := 2 + random.IntN(29)
		o := randomLayout(random, spmd.Options{Inputs: all[:n], Output: t.TempDir()})
		pairs := n * (n - 1) / 2
		if random.IntN(3) == 0 {
			o.Against = all[random.IntN(29):]
			pairs = n * len(o.Against)
		} else if k.ordered {
			pairs *= 2
		}
		run := succeed(t, o, k)
		calls := len(k.compared)
		if o.Against == nil {
			calls = k.calls(t)
		}
		if calls != pairs || run.PairsComputed != int64(pairs) || run.PairsReused != 0 {
			t.Fatalf("%+v: %d calls, %d computed, %d reused; want %d pairs", o, calls, run.PairsComputed, run.PairsReused, pairs)
		}
	}
}

func TestWhoReadsWhat(t *testing.T) {
	const files, size = 40, 4
	inputs := numbered(t, files)
	total := func(run *record.Run, of func(record.Rank) int64) (sum int64) {
		for _, r := range run.Ranks {
			sum += of(r)
		}
		return sum
	}
	bytesRead := func(r record.Rank) int64 { return r.BytesRead }
	job := func(change func(*spmd.Options)) *record.Run {
		o := spmd.Options{Inputs: inputs, Output: t.TempDir(), Ranks: 8, SeparateHosts: true}
		change(&o)
		return succeed(t, o, new(toy))
	}

	if run := job(func(o *spmd.Options) { o.Exchange = "on" }); total(run, bytesRead) != files*size || !run.Exchange {
		t.Errorf("with exchange, %d bytes were read", total(run, bytesRead))
	}
	if run := job(func(o *spmd.Options) { o.Exchange, o.SeparateHosts = "off", false }); total(run, bytesRead) != files*size {
		t.Errorf("the ranks of one host read %d bytes", total(run, bytesRead))
	}
	for _, r := range job(func(o *spmd.Options) { o.Exchange = "off" }).Ranks {
		if r.BytesRead != int64(r.Files*size) || r.Files > files/2 || r.BytesReceived != 0 || r.Pairs > (files*(files-1)/2+7)/8 {
			t.Errorf("without exchange, a rank did %+v", r)
		}
	}
	if run := job(func(o *spmd.Options) { o.Placement = "everywhere" }); total(run, bytesRead) != 8*files*size {
		t.Errorf("all files on all nodes took %d bytes", total(run, bytesRead))
	}
	if run := job(func(o *spmd.Options) { o.Replicas = 6 }); total(run, bytesRead) < 6*files*size {
		t.Errorf("six replicas took %d bytes", total(run, bytesRead))
	}
	run := job(func(o *spmd.Options) { o.Placement = "hadoop:2" })
	fetched := total(run, func(r record.Rank) int64 { return r.BytesFetched })
	if fetched == 0 || total(run, bytesRead)-fetched != 2*files*size {
		t.Errorf("hadoop:2 read %d bytes and fetched %d of them", total(run, bytesRead), fetched)
	}
}

func TestItemsLargerThanMemoryAndThanARound(t *testing.T) {
	scratch := t.TempDir()
	o := spmd.Options{Inputs: numbered(t, 8), Output: t.TempDir(), Ranks: 3, SeparateHosts: true, Exchange: "on", Memory: 65 << 20, Scratch: scratch}
	succeed(t, o, &toy{padding: 7 << 20})
	if left, _ := os.ReadDir(scratch); len(left) > 0 {
		t.Errorf("scratch still holds %v", left)
	}
}

func TestComparingOverlapsPreparing(t *testing.T) {
	inputs, compared := numbered(t, 12), make(chan struct{})
	firstPair := sync.OnceFunc(func() { close(compared) })
	k := &toy{onPair: func(int, int) error { firstPair(); return nil }}
	k.beforeReading = func(path string) {
		if path != inputs[len(inputs)-1] {
			return
		}
		select {
		case <-compared:
		case <-time.After(2 * time.Minute):
			t.Error("no pair was compared while the last file was awaited")
		}
	}
	succeed(t, spmd.Options{Inputs: inputs, Output: t.TempDir(), Threads: 2}, k)
}

func TestBadFiles(t *testing.T) {
	good := numbered(t, 6)
	dir := filepath.Dir(good[0])
	inputs := []string{put(t, dir+"/words", "words"), good[0], good[1], good[2], dir + "/missing", good[3], put(t, dir+"/blank", " "), good[4], good[5]}
	for _, ranks := range []int{1, 4} {
		o := spmd.Options{Inputs: inputs, Output: t.TempDir(), Ranks: ranks, SeparateHosts: true, Exchange: "off"}
		fail(t, t.Context(), o, new(toy), 2, "/words: holds no number", "/blank: holds no number", "/missing: ", "--skip-bad")
		if exists(o.Output, "matrix.tsv") || exists(o.Output, "run.json") {
			t.Error("a refused job left results")
		}
		o.SkipBad = true
		for _, computed := range []int64{15, 0} {
			if run := succeed(t, o, new(toy), good...); len(run.Skipped) != 3 || run.PairsComputed != computed {
				t.Errorf("skipped %v and computed %d pairs", run.Skipped, run.PairsComputed)
			}
		}
		o.Inputs = inputs[:2]
		fail(t, t.Context(), o, new(toy), 2, "/words: holds no number", "two files or more")
	}
}

type broken struct {
	toy
	compare func(*spmd.Block) error
}

func (k *broken) Compare(_ context.Context, b *spmd.Block) error { return k.compare(b) }

func TestABrokenKernelEndsTheJob(t *testing.T) {
	for words, compare := range map[string]func(*spmd.Block) error{
		"neither set nor failed": func(*spmd.Block) error { return nil },
		"file already closed":    func(*spmd.Block) error { return os.ErrClosed },
		"is not in the tile":     func(b *spmd.Block) error { b.Tiles[0].Set(-1, 0, 0); return nil },
	} {
		o := spmd.Options{Inputs: numbered(t, 5), Output: t.TempDir(), Ranks: 3}
		fail(t, t.Context(), o, &broken{compare: compare}, 1, words)
		if exists(o.Output, "matrix.tsv") {
			t.Errorf("%s: there is a matrix", words)
		}
	}
}

func TestTooLittleMemoryIsRefused(t *testing.T) {
	k := new(toy)
	fail(t, t.Context(), spmd.Options{Inputs: numbered(t, 3), Output: t.TempDir(), Memory: 1 << 20}, k, 2, "at least 60 MiB")
	if k.prepared != nil {
		t.Error("work was started")
	}
}
