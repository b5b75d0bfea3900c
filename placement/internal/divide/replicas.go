package divide

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"allpairs/placement/internal/region"
)

// Replicate adds to the files that each node stores, until each of the
// positions 0 up to files is on so many nodes. The emptiest nodes get them.
func Replicate(stored [][]region.Span, files, copies int, scale region.Scale) {
	loads := make([]int64, len(stored))
	for node, spans := range stored {
		loads[node] = scale.Size(spans...)
	}
	runs := shortRuns(stored, files, copies)
	// In order, the last runs could find that the emptiest nodes have them already.
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(runs), func(i, p int) { runs[i], runs[p] = runs[p], runs[i] })

	extra := make([][]region.Span, len(stored))
	var lacking []int
	for _, run := range runs {
		lacking = lacking[:0]
		for node, spans := range stored {
			i, _ := slices.BinarySearchFunc(spans, run.Lo+1, func(s region.Span, at int) int { return s.Hi - at })
			if i == len(spans) || spans[i].Lo > run.Lo {
				lacking = append(lacking, node)
			}
		}
		slices.SortFunc(lacking, func(a, b int) int { return cmp.Or(cmp.Compare(loads[a], loads[b]), a-b) })
		for _, node := range lacking[:copies-(len(stored)-len(lacking))] {
			extra[node] = append(extra[node], run)
			loads[node] += scale.Size(run)
		}
	}
	for node, spans := range extra {
		stored[node] = region.Union(append(spans, stored[node]...))
	}
}

// shortRuns returns the files with too few copies, in runs that are on the
// same nodes and small enough to be dealt evenly.
func shortRuns(stored [][]region.Span, files, copies int) (runs []region.Span) {
	spans, edge := slices.Concat(stored...), make([]bool, files+1)
	for _, s := range spans {
		edge[s.Lo], edge[s.Hi] = true, true
	}
	longest := 1 + files/2048
	for at, have := range region.Depths(spans, files) {
		if have >= copies {
			continue
		}
		if last := len(runs) - 1; last >= 0 && !edge[at] && runs[last].Len() < longest {
			runs[last].Hi++
		} else {
			runs = append(runs, region.Span{Lo: at, Hi: at + 1})
		}
	}
	return runs
}
