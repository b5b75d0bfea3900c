package simd

import (
	"encoding/binary"
	"math"
	"math/bits"
)

func unpackGo(rows []uint32, values []float64, kmers, firstRows []uint32, scale, shift float64) (n int, patched bool) {
	core := -1
	for i, w := range kmers {
		if core += int(w / FirstKmer); core == len(firstRows) {
			return i, patched
		}
		num, den := w>>NumShift%(1<<NumBits), w>>DenShift%(1<<DenBits)
		rows[i] = firstRows[core] + w%(1<<CodeBits)
		values[i] = Value(float64(int32(num-den))/float64(den), scale, shift)
		if den == 0 {
			patched = true
		}
	}
	panic("simd: the kmers end before the cores do")
}

// Value is the component of a k-mer whose ratio is 1+excess. Near zero, a value
// made from the ratio itself would lose most of its digits.
func Value(excess, scale, shift float64) float64 {
	return float64(excess*scale) + shift // the conversion forbids a fused multiply-add
}

func scatterGo(p *Panel, lane int, rows []uint32, values []float64) {
	markGo(p.Rows, lane, rows)
	g := uint(lane) / Group % Groups
	table, cells, used, values := p.Rows, p.cells[g][lane%Group:], uint16(p.used[g]), values[:len(rows)]
	for i, row := range rows {
		at, next := table[row].cells[g], used+Group
		if at == 0 {
			at = next
		}
		table[row].cells[g], cells[at], used = at, values[i], max(used, at)
	}
	p.used[g] = int(used)
}

func markGo(table []Row, lane int, rows []uint32) {
	bit := uint64(1) << lane
	for _, row := range rows {
		r := &table[row]
		r.has, r.Lacks = r.has^bit, r.Lacks^bit
	}
}

func (p *Panel) cell(r *Row, lane int) float64 {
	g := uint(lane) / Group % Groups
	return p.cells[g][uint(r.cells[g])+uint(lane)%Group]
}

func productsGo(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	first, count := span(lanes)
	table, values := p.Rows, values[:len(rows)]
	lanes = WholeGroups(lanes)
	terms := 0
	for _, row := range rows {
		terms += bits.OnesCount64(table[row].has & lanes)
	}
	if 4*terms < len(rows)*count*Group { // skipping the zeros is worth its branches
		for i, row := range rows {
			for r, has := &table[row], table[row].has&lanes; has != 0; has &= has - 1 {
				lane := bits.TrailingZeros64(has) % Lanes
				sums[lane] = math.FMA(values[i], p.cell(r, lane), sums[lane])
			}
		}
		return
	}
	for g := first; g < first+count; g++ {
		cells, s := &p.cells[g], (*[Group]float64)(sums[g*Group:])
		s0, s1, s2, s3, s4, s5, s6, s7 := s[0], s[1], s[2], s[3], s[4], s[5], s[6], s[7]
		for i, row := range rows {
			at := int(table[row].cells[g&(Groups-1)])
			v, c := values[i], (*[Group]float64)(cells[at:at+Group])
			s0, s1, s2, s3 = math.FMA(v, c[0], s0), math.FMA(v, c[1], s1), math.FMA(v, c[2], s2), math.FMA(v, c[3], s3)
			s4, s5, s6, s7 = math.FMA(v, c[4], s4), math.FMA(v, c[5], s5), math.FMA(v, c[6], s6), math.FMA(v, c[7], s7)
		}
		*s = [Group]float64{s0, s1, s2, s3, s4, s5, s6, s7}
	}
}

func minimaGo(sums *[Lanes]float64, p *Panel, lanes uint64, rows []uint32, values []float64) {
	for i, row := range rows {
		for has := p.Rows[row].has & WholeGroups(lanes); has != 0; has &= has - 1 {
			lane := bits.TrailingZeros64(has)
			sums[lane] += min(values[i], p.cell(&p.Rows[row], lane))
		}
	}
}

// lowBits has the lowest bit of each byte.
const lowBits = 0x0101010101010101

