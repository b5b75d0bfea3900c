package spmd_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"allpairs/internal/engine"
	"allpairs/internal/result/record"
	"allpairs/io/journal"
	"allpairs/io/matrix"
	"allpairs/spmd"
)

// tied is a toy whose values are few, so that many tie, and sometimes missing.
type tied struct {
	toy
	levels   uint64
	tileSize int
	plain    bool // the values are not said to be distances
	bad      int  // a file with this number cannot be prepared
}

func (k *tied) Spec() spmd.Spec {
	return spmd.Spec{Name: "tied", Ordered: k.ordered, Distance: !k.plain}
}

func (k *tied) Hints() engine.Hints {
	h := engine.Hints{TileSize: k.tileSize, Expansion: 1, Speed: 1e9}
	if !k.plain {
		h.Similarity = roundedSimilarity
	}
	return h
}

// roundedSimilarity ties distances that differ.
func roundedSimilarity(distance float64) float64 { return -math.Floor(distance / 2) }

func (k *tied) value(a, b int) float64 {
	if !k.ordered {
		a, b = min(a, b), max(a, b)
	}
	random := rand.New(rand.NewPCG(uint64(a), uint64(b)))
	if special := random.IntN(24); special < 3 {
		return []float64{math.NaN(), math.NaN(), math.Inf(1)}[special]
	}
	return float64(random.Uint64N(k.levels))
}

func (k *tied) Prepare(ctx context.Context, in *spmd.Input, w io.Writer) error {
	if k.bad != 0 && numberIn(in.Path) == k.bad {
		return errors.New("has gone bad")
	}
	return k.toy.Prepare(ctx, in, w)
}

func (k *tied) Compare(ctx context.Context, b *spmd.Block) error {
	number := func(i int) int {
		first, _ := b.Items[i].Slice(0, 1, new([]byte))
		return int(first[0])
	}
	for _, tile := range b.Tiles {
		for row, col := range tile.Pairs() {
			if a, b := number(row), number(col); k.onPair == nil || k.onPair(a, b) == nil {
				tile.Set(row, col, k.value(a, b))
			} else {
				tile.Fail(row, col, errors.New("no luck"))
			}
		}
	}
	return context.Cause(ctx)
}

func numberIn(path string) int {
	text, _ := os.ReadFile(path)
	n, _ := strconv.Atoi(strings.TrimSpace(string(text)))
	return n
}

