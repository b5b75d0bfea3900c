package dot

import (
	"sync"

	"allpairs/cvtree/internal/layout"
	"allpairs/cvtree/internal/simd"
)

const lanes = simd.Lanes

// A grid lays out a job. The vectors that have a pair in it are its members,
// and each 64 members in a row are a panel.
type grid struct {
	members []*layout.Vector
	place   []int32   // by position in the request
	scales  []float64 // by member; see fixedPoint
	panels  int

	visits []visit  // panel*len(members) + member
	lower  []uint64 // by panel, the lanes that are lower in any visit
	shares int      // visits that have lower lanes
	misses int      // visits that have any

	totals [][lanes]int64 // by share
	locks  []sync.Mutex   // by member, for its totals
}

// A visit is a member's meeting with a panel. What two members have in common
// is found when the higher visits the lower; what each lacks needs both visits.
type visit struct {
	partners, lower uint64 // lanes
	miss, share     int32  // where its sums are kept
}

func (p *Plan) newGrid(j *job) *grid {
	g := &grid{place: make([]int32, len(p.Vectors))}
	for s := range p.pairs(j) {
		g.place[s.row] = 1
		for col := s.cols.Lo; col < s.cols.Hi; col++ {
			g.place[col] = 1
		}
	}
	for i, v := range p.Vectors {
		if g.place[i] != 0 {
			g.place[i] = int32(len(g.members))
			g.members, g.scales = append(g.members, v), append(g.scales, fixedPoint(v, p.Op))
		}
	}
	n := len(g.members)
	g.panels = (n + lanes - 1) / lanes
	g.visits, g.locks = make([]visit, g.panels*n), make([]sync.Mutex, n)
	for s := range p.pairs(j) {
		a, first := int(g.place[s.row]), int(g.place[s.cols.Lo])
		for b := first; b < first+s.cols.Len(); b++ {
			g.visit(a, b).partners |= 1 << (b % lanes)
			g.visit(b, a).partners |= 1 << (a % lanes)
		}
	}
	g.number()
	g.totals = make([][lanes]int64, g.shares)
	return g
}

// number gives out places in the order in which the visits are made.
func (g *grid) number() {
	g.lower = make([]uint64, g.panels)
	for panel := range g.panels {
		visits := g.visitors(panel)
		for member := range visits {
			v := &visits[member]
			v.lower = v.partners & (1<<max(0, member-panel*lanes) - 1)
			g.lower[panel] |= v.lower
			v.miss, v.share = int32(g.misses), int32(g.shares)
			if v.partners != 0 {
				g.misses++
			}
			if v.lower != 0 {
				g.shares++
			}
		}
	}
}

// visitors returns each member's visit to a panel.
func (g *grid) visitors(panel int) []visit { return g.visits[panel*len(g.members):][:len(g.members)] }

// visit returns that of member a to the panel of member b.
func (g *grid) visit(a, b int) *visit { return &g.visits[b/lanes*len(g.members)+a] }

func (g *grid) result(a, b int) float64 {
	a, b = max(a, b), min(a, b)
	return float64(g.totals[g.visit(a, b).share][b%lanes]) / (g.scales[a] * g.scales[b])
}
