package divide

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"allpairs/placement/internal/region"
)

const (
	maxClasses = 3000 // that spreading over bands may make
	maxBands   = 8
	maxFails   = 20 // of a candidate, in a row, before the search gives it up
)

// A search looks for the balanced layout with the lowest top level.
type search struct {
	*problem
	random *rand.Rand
	best   *balance
	bar    int64 // the top level to beat
	steps  int
}

// A candidate is a layout before any repair.
type candidate struct {
	*layout
	top   int64
	first *balance
}

// search returns a balanced layout whose top level is below a bar, or nil.
func (p *problem) search(bar int64) *balance {
	s := &search{problem: p, random: rand.New(rand.NewPCG(1, 1)), bar: bar}
	if !p.Scale.Counts() {
		loose := *p // a little slack costs no time that matters, and saves copies
		loose.quotas = Quotas(p.weight+p.weight/100, p.Speeds)
		s.problem = &loose
	}
	candidates := s.candidates()
	for _, c := range candidates {
		if s.worthTrying(c) {
			s.climb(c)
		}
		if s.steps >= s.Effort {
			c.first = nil // it is not tried again, and may be large
		}
	}
	for fails := 0; fails < maxFails && s.steps < s.Effort; fails++ {
		for _, c := range candidates {
			if s.worthTrying(c) && s.steps < s.Effort && s.try(c, s.bar-s.grain()) {
				fails = 0
			}
		}
	}
	return s.best
}

// grain is the least gain in top level that is worth a try.
func (s *search) grain() int64 { return max(1, s.bar/500) }

func (s *search) worthTrying(c *candidate) bool {
	gain := s.grain()
	if s.steps > s.Effort {
		gain = max(gain, s.bar/100)
	}
	return s.bar > int64(s.Enough) && c.top <= s.bar-gain
}

// candidates returns the layouts to start from, the most promising first.
func (s *search) candidates() []*candidate {
	var candidates []*candidate
	add := func(classes []class) {
		l := newLayout(classes, len(s.quotas), s.Scale)
		if !slices.ContainsFunc(candidates, func(c *candidate) bool { return c.equal(l) }) {
			candidates = append(candidates, &candidate{layout: l, top: s.top(l)})
		}
	}
	size := float64(s.Scale.Size(region.Span{Hi: s.Files})) / float64(s.Files)
	for _, r := range s.recipes() {
		if r.estimate*size >= float64(s.bar) {
			continue
		}
		for _, evenly := range []bool{true, false} {
			if !evenly && (r.strips > 0 || len(s.quotas) > 32) {
				continue
			}
			add(s.follow(r, evenly, s.random))
		}
	}
	if len(candidates) > 0 && !s.whole() && !s.FewTiles {
		if classes := s.thinned(); classes != nil {
			add(classes)
		}
	}
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(a.top, b.top) })
	return candidates
}

// thinned plans for every pair, and spreads that layout over the files, so
// that each node loses the same part of its pairs to those that are not wanted.
func (s *search) thinned() []class {
	whole := newProblem(Job{Files: s.Files, Tiles: region.Whole(s.Files).Tiles, Speeds: s.Speeds, Effort: s.Effort / 2})
	b := whole.search(int64(s.Files) + 1)
	if b == nil || 2*len(b.classes) > maxClasses {
		return nil
	}
	return spread(b.classes, s.bands(min(maxBands, maxClasses/len(b.classes))))
}

func (l *layout) equal(other *layout) bool {
	return slices.EqualFunc(l.classes, other.classes, func(a, b class) bool {
		return a.Span == b.Span && slices.Equal(a.nodes, b.nodes)
	})
}

// climb raises the level in growing strides until a candidate can be
// repaired, and then closes in on the lowest level that works.
func (s *search) climb(c *candidate) {
	c.first = s.balance(c.layout)
	s.steps += c.first.steps
	low := c.top // no lower level is known to work
	for level, stride := low, s.grain(); !s.try(c, level); stride *= 2 {
		if low = level + 1; level >= s.bar-s.grain() {
			return
		}
		level = min(level+stride, s.bar-s.grain())
	}
	for s.bar-low >= s.grain() && (s.steps < s.Effort || s.bar-low > s.bar/100) {
		if level := (low + s.bar - 1) / 2; !s.try(c, level) {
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
		b = s.balance(l)
		s.steps += b.steps
	}
	s.best, s.bar = b, min(level, s.top(b.layout)) // rounding must not lift the bar
	return true
}

// repair fills the nodes that are not hot up to a level, the idlest first,
// with files of those that are. It returns nil if there was nothing to add.
func (s *search) repair(b *balance, level int64) *layout {
	l := newLayout(b.classes, len(s.quotas), s.Scale)
	size := float64(s.Scale.Size(region.Span{Hi: s.Files}))
	k := newPicker(l, 1, s.random)
	var cool []int
	for node := range s.quotas {
		if k.hot[node] = b.hot(node); k.hot[node] {
			// The picker reckons as if each two units of size made a pair.
			k.need[node] = float64(b.excess(node)) * size * size / float64(2*s.weight)
			k.unit = max(k.unit, k.need[node]/4)
		} else {
			cool = append(cool, node)
		}
	}
	k.lowerNeeds(0)
	slices.SortStableFunc(cool, func(x, y int) int { return cmp.Compare(b.excess(x), b.excess(y)) })

	var useful, pool []int32
	var lacks []bool
	for _, node := range cool {
		load := int64(float64(level) * s.room[node])
		if load <= l.load[node] {
			continue
		}
		for c := len(lacks); c < len(l.classes); c++ { // splits add classes
			lacks = append(lacks, true)
			if slices.ContainsFunc(l.classes[c].nodes, func(n int32) bool { return k.hot[n] }) {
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
	return newLayout(l.classes, len(s.quotas), s.Scale)
}
