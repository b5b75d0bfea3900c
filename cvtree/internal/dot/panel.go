package dot

import "allpairs/cvtree/internal/simd"

// A panel is what up to 64 members have and expect in one run.
type panel struct {
	*simd.Panel
	planes []simd.Planes // by place
	sets   []simd.Sets   // by place

	// In a dense run a middle's place is its slot. In another, only those of
	// the panel's own members have one, from 1 up.
	places  []uint16 // by slot
	middles []uint64 // of a visitor
}

// fill takes in the members from first on, and their masks if asked to.
func (p *panel) fill(u simd.Unit, r *run, first int, masks bool) {
	count := min(lanes, len(r.members)-first)
	p.Reset(r.rowCount)
	switch {
	case !masks:
		clear(p.Rows)
	case r.dense:
		p.expectDense(u, r, first, count)
	default:
		p.expectSparse(u, r, first, count)
	}
	for lane := range count {
		rows, values := r.words(first + lane)
		u.Deposit(p.Panel, lane, rows, values)
	}
}

func (p *panel) expectDense(u simd.Unit, r *run, first, count int) {
	p.planes = zeroed(p.planes, r.slots)
	for lane := range count {
		for _, m := range r.middlesOf(first + lane) {
			spread(&p.planes[m>>simd.MaskBits], lane, m)
		}
	}
	var sets simd.Sets
	for slot := range p.planes {
		u.Transpose(&sets, &p.planes[slot], r.depth)
		u.Expect(p.Rows[slot*len(r.sides):], &sets, r.letters)
	}
}

func (p *panel) expectSparse(u simd.Unit, r *run, first, count int) {
	p.places = zeroed(p.places, r.slots)
	placed := 1
	for _, m := range r.middles[r.ends[first].middles:r.ends[first+count].middles] {
		place := &p.places[m>>simd.MaskBits]
		if *place == 0 {
			*place = uint16(placed)
			placed++
		}
	}
	p.planes, p.sets = zeroed(p.planes, placed), sized(p.sets, placed)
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
		p.Rows[row] = simd.Row{Lacks: sets[sides.before] & sets[sides.after]}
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
