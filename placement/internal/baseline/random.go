package baseline

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"allpairs/placement/internal/region"
)

// Random stores so many copies of each file on nodes drawn at random, as
// Hadoop's file system does, and then shares out the pairs within the quotas.
// A pair goes to a node that stores both its files if it can, else one, else neither.
//
// That keeps more pairs local than Zhang, Tian, Kelly and Fidge (2016) report.
// Their storage figures are also means over the nodes, where ours are maxima.
func Random(set region.Set, quotas []int64, copies int) Result {
	s := newState(set, quotas)
	random := rand.New(rand.NewPCG(1, 1))
	for file := range s.files {
		for _, node := range random.Perm(len(quotas))[:min(copies, len(quotas))] {
			s.store(file, node)
		}
	}
	all := region.NewBits(s.files)
	all.AddSpan(region.Span{Hi: s.files})
	s.offer(func(file int) []int { return s.holders[file] }, func(node int) region.Bits { return s.holds[node] })
	s.offer(func(file int) []int { return s.holders[file] }, func(int) region.Bits { return all })
	nodes := random.Perm(len(quotas))
	s.offer(func(int) []int { return nodes }, func(int) region.Bits { return all })
	return s.result()
}

// offer gives each file's open pairs to some nodes, the idlest first. A node
// takes those that are with one of its partners, until it is full.
func (s *state) offer(nodesFor func(file int) []int, partners func(node int) region.Bits) {
	for file, open := range s.open {
		nodes := nodesFor(file)
		slices.SortStableFunc(nodes, func(x, y int) int { return cmp.Compare(s.busier(x, y), 0) })
		for _, node := range nodes {
			for other := range open.Common(partners(node)) {
				if s.full(node) {
					break
				}
				s.give(file, other, node)
			}
		}
	}
}
