package baseline

import (
	"cmp"

	"allpairs/placement/internal/region"
)

// Greedy is Algorithm 1 of Zhang, Tian, Kelly and Fidge (2016). It places one
// copy at a time: the file that most open pairs need goes to the idlest node.
// Ties go to the lowest number.
//
// As printed, the algorithm discards the nodes that it selects, and so places
// nothing. This version keeps them, stops each node at its quota, and adds catchUp.
func Greedy(set region.Set, quotas []int64) Result {
	g := greedy{state: newState(set, quotas), stored: make([]int, len(quotas)), wasFull: make([]bool, len(quotas))}
	for _, open := range g.open {
		g.needed = append(g.needed, open.CountCommon(open))
	}
	for {
		file := g.mostNeeded()
		if file < 0 {
			return g.result()
		}
		node := g.chooseNode(file)
		g.store(file, node)
		g.stored[node]++
		g.takeOpen(file, node)
		g.takeOver(file, node)
		g.catchUp()
	}
}

type greedy struct {
	*state
	needed  []int  // how many open pairs name each file
	stored  []int  // the number of files on each node
	wasFull []bool // the node may hold both files of an open pair
}

// mostNeeded returns the file in most open pairs that some node lacks, or -1.
func (g *greedy) mostNeeded() int {
	best, most := -1, 0
	for file, needed := range g.needed {
		if needed > most && len(g.holders[file]) < len(g.quotas) {
			best, most = file, needed
		}
	}
	return best
}

// chooseNode chooses among the nodes that lack a file: the idlest, then the
// emptiest, then the one that would gain most pairs.
func (g *greedy) chooseNode(file int) int {
	best, bestGain := -1, 0
	for node, holds := range g.holds {
		if holds.Has(file) {
			continue
		}
		order := -1
		if best >= 0 {
			order = cmp.Or(cmp.Compare(g.busier(node, best), 0), g.stored[node]-g.stored[best])
		}
		if order > 0 {
			continue
		}
		if gain := g.open[file].CountCommon(holds); order < 0 || gain > bestGain {
			best, bestGain = node, gain
		}
	}
	return best
}

// takeOpen is the paper's Rule 1: a node takes the open pairs of a file that
// it can do, up to its quota.
func (g *greedy) takeOpen(file, node int) {
	for other := range g.open[file].Common(g.holds[node]) {
		if g.full(node) {
			g.wasFull[node] = true
			return
		}
		g.give(file, other, node)
		g.needed[file]--
		g.needed[other]--
	}
}

// takeOver is Rule 2: a node takes the pairs of a file from busier nodes.
func (g *greedy) takeOver(file, node int) {
	for other := range g.holds[node].Common(g.holds[node]) {
		if owner := *g.ownerOf(file, other); owner != nobody && !g.full(node) && g.busier(int(owner), node) > 0 {
			g.give(file, other, node)
		}
	}
}

// catchUp lets a node that was full, and has lost pairs, take open ones.
// The paper has no such step, and without it the method can stall.
func (g *greedy) catchUp() {
	for node, holds := range g.holds {
		if g.wasFull[node] && !g.full(node) {
			g.wasFull[node] = false
			for file := range holds.Common(holds) {
				g.takeOpen(file, node)
			}
		}
	}
}
