package dot

import "allpairs/cvtree/internal/simd"

// A panel is what up to 64 members have and expect in one run.
//
// In a dense run it has the run's own slots and rows. In a sparse one it numbers
// just those of its members, from 1, and each visitor's words are renumbered to
// match, less the many that no lane expects.
type panel struct {
	*simd.Panel
	first, count int    // its members
	valued       uint64 // lanes
	planes       []simd.Planes
	sets         []simd.Sets

	places, locals []uint16 // by the run's slot and row; zero if the panel has none
	ownRows        int
	own            []uint32 // the rows of its members' words

	// Room for one member's renumbered words and middles.
	words, rows []uint32
	values      []float64
	middles     []uint64
}

// fill takes in the members from first on: the values of those in the given
// lanes, and their masks if asked to.
func (p *panel) fill(u simd.Unit, r *run, first int, valued uint64, masks bool) {
	p.first, p.count, p.valued = first, min(lanes, len(r.members)-first), valued
	if !r.dense {
		p.fillSparse(u, r)
		return
	}
	p.Reset(r.rowCount)
	if masks {
		p.expectDense(u, r)
	} else {
		clear(p.Rows)
	}
	for lane := range p.count {
		rows, values := r.wordsOf(first + lane)
		p.deposit(u, lane, rows, values)
	}
}

// expectDense starts all the rows, or if few are in use, just those.
func (p *panel) expectDense(u simd.Unit, r *run) {
	p.planes, p.sets = zeroed(p.planes, r.slots), sized(p.sets, r.slots)
	for lane := range p.count {
		spread(p.planes, lane, r.middlesOf(p.first+lane))
	}
	for slot := range p.planes {
		u.Transpose(&p.sets[slot], &p.planes[slot], r.depth)
	}
	cells := uint32(len(r.sides))
	if fewRows*len(r.rows) > r.rowCount {
		for slot := range p.sets {
			u.Expect(p.Rows[slot*int(cells):], &p.sets[slot], r.letters)
		}
		return
	}
	table, sets, sides, inverse := p.Rows, p.sets, r.sides, 1<<32/uint64(cells)+1
	for _, row := range r.rows {
		slot := uint32(uint64(row) * inverse >> 32) // row / cells, for so few rows
		table[row] = simd.Row{Lacks: sets[slot].Expecting(&sides[row-slot*cells])}
	}
}

func (p *panel) deposit(u simd.Unit, lane int, rows []uint32, values []float64) {
	if p.valued>>lane&1 != 0 {
		u.Deposit(p.Panel, lane, rows, values)
	} else {
		u.Mark(p.Panel, lane, rows)
	}
}

func spread(planes []simd.Planes, lane int, middles []uint64) {
	lane &= lanes - 1
	for _, m := range middles {
		p := &planes[m>>simd.MaskBits]
		p[0][lane], p[1][lane], p[2][lane], p[3][lane], p[4][lane] = uint8(m), uint8(m>>8), uint8(m>>16), uint8(m>>24), uint8(m>>32)
	}
}

func (p *panel) fillSparse(u simd.Unit, r *run) {
	first, count := p.first, p.count
	from, to := r.ends[first], r.ends[first+count]
	p.places, p.locals = zeroed(p.places, r.slots), zeroed(p.locals, r.rowCount)
	var places uint16
	for _, m := range r.middles[from.middles:to.middles] {
		places = number(&p.places[m>>simd.MaskBits], places)
	}
	p.planes = zeroed(p.planes, int(places)+1)
	for lane := range count {
		spread(p.planes, lane, p.middlesOf(r, first+lane))
	}

	words, rows := r.words[from.words:to.words], r.rows[from.words:to.words]
	room := max(len(words)+1, simd.MaxWords) + simd.Slack
	p.words, p.rows, p.values = sized(p.words, room), sized(p.rows, room), sized(p.values, room)
	p.own = sized(p.own, len(words)+simd.Slack)
	var locals uint16
	for i, word := range words {
		local := &p.locals[rows[i]]
		locals = number(local, locals)
		p.own[i], p.words[*local] = uint32(*local), p.renumbered(word)
	}
	p.ownRows, p.words[0] = int(locals)+1, 0
	p.Reset(p.ownRows + simd.MaxWords)
	u.ExpectEach(p.Rows, p.planes, p.words[:p.ownRows], r.sides)
	for lane := range count {
		rows, values := p.wordsOf(u, r, first+lane, true)
		p.deposit(u, lane, rows, values)
	}
}

// number gives *n the number after last, unless it has one, and returns the last now.
func number(n *uint16, last uint16) uint16 {
	given, next := *n, last+1
	if given == 0 {
		given = next
	}
	*n = given
	return max(last, given)
}

// renumbered returns a word with its middle's place for its slot.
func (p *panel) renumbered(word uint32) uint32 {
	return uint32(p.places[word>>simd.CodeBits])<<simd.CodeBits | word%simd.MostWords
}

// wordsOf returns a member's words that matter to the panel, by its rows.
func (p *panel) wordsOf(u simd.Unit, r *run, member int, masks bool) ([]uint32, []float64) {
	rows, values := r.wordsOf(member)
	if r.dense {
		return rows, values
	}
	if member >= p.first && member < p.first+p.count {
		return p.own[r.ends[member].words-r.ends[p.first].words:][:len(rows)], values
	}
	words := r.words[r.ends[member].words:][:len(rows)]
	kept := p.rows[:keepPlaced(p.rows, words, p.places)]
	// A word that no lane has borrows a row for the visit.
	borrowed := p.Rows[p.ownRows:]
	if masks {
		for i, at := range kept {
			p.words[i] = p.renumbered(words[at])
		}
		u.ExpectEach(borrowed, p.planes, p.words[:len(kept)], r.sides)
	}
	n := 0
	for i, at := range kept {
		row, spare := uint32(p.locals[rows[at]]), uint32(p.ownRows+i)
		matters := uint64(row)
		if masks {
			matters = borrowed[i].Lacks
		}
		if row == 0 {
			row = spare
		}
		p.rows[n], p.values[n] = row, values[at]
		if matters != 0 {
			n++
		}
	}
	return p.rows[:n], p.values[:n]
}

// keepPlaced lists the positions of the words whose middles have a place.
func keepPlaced(kept, words []uint32, places []uint16) (n int) {
	for i, word := range words {
		kept[n] = uint32(i)
		if places[word>>simd.CodeBits] != 0 {
			n++
		}
	}
	return n
}

// middlesOf returns a member's middles that have a place, numbered by it.
func (p *panel) middlesOf(r *run, member int) []uint64 {
	middles := r.middlesOf(member)
	if r.dense {
		return middles
	}
	p.middles = sized(p.middles, len(middles))
	kept, places, n := p.middles, p.places, 0
	for _, m := range middles {
		place := places[m>>simd.MaskBits]
		kept[n] = uint64(place)<<simd.MaskBits | m&simd.Masks
		if place != 0 {
			n++
		}
	}
	return kept[:n]
}
