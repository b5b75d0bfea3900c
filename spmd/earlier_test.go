package spmd_test

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"

	"allpairs/spmd"
)

func remove(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		if err := os.RemoveAll(filepath.Join(dir, name)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestAMatrixThatNoJournalHoldsIsNotReplacedByLess(t *testing.T) {
	all := numbered(t, 6)
	changed := put(t, filepath.Join(t.TempDir(), "f001"), " 77\n")
	type job struct{ inputs, against []string }
	square, rectangle := job{all[:5], nil}, job{all[:2], all[2:5]}
	for name, c := range map[string]struct {
		first, second job
		lost, ordered string // how many pairs, and how many values of an ordered kernel
	}{
		"fewer files":        {square, job{all[:2], nil}, " 9 ", " 18 "},
		"one file changed":   {square, job{append([]string{changed}, all[1:5]...), nil}, " 4 ", " 8 "},
		"square to oblong":   {square, rectangle, " 4 ", " 14 "},
		"fewer references":   {rectangle, job{all[:2], all[2:4]}, " 2 ", " 2 "},
		"sides swapped":      {rectangle, job{all[2:5], all[:2]}, "", " 6 "},
		"the same":           {square, square, "", ""},
		"more and reordered": {square, job{append(all[3:6:6], all[:3]...), nil}, "", ""},
		"oblong to square":   {rectangle, square, "", ""},
	} {
		for ordered, lost := range map[bool]string{false: c.lost, true: c.ordered} {
			t.Run(name, func(t *testing.T) {
				k := &toy{ordered: ordered}
				o := spmd.Options{Inputs: c.first.inputs, Against: c.first.against, Output: t.TempDir(), Ranks: 2, NoReport: true}
				succeed(t, o, k)
				before := read(t, o.Output, "matrix.tsv")
				remove(t, o.Output, "journal")
				if o.Inputs, o.Against = c.second.inputs, c.second.against; lost != "" {
					fail(t, t.Context(), o, k, 2, "would lack"+lost+"of its pairs", "--overwrite")
					if read(t, o.Output, "matrix.tsv") != before || !exists(o.Output, "run.json") {
						t.Error("the refused job changed the folder")
					}
					o.Overwrite = true
				}
				succeed(t, o, k)
			})
		}
	}
}

// picky is the toy, for which most files have become bad.
type picky struct{ toy }

func (k *picky) Prepare(ctx context.Context, in *spmd.Input, w io.Writer) error {
	if in.Label > "f002" {
		return errors.New("not today")
	}
	return k.toy.Prepare(ctx, in, w)
}

func TestSkippedFilesCostNoEarlierValue(t *testing.T) {
	o := spmd.Options{Inputs: numbered(t, 5), Output: t.TempDir(), Ranks: 2, SkipBad: true}
	succeed(t, o, new(toy))
	remove(t, o.Output, "journal")
	fail(t, t.Context(), o, new(picky), 2, "would lack 9 of its pairs")
	if read(t, o.Output, "matrix.tsv") != new(toy).table(o.Inputs, nil) {
		t.Error("the matrix has changed")
	}
}

func TestAMatrixWithNoRecordOrJournalIsNotReplaced(t *testing.T) {
	o := spmd.Options{Inputs: numbered(t, 4), Output: t.TempDir()}
	succeed(t, o, new(toy))
	remove(t, o.Output, "journal", "run.json")
	o.Inputs = o.Inputs[:2]
	fail(t, t.Context(), o, new(toy), 2, "holds a finished matrix")
	remove(t, o.Output, "matrix.tsv")
	succeed(t, o, new(toy))
}

func TestFailedPairsCostNoEarlierValue(t *testing.T) {
	failing := func() *toy {
		return &toy{onPair: func(a, b int) error { return map[bool]error{true: errors.New("broken")}[a*b == 4] }}
	}
	o := spmd.Options{Inputs: numbered(t, 4), Output: t.TempDir(), Ranks: 2}
	succeed(t, o, new(toy))
	before := read(t, o.Output, "matrix.tsv")
	remove(t, o.Output, "journal")
	fail(t, t.Context(), o, failing(), 1, "f001 and f004: broken", "earlier matrix stays")
	if read(t, o.Output, "matrix.tsv") != before {
		t.Error("the matrix has changed")
	}

	// A pair that never had a value is no loss, so its file may be left out.
	o.Output = t.TempDir()
	fail(t, t.Context(), o, failing(), 1, "failures.tsv")
	o.Inputs = o.Inputs[:3]
	succeed(t, o, failing())
}

func TestTheAdviceForDamagedSettingsWorks(t *testing.T) {
	for _, finished := range []bool{true, false} {
		o := spmd.Options{Inputs: numbered(t, 4), Output: t.TempDir(), Format: "tsv,npy"}
		succeed(t, o, &toy{setting: "old"})
		put(t, o.Output+"/settings.json", `{"allpairs_fol`)
		fail(t, t.Context(), o, &toy{setting: "old"}, 2, "move it away")
		if remove(t, o.Output, "settings.json"); finished {
			fail(t, t.Context(), o, &toy{setting: "new"}, 2, "mode was old")
		} else {
			remove(t, o.Output, "run.json")
		}
		if run := succeed(t, o, &toy{setting: "old"}); run.PairsReused != 6 || exists(o.Output, "matrix.earlier.tsv") == finished {
			t.Errorf("finished %v: reused %d pairs, with notes %q", finished, run.PairsReused, run.Notes)
		}
	}
}
