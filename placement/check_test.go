package placement_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"allpairs/placement"
)

// The checker. It shares no code with the planner, and sees a plan only
// through Files, Tiles and Stored.

// A plan is what the checker reads.
type plan interface {
	Files(share int) []int
	Tiles(share int) []placement.Tile
	Stored(host int) []int
}

// wanted says whether the pair i < j is part of the work. Nil means every pair.
type wanted func(i, j int) bool

// facts are what the checker counted.
type facts struct {
	pairs, cost      []float64 // by share; whole numbers below 2^53 are exact
	named, tiles     []int     // by share
	stored           []int     // by host
	bytes, hostPairs []float64 // by host
	copies           []int     // by file
	local            float64   // pairs whose host stores both files
}

// inspect checks that p compares each wanted pair once and no other. Up to
// 3,000 files it visits every pair. Above that want must be nil, and it gives
// each file a random number and compares the sum of products over all pairs
// with the sum over the plan's pairs.
func inspect(p plan, r placement.Request, files int, want wanted) (*facts, error) {
	c := checker{request: r, want: want, facts: facts{copies: make([]int, files)}, onHost: make([]bool, files)}
	if files <= 3000 {
		c.seen = make([]bool, files*files)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range files {
		c.keys = append(c.keys, random.Uint64())
	}
	for host, ranks := range r.Hosts {
		if err := c.host(p, host, len(ranks)); err != nil {
			return nil, fmt.Errorf("host %d: %w", host, err)
		}
	}
	if c.seen == nil {
		if c.sum != productsWithin(c.keys) || total(c.pairs) != float64(files)*float64(files-1)/2 {
			return nil, fmt.Errorf("the plan's pairs are not every pair once")
		}
		return &c.facts, nil
	}
	for i := range files {
		for j := i + 1; j < files; j++ {
			if c.seen[i*files+j] != (want == nil || want(i, j)) {
				return nil, fmt.Errorf("pair %d, %d: planned is %v, but wanted is not", i, j, c.seen[i*files+j])
			}
		}
	}
	return &c.facts, nil
}

type checker struct {
	facts
	request placement.Request
	want    wanted
	seen    []bool
	onHost  []bool
	keys    []uint64
	sum     uint64
}

func (c *checker) size(file int) float64 {
	if c.request.Sizes == nil {
		return 1
	}
	return float64(c.request.Sizes[file])
}

func (c *checker) host(p plan, host, ranks int) error {
	clear(c.onHost)
	stored, bytes := p.Stored(host), 0.0
	for _, f := range stored {
		if c.onHost[f] {
			return fmt.Errorf("file %d is stored twice", f)
		}
		c.onHost[f] = true
		c.copies[f]++
		bytes += c.size(f)
	}
	first := len(c.pairs)
	for share := first; share < first+ranks; share++ {
		if err := c.share(p.Files(share), p.Tiles(share)); err != nil {
			return fmt.Errorf("share %d: %w", share, err)
		}
	}
	c.stored, c.bytes, c.hostPairs = append(c.stored, len(stored)), append(c.bytes, bytes), append(c.hostPairs, total(c.pairs[first:]))
	return nil
}

func (c *checker) share(files []int, tiles []placement.Tile) error {
	if len(slices.Compact(slices.Sorted(slices.Values(files)))) != len(files) {
		return fmt.Errorf("a file is twice in the local index")
	}
	c.pairs, c.cost = append(c.pairs, 0), append(c.cost, 0)
	c.named, c.tiles = append(c.named, len(files)), append(c.tiles, len(tiles))
	used := make([]bool, len(files))
	for _, t := range tiles {
		apart := t.Rows.Hi <= t.Cols.Lo || t.Cols.Hi <= t.Rows.Lo
		if t.Triangle && (t.Rows != t.Cols || t.Rows.Len() < 2) || !t.Triangle && (!apart || t.Rows.Len() < 1 || t.Cols.Len() < 1) {
			return fmt.Errorf("tile %v is malformed or empty", t)
		}
		for _, s := range []placement.Span{t.Rows, t.Cols} {
			for at := s.Lo; at < s.Hi; at++ {
				used[at] = true
			}
		}
		rows, cols := files[t.Rows.Lo:t.Rows.Hi], files[t.Cols.Lo:t.Cols.Hi]
		c.count(rows, cols, t.Triangle)
		if err := c.mark(rows, cols, t.Triangle); err != nil {
			return err
		}
	}
	if at := slices.Index(used, false); at >= 0 {
		return fmt.Errorf("no pair names file %d", files[at])
	}
	return nil
}

// count adds a tile to the last share. Each row meets the columns seen so far.
func (c *checker) count(rows, cols []int, triangle bool) {
	var n, bytes, here float64
	var keys uint64
	meet := func(f int) {
		n, bytes, keys = n+1, bytes+c.size(f), keys+c.keys[f]
		if c.onHost[f] {
			here++
		}
	}
	if !triangle {
		for _, f := range cols {
			meet(f)
		}
	}
	share := len(c.pairs) - 1
	for _, f := range rows {
		c.pairs[share] += n
		c.sum += c.keys[f] * keys
		if c.onHost[f] {
			c.local += here
		}
		switch c.request.Cost {
		case placement.Sum:
			c.cost[share] += n*c.size(f) + bytes
		case placement.Product:
			c.cost[share] += c.size(f) * bytes
		case placement.Constant:
			c.cost[share] += n
		}
		if triangle {
			meet(f)
		}
	}
}

func (c *checker) mark(rows, cols []int, triangle bool) error {
	if c.seen == nil {
		return nil
	}
	for at, a := range rows {
		if triangle {
			cols = rows[at+1:]
		}
		for _, b := range cols {
			cell := &c.seen[min(a, b)*len(c.keys)+max(a, b)]
			if *cell {
				return fmt.Errorf("pair %d, %d is planned twice", a, b)
			}
			*cell = true
		}
	}
	return nil
}

func productsWithin(keys []uint64) (sum uint64) {
	var before uint64
	for _, k := range keys {
		sum += k * before
		before += k
	}
	return sum
}

func total(values []float64) (sum float64) {
	for _, v := range values {
		sum += v
	}
	return sum
}

// A written is a plan for one rank, given in full.
type written struct {
	files []int
	tiles []placement.Tile
}

func (w written) Files(int) []int            { return w.files }
func (w written) Tiles(int) []placement.Tile { return w.tiles }
func (w written) Stored(int) []int           { return w.files }

func TestCheckerFindsFaults(t *testing.T) {
	for _, n := range []int{10, 4000} {
		files := upTo(n)
		low, high := placement.Span{Lo: 0, Hi: n / 2}, placement.Span{Lo: n / 2, Hi: n}
		first, second := placement.Tile{Rows: low, Cols: low, Triangle: true}, placement.Tile{Rows: high, Cols: high, Triangle: true}
		across := placement.Tile{Rows: low, Cols: high}
		for name, tiles := range map[string][]placement.Tile{
			"right":               {first, across, second},
			"missing":             {first, second},
			"twice":               {first, across, second, second},
			"same count":          {first, across, first},
			"square not triangle": {first, across, {Rows: high, Cols: high}},
			"unused file":         {first},
		} {
			_, err := inspect(written{files, tiles}, placement.Request{Hosts: hosts(1, 1)}, n, nil)
			if (err == nil) != (name == "right") {
				t.Errorf("%d files, %s: %v", n, name, err)
			}
		}
	}
}
