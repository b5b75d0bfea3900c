package dot

import "allpairs/cvtree/internal/simd"

// compact finishes a sparse run, whose rows so far name each word's middle by
// its position. It drops the middles that only one member has, which add nothing
// to any pair, and numbers what is left.
func (r *run) compact(width uint64) {
	r.assignSlots(width)
	r.holders = zeroed(r.holders, r.slots)
	for _, slot := range r.slotOf {
		r.holders[slot]++
	}
	r.words = sized(r.words, len(r.rows))
	middles, words, values, slotOf, holders := r.middles, r.words, r.values, r.slotOf, r.holders
	var from, kept extent
	for i, to := range r.ends[1:] {
		for at := from.middles; at < to.middles; at++ {
			slot := slotOf[at]
			middles[kept.middles] = uint64(slot)<<simd.MaskBits | middles[at]&simd.Masks
			if holders[slot] > 1 {
				kept.middles++
			}
		}
		for at := from.words; at < to.words; at++ {
			row := r.rows[at]
			slot := slotOf[row>>simd.CodeBits]
			words[kept.words], values[kept.words] = slot<<simd.CodeBits|row%simd.MostWords, values[at]
			if holders[slot] > 1 {
				kept.words++
			}
		}
		from, r.ends[i+1] = to, kept
	}
	r.rows = r.rows[:kept.words]
	r.rowCount = r.rowNumbers.assign(r.rows, words[:kept.words])
}

// assignSlots gives a slot to each key, or if most would go unused, to each middle.
func (r *run) assignSlots(width uint64) {
	r.slotOf = sized(r.slotOf, len(r.keys))
	if width <= 4*uint64(len(r.keys)) {
		for i, key := range r.keys {
			r.slotOf[i] = uint32(key)
		}
		r.slots = int(width)
		return
	}
	r.slots = r.slotNumbers.assign(r.slotOf, r.keys)
}
