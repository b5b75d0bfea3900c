package steal

import (
	"cmp"
	"slices"

	"allpairs/internal/engine/pipeline/cut"
	"allpairs/placement"
)

// Give answers the last round's requests to a victim, given the pairs that it has not
// begun. It returns the grants, and what is left of each batch. It changes
// neither the batches nor the state, as other ranks do not make the same call.
func (s *State) Give(rank int, waiting []Batch) (grants []Grant, left []cut.Region) {
	g := giver{state: s, pace: s.paces[rank], batches: waiting}

	// The workers have run on since the status, so what waits is counted afresh. Pairs of bad files are dropped.
	g.pace.Waiting, g.pace.WaitingPairs = 0, 0
	for i, b := range waiting {
		g.weights = append(g.weights, s.Weights(b))
		isBad := func(at int) bool { return s.config.Files[b.Files[at]].Bad }
		for _, tile := range b.Tiles {
			for _, t := range splitWhere(tile, runs(tile.Rows, isBad), runs(tile.Cols, isBad)) {
				if p := (piece{i, t}); !isBad(t.Rows.Lo) && !isBad(t.Cols.Lo) {
					g.pieces = append(g.pieces, p)
					g.pace.add(g.weight(p), t.Pairs())
				}
			}
		}
	}

	var takers []*taker
	for _, r := range s.requests {
		if r.victim == rank {
			takers = append(takers, &taker{request: r, costs: map[int]cost{}})
		}
	}
	// Every thief gets the pairs whose files it holds before any fetches a file.
	for _, fetch := range []bool{false, true} {
		for _, t := range takers {
			grants = append(grants, g.grants(t, g.take(t, fetch))...)
		}
	}
	left = make([]cut.Region, len(waiting))
	for _, p := range g.pieces {
		left[p.batch] = append(left[p.batch], p.Tile)
	}
	return grants, left
}

// A giver is a victim during one call to Give.
type giver struct {
	state   *State
	pace    pace // less what it has given
	batches []Batch
	weights []cut.Weights // by batch
	pieces  []piece       // that it still has
}

// A piece is a tile of a batch.
type piece struct {
	batch int
	placement.Tile
}

// A taker is a thief during one call to Give.
type taker struct {
	request
	taken float64
	pairs int64
	spent cost
	costs map[int]cost // by file, as they are looked up; zero once it is paid for
}

// satisfied leaves a little of the request unmet, which would only cut the tiles to shreds.
func (t *taker) satisfied() bool { return t.taken >= t.work*7/8 }

func (g *giver) weight(p piece) float64 { return g.weights[p.batch].Of(cut.Region{p.Tile}) }

func (g *giver) fileCost(t *taker, file int) cost {
	c, known := t.costs[file]
	if !known {
		c = g.state.supply.cost(t.thief, file)
		t.costs[file] = c
	}
	return c
}

func (g *giver) spanCost(t *taker, batch int, span placement.Span) (sum cost) {
	for _, file := range g.batches[batch].Files[span.Lo:span.Hi] {
		sum.add(g.fileCost(t, file))
	}
	return sum
}

func (g *giver) cost(t *taker, p piece) cost {
	c := g.spanCost(t, p.batch, p.Rows)
	if !p.Triangle {
		c.add(g.spanCost(t, p.batch, p.Cols))
	}
	return c
}

// take removes and returns the pieces for a thief: those that cost it nothing or, with fetch, those that are worth their cost.
func (g *giver) take(t *taker, fetch bool) (taken []piece) {
	if t.satisfied() {
		return nil
	}
	before := g.pace
	var left []piece
	for _, p := range g.byValue(t) {
		var some []piece
		rest := []piece{p}
		if !t.satisfied() && (fetch || g.cost(t, p).files == 0) {
			some, rest = g.takeFrom(t, p)
		}
		taken, left = append(taken, some...), append(left, rest...)
	}
	// Files are not fetched for a gain that is lost in the noise. No pass follows that one, so the taker is not restored.
	if saved := before.finish(0, 0) - g.pace.finish(0, 0); taken == nil || t.spent.files > 0 && saved < g.state.margin()/2 {
		g.pace = before
		return nil
	}
	g.pieces = left
	return taken
}

