package simd

import (
	"encoding/binary"
	"math/bits"
)

func unpackGo(rows []uint32, values []float64, words, bases []uint32, scale, shift float64) (n int, patched bool) {
	middle := -1
	for i, w := range words {
		if middle += int(w / FirstWord); middle == len(bases) {
			return i, patched
		}
		num, den := w>>NumShift%(1<<NumBits), w>>DenShift%(1<<DenBits)
		rows[i] = bases[middle] + w%(1<<CodeBits)
		values[i] = Value(float64(num)/float64(den), scale, shift)
		if den == 0 {
			patched = true
		}
	}
	panic("simd: the words end before the middles do")
}

// Value is the component of a word with the given ratio.
func Value(ratio, scale, shift float64) float64 {
	return float64(ratio*scale) - shift // the conversion forbids a fused multiply-add
}

func depositGo(p *Panel, lane int, rows []uint32, values []float64) {
	g := uint(lane) / Group % Groups
	cells, used, bit := p.cells[g][lane%Group:], uint16(p.used[g]), uint64(1)<<lane
	table, values := p.Rows, values[:len(rows)]
	for i, row := range rows {
		r := &table[row]
		at, next := r.cells[g], used+Group
		if at == 0 {
			at = next
		}
		used = max(used, at)
		r.cells[g], r.has, r.Lacks = at, r.has^bit, r.Lacks^bit
		cells[at] = values[i]
	}
	p.used[g] = int(used)
}

func productsGo(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	first, count := span(lanes)
	table, values := p.Rows, values[:len(rows)]
	for g := first; g < first+count; g++ {
		cells, s := &p.cells[g], (*[Group]float64)(sums[g*Group:])
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for i, row := range rows {
			at := int(table[row].cells[g&(Groups-1)])
			v, c := values[i], (*[Group]float64)(cells[at:at+Group])
			s0, s1, s2, s3 = s0+float64(v*c[0]), s1+float64(v*c[1]), s2+float64(v*c[2]), s3+float64(v*c[3])
			s4, s5, s6, s7 = s4+float64(v*c[4]), s5+float64(v*c[5]), s6+float64(v*c[6]), s7+float64(v*c[7])
		}
		*s = [Group]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func minimaGo(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	for i, row := range rows {
		for has := p.Rows[row].has & Cover(lanes); has != 0; has &= has - 1 {
			lane := bits.TrailingZeros64(has)
			g := lane / Group
			sums[lane] += min(values[i], p.cells[g][int(p.Rows[row].cells[g])+lane%Group])
		}
	}
}

// lowBits has the lowest bit of each byte.
const lowBits = 0x0101010101010101

// discountGo takes at most 255 rows: it counts in bytes, eight to a word.
func discountGo(counts *[Lanes]uint32, table []Row, rows []uint32) {
	var c0, c1, c2, c3, c4, c5, c6, c7 uint64
	for _, row := range rows {
		s := table[row].has
		c0, c1, c2, c3 = c0+s&lowBits, c1+s>>1&lowBits, c2+s>>2&lowBits, c3+s>>3&lowBits
		c4, c5, c6, c7 = c4+s>>4&lowBits, c5+s>>5&lowBits, c6+s>>6&lowBits, c7+s>>7&lowBits
	}
	for bit, c := range [...]uint64{c0, c1, c2, c3, c4, c5, c6, c7} {
		for g := range Groups {
			counts[g*Group+bit] -= uint32(uint8(c >> (8 * g)))
		}
	}
}

// ones[b][i] is bit i of b. Multiplying by it is exact, and needs no branch.
var ones = func() *[256][Group]float64 {
	t := new([256][Group]float64) // on the heap, it starts a cache line
	for b := range t {
		for i := range Group {
			t[b][i] = float64(b >> i & 1)
		}
	}
	return t
}()

func missedGo(sums *[Lanes]float64, table []Row, lanes uint64, rows []uint32, values []float64) {
	first, count := span(lanes)
	values = values[:len(rows)]
	for g := first; g < first+count; g++ {
		s := (*[Group]float64)(sums[g*Group:])
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for i, row := range rows {
			v, c := values[i]+1, &ones[uint8(table[row].Lacks>>(g*Group&63))]
			s0, s1, s2, s3 = s0+v*c[0], s1+v*c[1], s2+v*c[2], s3+v*c[3]
			s4, s5, s6, s7 = s4+v*c[4], s5+v*c[5], s6+v*c[6], s7+v*c[7]
		}
		*s = [Group]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func expectedGo(counts *[Lanes]uint32, planes []Planes, depth int, middles []uint64) {
	for _, m := range middles {
		theirs := planes[m>>MaskBits][:depth]
		for g := range Groups {
			var before, after uint64 // a count in each byte
			for p := range theirs {
				x := binary.LittleEndian.Uint64(theirs[p][g*Group:]) & (uint64(uint8(m>>(8*p))) * lowBits)
				x -= x >> 1 & (0x55 * lowBits)
				x = x&(0x33*lowBits) + x>>2&(0x33*lowBits)
				before += x & (0x0f * lowBits)
				after += x >> 4 & (0x0f * lowBits)
			}
			for i := range Group {
				counts[g*Group+i] += uint32(uint8(before)) * uint32(uint8(after))
				before, after = before>>8, after>>8
			}
		}
	}
}

func transposeGo(sets *Sets, planes *Planes, depth int) {
	for bit := range 8 * depth {
		sets[bit] = lanesWith(&planes[bit/8], uint32(bit))
	}
}

// lanesWith returns the lanes whose byte has a bit, counted modulo 8.
func lanesWith(plane *[Lanes]uint8, bit uint32) (set uint64) {
	for g := range Groups {
		x := binary.LittleEndian.Uint64(plane[g*Group:]) >> (bit % 8) & lowBits
		set = set>>Group | x*0x0102040810204080&(0xff<<56) // the product gathers the eight bits in its top byte
	}
	return set
}

func expectEachGo(rows []Row, planes []Planes, words []uint32, sides []Sides) {
	for i, word := range words {
		p, s := &planes[word>>CodeBits], &sides[word%MostWords]
		rows[i] = Row{Lacks: lanesWith(&p[s[0].offset/Lanes], 7-s[0].shift) & lanesWith(&p[s[1].offset/Lanes], 7-s[1].shift)}
	}
}

func expectGo(rows []Row, sets *Sets, letters int) {
	var afters [MostLetters]uint64
	for last := range letters {
		afters[last] = sets[After(last)]
	}
	for first := range letters {
		before, some := sets[Before(first)], rows[first*letters:][:letters]
		for last, after := range afters[:len(some)] {
			some[last] = Row{Lacks: before & after}
		}
	}
}
