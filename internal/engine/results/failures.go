package results

import (
	"cmp"
	"fmt"
	"slices"

	"allpairs/internal/engine"
	"allpairs/internal/engine/catalog"
	"allpairs/internal/rank"
	"allpairs/internal/result/record"
)

// mostListed bounds the failures whose causes a rank keeps, for a command that
// fails on every one of millions of pairs.
const mostListed = 10_000

// Fail records why a pair has no value. Nothing is saved, so it stays missing.
func (s *Store) Fail(row, col *catalog.File, cause error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.failures) == mostListed {
		s.unlisted++
		return
	}
	s.failures = append(s.failures, Failure{Pair{row.Number, col.Number}, fmt.Sprint(cause)})
}

// Failures are the pairs of a job that failed.
type Failures struct {
	Count  int64
	Listed []Failure // on rank 0, in the order of the matrix
}

// A Failure is a pair that has no value, and why.
type Failure struct {
	Pair
	Cause string
}

// Failures brings together what all ranks passed to Fail.
func (s *Store) Failures(k *engine.Kernel, c catalog.Catalog) (all Failures, err error) {
	find := func(number int) (int, bool) {
		return slices.BinarySearchFunc(c.Files, number, func(f catalog.File, n int) int { return f.Number - n })
	}
	var mine []Failure
	for _, f := range s.failures {
		row, rowKept := find(f.Row)
		col, colKept := find(f.Col)
		if !k.Ordered {
			row, col = min(row, col), max(row, col)
		}
		if rowKept && colKept { // a pair with a file that was skipped later is not wanted
			mine = append(mine, Failure{Pair{row, col}, f.Cause})
		}
	}
	counts, err := rank.AllGather(s.rt, record.Gather, int64(len(mine))+s.unlisted)
	for _, n := range counts {
		all.Count += n
	}
	if err != nil || all.Count == 0 {
		return all, err
	}
	byRank, err := rank.Gather(s.rt, record.Gather, mine)
	all.Listed = slices.Concat(byRank...)
	slices.SortFunc(all.Listed, func(a, b Failure) int { return cmp.Or(a.Row-b.Row, a.Col-b.Col) })
	return all, err
}
