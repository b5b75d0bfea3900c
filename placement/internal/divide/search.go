package divide

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"allpairs/placement/internal/region"
)

const (
	maxClasses = 3000 // that interleaving over bands may make
	maxBands   = 8
	maxFails   = 20 // of a candidate, in a row, before the search gives it up
)

// A search looks for the balanced distribution with the lowest top level.
type search struct {
	solver *solver
	random *rand.Rand
	best   *balance
	toBeat int64 // the top level to beat
	steps  int
}

// A candidate is a distribution before any repair.
type candidate struct {
	*distribution
	top   int64
	first *balance
}

// search returns a balanced distribution whose top level is below toBeat, or nil.
func (p *solver) search(toBeat int64) *balance {
	s := &search{solver: p, random: rand.New(rand.NewPCG(1, 1)), toBeat: toBeat}
	if !p.Scale.Counts() {
		loose := *p // a little slack costs no time that matters, and saves copies
		loose.quotas = Quotas(p.weight+p.weight/100, p.Speeds)
		s.solver = &loose
	}
	candidates := s.candidates()
	for _, c := range candidates {
		if s.worthTrying(c) {
			s.findLevel(c)
		}
		if s.steps >= s.solver.Effort {
			c.first = nil // it is not tried again, and may be large
		}
	}
	for fails := 0; fails < maxFails && s.steps < s.solver.Effort; fails++ {
		for _, c := range candidates {
			if s.worthTrying(c) && s.steps < s.solver.Effort && s.try(c, s.toBeat-s.minGain()) {
				fails = 0
			}
		}
	}
	return s.best
}

// minGain is the least gain in top level that is worth a try.
func (s *search) minGain() int64 { return max(1, s.toBeat/500) }

func (s *search) worthTrying(c *candidate) bool {
	gain := s.minGain()
	if s.steps > s.solver.Effort {
		gain = max(gain, s.toBeat/100)
	}
	return s.toBeat > int64(s.solver.Enough) && c.top <= s.toBeat-gain
}

// candidates returns the distributions to start from, the most promising first.
func (s *search) candidates() []*candidate {
	var candidates []*candidate
	add := func(classes []class) {
		l := newDistribution(classes, len(s.solver.quotas), s.solver.Scale)
		if !slices.ContainsFunc(candidates, func(c *candidate) bool { return slices.EqualFunc(c.classes, l.classes, class.equal) }) {
			candidates = append(candidates, &candidate{distribution: l, top: s.solver.top(l)})
		}
	}
	size := float64(s.solver.Scale.Size(region.Span{Hi: s.solver.Files})) / float64(s.solver.Files)
	for _, r := range s.solver.recipes() {
		if r.estimate*size >= float64(s.toBeat) {
			continue
		}
		add(s.solver.classesOf(r, true, s.random))
		if r.strips == 0 && len(s.solver.quotas) <= 32 {
			add(s.solver.classesOf(r, false, s.random))
		}
	}
	if len(candidates) > 0 && !s.solver.whole() && !s.solver.FewTiles {
		if classes := s.interleaved(); classes != nil {
			add(classes)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.top, b.top) })
	return candidates
}

// interleaved plans for every pair, and interleaves those classes over the files, so
// that the same part of each node's pairs is unwanted.
func (s *search) interleaved() []class {
	whole := newSolver(Problem{Files: s.solver.Files, Tiles: region.Whole(s.solver.Files).Tiles, Speeds: s.solver.Speeds, Effort: s.solver.Effort / 2})
	b := whole.search(int64(s.solver.Files) + 1)
	if b == nil || 2*len(b.classes) > maxClasses {
		return nil
	}
	return interleave(b.classes, s.solver.bands(min(maxBands, maxClasses/len(b.classes))))
}

func (a class) equal(b class) bool { return a.Span == b.Span && slices.Equal(a.nodes, b.nodes) }

// findLevel raises the level in growing strides until a candidate can be
// repaired, and then closes in on the lowest level that works.
func (s *search) findLevel(c *candidate) {
	c.first = s.solver.balance(c.distribution)
	s.steps += c.first.steps
	low := c.top // no lower level is known to work
	for level, stride := low, s.minGain(); !s.try(c, level); stride *= 2 {
		if low = level + 1; level >= s.toBeat-s.minGain() {
			return
		}
		level = min(level+stride, s.toBeat-s.minGain())
	}
	for s.toBeat-low >= s.minGain() && (s.steps < s.solver.Effort || s.toBeat-low > s.toBeat/100) {
		if level := (low + s.toBeat - 1) / 2; !s.try(c, level) {
			low = level + 1
		}
	}
}

// try repairs a candidate with extra copies, up to a level, and keeps the
// result if it balances.
func (s *search) try(c *candidate, level int64) bool {
	b := c.first
	for round := 0; b.overflow() > 0; round++ {
		if round == 4 {
			return false
		}
		l := s.repair(b, level)
		if l == nil {
			return false
		}
		b = s.solver.balance(l)
		s.steps += b.steps
	}
	s.best, s.toBeat = b, min(level, s.solver.top(b.distribution)) // rounding must not raise it
	return true
}

// repair fills the nodes that are not overloaded up to a level, the idlest first,
// with files of those that are. It returns nil if there was nothing to add.
func (s *search) repair(b *balance, level int64) *distribution {
	l := newDistribution(b.classes, len(s.solver.quotas), s.solver.Scale)
	size := float64(s.solver.Scale.Size(region.Span{Hi: s.solver.Files}))
	k := newPicker(l, 1, s.random)
	var others []int
	for node := range s.solver.quotas {
		if k.overloaded[node] = b.overloaded(node); k.overloaded[node] {
			// The picker counts as if every two units of size made a pair.
			k.need[node] = float64(b.excess(node)) * size * size / float64(2*s.solver.weight)
			k.unit = max(k.unit, k.need[node]/4)
		} else {
			others = append(others, node)
		}
	}
	k.lowerNeeds(0)
	slices.SortStableFunc(others, func(x, y int) int { return cmp.Compare(b.excess(x), b.excess(y)) })

	var useful, pool []int32
	var lacks []bool
	for _, node := range others {
		load := int64(float64(level) * s.solver.room[node])
		if load <= l.load[node] {
			continue
		}
		for c := len(lacks); c < len(l.classes); c++ { // splits add classes
			lacks = append(lacks, true)
			if slices.ContainsFunc(l.classes[c].nodes, func(n int32) bool { return k.overloaded[n] }) {
				useful = append(useful, int32(c))
			}
		}
		held := l.held[node]
		for _, c := range held {
			lacks[c] = false
		}
		pool = slices.DeleteFunc(append(pool[:0], useful...), func(c int32) bool { return !lacks[c] })
		for _, c := range held {
			lacks[c] = true
		}
		k.fill(node, load, pool)
	}
	s.steps += k.steps
	if slices.Equal(l.load, b.load) {
		return nil
	}
	return newDistribution(l.classes, len(s.solver.quotas), s.solver.Scale)
}
