// Package treedist measures how far a tree is from a reference tree, by the
// normalised Robinson-Foulds distance. It takes linear time, and nothing recurses.
package treedist

import (
	"fmt"

	"allpairs/cvtree/tree"
)

// minLeaves is the fewest that unrooted trees can disagree about.
const minLeaves = 4

// A Comparison describes two trees, unrooted and pruned to the leaves they share.
// A split is the division of those leaves by an inner branch, whatever its length or support.
type Comparison struct {
	Leaves                      int      // in both trees
	OnlyInTree, OnlyInReference []string // the leaves that were left out

	TreeSplits, ReferenceSplits int
	SharedSplits                int
}

// Splits returns the splits of the two trees added together.
func (c Comparison) Splits() int { return c.TreeSplits + c.ReferenceSplits }

// Differing returns the splits that are in only one tree: the Robinson-Foulds distance.
func (c Comparison) Differing() int { return c.Splits() - 2*c.SharedSplits }

// Distance returns Differing over Splits: 0 for the same tree, and 1 if no split is shared.
func (c Comparison) Distance() float64 { return float64(c.Differing()) / float64(max(c.Splits(), 1)) }

// Compare compares a tree with a reference. A reference's leaf matches a label if
// it is that label, or else the accession that begins it, with or without the
// version. Underscores and blanks are alike. An ambiguous match is an error,
// and so are fewer than four matches.
func Compare(t, reference *tree.Tree) (Comparison, error) {
	inTree, inReference, err := matchLeaves(t, reference)
	if err != nil {
		return Comparison{}, err
	}
	c := Comparison{Leaves: len(inTree), OnlyInTree: otherLeaves(t, inTree), OnlyInReference: otherLeaves(reference, inReference)}
	if c.Leaves < minLeaves {
		return Comparison{}, c.tooFewLeaves()
	}
	c.TreeSplits, c.ReferenceSplits, c.SharedSplits = countSplits(t, reference, inTree, inReference)
	return c, nil
}

func (c Comparison) tooFewLeaves() error {
	err := fmt.Errorf("a comparison needs %d shared leaves, and the trees have %d", minLeaves, c.Leaves)
	if len(c.OnlyInTree) == 0 || len(c.OnlyInReference) == 0 {
		return err
	}
	return fmt.Errorf("%w; name the reference's leaves, such as %q, by the labels, such as %q, or by the accessions that begin them",
		err, c.OnlyInReference[0], c.OnlyInTree[0])
}
