package evolve

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
)

// A clade is the files from lo up to hi. The tree splits each clade in half.
type clade struct{ lo, hi int }

func (c clade) leaf() bool { return c.hi-c.lo == 1 }

func (c clade) halves() (left, right clade) {
	middle := (c.lo + c.hi + 1) / 2
	return clade{c.lo, middle}, clade{middle, c.hi}
}

func (s Set) families() int { return max(1, len(s.Ancestors)) }

// family returns the descendants of one ancestor.
func (s Set) family(ancestor int) clade {
	first := func(a int) int { return (a*s.Count + s.families() - 1) / s.families() }
	return clade{first(ancestor), first(ancestor + 1)}
}

func (s Set) familyOf(i int) int { return i * s.families() / s.Count }

// lineage returns the branches from the ancestor down to file i.
func (s Set) lineage(i int, residues *alphabet) []*branch {
	var branches []*branch
	for c := s.family(s.familyOf(i)); !c.leaf() && s.Divergence > 0; {
		left, right := c.halves()
		if c = left; i >= right.lo {
			c = right
		}
		b := &branch{
			random:   s.random(forBranch, uint64(c.lo)<<24|uint64(c.hi)),
			residues: residues,
			meanGap:  -1 / math.Log1p(-s.Divergence),
		}
		b.next = b.gap()
		branches = append(branches, b)
	}
	return branches
}

// A branch redraws some of the residues that pass down it. Every file below it
// sees the same changes, since they follow from its seed alone.
type branch struct {
	random   *rand.Rand
	residues *alphabet
	meanGap  float64
	next     int // the place of the next change, from the start of the next piece
}

func (b *branch) mutate(piece []byte) {
	for ; b.next < len(piece); b.next += 1 + b.gap() {
		piece[b.next] = b.residues.draw(b.random.Uint64())
	}
	b.next -= len(piece)
}

// gap is geometric, as if each residue had its own chance of changing.
func (b *branch) gap() int { return int(min(b.random.ExpFloat64()*b.meanGap, maxSize)) }

// newick returns the true tree. Given ancestors meet at the root, with no
// lengths, because their own history is unknown.
func (s Set) newick() string {
	trees := make([]string, s.families())
	for a := range trees {
		trees[a] = s.subtree(s.family(a))
	}
	if len(trees) == 1 {
		return trees[0] + ";\n"
	}
	return "(" + strings.Join(trees, ",") + ");\n"
}

func (s Set) subtree(c clade) string {
	if c.leaf() {
		return s.label(c.lo)
	}
	left, right := c.halves()
	return fmt.Sprintf("(%s:%g,%s:%[2]g)", s.subtree(left), s.Divergence, s.subtree(right))
}

// plainName keeps a name safe as it stands in a file name and in Newick.
func plainName(name string) string {
	const longest = 100
	plain := strings.Map(func(r rune) rune {
		if r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' || r >= '0' && r <= '9' || r == '-' {
			return r
		}
		return '_'
	}, name)
	return plain[:min(len(plain), longest)]
}

// A purpose keeps the random streams of one seed apart.
type purpose uint64

const (
	forAncestor purpose = iota
	forSize
	forBranch
	forGenes
)

func (s Set) random(p purpose, which uint64) *rand.Rand {
	// Streams from neighbouring seeds are alike at first, so draw the real seed.
	seeds := rand.NewPCG(s.Seed, which<<2|uint64(p))
	return rand.New(rand.NewPCG(seeds.Uint64(), seeds.Uint64()))
}
