package report

import (
	"cmp"
	"math"
	"slices"

	"allpairs/internal/result/resultdir/sparse"
)

// mostNeighbours is the most that the page shows for one file.
const mostNeighbours = 10

// keptPairs gathers all that the page needs from one pass over a sparse result.
type keptPairs struct {
	list *sparse.List

	// By row: how many neighbours were kept, and the closest few, in order.
	counts  []int
	closest [][]neighbour

	linked     links // nil if connected groups would mean nothing
	neighbours       // in either direction, for the warnings
}

type neighbour struct {
	col   int
	value float64
}

func newKeptPairs(list *sparse.List) *keptPairs {
	l := list.Layout
	k := &keptPairs{list: list, counts: make([]int, len(l.Rows)), closest: make([][]neighbour, len(l.Rows))}
	k.neighbours = newNeighbours(l, valueName(list))
	// With no limit, each file is joined to its nearest, however far away that is.
	if l.Cols == nil && !math.IsInf(list.Kept.Limit, 0) {
		k.linked = newLinks(len(l.Rows))
	}
	return k
}

func (k *keptPairs) add(p sparse.Pair) error {
	if k.addNeighbour(p.Row, neighbour{p.Col, p.Value}); k.list.Mirrored() {
		k.addNeighbour(p.Col, neighbour{p.Row, p.Value})
	}
	if k.linked != nil {
		k.linked.join(p.Row, p.Col)
	}
	k.neighbours.add(p.Row, p.Col, []float64{p.Value})
	return nil
}

func (k *keptPairs) addNeighbour(row int, n neighbour) {
	k.counts[row]++
	k.closest[row] = insertNeighbour(k.closest[row], n, k.sign, mostNeighbours)
}

// insertNeighbour keeps the closest few in order, and equals in the order of their columns.
func insertNeighbour(closest []neighbour, n neighbour, sign float64, most int) []neighbour {
	at := len(closest)
	for at > 0 && cmp.Or(cmp.Compare(sign*n.value, sign*closest[at-1].value), n.col-closest[at-1].col) < 0 {
		at--
	}
	if at == most {
		return closest
	}
	return slices.Insert(closest[:min(len(closest), most-1)], at, n)
}

// nearestValues returns what each row has with its nearest, where that is finite.
func (k *keptPairs) nearestValues() (values []float64) {
	for _, closest := range k.closest {
		if len(closest) > 0 && !math.IsInf(closest[0].value, 0) {
			values = append(values, closest[0].value)
		}
	}
	return values
}
