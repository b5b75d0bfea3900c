package tree

import (
	"slices"
	"strconv"

	"github.com/zeebo/xxh3"
)

// Support counts how often other trees of the same taxa have each branch of one tree.
type Support struct {
	tree       *Tree
	splits     []split // by node
	counts     map[split]int
	replicates int
}

// A split stands for the two sets of taxa that a branch separates: it is the XOR of
// their labels' 128-bit hashes, on the side for which that is less.
type split xxh3.Uint128

// NewSupport starts a count for t.
func NewSupport(t *Tree) *Support {
	s := &Support{tree: t, splits: t.splits(), counts: map[split]int{}}
	for _, branch := range s.splits {
		s.counts[branch] = 0
	}
	return s
}

// Add counts a replicate. Where either tree has its root makes no difference.
func (s *Support) Add(replicate *Tree) {
	s.replicates++
	seen := map[split]bool{} // the two branches at a root are one split
	for _, branch := range replicate.splits() {
		if _, wanted := s.counts[branch]; wanted && !seen[branch] {
			s.counts[branch]++
			seen[branch] = true
		}
	}
}

// Tree returns the tree with a whole percentage on each inner node but the
// root. It is rounded down, so that 100 means every replicate.
func (s *Support) Tree() *Tree {
	t := &Tree{Nodes: slices.Clone(s.tree.Nodes)}
	for i, node := range t.Nodes[:t.Root()] {
		if len(node.Children) > 0 && s.replicates > 0 {
			t.Nodes[i].Label = strconv.Itoa(100 * s.counts[s.splits[i]] / s.replicates)
		}
	}
	return t
}

// splits returns the split of the branch above each node.
func (t *Tree) splits() []split {
	splits := make([]split, len(t.Nodes))
	for i, node := range t.Nodes {
		if len(node.Children) == 0 {
			splits[i] = split(xxh3.HashString128(node.Label))
		}
		for _, child := range node.Children {
			splits[i] = splits[i].xor(splits[child])
		}
	}
	all := splits[t.Root()]
	for i, below := range splits {
		if above := below.xor(all); above.Hi < below.Hi || above.Hi == below.Hi && above.Lo < below.Lo {
			splits[i] = above
		}
	}
	return splits
}

func (s split) xor(t split) split { return split{Hi: s.Hi ^ t.Hi, Lo: s.Lo ^ t.Lo} }
