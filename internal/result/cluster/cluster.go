// Package cluster groups the files of a result that are within a distance of
// each other, and chooses a representative of each group.
//
// Distances are compared as a table gives them, to ten decimals, so that every
// format of a result has the same clusters. A pair with no value (NaN) is
// farther apart than any limit.
package cluster

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
)

// A Linkage says which files belong together.
type Linkage string

// The first three cut a hierarchy, as SciPy's fcluster does with the criterion "distance".
const (
	Average  Linkage = "average"  // two clusters join if the mean of their pairs is within the limit
	Single   Linkage = "single"   // if any of their pairs is
	Complete Linkage = "complete" // if all of their pairs are
	Greedy   Linkage = "greedy"   // every member is within the limit of its representative
)

// ParseLinkage takes a linkage's name, in any case.
func ParseLinkage(name string) (Linkage, error) {
	l := Linkage(strings.ToLower(name))
	if !slices.Contains([]Linkage{Average, Single, Complete, Greedy}, l) {
		return "", fmt.Errorf("--linkage is average, single, complete or greedy, not %q", name)
	}
	return l, nil
}

// NeedsEveryPair says whether pairs beyond the limit matter too. All are then held in memory.
func (l Linkage) NeedsEveryPair() bool { return l == Average || l == Complete }

// Options say how to cluster.
type Options struct {
	Linkage     Linkage
	MaxDistance float64 // a pair at exactly this distance is within it

	// Scores, if not nil, has a number for each file. The highest is preferred
	// as a representative, and NaN comes last.
	Scores []float64

	// KeepTiny is that of the matrix's layout: values under 1e-5 keep all their digits.
	KeepTiny bool

	// Memory is how many bytes may be used to hold pairs. For Find and Condensed, zero sets no limit.
	Memory int64
}

// Pairs shows visit the known distances, each pair once and with i < j, in order
// of i. It may be called several times.
type Pairs func(visit func(i, j int, distance float64)) error

// Clusters has an entry for each file in both of its lists.
type Clusters struct {
	Number         []int // of the file's cluster: from 1, in order of their first members
	Representative []int // the position of that cluster's representative
	Count          int   // of clusters
	Missing        int64 // how many pairs had no value
}

// Find clusters n files. Unless the linkage needs every pair, those beyond the limit may be left out.
func Find(ctx context.Context, n int, pairs Pairs, o Options) (Clusters, error) {
	var missing int64
	known := func(visit func(i, j int, distance float64)) error {
		missing = 0
		return pairs(func(i, j int, distance float64) {
			if math.IsNaN(distance) {
				missing++
			} else if !math.IsInf(distance, 1) {
				visit(i, j, o.round(distance))
			}
		})
	}
	representatives, err := findRepresentatives(ctx, n, known, o)
	if err != nil {
		return Clusters{}, err
	}
	c := number(representatives)
	c.Missing = missing
	return c, nil
}

func findRepresentatives(ctx context.Context, n int, pairs Pairs, o Options) ([]int, error) {
	if o.Linkage == Greedy {
		return greedy(n, pairs, o)
	}
	link := linkSingle
	if o.Linkage.NeedsEveryPair() {
		link = linkByChain
	}
	groups, err := link(ctx, n, pairs, o)
	if err != nil {
		return nil, err
	}
	return medoids(groups.roots(), pairs, o.Scores)
}

// Condensed clusters n files from the upper triangle of their distances, row by
// row. It leaves the triangle as it is; average and complete linkage work on a copy.
func Condensed(ctx context.Context, n int, condensed []float64, o Options) (Clusters, error) {
	if len(condensed) != n*(n-1)/2 {
		return Clusters{}, fmt.Errorf("%d files have %d distances, not %d", n, n*(n-1)/2, len(condensed))
	}
	return Find(ctx, n, TrianglePairs(n, condensed), o)
}

// TrianglePairs returns the pairs of an upper triangle.
func TrianglePairs(n int, condensed []float64) Pairs {
	return func(visit func(i, j int, distance float64)) error {
		t := triangle{n, condensed}
		for i := range n {
			for j := i + 1; j < n; j++ {
				visit(i, j, *t.at(i, j))
			}
		}
		return nil
	}
}

// number makes the clusters of files that share a representative.
func number(representatives []int) Clusters {
	c := Clusters{Number: make([]int, len(representatives)), Representative: representatives}
	for i, r := range representatives {
		if c.Number[r] == 0 {
			c.Count++
			c.Number[r] = c.Count
		}
		c.Number[i] = c.Number[r]
	}
	return c
}