// byValue cuts the pieces where the thief's files begin and end, and puts first those
// with the most work for each byte that it lacks.
func (g *giver) byValue(t *taker) []piece {
	const mostParts = 1024 // of one tile; past that, the thief's files are too scattered to follow
	type valued struct {
		piece
		price float64
	}
	var all []valued
	for _, p := range g.pieces {
		isFree := func(at int) bool { return g.fileCost(t, g.batches[p.batch].Files[at]).files == 0 }
		parts := cut.Region{p.Tile}
		if rows, cols := runs(p.Rows, isFree), runs(p.Cols, isFree); len(rows)*len(cols) <= mostParts {
			parts = splitWhere(p.Tile, rows, cols)
		}
		for _, tile := range parts {
			part := piece{p.batch, tile}
			all = append(all, valued{part, float64(g.cost(t, part).load()) / g.weight(part)})
		}
	}
	slices.SortStableFunc(all, func(a, b valued) int { return cmp.Compare(a.price, b.price) })
	pieces := make([]piece, len(all))
	for i, v := range all {
		pieces[i] = v.piece
	}
	return pieces
}

// takeFrom halves a piece until parts of it suit the thief.
func (g *giver) takeFrom(t *taker, whole piece) (taken, left []piece) {
	for left = []piece{whole}; len(left) > 0 && !t.satisfied(); {
		last := len(left) - 1
		if p := left[last]; g.accept(t, p) {
			taken, left = append(taken, p), left[:last]
		} else if p.Pairs() > 1 {
			left = left[:last]
			byRows := cmp.Or(cmp.Compare(g.spanCost(t, p.batch, p.Rows).load(), g.spanCost(t, p.batch, p.Cols).load()), p.Rows.Len()-p.Cols.Len()) > 0
			for _, tile := range slices.Backward(halve(p.Tile, byRows)) {
				left = append(left, piece{p.batch, tile})
			}
		} else {
			break
		}
	}
	if taken == nil {
		return nil, []piece{whole}
	}
	return taken, left
}

// accept moves a piece to the thief's account if it is wanted, its files fit, and the job would end sooner for it.
func (g *giver) accept(t *taker, p piece) bool {
	work, pairs, spent := g.weight(p), p.Pairs(), t.spent
	if t.taken+work > t.work && pairs > 1 {
		return false
	}
	if spent.add(g.cost(t, p)); !g.state.supply.affords(t.thief, spent) {
		return false
	}
	finish := spent.seconds + g.state.paces[t.thief].finish(t.taken+work, t.pairs+pairs)
	// The thief must not end after the victim, except that a lone pair goes if it then ends sooner than it would here.
	if finish > g.pace.finish(-work, -pairs) && (pairs > 1 || finish >= g.pace.finish(0, 0)) {
		return false
	}
	t.taken, t.pairs, t.spent = t.taken+work, t.pairs+pairs, spent
	g.pace.add(-work, -pairs)
	for _, span := range []placement.Span{p.Rows, p.Cols} {
		for _, file := range g.batches[p.batch].Files[span.Lo:span.Hi] {
			t.costs[file] = cost{}
		}
	}
	return true
}

// grants makes one grant for each batch that some pieces are from.
func (g *giver) grants(t *taker, pieces []piece) (grants []Grant) {
	byBatch := make([]cut.Region, len(g.batches))
	for _, p := range pieces {
		byBatch[p.batch] = append(byBatch[p.batch], p.Tile)
	}
	for i, tiles := range byBatch {
		if tiles != nil {
			grants = append(grants, Grant{t.victim, t.thief, compact(g.batches[i].Files, tiles)})
		}
	}
	return grants
}
