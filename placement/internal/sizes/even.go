package sizes

import (
	"math"
	"math/rand/v2"
	"slices"

	"allpairs/placement/internal/region"
)

const (
	// tolerance is how far above its target a total may stay. Files that are even
	// enough as they come keep their order.
	tolerance = 0.004

	// maxCells bounds the memory: above it, neighbouring positions share a cell.
	maxCells = 1 << 14
)

// A term is what one unit of size in some cell adds to one total, as a
// fraction of that total's target.
type term struct {
	total  int32
	weight float32
}

// An evener brings some weighted totals of the sizes near their targets, by
// lowering the sum of their squared errors.
type evener struct {
	files  *Files
	width  int       // of a cell
	terms  [][]term  // of each cell, in order of total
	errors []float64 // of each total, as a fraction of its target
}

// Even swaps twins until each host has its part of the bytes and, unless pairs
// all cost the same, each share has its part of the cost. A share's cost is
// taken as the sum of the sizes in its pairs; when that is even, so is the sum
// of their products, nearly.
func (f *Files) Even(hosts, shares []region.Share, cost region.Cost) {
	e := evener{files: f, width: 1 + (len(f.sizes)-1)/maxCells}
	e.terms = make([][]term, 1+(len(f.sizes)-1)/e.width)
	e.addTotals(hosts, func(s region.Share) []int { return slices.Repeat([]int{1}, region.Len(s.Spans)) })
	if cost != region.Constant {
		e.addTotals(shares, func(s region.Share) []int { return region.Degrees(s.Tiles, region.Len(s.Spans)) })
	}

	groupOf := make([]int32, len(f.sizes))
	for g, group := range f.groups {
		for at := group.Lo; at < group.Hi; at++ {
			groupOf[at] = int32(g)
		}
	}
	random := rand.New(rand.NewPCG(1, 1))
	for try := range min(40*len(f.sizes), 1<<20+2*len(f.sizes)) {
		if try%len(e.errors) == 0 && slices.Max(e.errors) < tolerance {
			break
		}
		a := random.IntN(len(f.sizes))
		group := f.groups[groupOf[a]]
		e.swapIfBetter(a, group.Lo+random.IntN(group.Len()))
	}
}

// addTotals adds a total for each share, in which each file counts as many times as
// uses says. The targets are such that a use weighs the same in all of them.
func (e *evener) addTotals(shares []region.Share, uses func(region.Share) []int) {
	first := len(e.errors)
	var counts []float64
	var allCounts, allSizes int64
	for _, s := range shares {
		var count, size int64
		times := uses(s)
		for _, span := range s.Spans {
			for at := span.Lo; at < span.Hi; at, times = at+1, times[1:] {
				count, size = count+int64(times[0]), size+int64(times[0])*e.files.sizes[at]
				e.addTerm(at/e.width, times[0])
			}
		}
		counts, e.errors = append(counts, float64(count)), append(e.errors, float64(size))
		allCounts, allSizes = allCounts+count, allSizes+size
	}
	targets := make([]float64, len(shares))
	for i, count := range counts {
		targets[i] = math.Max(count, 1) * float64(allSizes) / float64(allCounts)
		e.errors[first+i] = e.errors[first+i]/targets[i] - 1
	}
	for _, terms := range e.terms {
		for i, t := range terms {
			if int(t.total) >= first {
				terms[i].weight = float32(float64(t.weight) / targets[int(t.total)-first] / float64(e.width))
			}
		}
	}
}

// addTerm counts a file of a cell in the total that is being built.
func (e *evener) addTerm(cell, times int) {
	terms, total := e.terms[cell], int32(len(e.errors))
	if last := len(terms) - 1; last >= 0 && terms[last].total == total {
		terms[last].weight += float32(times)
	} else {
		e.terms[cell] = append(terms, term{total, float32(times)})
	}
}

func (e *evener) swapIfBetter(a, b int) {
	change := float64(e.files.sizes[b] - e.files.sizes[a])
	// The squared errors grow by 2*change*slope + change*change*curve.
	var slope, curve float64
	e.differences(a, b, func(total int32, weight float64) {
		slope += float64(weight * e.errors[total])
		curve += float64(weight * weight)
	})
	if float64(2*change*slope)+float64(change*change*curve) >= 0 {
		return
	}
	e.differences(a, b, func(total int32, weight float64) { e.errors[total] += float64(weight * change) })
	e.files.sizes[a], e.files.sizes[b] = e.files.sizes[b], e.files.sizes[a]
	e.files.Order[a], e.files.Order[b] = e.files.Order[b], e.files.Order[a]
}

// differences reports what each total gains when a unit of size goes from b to a.
func (e *evener) differences(a, b int, visit func(total int32, weight float64)) {
	for gains, losses := e.terms[a/e.width], e.terms[b/e.width]; len(gains)+len(losses) > 0; {
		switch {
		case len(losses) == 0 || len(gains) > 0 && gains[0].total < losses[0].total:
			visit(gains[0].total, float64(gains[0].weight))
			gains = gains[1:]
		case len(gains) == 0 || losses[0].total < gains[0].total:
			visit(losses[0].total, -float64(losses[0].weight))
			losses = losses[1:]
		default:
			visit(gains[0].total, float64(gains[0].weight)-float64(losses[0].weight))
			gains, losses = gains[1:], losses[1:]
		}
	}
}
