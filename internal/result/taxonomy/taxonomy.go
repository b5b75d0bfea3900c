// Package taxonomy checks a tree against the groups that a table gives its
// leaves, by the measures of CLTree (Guanghong Zuo). Nothing recurses.
package taxonomy

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"allpairs/cvtree/tree"
	"allpairs/internal/result/metadata"
	"allpairs/internal/sys/number"
)

// A Result is what Check finds.
type Result struct {
	Rooted  bool     // whether the tree was, and so was taken as it is
	Columns []Column // those that divide the leaves into groups
	Skipped []string // the other columns, such as those of names or measurements
}

// A Column is how the tree treats the groups of one column.
type Column struct {
	Name string

	// Agreement is sum(m log m) / sum(n log n), for pieces of size m and groups
	// of size n. It is 1 if every group is in one piece.
	Agreement float64

	// MostlyUnique is set for a column such as the names of strains, of which only a few are shared.
	MostlyUnique bool

	Groups      []Group    // the largest first
	Conflicts   []Conflict // leaves that lie inside another group, by label
	Suggestions []Conflict // the same for leaves whose cell is blank
}

// A Group is the leaves that have one value. Its pieces are the largest
// subtrees in which no leaf has another, and one piece means monophyletic.
type Group struct {
	Name         string
	Size, Pieces int
}

// A Conflict is a leaf whose neighbours suggest another value than its own.
type Conflict struct {
	Label, Column    string
	Value, Suggested string
}

// Check takes columns with a value for each of labels. A leaf that is not among
// the labels has blank cells.
//
// A tree is rooted if its root has two children. In any other, a subtree is
// either side of any branch, so where the Newick starts makes no difference.
// Its conflicts are found from its midpoint, if it has branch lengths.
func Check(t *tree.Tree, labels []string, columns []metadata.Column) Result {
	s := newShape(t, labels)
	result, directed := Result{Rooted: s.rooted}, s
	if !s.rooted && slices.ContainsFunc(t.Nodes, func(n tree.Node) bool { return n.Length > 0 }) {
		// Only a root tells an outgroup, or the right one of two sisters, from a leaf inside a group.
		directed = newShape(t.Midpoint(), labels)
	}
	for _, column := range columns {
		g := s.grouping(column)
		labelled, alone := g.count()
		if alone == labelled || isMeasurement(column) {
			result.Skipped = append(result.Skipped, column.Name)
			continue
		}
		h := s.hang(g)
		c := Column{Name: column.Name, MostlyUnique: mostlyUnique(labelled, alone)}
		c.Groups, c.Agreement = h.measure()
		if directed != s {
			h = directed.hang(directed.grouping(column))
		}
		c.Conflicts, c.Suggestions = h.conflicts(directed.rooted)
		result.Columns = append(result.Columns, c)
	}
	return result
}

// A grouping is a column, with its values numbered.
type grouping struct {
	column string
	names  []string
	sizes  []int
	of     []int // each node's group, which is blank for an inner one
}

func (s *shape) grouping(c metadata.Column) grouping {
	g, position := grouping{column: c.Name, of: slices.Repeat([]int{blank}, len(s.tree.Nodes))}, map[string]int{}
	for node, row := range s.rows {
		if row == none || c.Values[row] == "" {
			continue
		}
		value := c.Values[row]
		if _, seen := position[value]; !seen {
			position[value], g.names, g.sizes = len(g.names), append(g.names, value), append(g.sizes, 0)
		}
		g.of[node] = position[value]
		g.sizes[g.of[node]]++
	}
	return g
}

// count returns the leaves that have a value, and those that share theirs with no other.
func (g grouping) count() (labelled, alone int) {
	for _, size := range g.sizes {
		if labelled += size; size == 1 {
			alone++
		}
	}
	return labelled, alone
}

func mostlyUnique(labelled, alone int) bool { return 10*alone >= 9*labelled }

// HasGroups is false for a column of measurements, and for one whose values nearly all differ.
func HasGroups(c metadata.Column) bool {
	sizes := map[string]int{}
	for _, value := range c.Values {
		sizes[value]++
	}
	delete(sizes, "")
	return !mostlyUnique(grouping{sizes: slices.Collect(maps.Values(sizes))}.count()) && !isMeasurement(c)
}

// isMeasurement reports whether a column has numbers with fractions, which only now and then coincide.
func isMeasurement(c metadata.Column) bool {
	labelled, distinct := 0, map[string]bool{}
	numbers, fractions := true, false
	for _, value := range c.Values {
		if value != "" {
			_, notation := number.Parse(value)
			labelled, distinct[value] = labelled+1, true
			numbers, fractions = numbers && notation >= number.NoMark, fractions || notation > number.NoMark
		}
	}
	return numbers && fractions && 2*len(distinct) > labelled
}

// measure counts each group's pieces.
func (h *hungTree) measure() (groups []Group, agreement float64) {
	var pieces []int
	for i, name := range h.names {
		groups = append(groups, Group{Name: name, Size: h.sizes[i]})
	}
	for _, node := range h.order {
		if h.isPiece(node) {
			groups[h.below[node].group].Pieces++
			pieces = append(pieces, h.below[node].labelled)
		}
	}
	slices.SortFunc(groups, func(a, b Group) int { return cmp.Or(b.Size-a.Size, cmp.Compare(a.Name, b.Name)) })
	return groups, sumNLogN(pieces) / sumNLogN(h.sizes)
}

// sumNLogN adds in a fixed order, so that the same sizes give exactly the same sum.
func sumNLogN(sizes []int) (sum float64) {
	for _, n := range slices.Sorted(slices.Values(sizes)) {
		sum += float64(n) * math.Log(float64(n))
	}
	return sum
}
