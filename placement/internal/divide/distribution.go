package divide

import (
	"slices"

	"allpairs/placement/internal/region"
)

// A class is a run of files that are kept on the same nodes. Classes share
// their lists of nodes, so a list is never changed in place.
type class struct {
	region.Span
	nodes []int32
}

// A distribution says which nodes keep which files. Every two classes share a node.
type distribution struct {
	scale   region.Scale
	classes []class
	held    [][]int32 // the classes of each node, ascending until one is added
	load    []int64   // the size of each node's files
}

// newDistribution copies some classes, and puts them in order of position.
func newDistribution(classes []class, nodes int, scale region.Scale) *distribution {
	l := &distribution{scale, slices.Clone(classes), make([][]int32, nodes), make([]int64, nodes)}
	slices.SortFunc(l.classes, func(a, b class) int { return a.Lo - b.Lo })
	counts, all := make([]int, nodes), 0
	for _, c := range l.classes {
		all += len(c.nodes)
		for _, node := range c.nodes {
			counts[node]++
		}
	}
	store := make([]int32, all)
	for node, n := range counts {
		l.held[node], store = store[:0:n], store[n:]
	}
	for i, c := range l.classes {
		size := scale.Size(c.Span)
		for _, node := range c.nodes {
			l.held[node] = append(l.held[node], int32(i))
			l.load[node] += size
		}
	}
	return l
}

// split ends a class at a position, and returns a new class for the rest.
func (l *distribution) split(c int32, at int) int32 {
	rest := class{region.Span{Lo: at, Hi: l.classes[c].Hi}, l.classes[c].nodes}
	index := int32(len(l.classes))
	l.classes[c].Hi = at
	l.classes = append(l.classes, rest)
	for _, node := range rest.nodes {
		l.held[node] = append(l.held[node], index)
	}
	return index
}

// copyTo puts a class on one more node.
func (l *distribution) copyTo(node int, c int32) {
	l.classes[c].nodes = append(slices.Clip(l.classes[c].nodes), int32(node))
	l.held[node] = append(l.held[node], c)
	l.load[node] += l.scale.Size(l.classes[c].Span)
}

// top is the highest level of any node.
func (p *solver) top(l *distribution) (top int64) {
	for node, load := range l.load {
		top = max(top, p.level(node, load))
	}
	return top
}

// bands divides the positions into about so many parts, at edges of the tiles.
func (p *solver) bands(most int) []region.Span {
	var bands []region.Span
	edges, least := region.Edges(p.Tiles), p.Files/most
	for i, start := 1, 0; i < len(edges); i++ {
		last := i == len(edges)-1
		if last || edges[i]-start >= least || edges[i]-start >= least/4 && edges[i+1]-edges[i] >= least {
			bands, start = append(bands, region.Span{Lo: start, Hi: edges[i]}), edges[i]
		}
	}
	return bands
}

// interleave gives each class its part of every band instead of one run. Where
// only some pairs are wanted, every node then finds as many of them.
func interleave(classes []class, bands []region.Span) []class {
	var pieces []class
	left, all := make([]int64, len(classes)), int64(region.Len(bands))
	for i, c := range classes {
		left[i] = int64(c.Len())
	}
	for _, band := range bands {
		at, passed := band.Lo, int64(0)
		for i, c := range classes {
			passed += left[i]
			if end := band.Lo + int(passed*int64(band.Len())/all); end > at {
				pieces = append(pieces, class{region.Span{Lo: at, Hi: end}, c.nodes})
				left[i] -= int64(end - at)
				at = end
			}
		}
		all -= int64(band.Len())
	}
	return pieces
}
