// Package design holds the base designs: weighted classes of files, each kept
// on a set of nodes, such that every two classes share a node. Every pair of
// files then has a node that holds both.
//
// A finite plane does best: its points are the classes and its lines the nodes,
// and a line holds about 1/√nodes of the points. For numbers of nodes that no
// plane suits, there are cyclic difference covers and tables found by search.
package design

// A Class is a part of the files, in proportion to Weight, and their nodes.
type Class struct {
	Nodes  []int32
	Weight int
}

// A Base is a design for the nodes 0 up to Nodes.
type Base struct {
	Nodes   int
	Ratio   float64 // the part of all files that the fullest node holds
	Classes func() []Class
}

// Bases returns the designs that need no more than so many nodes.
func Bases(nodes int) []Base {
	var bases []Base
	for _, t := range tables {
		if t.nodes <= nodes {
			bases = append(bases, Base{t.nodes, t.ratio(), t.classes})
		}
	}
	for _, c := range cyclics {
		if c.nodes <= nodes {
			bases = append(bases, Base{c.nodes, float64(len(c.offsets)) / float64(c.nodes), c.classes})
		}
	}
	for q := 2; q*q+q <= nodes; q++ {
		if !isPrimePower(q) {
			continue
		}
		lines := q*q + q
		bases = append(bases, Base{lines, 1 / float64(q), func() []Class { return affinePlane(q) }})
		if lines < nodes {
			bases = append(bases, Base{lines + 1, float64(q+1) / float64(lines+1), func() []Class { return projectivePlane(q) }})
		}
	}
	return bases
}

type cyclic struct {
	nodes   int
	offsets []int
}

func (c cyclic) classes() []Class {
	classes := make([]Class, c.nodes)
	for i := range classes {
		classes[i].Weight = 1
		for _, offset := range c.offsets {
			classes[i].Nodes = append(classes[i].Nodes, int32((i+offset)%c.nodes))
		}
	}
	return classes
}

type table struct {
	nodes   int
	entries []entry
}

type entry struct{ mask, weight int }

func (t table) ratio() float64 {
	var all, most int
	for _, e := range t.entries {
		all += e.weight
	}
	for node := range t.nodes {
		load := 0
		for _, e := range t.entries {
			load += e.mask >> node & 1 * e.weight
		}
		most = max(most, load)
	}
	return float64(most) / float64(all)
}

func (t table) classes() []Class {
	classes := make([]Class, len(t.entries))
	for i, e := range t.entries {
		classes[i].Weight = e.weight
		for node := range t.nodes {
			if e.mask>>node&1 != 0 {
				classes[i].Nodes = append(classes[i].Nodes, int32(node))
			}
		}
	}
	return classes
}
