package taxonomy

import (
	"cmp"
	"slices"
)

// A subtree lies inside a group if that group is on two or more of the other
// sides of the node that it hangs from, and on more than any other group. Which
// groups a side stands for is decided by parsimony (Fitch 1971, Hartigan 1973),
// so a stray leaf nearby does not hide the group around it.

// A side that is equally well explained by more groups than this stands for
// none. That keeps the time linear, however many groups there are.
const mostTied = 4

// A vote is for one group, at a node.
type vote struct {
	group  int
	sides  int // of the node, that stand for the group
	leaves int // on those sides, that make them do so
}

// A tally adds up the votes of a node's sides.
type tally struct {
	byGroup []vote
	ranked  []vote // most sides first
}

func (t *tally) count(sides [][]vote) {
	for _, v := range t.ranked {
		t.byGroup[v.group] = vote{}
	}
	t.ranked = t.ranked[:0]
	for _, side := range sides {
		for _, v := range side {
			sum := t.byGroup[v.group]
			if sum.sides == 0 {
				t.ranked = append(t.ranked, v)
			}
			t.byGroup[v.group] = vote{v.group, sum.sides + 1, sum.leaves + v.leaves}
		}
	}
	for i, v := range t.ranked {
		t.ranked[i] = t.byGroup[v.group]
	}
	slices.SortFunc(t.ranked, func(a, b vote) int { return b.sides - a.sides })
}

// winners returns the groups that are on most sides, if one side is left out.
func (t *tally) winners(leftOut []vote) (best []vote) {
	// Leaving a side out lowers at most mostTied groups, so no later one can matter.
	for _, v := range t.ranked[:min(len(t.ranked), 2*mostTied+1)] {
		if i := slices.IndexFunc(leftOut, func(own vote) bool { return own.group == v.group }); i >= 0 {
			v.sides, v.leaves = v.sides-1, v.leaves-leftOut[i].leaves
		}
		switch {
		case v.sides == 0:
		case len(best) == 0 || v.sides > best[0].sides:
			best = append(best[:0], v)
		case v.sides == best[0].sides:
			best = append(best, v)
		}
	}
	if len(best) > mostTied {
		return nil
	}
	return best
}

// conflicts finds the stray leaves, and the subtrees of blank leaves, that lie inside a group.
func (h *hungTree) conflicts(rooted bool) (conflicts, suggestions []Conflict) {
	t := tally{byGroup: make([]vote, len(h.names))}
	// What the side below each node stands for, and then the side above it.
	below, above := make([][]vote, len(h.parent)), make([][]vote, len(h.parent))
	var sides [][]vote
	countAt := func(node int) {
		sides = append(sides[:0], above[node])
		for _, child := range h.children[node] {
			sides = append(sides, below[child])
		}
		t.count(sides)
	}
	for _, node := range slices.Backward(h.order) {
		if own := h.below[node]; own.group >= 0 {
			below[node] = []vote{{own.group, 1, own.labelled}}
		} else {
			countAt(node)
			below[node] = t.winners(nil)
		}
	}

	// Where many values stand alone, as names of strains do, one more is no surprise.
	labelled, alone := h.count()
	aloneIsRare := alone <= max(1, labelled/10)
	// A column whose one value only marks a few leaves, such as "outbreak", is blank on purpose.
	onlyMarks := len(h.names) == 1 && 2*labelled < h.below[h.order[0]].leaves
	for _, node := range h.order {
		if h.below[node].group == blank {
			continue
		}
		countAt(node)
		for _, child := range h.children[node] {
			above[child] = t.winners(below[child])
			if rooted && len(above[child]) > 1 && h.below[child].labelled == 2 {
				// Of two sisters that differ, the stray is the one unlike their nearest relatives.
				above[child] = ofSisters(above[child], above[node])
			}
			if len(above[child]) != 1 || above[child][0].sides < 2 {
				continue
			}
			// The leaves decide between a stray among many and one of many among strays.
			switch around, own := above[child][0], h.below[child]; {
			case own.group == blank && !onlyMarks && around.leaves > own.leaves:
				suggestions = h.appendLeaves(suggestions, child, around.group)
			case h.isStray(child, aloneIsRare) && around.group != own.group && around.leaves > t.byGroup[own.group].leaves:
				conflicts = h.appendLeaves(conflicts, child, around.group)
			}
		}
	}
	byLabel := func(a, b Conflict) int { return cmp.Compare(a.Label, b.Label) }
	slices.SortFunc(conflicts, byLabel)
	slices.SortFunc(suggestions, byLabel)
	return conflicts, suggestions
}

// ofSisters breaks a tie in favour of the nearer side: it drops the groups that
// have their only vote from beyond the parent.
func ofSisters(tied, beyond []vote) []vote {
	nearer := slices.DeleteFunc(slices.Clone(tied), func(v vote) bool {
		return v.sides == 1 && slices.ContainsFunc(beyond, func(b vote) bool { return b.group == v.group })
	})
	if len(nearer) == 0 {
		return tied
	}
	return nearer
}

// isStray reports whether a node is the top of a piece of one leaf. Two leaves
// bear each other out, and are taken for a real clade, as Shigella dysenteriae
// is within Escherichia.
func (h *hungTree) isStray(node int, aloneIsRare bool) bool {
	own := h.below[node]
	return h.isPiece(node) && own.labelled == 1 && (h.sizes[own.group] > 1 || aloneIsRare)
}

func (h *hungTree) appendLeaves(list []Conflict, top, suggested int) []Conflict {
	c, group := Conflict{Column: h.column, Suggested: h.names[suggested]}, h.below[top].group
	if group != blank {
		c.Value = h.names[group]
	}
	for _, c.Label = range h.leavesOf(top, group) {
		list = append(list, c)
	}
	return list
}
