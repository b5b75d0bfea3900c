package divide

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"allpairs/placement/internal/design"
	"allpairs/placement/internal/region"
)

// A recipe is a base design and a use for the nodes that it leaves over. Some
// files are set aside in strips. Each strip goes on nodes of its own, which
// split the base's files between them, and every two strips share one more.
type recipe struct {
	base                  design.Base
	strips, width, pieces int // how many strips, and the files and nodes of each
	estimate              float64
}

// recipes returns the few that promise the lowest top level, with and without strips.
func (p *solver) recipes() []recipe {
	var plain, withStrips []recipe
	bases := design.Bases(len(p.quotas))
	for _, base := range bases {
		plain = append(plain, recipe{base: base, estimate: base.Ratio * float64(p.Files) * float64(base.Nodes) / Sum(p.room[:base.Nodes])})
	}
	plain = mostPromising(plain, 3)
	for _, base := range bases {
		if r := p.bestStrips(base, plain[0].estimate); r.strips > 0 {
			withStrips = append(withStrips, r)
		}
	}
	return append(plain, mostPromising(withStrips, 2)...)
}

func mostPromising(recipes []recipe, n int) []recipe {
	slices.SortStableFunc(recipes, func(a, b recipe) int {
		return cmp.Or(cmp.Compare(a.estimate, b.estimate), b.base.Nodes-a.base.Nodes)
	})
	return recipes[:min(n, len(recipes))]
}

// bestStrips looks for the strips that bring a base furthest below a top level.
func (p *solver) bestStrips(base design.Base, toBeat float64) recipe {
	best := recipe{base: base, estimate: toBeat}
	files, spare := float64(p.Files), len(p.quotas)-base.Nodes
	quota := files * files / float64(2*len(p.quotas))
	for strips := 1; spare >= strips*(strips+1)/2 && spare <= base.Nodes; strips++ {
		crossings := strips * (strips - 1) / 2
		pieces := (spare - crossings) / strips
		narrowest := max(1, int((files-toBeat/base.Ratio)/float64(strips)))
		for width := narrowest; float64(min(strips, 2)*width) < best.estimate && strips*width < p.Files; width += 1 + width/500 {
			rest := float64(p.Files - strips*width)
			// The new nodes must find their quotas, with a margin, among the
			// strips' pairs and those within their own pieces.
			lacking := float64(2*1.08*quota*float64(strips*pieces+crossings)) - float64(files*files) + float64(rest*rest)
			piece := max(math.Ceil(rest/float64(pieces)), math.Sqrt(max(0, lacking)/float64(strips*pieces)))
			if estimate := max(base.Ratio*rest, float64(width)+piece, float64(min(strips, 2)*width)); estimate < best.estimate {
				best = recipe{base, strips, width, pieces, estimate}
			}
		}
	}
	return best
}

// classesOf makes the classes of a recipe, as if every pair were wanted and all files equal.
func (p *solver) classesOf(r recipe, evenly bool, random *rand.Rand) []class {
	rest := p.Files - r.strips*r.width
	classes := p.round(r.base, rest, evenly, random)
	if r.strips == 0 {
		return classes
	}
	l := newDistribution(classes, len(p.quotas), region.Scale{})
	mean := float64(rest) / float64(len(classes))
	k := newPicker(l, mean*mean, random)
	for node, load := range l.load[:r.base.Nodes] {
		k.overloaded[node], k.need[node] = true, float64(load*load)/2
	}

	node, homes := r.base.Nodes, make([][]int32, r.strips)
	for strip := range homes {
		pool := make([]int32, len(l.classes))
		for c := range pool {
			pool[c] = int32(c)
		}
		for piece := range r.pieces {
			k.lowerNeeds(slices.Max(k.need[:r.base.Nodes]))
			pool = k.fill(node, int64((rest+piece)/r.pieces), pool)
			homes[strip] = append(homes[strip], int32(node))
			node++
		}
		for other := range strip {
			homes[strip], homes[other] = append(homes[strip], int32(node)), append(homes[other], int32(node))
			node++
		}
	}
	for strip, nodes := range homes {
		at := rest + strip*r.width
		l.classes = append(l.classes, class{region.Span{Lo: at, Hi: at + r.width}, nodes})
	}
	return l.classes
}
