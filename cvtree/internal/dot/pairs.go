package dot

import (
	"sync"

	"allpairs/cvtree/internal/format"
	"allpairs/cvtree/internal/simd"
	"allpairs/internal/sys/hugepage"
)

const lanes = simd.Lanes

// A pairTable holds a subblock's pairs and their totals. It lists only the
// vectors that have a pair there, and each 64 consecutive ones are a panel.
type pairTable struct {
	vectors []*format.Vector
	index   []int32   // in vectors, by position in the request
	scales  []float64 // by vector; see FixedPoint
	units   []float64 // by vector; see unit
	panels  int

	pairings    []pairing // panel*len(vectors) + vector
	lower       []uint64  // by panel, the lanes that are lower in any pairing
	sharedCount int       // pairings that have lower lanes
	absentCount int       // pairings that have any partner

	totals [][lanes]int64 // by sharedAt
	locks  []sync.Mutex   // by vector, for its totals
}

// A pairing is the pairs of one vector with the vectors of one panel.
type pairing struct {
	partners, lower    uint64 // the lanes that it is paired with, and those of them that come before it
	absentAt, sharedAt int32  // where its sums are kept
}

func (p *Plan) newPairTable(sub *subblock) *pairTable {
	t := &pairTable{index: make([]int32, len(p.Vectors))}
	for s := range p.pairs(sub) {
		t.index[s.row] = 1
		for col := s.cols.Lo; col < s.cols.Hi; col++ {
			t.index[col] = 1
		}
	}
	for i, v := range p.Vectors {
		if t.index[i] != 0 {
			t.index[i] = int32(len(t.vectors))
			t.vectors, t.scales, t.units = append(t.vectors, v), append(t.scales, FixedPoint(v, p.Op)), append(t.units, unit(v))
		}
	}
	n := len(t.vectors)
	t.panels = (n + lanes - 1) / lanes
	t.pairings, t.locks = make([]pairing, t.panels*n), make([]sync.Mutex, n)
	for s := range p.pairs(sub) {
		a, first := int(t.index[s.row]), int(t.index[s.cols.Lo])
		for b := first; b < first+s.cols.Len(); b++ {
			t.pairing(a, b).partners |= 1 << (b % lanes)
			t.pairing(b, a).partners |= 1 << (a % lanes)
		}
	}
	t.assignSums()
	t.totals = hugepage.Make[[lanes]int64](int64(t.sharedCount))
	return t
}

// assignSums gives each pairing room for its sums, in the order of their use.
func (t *pairTable) assignSums() {
	t.lower = make([]uint64, t.panels)
	for panel := range t.panels {
		pairings := t.withPanel(panel)
		for vector := range pairings {
			v := &pairings[vector]
			v.lower = v.partners & (1<<max(0, vector-panel*lanes) - 1)
			t.lower[panel] |= v.lower
			v.absentAt, v.sharedAt = int32(t.absentCount), int32(t.sharedCount)
			if v.partners != 0 {
				t.absentCount++
			}
			if v.lower != 0 {
				t.sharedCount++
			}
		}
	}
}

// withPanel returns each vector's pairing with a panel.
func (t *pairTable) withPanel(panel int) []pairing {
	return t.pairings[panel*len(t.vectors):][:len(t.vectors)]
}

// pairing returns the pairing of vector a with the panel of vector b.
func (t *pairTable) pairing(a, b int) *pairing { return &t.pairings[b/lanes*len(t.vectors)+a] }

func (t *pairTable) result(a, b int) int64 {
	a, b = max(a, b), min(a, b)
	return t.totals[t.pairing(a, b).sharedAt][b%lanes]
}
