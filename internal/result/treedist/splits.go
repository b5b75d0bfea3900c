package treedist

import (
	"math"
	"slices"

	"allpairs/cvtree/tree"
)

// countSplits is Day's algorithm (1985). Root both trees at the same leaf, so that
// each split is a clade, and number the other leaves as a depth-first walk of a
// meets them. Every clade of a is then a range of numbers, and a clade of b is
// in a only if it has the same lowest number, highest number and size.
//
// inA[i] and inB[i] are the nodes of the same leaf. Other leaves are ignored.
func countSplits(a, b *tree.Tree, inA, inB []int) (ofA, ofB, shared int) {
	walkA, walkB := walkFrom(a, inA[0]), walkFrom(b, inB[0])
	partner := make(map[int]int, len(inA))
	for i := 1; i < len(inA); i++ {
		partner[inA[i]] = inB[i]
	}
	numbersA, numbersB := make(map[int]int, len(inA)), make(map[int]int, len(inA))
	for _, step := range walkA {
		if other, isShared := partner[step.node]; isShared {
			number := len(numbersA)
			numbersA[step.node], numbersB[other] = number, number
		}
	}
	cladesA, cladesB := clades(walkA, numbersA), clades(walkB, numbersB)
	isInA := make(map[clade]bool, len(cladesA))
	for _, c := range cladesA {
		isInA[c] = true
	}
	for _, c := range cladesB {
		if isInA[c] {
			shared++
		}
	}
	return len(cladesA), len(cladesB), shared
}

// A step of a walk reaches a node from a neighbour, which is none for the first.
type step struct{ node, from int }

const none = -1

// walkFrom visits every node depth first, as if the tree were rooted at start.
func walkFrom(t *tree.Tree, start int) []step {
	parents := slices.Repeat([]int{none}, len(t.Nodes))
	for i, node := range t.Nodes {
		for _, child := range node.Children {
			parents[child] = i
		}
	}
	walk := make([]step, 0, len(t.Nodes))
	for stack := []step{{start, none}}; len(stack) > 0; {
		s := stack[len(stack)-1]
		walk, stack = append(walk, s), stack[:len(stack)-1]
		for _, next := range append([]int{parents[s.node]}, t.Nodes[s.node].Children...) {
			if next != s.from && next != none {
				stack = append(stack, step{next, s.node})
			}
		}
	}
	return walk
}

// A clade sums up the numbers of the leaves below a node.
type clade struct{ lowest, highest, size int }

// clades returns one clade for each split, given the numbers of the leaves' nodes.
func clades(walk []step, numbers map[int]int) (found []clade) {
	below := slices.Repeat([]clade{{lowest: math.MaxInt}}, len(walk))
	branches := make([]int, len(walk)) // below each node, that lead to a numbered leaf
	for _, s := range slices.Backward(walk[1:]) {
		c := below[s.node]
		if number, isLeaf := numbers[s.node]; isLeaf {
			c = clade{number, number, 1}
		}
		if c.size == 0 {
			continue
		}
		// A node with one branch, such as the old root, repeats the split below it.
		// The clade of all the numbered leaves only splits off the new root.
		if branches[s.node] > 1 && c.size < len(numbers) {
			found = append(found, c)
		}
		above := below[s.from]
		below[s.from] = clade{min(above.lowest, c.lowest), max(above.highest, c.highest), above.size + c.size}
		branches[s.from]++
	}
	return found
}
