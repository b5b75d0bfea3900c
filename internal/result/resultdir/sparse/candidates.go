package sparse

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"sort"

	"allpairs/internal/result/record"
)

// This file chooses one file's pairs for an Export, and decides whether the whole
// matrix would give the same. It might not for two reasons: the job dropped a pair
// that matters, or the choice turns on digits beyond the ten decimals of the list.

// A neighbour is a pair, as seen from one of its files.
type neighbour struct {
	other int // a position in Export.others
	key   float64
	text  string
}

// candidates is what the list has said so far about one file.
type candidates struct {
	chosen []neighbour // closest first, if the export has a Count
	tied   *neighbour  // the latest to be left out that may be closer than the last chosen

	lines    int     // that the job kept for the file
	last     float64 // the key of the latest of them
	eligible int     // how many of them are with a file that the export may pair it with
}

// listsOnce says whether a pair is written only under the earlier of its files.
func (e *Export) listsOnce() bool { return e.Layout.Symmetric && e.only.Count == 0 }

// add takes a pair of a file. The other is -1 if it is outside the subset.
func (e *Export) add(file int, c *candidates, other int, p Pair) {
	key := e.list.Key(p.Value)
	c.lines, c.last = c.lines+1, key
	if other < 0 || e.listsOnce() && other < file {
		return
	}
	if c.eligible++; e.surelyBeyond(key) {
		return
	}
	n, count, at := neighbour{other, key, string(p.Text)}, e.only.Count, len(c.chosen)
	if count > 0 && e.list.Kept.Count == 0 { // with --nearest, the job has sorted them by all their digits
		at = sort.Search(at, func(i int) bool { return cmp.Or(cmp.Compare(c.chosen[i].key, key), c.chosen[i].other-other) > 0 })
	}
	if c.chosen = slices.Insert(c.chosen, at, n); count > 0 && len(c.chosen) > count {
		if !e.surelyBefore(c.chosen[count-1], c.chosen[count]) {
			c.tied = new(c.chosen[count])
		}
		c.chosen = c.chosen[:count]
	}
}

// finish returns a file's pairs in the order in which they are written.
func (e *Export) finish(file int, c *candidates) ([]neighbour, error) {
	l, label := e.list, e.input(e.files[file], e.byColumn).Label
	labelOf := func(n neighbour) string { return e.input(e.others[n.other], !e.byColumn).Label }
	if !e.isComplete(file, c) {
		return nil, fmt.Errorf("%s is a sparse result, with only the pairs that %s kept, and this list may need a pair of %q that was dropped; ask for fewer or closer pairs, or run the job again to keep more", l.Path, l.Flags(), label)
	}
	for _, n := range c.chosen {
		if !e.surelyWithin(n.key) {
			return nil, fmt.Errorf("%s is a sparse result, with values rounded to ten decimals, and %q and %q have %s, which may be on either side of the limit; give %.10f to include them", l.Path, label, labelOf(n), n.text, l.Key(n.key+1e-10))
		}
	}
	if e.only.Count == 0 {
		slices.SortFunc(c.chosen, func(a, b neighbour) int { return a.other - b.other })
		return c.chosen, nil
	}
	ranked := c.chosen
	if c.tied != nil && c.tied.key == ranked[len(ranked)-1].key {
		ranked = append(ranked, *c.tied)
	}
	for i := 1; i < len(ranked); i++ {
		if a, b := ranked[i-1], ranked[i]; !e.surelyBefore(a, b) || i == len(c.chosen) {
			return nil, fmt.Errorf("%s is a sparse result, with values rounded to ten decimals, and %q has %s with both %q and %q, so either may be nearer; run the job on these files with --nearest %d", l.Path, label, a.text, labelOf(a), labelOf(b), e.only.Count)
		}
	}
	return c.chosen, nil
}

// input returns the file of one of the job's rows or columns.
func (e *Export) input(at int, column bool) *record.Input {
	if run := e.list.Run; column && len(run.References) > 0 {
		return &run.References[at]
	}
	return &e.list.Run.Inputs[at]
}

// isComplete says whether no pair that the job dropped can be among a file's chosen.
func (e *Export) isComplete(file int, c *candidates) bool {
	possible := len(e.others)
	if e.listsOnce() {
		possible -= file + 1
	} else if e.Layout.Cols == nil {
		possible--
	}
	kept := e.list.Kept
	cutByCount := kept.Count > 0 && c.lines >= kept.Count
	switch {
	case c.eligible == possible:
		return true
	case e.only.Count > 0 && len(c.chosen) == e.only.Count:
		// A dropped pair may tie with the job's last, and in another order it could win the tie.
		return !cutByCount || !e.reordered || c.chosen[len(c.chosen)-1].key < c.last
	case cutByCount:
		return e.surelyBeyond(c.last)
	}
	return e.list.Key(e.only.Limit) <= e.list.Key(kept.Limit)
}

// rounding is the most by which a value in the list differs from the job's own.
func (e *Export) rounding(key float64) float64 {
	if e.list.Layout.KeepTiny && math.Abs(key) < 1e-5 { // written with all its digits
		return 0
	}
	return 5.1e-11
}

func (e *Export) surelyBeyond(key float64) bool {
	return e.isStricter() && key-e.rounding(key) > e.list.Key(e.only.Limit)
}

func (e *Export) surelyWithin(key float64) bool {
	return !e.isStricter() || key+e.rounding(key) <= e.list.Key(e.only.Limit)
}

func (e *Export) isStricter() bool { return e.list.Key(e.only.Limit) < e.list.Key(e.list.Kept.Limit) }

// surelyBefore says whether the whole matrix would also rank a before b, which follows it here.
func (e *Export) surelyBefore(a, b neighbour) bool {
	switch {
	case a.key != b.key:
		return true
	case e.list.Kept.Count > 0:
		return !e.reordered || a.other < b.other
	case e.rounding(a.key) == 0 || math.IsInf(a.key, 0):
		return true
	}
	// CVTree's values depend only on the files' contents, so those of two copies tie exactly.
	first, second := e.input(e.others[a.other], !e.byColumn), e.input(e.others[b.other], !e.byColumn)
	return e.list.Run.Settings["kernel"] == "cvtree" && first.Hash != "" && first.Hash == second.Hash
}
