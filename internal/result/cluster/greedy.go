package cluster

import (
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// greedy returns the representative of each file. It takes the files by score,
// and then in order. One that has no representative within the limit yet becomes
// one. Any other joins the nearest of those, so none outranks its representative.
func greedy(n int, pairs Pairs, o Options) ([]int, error) {
	order := positions(n)
	slices.SortStableFunc(order, func(i, j int) int { return compareScores(o.Scores, i, j) })
	rank := make([]int, n)
	for r, file := range order {
		rank[file] = r
	}
	bound := o.bound()
	closePairs := func(visit func(better, worse int, distance float64)) error {
		return pairs(func(i, j int, distance float64) {
			if rank[j] < rank[i] {
				i, j = j, i
			}
			if distance <= bound {
				visit(i, j, distance)
			}
		})
	}
	covered, err := findCovered(order, closePairs, o.Memory)
	if err != nil {
		return nil, err
	}
	representatives, least := positions(n), slices.Repeat([]float64{math.Inf(1)}, n)
	err = closePairs(func(better, worse int, distance float64) {
		if !covered[better] && (distance < least[worse] || distance == least[worse] && rank[better] < rank[representatives[worse]]) {
			representatives[worse], least[worse] = better, distance
		}
	})
	return representatives, err
}

// findCovered says of each file whether a representative that outranks it is within the limit.
func findCovered(order []int, closePairs Pairs, memory int64) ([]bool, error) {
	covered := make([]bool, len(order))
	if slices.IsSorted(order) { // the pairs come in this order too, so none need be held
		return covered, closePairs(func(better, worse int, _ float64) { covered[worse] = covered[worse] || !covered[better] })
	}
	worseThan, err := holdPairs(len(order), closePairs, memory)
	if err != nil {
		return nil, err
	}
	for _, file := range order {
		if !covered[file] {
			for _, worse := range worseThan[file] {
				covered[worse] = true
			}
		}
	}
	return covered, nil
}

// holdPairs lists the second files of each file's pairs. It counts them first, to refuse too many.
func holdPairs(n int, pairs Pairs, memory int64) ([][]int32, error) {
	counts, total := make([]int, n), int64(0)
	if err := pairs(func(i, _ int, _ float64) { counts[i]++; total++ }); err != nil {
		return nil, err
	}
	if need := 4 * total; memory > 0 && need > memory {
		return nil, fmt.Errorf("greedy clustering by a column needs %s of memory for the %s pairs within the limit, and there is %s; use a larger machine or --memory, or a smaller --max-distance",
			humanize.IBytes(uint64(need)), humanize.Comma(total), humanize.IBytes(uint64(memory)))
	}
	lists := make([][]int32, n)
	for i, count := range counts {
		lists[i] = make([]int32, 0, count)
	}
	return lists, pairs(func(i, j int, _ float64) { lists[i] = append(lists[i], int32(j)) })
}