// subtractPresentGo takes at most 255 rows: it counts in bytes, eight to a uint64.
func subtractPresentGo(counts *[Lanes]uint32, table []Row, rows []uint32) {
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

func absentGo(sums *[Lanes]float64, table []Row, lanes uint64, rows []uint32, values []float64) {
	_, lanes, values = sums[0], WholeGroups(lanes), values[:len(rows)]
	for i, row := range rows {
		ratio := values[i] + 1
		for lacks := table[row].Lacks & lanes; lacks != 0; lacks &= lacks - 1 {
			sums[bits.TrailingZeros64(lacks)%Lanes] += ratio
		}
	}
}

func countExpectedGo(counts *[Lanes]uint32, laneMasks []LaneMasks, usedBytes int, cores []uint64) {
	for _, m := range cores {
		theirs := &laneMasks[m>>MaskBits]
		var mine [MaskBytes]uint64
		for p := range mine {
			mine[p] = uint64(uint8(m>>(8*p))) * lowBits
		}
		for g := range Groups {
			x := inCommon(&theirs[0], g, mine[0])
			var y uint64
			if usedBytes > 1 { // half a byte can count the bits of three mask bytes
				x += inCommon(&theirs[1], g, mine[1]) + inCommon(&theirs[2], g, mine[2])
				y = inCommon(&theirs[3], g, mine[3]) + inCommon(&theirs[4], g, mine[4])
			}
			const low = 0x0f * lowBits
			b, a, c := x&low+y&low, x>>4&low+y>>4&low, (*[Group]uint32)(counts[g*Group:])
			c[0], c[1], c[2], c[3] = c[0]+times(b, a, 0), c[1]+times(b, a, 1), c[2]+times(b, a, 2), c[3]+times(b, a, 3)
			c[4], c[5], c[6], c[7] = c[4]+times(b, a, 4), c[5]+times(b, a, 5), c[6]+times(b, a, 6), c[7]+times(b, a, 7)
		}
	}
}

// inCommon counts, in each half of each byte, the bits that a group shares with mine.
func inCommon(maskByte *[Lanes]uint8, g int, mine uint64) uint64 {
	x := binary.LittleEndian.Uint64(maskByte[g*Group:]) & mine
	x -= x >> 1 & (0x55 * lowBits)
	return x&(0x33*lowBits) + x>>2&(0x33*lowBits)
}

// times multiplies byte i of two numbers.
func times(a, b uint64, i int) uint32 { return uint32(uint8(a>>(8*i))) * uint32(uint8(b>>(8*i))) }

func transposeGo(sets *LaneSets, laneMasks *LaneMasks, usedBytes int) {
	for bit := range 8 * usedBytes {
		sets[bit] = lanesWith(&laneMasks[bit/8], uint32(bit))
	}
}

// lanesWith returns the lanes whose byte has a bit, counted modulo 8.
func lanesWith(maskByte *[Lanes]uint8, bit uint32) (set uint64) {
	for g := range Groups {
		x := binary.LittleEndian.Uint64(maskByte[g*Group:]) >> (bit % 8) & lowBits
		set = set>>Group | x*0x0102040810204080&(0xff<<56) // the product gathers the eight bits in its top byte
	}
	return set
}

func initEachRowGo(rows []Row, laneMasks []LaneMasks, kmers []uint32, flanks []Flanks) {
	for i, kmer := range kmers {
		p, s := &laneMasks[kmer>>CodeBits], &flanks[kmer%Codes]
		rows[i] = Row{Lacks: lanesWith(&p[s[0].offset/Lanes], 7-s[0].shift) & lanesWith(&p[s[1].offset/Lanes], 7-s[1].shift)}
	}
}

func initRowsGo(rows []Row, sets *LaneSets, alphabet int) {
	var afters [MaxAlphabet]uint64
	for last := range alphabet {
		afters[last] = sets[After(last)]
	}
	for first := range alphabet {
		before, some := sets[Before(first)], rows[first*alphabet:][:alphabet]
		for last, after := range afters[:len(some)] {
			some[last] = Row{Lacks: before & after}
		}
	}
}
