package cluster

import (
	"cmp"
	"math"
)

// centrality is what a file's known distances to the rest of its cluster come to.
type centrality struct {
	pairs int
	sum   float64
}

// medoids returns the representative of each file, given the first member of its
// cluster. That is the member with the best score; then the most known distances
// in the cluster, which in a sparse result are its neighbours; then their least
// sum; and then the first.
func medoids(first []int, pairs Pairs, scores []float64) ([]int, error) {
	files := make([]centrality, len(first))
	err := pairs(func(i, j int, distance float64) {
		if first[i] == first[j] {
			files[i] = centrality{files[i].pairs + 1, files[i].sum + distance}
			files[j] = centrality{files[j].pairs + 1, files[j].sum + distance}
		}
	})
	if err != nil {
		return nil, err
	}
	best := positions(len(first))
	for i, f := range first {
		a, b := files[i], files[best[f]]
		order := cmp.Or(compareScores(scores, i, best[f]), b.pairs-a.pairs)
		if order < 0 || order == 0 && a.sum < b.sum-noise*math.Abs(b.sum) {
			best[f] = i
		}
	}
	for i, f := range first {
		best[i] = best[f]
	}
	return best, nil
}

// compareScores puts the higher score first, and no score last.
func compareScores(scores []float64, i, j int) int {
	if scores == nil {
		return 0
	}
	return cmp.Compare(scores[j], scores[i]) // which has NaN below every number
}
