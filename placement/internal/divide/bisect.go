package divide

import (
	"math"
	"slices"

	"allpairs/placement/internal/region"
)

// bisection cuts the pairs into cells that are as near square as it can. It
// tries a few first cuts, since those fix the shape of the grid.
func (p *solver) bisection() division {
	axis, strips := p.longAxis(p.Tiles, len(p.quotas))
	best := p.bisect(nil, p.Tiles, p.quotas, axis, strips)
	score := p.score(best)
	if score <= float64(p.Enough) || 64*len(p.quotas)*len(p.Tiles) > p.Effort {
		return best
	}
	try := func(axis region.Axis, strips int) {
		if strips >= 2 && strips <= len(p.quotas) {
			d := p.bisect(nil, p.Tiles, p.quotas, axis, strips)
			if s := p.score(d); s < score {
				best, score = d, s
			}
		}
	}
	try(axis, strips-1)
	try(axis, strips+1)
	try(!axis, max(2, len(p.quotas)/strips))
	try(!axis, len(p.quotas)/strips+1)
	return best
}

// longAxis returns the longer side of some tiles, and how many cells should lie
// along it.
func (p *solver) longAxis(tiles []region.Tile, nodes int) (region.Axis, int) {
	axis := region.Rows
	long, short := p.Scale.Size(region.Cover(tiles, axis)...), p.Scale.Size(region.Cover(tiles, !axis)...)
	if long < short {
		axis, long, short = !axis, short, long
	}
	strips := math.Sqrt(float64(nodes) * float64(long) / float64(max(short, 1)))
	return axis, min(max(int(math.Round(strips)), 2), nodes)
}

// bisect appends to d a cell for each quota. It cuts along an axis, between
// the middle two of so many strips.
func (p *solver) bisect(d division, tiles []region.Tile, quotas []int64, axis region.Axis, strips int) division {
	first := (len(quotas)*(strips/2) + strips/2) / strips
	before, after := p.Scale.Take(tiles, axis, part(p.Scale.Total(tiles), Sum(quotas[:first]), Sum(quotas)))
	return p.cells(p.cells(d, before, quotas[:first]), after, quotas[first:])
}

func (p *solver) cells(d division, tiles []region.Tile, quotas []int64) division {
	if len(quotas) == 1 {
		return append(d, slices.Clone(tiles))
	}
	axis, strips := p.longAxis(tiles, len(quotas))
	return p.bisect(d, tiles, quotas, axis, strips)
}
