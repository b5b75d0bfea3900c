package dot

import "allpairs/cvtree/internal/simd"

// A panel is what up to 64 members have and expect in one run. All but lacks
// and sets is zero while it is empty.
type panel struct {
	*simd.Panel
	lacks  []uint64      // by row, the lanes that expect the word but do not have it
	planes []simd.Planes // by place
	sets   []simd.Sets   // by place

	// In a dense run a middle's place is its slot. In another, only those of
	// the panel's own members have one, from 1 up.
	places  []uint16 // by slot
	placed  []uint32 // their slots
	middles []uint64 // of a visitor
}

// fill takes in the members from first on, and their masks if asked to.
func (p *panel) fill(u simd.Unit, r *run, first int, masks bool) {
	count := min(lanes, len(r.members)-first)
	p.Rows, p.Has = sized(p.Rows, r.rowCount+simd.Slack), sized(p.Has, r.rowCount+simd.Slack)
	for lane := range count {
		rows, values := r.words(first + lane)
		u.Deposit(p.Panel, lane, rows, values)
	}
	if !masks {
		return
	}
	p.lacks = sized(p.lacks, r.rowCount+simd.Slack)
	if r.dense {
		p.fillDense(u, r, first, count)
	} else {
		p.fillSparse(u, r, first, count)
	}
}

func (p *panel) fillDense(u simd.Unit, r *run, first, count int) {
	p.planes = sized(p.planes, r.slots)
	for lane := range count {
		for _, m := range r.middlesOf(first + lane) {
			spread(&p.planes[m>>simd.MaskBits], lane, m)
		}
	}
	var sets simd.Sets
	for slot := range p.planes {
		row := slot * len(r.sides)
		u.Transpose(&sets, &p.planes[slot], r.depth)
		u.Lacking(p.lacks[row:], p.Has[row:], &sets, r.letters)
	}
}

func (p *panel) fillSparse(u simd.Unit, r *run, first, count int) {
	p.places, p.placed = sized(p.places, r.slots), append(p.placed[:0], 0)
	for _, m := range r.middles[r.ends[first].middles:r.ends[first+count].middles] {
		if slot := m >> simd.MaskBits; p.places[slot] == 0 {
			p.places[slot], p.placed = uint16(len(p.placed)), append(p.placed, uint32(slot))
		}
	}
	p.planes, p.sets = sized(p.planes, len(p.placed)), sized(p.sets, len(p.placed))
	for lane := range count {
		for _, m := range r.middlesOf(first + lane) {
			spread(&p.planes[p.places[m>>simd.MaskBits]], lane, m)
		}
	}
	for place := range p.planes {
		u.Transpose(&p.sets[place], &p.planes[place], r.depth)
	}
	for row, word := range r.rowNumbers.keys {
		sets, sides := &p.sets[p.places[word>>simd.CodeBits]], r.sides[word%(1<<simd.CodeBits)]
		p.lacks[row] = sets[sides.before] & sets[sides.after] &^ p.Has[row]
	}
}

func spread(planes *simd.Planes, lane int, masks uint64) {
	lane &= lanes - 1
	planes[0][lane], planes[1][lane], planes[2][lane] = uint8(masks), uint8(masks>>8), uint8(masks>>16)
	planes[3][lane], planes[4][lane] = uint8(masks>>24), uint8(masks>>32)
}

// middlesOf returns those of a member's middles that have a place, numbered by it.
func (p *panel) middlesOf(r *run, member int) []uint64 {
	middles := r.middlesOf(member)
	if r.dense {
		return middles
	}
	p.middles = sized(p.middles, len(middles))
	n := 0
	for _, m := range middles {
		place := p.places[m>>simd.MaskBits]
		p.middles[n] = uint64(place)<<simd.MaskBits | m&simd.Masks
		if place != 0 {
			n++
		}
	}
	return p.middles[:n]
}

// empty undoes fill.
func (p *panel) empty(r *run, first int) {
	p.Reset()
	clear(p.planes)
	for _, slot := range p.placed {
		p.places[slot] = 0
	}
	p.planes, p.placed = p.planes[:0], p.placed[:0]
	rows := r.rows[r.ends[first].words:r.ends[min(first+lanes, len(r.members))].words]
	if len(p.Rows) < 4*len(rows) {
		clear(p.Rows)
		clear(p.Has)
		return
	}
	for _, row := range rows {
		p.Rows[row], p.Has[row] = simd.Row{}, 0
	}
}
