package report

import (
	"math"
	"slices"
	"strconv"
)

// A linkage is a forest that has the single-linkage clusters of every distance:
// those at D are what its links of at most D connect. It takes the rows of a
// matrix one by one and holds none, so the reader can choose D in the page.
//
// This is SLINK (Sibson 1973), turned round for an upper triangle. The files are
// in a queue, and each links to a later one. The file of the next row is at the
// front, where nothing links to it, so it can go to the back as SLINK's new point.
type linkage struct {
	to       []int32
	distance []float64 // +Inf where there is no link
	pending  []float64 // from each file to that of the row being added
}

func newLinkage(files int) *linkage {
	return &linkage{make([]int32, files), slices.Repeat([]float64{math.Inf(1)}, files), make([]float64, files)}
}

// addRow takes the values of row i after the diagonal. The rows must come in order.
func (l *linkage) addRow(i int, values []float64) {
	for j := range i + 1 {
		l.pending[j] = math.Inf(1)
	}
	pending := l.pending[i+1:][:len(values)]
	for j, v := range values {
		if v-v != 0 { // a pair with no value links nothing
			v = math.Inf(1)
		}
		pending[j] = v
	}
	l.pending[l.to[i]] = min(l.pending[l.to[i]], l.distance[i])
	l.distance[i] = math.Inf(1)
	l.sweep(i, i+1, len(l.to))
	l.sweep(i, 0, i)
}

// sweep gives each file the shorter of its own link and one to i, and hands the longer on to the file that it linked to.
func (l *linkage) sweep(i, first, end int) {
	pending, to, distance := l.pending, l.to[first:end], l.distance[first:end]
	for j, next := range to {
		longer := pending[first+j]
		if longer < distance[j] {
			longer, distance[j], to[j] = distance[j], longer, int32(i)
		}
		if longer < pending[next] {
			pending[next] = longer
		}
	}
}

// clusterData is a linkage, with the files in the order of the inputs, by which clusters are numbered.
type clusterData struct {
	To        []int32    `json:"to"`
	Distances []*float64 `json:"distances"` // null where there is no link
	Positions []int      `json:"positions"`
	Start     number     `json:"start"` // the distance to show first, or null
}

func (s *subject) hasClusters() bool {
	return s.layout.Symmetric && s.values == "distance" && len(s.layout.Rows) <= mostDetailed && (s.run == nil || s.run.Sparse == nil)
}

func (s *subject) newClusterData(l *linkage, order []int) *clusterData {
	d := &clusterData{To: l.to, Distances: make([]*float64, len(order)), Positions: make([]int, len(order)), Start: number(s.threshold())}
	for at, file := range order {
		d.Positions[file] = at
		if v := l.distance[file]; !math.IsInf(v, 0) {
			d.Distances[file] = new(s.asInATable(v))
		}
	}
	// Strains of one species all match, and one cluster of them all would say nothing.
	if s.maxDistance == nil && !slices.ContainsFunc(d.Distances, func(v *float64) bool { return v != nil && *v > float64(d.Start) }) {
		d.Start = number(math.NaN())
	}
	return d
}

// asInATable rounds a distance as matrix.tsv does. allpairs cluster compares it with a limit in that form.
func (s *subject) asInATable(v float64) float64 {
	if math.Abs(v) < 1e-5 && (s.run == nil || s.run.Settings["kernel"] != "cvtree") {
		return v
	}
	v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'f', 10, 64), 64)
	return v
}
