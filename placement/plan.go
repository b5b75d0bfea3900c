package placement

import (
	"bytes"
	"encoding/gob"
	"slices"

	"allpairs/placement/internal/region"
)

// A Plan gives each rank a share of the pairs. Shares are numbered host by
// host, in the order of Request.Hosts. Each call of a method makes a new slice.
type Plan struct{ parts parts }

// The parts of a plan name files by runs of positions, so their size does not
// depend on the number of pairs.
type parts struct {
	Order  region.Order
	Shares []region.Share
	Stored [][]region.Span // by host
}

// Files is a share's local index: the files that its pairs name, and no others.
func (p *Plan) Files(share int) []int { return p.parts.Order.Index(p.parts.Shares[share]) }

// Tiles are a share's pairs, over its local index. A tile's rows may be later
// files than its columns, even in a Rectangle.
func (p *Plan) Tiles(share int) []Tile {
	tiles := make([]Tile, len(p.parts.Shares[share].Tiles))
	for i, t := range p.parts.Shares[share].Tiles {
		tiles[i] = Tile{Span(t.Rows), Span(t.Cols), t.IsTriangle()}
	}
	return tiles
}

// Stored lists, in order, the files that are put on a host before it compares
// any. Those are the ones that its pairs name, and any that replicas or a
// baseline add. Only with hadoop do pairs name others, which must be fetched.
func (p *Plan) Stored(host int) []int {
	files := p.parts.Order.Files(p.parts.Stored[host]...)
	slices.Sort(files)
	return files
}

// GobEncode lets a plan be sent to ranks that run the same program.
func (p *Plan) GobEncode() ([]byte, error) {
	var b bytes.Buffer
	err := gob.NewEncoder(&b).Encode(p.parts)
	return b.Bytes(), err
}

// GobDecode reads what GobEncode wrote.
func (p *Plan) GobDecode(b []byte) error {
	*p = Plan{}
	return gob.NewDecoder(bytes.NewReader(b)).Decode(&p.parts)
}