// pairs is the list that export makes of the job's full matrix.
func (k *tied) pairs(t *testing.T, o spmd.Options) string {
	only := &matrix.Closest{Limit: math.Inf(1), Count: o.Nearest}
	switch {
	case o.MaxDistance != nil:
		only.Limit = *o.MaxDistance
	case o.MinSimilarity != nil:
		only.Similar, only.Limit = true, *o.MinSimilarity
	case o.Similarity:
		only.Similar, only.Limit = true, math.Inf(-1)
	case o.Nearest == 0:
		only = nil
	}
	good := func(paths []string) (labels []string, numbers []int) {
		for _, path := range paths {
			if n := numberIn(path); n != k.bad {
				labels, numbers = append(labels, filepath.Base(path)), append(numbers, n)
			}
		}
		return labels, numbers
	}
	l := matrix.Layout{Symmetric: !k.ordered && o.Against == nil, KeepTiny: true}
	var rows, cols []int
	l.Rows, rows = good(o.Inputs)
	if l.Cols, cols = good(o.Against); cols == nil {
		cols = rows
	}
	var text strings.Builder
	sink, err := matrix.Output{Format: matrix.Pairs, Only: only}.Stream(&text, l)
	if err != nil {
		t.Fatal(err)
	}
	for _, a := range rows {
		var values []float64
		for _, b := range cols {
			v := k.value(a, b)
			if only != nil && only.Similar && !k.plain {
				v = roundedSimilarity(v)
			}
			values = append(values, v)
		}
		sink.WriteRows(values)
	}
	if err := sink.Commit(); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

// listed runs a job that must give export's list.
func listed(t *testing.T, o spmd.Options, k *tied) *record.Run {
	t.Helper()
	o.Log, o.Format, o.NoReport, o.NoTree = io.Discard, "pairs", true, true
	if err := spmd.Run(t.Context(), o, k); err != nil {
		t.Fatalf("%+v: %v", o, err)
	}
	got := read(t, o.Output, "pairs.tsv")
	if want := k.pairs(t, o); got != want {
		t.Fatalf("%+v: got\n%swant\n%s", o, got, want)
	}
	run, err := record.Read(o.Output)
	if err != nil {
		t.Fatal(err)
	}
	if run.Sparse != nil && run.Sparse.Lines != int64(strings.Count(got, "\n")) {
		t.Fatalf("run.json says %d lines of\n%s", run.Sparse.Lines, got)
	}
	return run
}

// A history is a folder whose job changes at random.
type history struct {
	*rand.Rand
	t     *testing.T
	k     *tied
	o     spmd.Options
	dir   string
	files []string
	made  int
	split int // how many files are queries, if not 0
}

func (h *history) write(path string) string {
	// Files may be equal, and a file's size changes with its contents.
	n := 1 + h.IntN(60)
	return put(h.t, path, fmt.Sprintf("%*d\n", n+2, n))
}

func (h *history) add() {
	h.made++
	h.files = slices.Insert(h.files, h.IntN(len(h.files)+1), h.write(filepath.Join(h.dir, fmt.Sprint("f", h.made))))
}

func (h *history) chooseRule() {
	o, limit := &h.o, float64(h.Uint64N(h.k.levels))
	o.Nearest, o.MaxDistance, o.MinSimilarity, o.Similarity = h.IntN(5), nil, nil, false
	switch limited, similar := o.Nearest == 0 || h.IntN(3) == 0, h.IntN(3) == 0; {
	case h.k.plain:
		o.MinSimilarity = &limit
	case limited && similar:
		o.MinSimilarity = new(roundedSimilarity(limit))
	case limited:
		o.MaxDistance = &limit
	default:
		o.Similarity = similar
	}
}

func (h *history) change() {
	switch at := h.IntN(len(h.files)); h.IntN(8) {
	case 0:
		h.add()
	case 1, 2:
		if len(h.files) > 8 {
			h.files = slices.Delete(h.files, at, at+1)
		}
	case 3:
		h.write(h.files[at])
	case 4:
		h.Shuffle(len(h.files), func(i, j int) { h.files[i], h.files[j] = h.files[j], h.files[i] })
	case 5, 6:
		h.chooseRule()
	case 7:
		h.split = h.IntN(2) * (2 + h.IntN(4))
	}
	h.o.Inputs, h.o.Against, h.o.Ranks = h.files, nil, 1+h.IntN(3)
	if h.split > 0 {
		h.o.Inputs, h.o.Against = h.files[:h.split], h.files[h.split:]
	}
}

// stop interrupts the job, and may tear the end of a journal as a kill would.
func (h *history) stop() {
	before, _ := journal.List(h.o.Output)
	ctx, cancel := context.WithCancel(h.t.Context())
	defer cancel()
	var left atomic.Int64
	left.Store(h.Int64N(60))
	h.k.onPair = func(int, int) error {
		if left.Add(-1) < 0 {
			cancel()
		}
		return nil
	}
	h.o.Log, h.o.NoReport = io.Discard, true
	err := spmd.Run(ctx, h.o, h.k)
	h.k.onPair = nil
	after, _ := journal.List(h.o.Output)
	if which, share := h.Int(), h.Float64(); err != nil && len(after) > len(before) {
		path := after[len(before)+which%(len(after)-len(before))]
		os.Truncate(path, int64(float64(len(read(h.t, path)))*min(1, 2*share)))
	}
}

func TestSparseResultsAreThoseOfTheFullMatrixAfterAnyHistory(t *testing.T) {
	t.Setenv("ALLPAIRS_CHECKPOINT", "10ms")
	for seed := range uint64(13) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			h := &history{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, dir: t.TempDir(), o: spmd.Options{Output: t.TempDir(), Threads: 1}}
			h.k = &tied{levels: []uint64{2, 6, 1000}[seed%3], tileSize: []int{0, 1, 3, 5}[h.IntN(4)], plain: seed%5 == 4}
			h.k.ordered = seed%4 == 3
			for range 14 {
				h.add()
			}
			h.chooseRule()
			for range 12 {
				h.change()
				if h.IntN(4) == 0 {
					h.stop()
					h.change()
				}
				listed(t, h.o, h.k)
			}
			if run := listed(t, h.o, h.k); run.PairsComputed != 0 {
				t.Errorf("the same job again computed %d pairs", run.PairsComputed)
			}
		})
	}
}

