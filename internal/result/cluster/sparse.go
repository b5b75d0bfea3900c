package cluster

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"allpairs/internal/result/resultdir/sparse"
)

// OfSparse clusters some labels of a sparse result, in their order. It refuses a
// result that may lack a pair within the limit. If most is not nil, the list has
// similarities, and each s stands for the distance most - s.
func OfSparse(ctx context.Context, list *sparse.List, most *float64, labels []string, o Options) (Clusters, error) {
	o.KeepTiny = list.Layout.KeepTiny
	s := newSparseSource(list, most, labels, o)
	switch {
	case list.Layout.Cols != nil:
		return Clusters{}, fmt.Errorf("%s: %s needs each file against every other, and this job had --against; run it again with all the files as inputs, into another folder", list.Path, Task)
	case !list.Layout.Symmetric:
		return Clusters{}, fmt.Errorf("%w, and cluster that with --average", list.NoMatrix(Task+" values that may differ each way"))
	case o.Linkage.NeedsEveryPair():
		return Clusters{}, fmt.Errorf("%w, or use --linkage single or greedy", list.NoMatrix(string(o.Linkage)+" linkage"))
	}
	var pairs Pairs = func(visit func(i, j int, distance float64)) error { return s.eachClose(ctx, visit) }
	if !list.Mirrored() || s.reordered {
		var err error
		if pairs, err = sortedOnce(pairs); err != nil {
			return Clusters{}, err
		}
	}
	if err := s.checkReach(ctx, pairs); err != nil {
		return Clusters{}, err
	}
	return Find(ctx, len(labels), pairs, o)
}

// A sparseSource reads a list as the distances among the files to cluster.
type sparseSource struct {
	Options
	list      *sparse.List
	most      *float64
	labels    []string
	position  []int // in labels, of each of the job's files, or -1
	reordered bool  // the labels are not in the job's order
}

func newSparseSource(list *sparse.List, most *float64, labels []string, o Options) *sparseSource {
	s := &sparseSource{Options: o, list: list, most: most, labels: labels, position: slices.Repeat([]int{-1}, len(list.Layout.Rows))}
	rowOf := make(map[string]int, len(s.position))
	for row, label := range list.Layout.Rows {
		rowOf[label] = row
	}
	for i, label := range labels {
		s.position[rowOf[label]] = i
		s.reordered = s.reordered || i > 0 && rowOf[label] < rowOf[labels[i-1]]
	}
	return s
}

func (s *sparseSource) distance(value float64) float64 {
	if s.most == nil {
		return value
	}
	return s.round(max(0, *s.most-value))
}

// eachClose visits the lines that are within the limit. With --nearest, a pair may have two.
func (s *sparseSource) eachClose(ctx context.Context, visit func(i, j int, distance float64)) error {
	bound := s.bound()
	return s.list.Each(ctx, func(p sparse.Pair) error {
		if s.most != nil && p.Value > *s.most+1e-6*max(1, *s.most) { // float32 may leave a value that far over
			rows := s.list.Layout.Rows
			return fmt.Errorf("%s has %g for %q and %q, which is over the %g of --from-similarity; give the largest similarity that there can be", s.list.Path, p.Value, rows[p.Row], rows[p.Col], *s.most)
		}
		if i, j, d := s.position[p.Row], s.position[p.Col], s.distance(p.Value); i >= 0 && j >= 0 && d <= bound {
			visit(min(i, j), max(i, j), d)
		}
		return nil
	})
}

// sortedOnce holds pairs in memory, to give them in order and without repeats.
func sortedOnce(pairs Pairs) (Pairs, error) {
	type pair struct {
		i, j     int32
		distance float64
	}
	var all []pair
	err := pairs(func(i, j int, distance float64) { all = append(all, pair{int32(i), int32(j), distance}) })
	slices.SortFunc(all, func(a, b pair) int { return cmp.Or(cmp.Compare(a.i, b.i), cmp.Compare(a.j, b.j)) })
	all = slices.CompactFunc(all, func(a, b pair) bool { return a.i == b.i && a.j == b.j })
	return func(visit func(i, j int, distance float64)) error {
		for _, p := range all {
			visit(int(p.i), int(p.j), p.distance)
		}
		return nil
	}, err
}

// checkReach refuses a list that may lack a pair within the limit. A pair is
// lacking only if both of its files dropped it. So the list is complete if the
// files that may have dropped a close pair have all their pairs with each other.
func (s *sparseSource) checkReach(ctx context.Context, closePairs Pairs) error {
	reach := s.distance(s.list.Kept.Limit)
	cutShort := slices.Repeat([]bool{reach < s.MaxDistance}, len(s.labels))
	if reach >= s.MaxDistance && s.list.Kept.Count > 0 {
		if err := s.markFullLists(ctx, cutShort); err != nil {
			return err
		}
	}
	var files, listed int64
	for _, cut := range cutShort {
		if cut {
			files++
		}
	}
	if files < 2 {
		return nil
	}
	err := closePairs(func(i, j int, _ float64) {
		if cutShort[i] && cutShort[j] {
			listed++
		}
	})
	if err != nil || listed == files*(files-1)/2 {
		return err
	}
	again := fmt.Sprint("--max-distance ", s.MaxDistance)
	if s.most != nil {
		again = fmt.Sprint("--min-similarity ", s.round(*s.most-s.MaxDistance))
	}
	if s.list.Kept.Count > 0 {
		again += " and without --nearest"
	}
	if reach < s.MaxDistance {
		return fmt.Errorf("%s is a sparse result, with only the pairs that %s kept, and does not reach %v; give --max-distance %v or less, or run the job again with %s",
			s.list.Path, s.list.Flags(), s.MaxDistance, reach, again)
	}
	return fmt.Errorf("%s is a sparse result, with only the pairs that %s kept, and may lack a pair within %v: %d files, such as %q, have all of their nearest within it; give a smaller --max-distance, or run the job again with %s",
		s.list.Path, s.list.Flags(), s.MaxDistance, files, s.labels[slices.Index(cutShort, true)], again)
}

// markFullLists marks the files that have as many pairs within the limit as --nearest kept.
func (s *sparseSource) markFullLists(ctx context.Context, full []bool) error {
	within, bound := make([]int, len(s.labels)), s.bound()
	return s.list.Each(ctx, func(p sparse.Pair) error {
		if i := s.position[p.Row]; i >= 0 && s.distance(p.Value) <= bound {
			within[i]++
			full[i] = within[i] >= s.list.Kept.Count
		}
		return nil
	})
}