func TestASparseJobComputesOnlyWhatMayMatter(t *testing.T) {
	const n, all = 40, 40 * 39 / 2
	files, k := numbered(t, n+1), &tied{levels: 1000}
	o := spmd.Options{Inputs: files[:n], Output: t.TempDir(), Ranks: 2, Nearest: 4, MaxDistance: new(300.0)}
	computes := func(what string, least, most int64) {
		t.Helper()
		if got := listed(t, o, k).PairsComputed; got < least || got > most {
			t.Errorf("%s: %d pairs computed, want %d to %d", what, got, least, most)
		}
	}
	computes("a new job", all, all)
	o.Ranks, o.Nearest = 1, 2
	computes("fewer neighbours", 0, 0)
	o.Nearest, o.MaxDistance = 4, new(50.0)
	computes("a stricter limit", 0, 0)
	o.Inputs, o.MaxDistance = files[1:n], new(300.0)
	computes("one file less", 0, 0)
	o.Inputs = files
	computes("one file more", n, n)
	o.Inputs = files[10:]
	computes("ten files less", 1, 30*29/2/2)
	o.Inputs, o.Nearest, o.MaxDistance = files, 0, nil
	computes("the full matrix", all/2, all+n)
	o.Nearest, o.Ranks = 30, 3
	computes("a list from the full matrix", 0, 0)
}

func TestASkippedFileLeavesNoGapInTheLists(t *testing.T) {
	files, k := numbered(t, 25), &tied{levels: 1000}
	o := spmd.Options{Inputs: files[:24], Output: t.TempDir(), Nearest: 1, SkipBad: true}

	// A file that has results is found bad only after the plan. Half are the same file, and fill some lists.
	for _, path := range files[:12] {
		put(t, path, "  1\n")
	}
	listed(t, o, k)
	o.Inputs, o.Ranks, k.bad = files, 2, 1
	if run := listed(t, o, k); len(run.Skipped) != 12 || run.PairsComputed <= 12 {
		t.Errorf("%d files skipped, and %d pairs computed", len(run.Skipped), run.PairsComputed)
	}
	o.Inputs = files[12:]
	if run := listed(t, o, k); run.PairsComputed != 0 {
		t.Errorf("without the bad files, %d pairs were computed again", run.PairsComputed)
	}
}

func TestFailedPairsLeaveNoListThatLooksWhole(t *testing.T) {
	files, k := numbered(t, 9), &tied{levels: 1000}
	o := spmd.Options{Inputs: files[:8], Output: t.TempDir(), Ranks: 2, Nearest: 2, NoReport: true}
	listed(t, o, k)
	o.Inputs, k.onPair = files, func(a, b int) error {
		if a+b == 17 {
			return errors.New("no luck")
		}
		return nil
	}
	fail(t, t.Context(), o, k, 1, "1 of the pairs failed")
	if exists(o.Output, "pairs.tsv") || !exists(o.Output, "pairs.partial.tsv") || !exists(o.Output, "failures.tsv") {
		t.Error("the folder should have only a partial list, and the failures")
	}
	k.onPair = nil
	if run := listed(t, o, k); run.PairsComputed != 1 || exists(o.Output, "pairs.partial.tsv") {
		t.Errorf("the retry computed %d pairs, or left the partial list", run.PairsComputed)
	}
}

func TestASparseJobReplacesNothingThatCannotBeMadeAgain(t *testing.T) {
	files, k := numbered(t, 8), &tied{levels: 1000}
	full := spmd.Options{Inputs: files, Output: t.TempDir(), NoReport: true}
	two, three := full, full
	two.Nearest, three.Nearest = 2, 3
	deleteJournals := func() { os.RemoveAll(filepath.Join(full.Output, "journal")) }

	if err := spmd.Run(t.Context(), spmd.Options{Inputs: files, Output: full.Output, NoReport: true, Log: io.Discard}, k); err != nil {
		t.Fatal(err)
	}
	if listed(t, three, k); exists(full.Output, "matrix.tsv") {
		t.Error("a stale matrix is left beside the list")
	}
	deleteJournals()
	fail(t, t.Context(), two, k, 2, "holds a finished list of pairs")
	listed(t, three, k)
	deleteJournals()
	listed(t, full, k)
	deleteJournals()
	fail(t, t.Context(), three, k, 2, "holds a finished matrix")
}

func TestSparseOptionsThatConflictAreRefused(t *testing.T) {
	one := new(1.0)
	for want, c := range map[string]struct {
		o spmd.Options
		k spmd.Kernel
	}{
		"not both":                  {spmd.Options{MaxDistance: one, MinSimilarity: one}, &tied{}},
		"leave out --similarity":    {spmd.Options{MaxDistance: one, Similarity: true}, &tied{}},
		"leave out --format tsv":    {spmd.Options{Nearest: 1, Format: "tsv"}, &tied{}},
		"must be a number":          {spmd.Options{MaxDistance: new(math.NaN())}, &tied{}},
		"cannot be negative":        {spmd.Options{Nearest: -1}, &tied{}},
		"distances or similarities": {spmd.Options{Nearest: 1}, &tied{plain: true}},
		"not --min-similarity":      {spmd.Options{MinSimilarity: one}, &toy{}},
	} {
		c.o.Output = "out"
		if err := c.o.Check(c.k); spmd.ExitStatus(err) != 2 || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
